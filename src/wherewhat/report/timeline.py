"""When things happened: activity over the files laid end to end."""

from dataclasses import dataclass

import numpy as np
import polars as pl

_BINS = 180
_TICK_SECONDS = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10800, 21600, 43200)
_DAY = 86400


@dataclass(frozen=True)
class Timeline:
    """Equal bins of time.

    Attributes
    ----------
    seconds : the whole length.
    activity : (bins,) mean number of objects in view while observed; NaN where nothing was.
    unobserved : (bins,) the share of each bin that was not observed.
    ticks : round times to label.
    file_starts, cut_short, changes : the bin edges nearest to where a later file starts, where a
        partial or unreadable one ends, and where the scene changed.
    """

    seconds: float
    activity: np.ndarray
    unobserved: np.ndarray
    ticks: np.ndarray
    file_starts: np.ndarray
    cut_short: np.ndarray
    changes: np.ndarray

    @property
    def top(self) -> float:
        """The top of the chart: twice a round number, and small enough to show rare visitors."""
        half = float(np.nanmax(self.activity, initial=0)) / 2 or 1
        unit = 10 ** np.floor(np.log10(half))
        return float(2 * unit * np.ceil(half / unit - 1e-6))


def timeline(
    files: pl.DataFrame, observed: pl.DataFrame, tracks: pl.DataFrame, changes: pl.DataFrame
) -> Timeline | None:
    """Bin a store's tables. There is no timeline if no time was observed."""
    lengths = files["seconds"].to_numpy().copy()
    np.maximum.at(lengths, observed["file"].to_numpy() - 1, observed["end"].to_numpy())
    ends = lengths.cumsum()
    if observed.is_empty() or not ends[-1]:
        return None
    seconds, starts = float(ends[-1]), ends - lengths

    def times(table: pl.DataFrame, column: str) -> np.ndarray:
        return starts[table["file"].to_numpy() - 1] + table[column].to_numpy()

    def watched(until: np.ndarray) -> np.ndarray:
        return _covered(times(observed, "start"), times(observed, "end"), until)

    def nearest_edges(moments: np.ndarray) -> np.ndarray:
        return np.unique((moments / seconds * _BINS).round())

    # Measured on a clock that runs only while observed, a track that spans a gap adds nothing for it.
    edges = watched(np.linspace(0, seconds, _BINS + 1))
    last_frame = (1 / files["fps"]).fill_null(0).to_numpy()[tracks["file"].to_numpy() - 1]
    present = _covered(watched(times(tracks, "start")), watched(times(tracks, "end") + last_frame), edges)
    unobserved = (1 - np.diff(edges) * _BINS / seconds).round(5)
    busy = np.diff(present)
    busy[busy < 1e-4 * min(1, seconds / _BINS)] = 0  # Rounding error is not a visitor.
    activity = busy / np.where(unobserved < 1, np.diff(edges), np.nan)
    step = next((step for step in _TICK_SECONDS if seconds <= 8 * step), _DAY * np.ceil(seconds / 8 / _DAY))
    return Timeline(
        seconds,
        activity,
        unobserved,
        ticks=np.arange(0, seconds + 1e-6, step),
        file_starts=nearest_edges(starts[1:]),
        cut_short=nearest_edges(ends[(files["status"] != "complete").to_numpy()]),
        changes=nearest_edges(times(changes, "seconds")),
    )


def _covered(starts: np.ndarray, ends: np.ndarray, until: np.ndarray) -> np.ndarray:
    """The summed length of the intervals up to each time in `until`."""

    def elapsed(moments: np.ndarray) -> np.ndarray:
        moments = np.sort(moments)
        passed = np.searchsorted(moments, until)
        return passed * until - np.append(0, moments.cumsum())[passed]

    return elapsed(starts) - elapsed(ends)
