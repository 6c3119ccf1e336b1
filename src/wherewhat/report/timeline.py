"""When things happened: one camera's activity by the clock, or over its files laid end to end."""

from dataclasses import dataclass
from datetime import datetime, timedelta

import numpy as np
import polars as pl

from wherewhat.measures.calendar import CLOCK_SLACK, DAY, covered
from wherewhat.report.filters import offset

_BINS = 180
_TICK_SECONDS = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10800, 21600, 43200)


@dataclass(frozen=True)
class Timeline:
    """Equal bins of time.

    Attributes
    ----------
    seconds : the whole length.
    origin : the time of day at its start, if the files are placed by their clocks.
    activity : (bins,) mean number of objects in view while observed; NaN where nothing was.
    unobserved : (bins,) the share of each bin that was not observed.
    ticks : round times, each with its label.
    file_starts, cut_short, changes : the bin edges nearest to where a later file starts, where a
        partial or unreadable one ends, and where the scene changed.
    change_kinds : each kind of change, and how often it came.
    """

    seconds: float
    origin: datetime | None
    activity: np.ndarray
    unobserved: np.ndarray
    ticks: list[tuple[float, str]]
    file_starts: np.ndarray
    cut_short: np.ndarray
    changes: np.ndarray
    change_kinds: list[tuple[str, int]]

    def moment(self, seconds: float) -> str:
        return (
            f"{self.origin + timedelta(seconds=seconds):%Y-%m-%d %H:%M:%S}"
            if self.origin
            else offset(seconds)
        )

    @property
    def top(self) -> float:
        return round_top(float(np.nanmax(self.activity, initial=0)))


def timeline(
    files: pl.DataFrame, observed: pl.DataFrame, tracks: pl.DataFrame, changes: pl.DataFrame
) -> Timeline | None:
    """Bin what a store's tables hold of `files`, whose `length` counts unread time too.

    There is no timeline if no time was observed.
    """
    numbers = files["file"].to_numpy()
    observed, tracks, changes = (t.join(files, on="file", how="semi") for t in (observed, tracks, changes))

    def rows(table: pl.DataFrame) -> np.ndarray:
        return numbers.searchsorted(table["file"].to_numpy())

    lengths = files["length"].to_numpy()
    if observed.is_empty() or not lengths.any():
        return None
    origin, pauses = _pauses(files["clock"].to_list(), lengths)
    ends = (pauses + lengths).cumsum()
    seconds, starts = float(ends[-1]), ends - lengths
    # By the clock, an unreadable file has no known place, and its time shows as a pause.
    faulty = (files["status"] != "complete").to_numpy() & ((lengths > 0) | (origin is None))

    def times(table: pl.DataFrame, column: str) -> np.ndarray:
        return starts[rows(table)] + table[column].to_numpy()

    def watched(until: np.ndarray) -> np.ndarray:
        return covered(times(observed, "start"), times(observed, "end"), until)

    def nearest_edges(moments: np.ndarray) -> np.ndarray:
        return np.unique((moments / seconds * _BINS).round())

    # Measured on a clock that runs only while observed, a track that spans a gap adds nothing for it.
    edges = watched(np.linspace(0, seconds, _BINS + 1))
    last_frame = (1 / files["fps"]).fill_null(0).to_numpy()[rows(tracks)]
    present = covered(watched(times(tracks, "start")), watched(times(tracks, "end") + last_frame), edges)
    unobserved = (1 - np.diff(edges) * _BINS / seconds).round(5)
    busy = np.diff(present)
    busy[busy < 1e-4 * min(1, seconds / _BINS)] = 0  # Rounding error is not a visitor.
    activity = busy / np.where(unobserved < 1, np.diff(edges), np.nan)
    return Timeline(
        seconds,
        origin,
        activity,
        unobserved,
        ticks=_ticks(seconds, origin),
        file_starts=nearest_edges(starts[lengths > 0][1:]),
        cut_short=nearest_edges(ends[faulty]),
        changes=nearest_edges(times(changes, "seconds")),
        change_kinds=sorted(changes["kind"].value_counts().rows()),
    )


def _pauses(clocks: list[str | None], lengths: np.ndarray) -> tuple[datetime | None, np.ndarray]:
    """The first file's clock and the time before each file, if the clocks put them all in a row."""
    pauses, placed = np.zeros(len(lengths)), np.flatnonzero(lengths)
    moments = [datetime.fromisoformat(clock) for row in placed if (clock := clocks[row])]
    if len(moments) < len(placed) or len({moment.tzinfo is None for moment in moments}) > 1:
        return None, pauses
    end = 0.0
    for row, moment in zip(placed, moments, strict=True):
        pause = (moment - moments[0]).total_seconds() - end
        if pause < -max(CLOCK_SLACK, end / 100):  # A recorder's frame rate is a little off its clock.
            return None, np.zeros(len(lengths))
        pauses[row] = pause * (pause > CLOCK_SLACK)
        end += pauses[row] + lengths[row]
    return moments[0], pauses


def round_step(seconds: float, most: int) -> float:
    """The shortest round length of time that covers `seconds` in `most` steps."""
    return next(
        (step for step in _TICK_SECONDS if seconds <= most * step), DAY * np.ceil(seconds / most / DAY)
    )


def round_top(highest: float) -> float:
    """The top of a chart: twice a round number, and small enough to show rare visitors."""
    half = highest / 2 or 1
    unit = 10 ** np.floor(np.log10(half))
    return float(2 * unit * np.ceil(half / unit - 1e-6))


def _ticks(seconds: float, origin: datetime | None) -> list[tuple[float, str]]:
    step = round_step(seconds, 8)
    if origin is None:
        ticks = np.arange(0, seconds + 1e-6, step).tolist()
        return [(tick, f"{tick / 3600:g} h" if step >= 3600 else offset(tick)) for tick in ticks]
    to_midnight = (origin.replace(hour=0, minute=0, second=0, microsecond=0) - origin).total_seconds()
    ticks = np.arange(to_midnight % min(step, DAY), seconds + 1e-6, step).tolist()
    return [(tick, (origin + timedelta(seconds=tick)).strftime(tick_form(step, seconds))) for tick in ticks]


def tick_form(step: float, seconds: float) -> str:
    """How to write the time of day at ticks `step` apart on an axis of `seconds`."""
    return "%H:%M:%S" if step < 60 else "%H:%M" if seconds <= DAY else "%a %H:%M" if step < DAY else "%d %b"
