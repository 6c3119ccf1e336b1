"""Stored boxes as the paths of one point of each object, in batches of whole tracks."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from wherewhat.boxes import Boxes
from wherewhat.measures.calendar import Calendar
from wherewhat.measures.layout import Layout, Size
from wherewhat.store import UNNAMED, Store

DEAD_BAND = 0.25
"""In object sizes: movement within this may be the box's jitter."""
BORDER = 2.0
"""Pixels: what lies this near the edge of the picture lies on it."""
_BATCH = 1 << 17


@dataclass(frozen=True)
class Paths:
    """Parallel arrays with a row for each position, in order of path and time.

    Attributes
    ----------
    path : a number for each object: its track, or one of an arena's animals in one file.
    points : (n, 2) in the layout's pixels.
    extents : (n, 2) the box's width and height.
    labels : by the place of a path in this batch.
    """

    calendar: Calendar
    path: np.ndarray
    track: np.ndarray
    file: np.ndarray
    frame: np.ndarray
    seconds: np.ndarray
    points: np.ndarray
    extents: np.ndarray
    confidence: np.ndarray
    observed: np.ndarray
    labels: pl.Series

    def __len__(self) -> int:
        return len(self.path)

    @cached_property
    def size(self) -> np.ndarray:
        """The object's size: the root of its box's area."""
        return np.sqrt(self.extents[:, 0] * self.extents[:, 1])

    @cached_property
    def begins(self) -> np.ndarray:
        """Which rows are the first of a path."""
        return np.diff(self.path, prepend=-1) != 0

    @cached_property
    def firsts(self) -> np.ndarray:
        return np.flatnonzero(self.begins)

    @cached_property
    def lasts(self) -> np.ndarray:
        return np.flatnonzero(np.roll(self.begins, -1))

    @cached_property
    def owner(self) -> np.ndarray:
        """The place of each row's path in this batch."""
        return self.begins.cumsum() - 1

    @cached_property
    def time(self) -> np.ndarray:
        """Seconds that run on from file to file."""
        return self.calendar.run_on[self.file] + self.seconds

    @cached_property
    def lasting(self) -> np.ndarray:
        """How long each row was on view: until the next, less any missing video."""
        steps = np.diff(self.time - self.calendar.missing_until(self.time), append=0)
        steps[self.lasts] = np.where(self.lasts > self.firsts, steps[self.lasts - 1], 0)
        return steps.clip(0)

    def table(self, rows: np.ndarray) -> pl.DataFrame:
        """Columns: path, file, frame, seconds, time, track, label."""
        columns = "path", "file", "frame", "seconds", "time", "track"
        table = pl.DataFrame({name: getattr(self, name)[rows] for name in columns})
        return table.with_columns(label=self.labels.gather(self.owner[rows]))


class Reader:
    """Reads the tracks of a calendar's files."""

    def __init__(self, store: Store, layout: Layout, calendar: Calendar) -> None:
        self._store, self._layout, self._calendar = store, layout, calendar
        self._last_track, self._labels = store.last_track(), store.labels()

    def whole_tracks(self) -> Iterator[Paths]:
        """At least one batch. A track that goes on in later files waits for its end."""
        last_files = np.zeros(self._last_track + 1, int)
        if len(self._calendar.files) > 1:
            tracks = self._store.tracks().filter(pl.col("track") <= self._last_track)
            last_files[tracks["track"].to_numpy()] = tracks["last_file"].to_numpy()
        waiting, held, limit = [], 0, _BATCH
        for file, boxes in self._boxes(self._calendar.files):
            waiting.append((np.full(len(boxes), file), boxes))
            held += len(boxes)
            if held >= limit:
                files, joined = _joined(waiting)
                ends_in = np.maximum(last_files[joined.tracker_id], files)
                whole = (ends_in < file) | ((ends_in == file) & (joined.tracker_id < boxes.tracker_id[-1]))
                done = np.flatnonzero(whole)
                yield self._paths(files, joined, done)
                waiting, held = [(files[~whole], joined[~whole])], len(joined) - len(done)
                limit = max(_BATCH, 2 * held)
        files, joined = _joined(waiting)
        yield self._paths(files, joined, np.arange(len(joined)))

    def one_file(self, file: int) -> Paths:
        boxes = Boxes.concatenate(part for _, part in self._boxes(self._calendar.files.filter(file=file)))
        return self._paths(np.full(len(boxes), file), boxes, np.arange(len(boxes)))

    def _boxes(self, files: pl.DataFrame) -> Iterator[tuple[int, Boxes]]:
        for file, width, height in files.select("file", "width", "height").rows():
            for _, boxes in self._store.boxes(file):
                if boxes.tracker_id[-1] > self._last_track:  # A stream has added it since the count began.
                    boxes = boxes[boxes.tracker_id <= self._last_track]
                if len(boxes):
                    yield file, boxes.replace(xyxy=self._layout.fitted(boxes.xyxy, (width, height)))

    def _paths(self, files: np.ndarray, boxes: Boxes, rows: np.ndarray) -> Paths:
        rows = rows[boxes.tracker_id[rows].argsort(kind="stable")]
        boxes, files = boxes[rows], files[rows]
        track = boxes.tracker_id
        left, top, right, bottom = _uncut(boxes.xyxy, track, self._layout.size)
        points = np.stack(
            [(left + right) / 2, bottom if self._layout.point == "foot" else (top + bottom) / 2]
        )
        extents = np.stack([right - left, bottom - top]).clip(1)
        numbers = track[np.diff(track, prepend=-1) != 0].tolist()
        labels = pl.Series([self._labels.get(number, UNNAMED) for number in numbers], dtype=pl.String)
        columns = files, boxes.frame, boxes.seconds, points.T, extents.T, boxes.confidence, boxes.observed
        return Paths(self._calendar, track, track, *columns, labels)


def _joined(parts: list[tuple[np.ndarray, Boxes]]) -> tuple[np.ndarray, Boxes]:
    files = np.concatenate([np.empty(0, int), *(files for files, _ in parts)])
    return files, Boxes.concatenate(boxes for _, boxes in parts)


def _uncut(xyxy: np.ndarray, track: np.ndarray, size: Size) -> np.ndarray:
    """Sides, (4, n), with each box that the border cuts as large as when its track was last or next whole.

    The middle of a cut box moves at half the object's speed, and never reaches a line near the border.
    """
    sides = np.array(xyxy.T, float, order="C")
    for low, high, limit in zip(sides[:2], sides[2:], size, strict=True):
        at_low, at_high = low <= BORDER, high >= limit - BORDER
        whole, cut = np.flatnonzero(~(at_low | at_high)), np.flatnonzero(at_low != at_high)
        if not len(whole):
            continue
        following = whole.searchsorted(cut)
        before, after = whole[(following - 1).clip(0)], whole[following.clip(max=len(whole) - 1)]
        model = np.where(track[before] == track[cut], before, after)
        extents = high - low
        missing = (extents[model] - extents[cut]).clip(0) * (track[model] == track[cut])
        low[cut] -= missing * at_low[cut]
        high[cut] += missing * at_high[cut]
    return sides


def runs(mask: np.ndarray, begins: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The first and the last row of each run of True. A run stops where a path `begins`."""
    goes_on = mask & np.roll(mask, 1) & ~begins
    return np.flatnonzero(mask & ~goes_on), np.flatnonzero(mask & ~np.roll(goes_on, -1))


def sums(values: np.ndarray, firsts: np.ndarray, lasts: np.ndarray) -> np.ndarray:
    """Of `values` from each of `firsts` to its last, inclusive."""
    running = np.append(0, values.cumsum())
    return running[lasts + 1] - running[firsts]
