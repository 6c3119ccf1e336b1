"""The time that a search asks about, and how much of it was observed."""

import math
from dataclasses import dataclass
from datetime import date, datetime, timedelta

import numpy as np
import polars as pl

from wherewhat.errors import UsageError
from wherewhat.pipeline.clock import seconds_between
from wherewhat.pipeline.continuity import CLOCK_SLACK
from wherewhat.pipeline.search.footage import clock_of_file, on_the_line
from wherewhat.pipeline.search.typed_times import clock_of, seconds_of
from wherewhat.report.filters import offset

_ROUNDING_SECONDS = 2e-3


@dataclass(frozen=True)
class Gap:
    """Asked time that was not observed. `where` is a camera and a clock, or a file and an offset."""

    where: str
    seconds: float


class Period:
    """A range of the clock and a range of each file's offsets, over the `files` of the cameras searched.

    Attributes
    ----------
    since, until : the range of the clock, where one was given.
    files : those that the period reaches into. One that is cut short reaches to the next one's start.
    undated : those that could not be searched, since they have no clock.
    """

    def __init__(
        self,
        files: pl.DataFrame,
        since: str | date | None,
        until: str | date | None,
        from_offset: str | float | None,
        to_offset: str | float | None,
    ) -> None:
        rows = files.to_dicts()
        self.offsets = (
            0.0 if from_offset is None else seconds_of(from_offset, "--from-offset"),
            math.inf if to_offset is None else seconds_of(to_offset, "--to-offset"),
        )
        if self.offsets[0] >= self.offsets[1]:
            raise UsageError(f"--to-offset {to_offset} is not after the start. Give a later one.")
        self.since: datetime | None = None
        self.until: datetime | None = None
        self.undated: list[dict] = []
        if since is not None or until is not None:
            self.undated, rows = [r for r in rows if not r["clock"]], [r for r in rows if r["clock"]]
            self._read_clocks(rows, since, until)
        self._rows = rows = [row | self._asked_of(row) for row in rows]
        self.files = [row for row, later in zip(rows, [*rows[1:], None], strict=True) if _reached(row, later)]
        if from_offset and not any(self.offsets[0] < r["length"] or r["status"] != "complete" for r in rows):
            longest = offset(max(row["length"] for row in rows))
            raise UsageError(f"--from-offset {from_offset} is past every file's end ({longest} at most).")

    def _read_clocks(self, rows: list[dict], since: str | date | None, until: str | date | None) -> None:
        if not rows:
            raise UsageError(
                "The recordings have no clock. Use --from-offset and --to-offset, "
                "or give `wherewhat run` a --start-time."
            )
        walls = [datetime.fromisoformat(row["clock"]).replace(tzinfo=None) for row in rows]
        first = min(walls)
        last = max(wall + timedelta(seconds=row["length"]) for wall, row in zip(walls, rows, strict=True))
        self.since = None if since is None else clock_of(since, first, last)
        self.until = None if until is None else clock_of(until, first, last, end_of_day=True)
        if (
            self.since
            and self.until
            and _seconds_into(rows[0], self.since) >= _seconds_into(rows[0], self.until)
        ):
            raise UsageError(f"--to ({self.until}) is not after --from ({self.since}). Swap or mend them.")
        too_late = self.since and all(
            _seconds_into(row, self.since) >= row["length"] and row["status"] == "complete" for row in rows
        )
        too_early = self.until and all(_seconds_into(row, self.until) <= 0 for row in rows)
        if (too_late or too_early) and not self.undated:
            raise UsageError(
                f"None of the asked time was observed: the recordings run from {first:%Y-%m-%d %H:%M:%S} "
                f"to {last:%Y-%m-%d %H:%M:%S}. Choose a time between."
            )

    def _asked_of(self, row: dict) -> dict[str, float]:
        """The period in a file's own seconds. `since` and `until` may lie far outside it."""
        since = _seconds_into(row, self.since) if self.since else -math.inf
        until = _seconds_into(row, self.until) if self.until else math.inf
        low, high = (
            max(since, self.offsets[0]),
            min(until, self.offsets[1], row["length"] + _ROUNDING_SECONDS),
        )
        return {"since": since, "until": until, "low": low, "high": high}

    def narrowed(self, events: pl.DataFrame, files: pl.DataFrame) -> pl.DataFrame:
        """The events that reach into the period, with `first` and `last` asked moment on the line."""
        windows = [(r["base"] + r["low"], r["base"] + r["high"]) for r in self._rows if r["low"] < r["high"]]
        lows, highs = np.array([*windows, (math.inf, math.inf)]).T
        start, end = events.select(on_the_line("start", files), on_the_line("end", files)).to_numpy().T
        first = np.maximum(start, lows[highs.searchsorted(start, "right")])
        last = np.minimum(end, highs[lows.searchsorted(end, "right") - 1])
        return events.with_columns(first=first, last=last).filter(first <= end)

    def coverage(self, observed: pl.DataFrame) -> tuple[float, list[Gap]]:
        """The seconds asked for, summed over cameras, and the parts of them that were not observed."""
        seen: dict[int, list[tuple[float, float]]] = {}
        for file, start, end in observed.rows():
            seen.setdefault(file, []).append((start, end))
        cameras: dict[int, list[dict]] = {}
        for row in self._rows:
            cameras.setdefault(row["camera"], []).append(row)
        parts = []
        for rows in cameras.values():
            starts = [seconds_between(clock_of_file(rows[0]), clock_of_file(row)) for row in rows]
            if None in starts or self.offsets != (0, math.inf):
                parts += [_of_file(row, seen) for row in rows]
            else:
                parts.append(_of_camera(rows, [start or 0.0 for start in starts], seen))
        return sum(seconds for seconds, _ in parts), [gap for _, gaps in parts for gap in gaps]


def _seconds_into(row: dict, moment: datetime) -> float:
    """A moment with no zone is read on the file's own clock, as events.csv shows it."""
    clock = datetime.fromisoformat(row["clock"])
    if moment.tzinfo and not clock.tzinfo:
        raise UsageError(f"{row['name']}: its clock has no time zone. Give the time without one.")
    return (moment - (clock if moment.tzinfo else clock.replace(tzinfo=None))).total_seconds()


def _reached(row: dict, later: dict | None) -> bool:
    if row["status"] == "complete":
        return row["low"] < row["high"]
    return row["until"] > 0 and not (later and later["camera"] == row["camera"] and later["since"] >= 0)


def _of_file(row: dict, seen: dict[int, list[tuple[float, float]]]) -> tuple[float, list[Gap]]:
    low, high = row["low"], min(row["high"], row["length"])
    holes = _holes([(*interval, 0) for interval in seen.get(row["file"], [])], low, high)
    return max(0, high - low), [Gap(f"{row['name']} from {offset(start)}", length) for start, length in holes]


def _of_camera(
    rows: list[dict], starts: list[float], seen: dict[int, list[tuple[float, float]]]
) -> tuple[float, list[Gap]]:
    """By the clock, so that the pauses between files count too."""
    placed = list(zip(starts, rows, strict=True))

    def bound(key: str, otherwise: float) -> float:
        start, nearest = min(placed, key=lambda each: abs(each[1][key]))  # Files may differ in their zones.
        return start + nearest[key] if math.isfinite(nearest[key]) else otherwise

    low, high = (
        bound("since", min(starts)),
        bound("until", max(start + row["length"] for start, row in placed)),
    )
    intervals = [
        (at + start, at + end, row["file"]) for at, row in placed for start, end in seen.get(row["file"], [])
    ]
    origin = datetime.fromisoformat(rows[0]["clock"])
    return max(0, high - low), [
        Gap(f"camera {rows[0]['camera']} from {origin + timedelta(seconds=start):%Y-%m-%d %H:%M:%S}", length)
        for start, length in _holes(sorted(intervals), low, high)
    ]


def _holes(intervals: list[tuple[float, float, int]], low: float, high: float) -> list[tuple[float, float]]:
    """The start and length of each part of `low` to `high` that no (start, end, file) covers."""
    holes, reached, latest = [], -math.inf, None
    for start, end, file in [*intervals, (math.inf, math.inf, 0)]:
        length = min(start, high) - max(reached, low)
        if length > _ROUNDING_SECONDS and (file == latest or start - reached > CLOCK_SLACK):
            holes.append((max(reached, low), length))
        reached, latest = max(reached, end), file
    return holes
