"""Tracks over a camera's files: those that run on from each other are joined as one recording."""

from bisect import bisect_right
from dataclasses import dataclass, field, replace

import numpy as np

from wherewhat.boxes import Boxes, Track
from wherewhat.pipeline.catalogue import Entry
from wherewhat.pipeline.continuity import follows_by_clock, follows_by_pictures
from wherewhat.pipeline.scanning import Findings
from wherewhat.tracking import SURE, Joiner

_AT_THE_CUT_FRAMES = 3


@dataclass
class Piece:
    """A track's boxes in one file, which starts `lag` seconds after the track's first file."""

    file: int
    lag: float
    boxes: Boxes


@dataclass
class _File:
    """Where a file lies on the common line of frames and seconds."""

    number: int
    entry: Entry
    frames: int
    seconds: float
    times: list[np.ndarray] = field(default_factory=list)


Found = tuple[Track, list[Piece]]


class Sequence:
    """Takes the findings of one camera's files in order, and gives tracks as they end."""

    def __init__(self) -> None:
        self._files: list[_File] = []
        self._joiner = Joiner((1, 1))
        self._last = Findings()
        self.runs_on = False
        """Whether the present file carries on from the one before."""

    def add(self, number: int, entry: Entry, findings: Findings) -> list[Found]:
        ended = [] if self._files and self._files[-1].entry is entry else self._begin(number, entry, findings)
        file, self._last = self._files[-1], findings
        file.times.append(findings.times if findings.frames else np.full(len(findings.times), np.nan))
        fragments = [replace(f, boxes=_moved(f.boxes, file.frames, file.seconds)) for f in findings.fragments]
        ended += self._split(self._joiner.add(fragments, file.seconds + findings.times[-1]))
        del self._files[: self._owner(self._joiner.oldest_open_frame())]
        return ended

    def close(self) -> list[Found]:
        return self._split(self._joiner.close())

    def oldest_open_file(self) -> int:
        """The number of the first file to which a track may still be added."""
        return self._files[self._owner(self._joiner.oldest_open_frame())].number

    def _owner(self, frame: float) -> int:
        return bisect_right(self._files, frame, key=lambda file: file.frames + file.entry.span.start) - 1

    def _begin(self, number: int, entry: Entry, findings: Findings) -> list[Found]:
        last = self._files[-1] if self._files else None
        self.runs_on = last is not None and self._carries_on(last.entry, entry, findings)
        if last and self.runs_on:
            frames = last.frames + last.entry.span.stop - entry.span.start
            seconds = last.seconds + last.entry.start + last.entry.seconds - entry.start
            self._files.append(_File(number, entry, frames, seconds))
            return []
        ended = self.close()
        self._files, self._joiner = [_File(number, entry, 0, 0.0)], Joiner(entry.size)
        return ended

    def _carries_on(self, earlier: Entry, later: Entry, findings: Findings) -> bool:
        by_clock = follows_by_clock(earlier, later)
        if earlier.size != later.size or by_clock is not None:
            return earlier.size == later.size and bool(by_clock)
        # An empty scene looks the same a day later, so without clocks an object must be there to tell.
        return (
            _shows_an_object(self._last, earlier.span[-1])
            and _shows_an_object(findings, later.span[0])
            and follows_by_pictures(np.concatenate([self._last.edges[2:], findings.edges[:2]]))
        )

    def _split(self, tracks: list[Track]) -> list[Found]:
        found = []
        for track in tracks:
            owner, pieces = self._owner(track.boxes.frame[0]), []
            for file in self._files[owner : self._owner(track.boxes.frame[-1]) + 1]:
                boxes = _moved(track.boxes, -file.frames, -file.seconds)
                boxes = boxes[(boxes.frame >= file.entry.span.start) & (boxes.frame < file.entry.span.stop)]
                pieces.append(
                    Piece(file.number, file.seconds - self._files[owner].seconds, _retimed(boxes, file))
                )
            found.append((track, pieces))
        return found


def _shows_an_object(findings: Findings, frame: int) -> bool:
    near = (f.boxes[np.abs(f.boxes.frame - frame) < _AT_THE_CUT_FRAMES] for f in findings.fragments)
    return len(findings.edges) > 0 and any((boxes.confidence >= SURE).any() for boxes in near)


def _moved(boxes: Boxes, frames: int, seconds: float) -> Boxes:
    return boxes.replace(frame=boxes.frame + frames, seconds=boxes.seconds + seconds)


def _retimed(boxes: Boxes, file: _File) -> Boxes:
    """Boxes that fill a gap get their frames' own times, which need not be evenly spaced.

    A unit that could not be read has no times, and gets no boxes.
    """
    if len(file.times) > 1:
        file.times = [np.concatenate(file.times)]
    seconds = file.times[0][boxes.frame - file.entry.span.start]
    return boxes.replace(seconds=seconds)[~np.isnan(seconds)]
