"""Where a camera's files lie in time: end to end, and by the clock if each has one."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np
import polars as pl

from wherewhat.store import Store

DAY = 86400
CLOCK_SLACK = 1.5
"""File names give whole seconds."""
_EPOCH = datetime(1970, 1, 1)
_ISO = "%Y-%m-%dT%H:%M:%S%.3f"


def covered(starts: np.ndarray, ends: np.ndarray, until: np.ndarray) -> np.ndarray:
    """The summed length of the intervals up to each time in `until`."""

    def elapsed(moments: np.ndarray) -> np.ndarray:
        moments = np.sort(moments)
        passed = np.searchsorted(moments, until)
        return passed * until - np.append(0, moments.cumsum())[passed]

    return elapsed(starts) - elapsed(ends)


def files_with_lengths(store: Store) -> pl.DataFrame:
    """The store's files with `length`, the seconds that each spans, read or not."""
    spans = dict(enumerate(store.info("lengths") or [], 1))
    watched = dict(store.observed().group_by("file").agg(pl.col("end").max()).rows())
    files = store.files()
    lengths = [
        max(spans.get(file, seconds), watched.get(file, 0))
        for file, seconds in files.select("file", "seconds").rows()
    ]
    return files.with_columns(length=pl.Series(lengths, dtype=pl.Float64))


@dataclass(frozen=True)
class Bins:
    """Equal bins of `seconds`: the `numbers` of those in use, and the time `observed` in each."""

    seconds: float
    numbers: np.ndarray
    observed: np.ndarray

    def index_of(self, moments: np.ndarray) -> np.ndarray:
        return (self.numbers.searchsorted(moments // self.seconds, "right") - 1).clip(0)


class Calendar:
    """A *moment* is seconds from `midnight`, or from the start of the first file if that is None.

    `run_on` and `starts` are indexed by a file's number. They say where it starts when the files are laid end
    to end, as a track runs through them, and as a moment.
    """

    def __init__(self, files: pl.DataFrame, observed: pl.DataFrame, zone: ZoneInfo | None = None) -> None:
        self.files, self.observed = files, observed.join(files, on="file", how="semi").sort("file", "start")
        self.notes: list[str] = []
        self._zone = zone
        numbers, lengths = files["file"].to_numpy(), files["length"].to_numpy()
        self.run_on = np.zeros(numbers.max() + 1)
        self.run_on[numbers] = lengths.cumsum() - lengths
        self._clocks = {
            file: self._zoned(datetime.fromisoformat(clock))
            for file, clock in files.select("file", "clock").rows()
            if clock
        }
        self.midnight, self.starts = self._placed(numbers[lengths > 0].tolist())
        of_file = self.starts[self.observed["file"].to_numpy()]
        self._watched = of_file + self.observed["start"].to_numpy(), of_file + self.observed["end"].to_numpy()
        self._note_overlap()

    def _zoned(self, clock: datetime) -> datetime:
        if not self._zone:
            return clock
        return clock.astimezone(self._zone) if clock.tzinfo else clock.replace(tzinfo=self._zone)

    def _placed(self, numbers: list[int]) -> tuple[datetime | None, np.ndarray]:
        clocks = {file: self._clocks[file] for file in numbers if file in self._clocks}
        if not clocks:
            return None, self.run_on
        if len(clocks) < len(numbers):
            self.notes.append(
                f"{len(numbers) - len(clocks)} of {len(numbers)} recordings have no clock time, so the bins "
                "run over the files laid end to end. Put date and time in their names to count by the clock."
            )
            return None, self.run_on
        if len({clock.tzinfo is None for clock in clocks.values()}) > 1:
            self.notes.append(
                "Only some clocks have a time zone, so the bins run over the files laid end to end. "
                "Give --time-zone to count by the clock."
            )
            return None, self.run_on
        midnight = min(clocks.values(), key=_stamp).replace(hour=0, minute=0, second=0, microsecond=0)
        starts = np.zeros_like(self.run_on)
        starts[list(clocks)] = [_stamp(clock) - _stamp(midnight) for clock in clocks.values()]
        return midnight, starts

    def _note_overlap(self) -> None:
        order = self._watched[0].argsort()
        starts, ends = (side[order] for side in self._watched)
        twice = np.minimum(np.maximum.accumulate(ends)[:-1], ends[1:]) - starts[1:]
        if seconds := twice[twice > CLOCK_SLACK].sum():
            self.notes.append(
                f"By their clocks the recordings overlap for {seconds:,.0f} s. "
                "That time is in the counts and in the seconds observed once for each recording."
            )

    @property
    def span(self) -> tuple[float, float]:
        """The first and the last moment observed."""
        starts, ends = self._watched
        return (float(starts.min()), float(ends.max())) if len(starts) else (0.0, 0.0)

    @property
    def seconds_observed(self) -> float:
        return float((self._watched[1] - self._watched[0]).sum())

    def moments(self, table: pl.DataFrame) -> np.ndarray:
        """Of the rows of a table with `file` and `seconds`."""
        return self.starts[table["file"].to_numpy()] + table["seconds"].to_numpy()

    def missing_until(self, times: np.ndarray) -> np.ndarray:
        """The time between observed intervals up to each of `times`, with the files laid end to end."""
        offsets = self.run_on[self.observed["file"].to_numpy()]
        starts, ends = (offsets + self.observed[side].to_numpy() for side in ("start", "end"))
        gaps = np.flatnonzero(starts[1:] > ends[:-1])
        return covered(ends[gaps], starts[gaps + 1], times) if len(gaps) else np.zeros(len(times))

    def bins(self, seconds: float, longest_pause: float = DAY) -> Bins:
        """From the first moment observed to the last, but for longer pauses."""
        if not len(self._watched[0]):
            return Bins(seconds, np.zeros(1, int), np.zeros(1))
        order = self._watched[0].argsort()
        starts, ends = self._watched[0][order], np.maximum.accumulate(self._watched[1][order])
        breaks = np.flatnonzero(starts[1:] - ends[:-1] > longest_pause)
        # Rounding may take the last frame a hair into the next bin.
        firsts, lasts = starts[np.append(0, breaks + 1)], ends[np.append(breaks, -1)] - 1e-3
        stretches = zip(firsts // seconds, np.maximum(firsts, lasts) // seconds + 1, strict=True)
        numbers = np.unique(np.concatenate([np.arange(*stretch, dtype=int) for stretch in stretches]))
        before, after = (covered(*self._watched, edge * seconds) for edge in (numbers, numbers + 1))
        return Bins(seconds, numbers, (after - before).round(3) + 0.0)

    def clock_of_moments(self, moments: np.ndarray) -> pl.Series:
        """ISO 8601 times, or nulls if the files are not placed by the clock."""
        clocks = self._written(
            {0: self.midnight} if self.midnight else {}, np.zeros(len(moments), int), moments
        )
        return clocks.str.replace(".000", "", literal=True)

    def clock_of_rows(self, table: pl.DataFrame) -> pl.Series:
        """ISO 8601 times of a table with `file` and `seconds`; null where the file has no clock."""
        return self._written(self._clocks, table["file"].to_numpy(), table["seconds"].to_numpy())

    def _written(self, origins: dict[int, datetime], keys: np.ndarray, seconds: np.ndarray) -> pl.Series:
        stamps, suffixes = np.full(len(self.run_on), np.nan), [""] * len(self.run_on)
        for key, origin in origins.items():
            stamps[key] = _stamp(origin if self._zone else origin.replace(tzinfo=None))
            suffixes[key] = origin.isoformat(timespec="seconds")[19:]
        microseconds = pl.Series("clock", ((stamps[keys] + seconds) * 1e6).round(), nan_to_null=True)
        times = microseconds.cast(pl.Int64).cast(pl.Datetime("us")).dt
        if self._zone:
            return times.convert_time_zone(self._zone.key).dt.to_string(f"{_ISO}%:z")
        return times.to_string(_ISO) + pl.Series(suffixes).gather(keys)

    def local(self, moment: float) -> datetime | None:
        """The time of day of a moment."""
        if not self.midnight or not self.midnight.tzinfo:
            return self.midnight and self.midnight + timedelta(seconds=moment)
        return (self.midnight.astimezone(UTC) + timedelta(seconds=moment)).astimezone(self.midnight.tzinfo)


def _stamp(clock: datetime) -> float:
    """Seconds since 1970, whatever this computer's own time zone."""
    return clock.timestamp() if clock.tzinfo else (clock - _EPOCH).total_seconds()
