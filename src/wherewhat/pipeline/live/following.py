"""Tracks from a stream: soon after they end, or in parts while they last."""

from dataclasses import replace
from itertools import count
from typing import NamedTuple

import numpy as np

from wherewhat.boxes import Boxes, Track
from wherewhat.detection import Detector, Model
from wherewhat.tracking import Fragments, Joiner
from wherewhat.video import Frame

ROUND_SECONDS = 2.0
LONGEST_GAP = 4.0
"""A track is held this long after its last sighting, in case the object is only hidden."""
PART_SECONDS = 30.0
"""Nothing is held for longer."""
_STUB_SECONDS = LONGEST_GAP + 1
"""Long enough that no stub can seem to be the continuation of another."""


class Part(NamedTuple):
    """Some boxes, or none, of the track with this number. Numbers first appear in rising order."""

    number: int
    track: Track


class Follower:
    """Takes what a stream's reading gives, and returns the parts of tracks that are settled."""

    def __init__(self, model: Model, size: tuple[int, int], first_number: int = 1) -> None:
        self.detector = Detector(model, size, model.scenery)
        self._size, self._numbers = size, count(first_number)
        self._fragments, self._joiner = Fragments(size), Joiner(size, LONGEST_GAP)
        # Tracking counts only the frames seen, or it would take dropped ones for misses.
        self._seen: list[tuple[int, float]] = []
        self._forgotten = 0
        self._round_at = -np.inf
        self._stubs: dict[bytes, tuple[int, int]] = {}

    def see(self, frame: Frame | None) -> list[Part]:
        """None ends every track, since nobody knows what happens while it is not observed."""
        if frame is None:
            return self._round(np.inf)
        boxes = self.detector.see(frame).replace(frame=self._forgotten + len(self._seen))
        self._fragments.add(boxes, self.detector.looks, frame.crop, self.detector.signs())
        self._seen.append((frame.index, frame.seconds))
        if frame.seconds < self._round_at + ROUND_SECONDS:
            return []
        self._round_at = frame.seconds
        return self._round(frame.seconds)

    def settled(self) -> float:
        """The time before which every track has been given."""
        return self._seen[0][1] if self._seen else self._round_at

    def _round(self, now: float) -> list[Part]:
        """If anything was held too long, all is given up, and the joiner gets a stub of what may go on."""
        cut = bool(self._seen) and now - self._seen[0][1] >= PART_SECONDS
        fragments, self._fragments = self._fragments.tracks(), Fragments(self._size)
        tracks = self._joiner.add(fragments, np.inf if cut else now)
        parts = [self._part(track) for track in tracks]
        if cut:
            self._stubs = {}
            for track, part in zip(tracks, parts, strict=True):
                if track.boxes.seconds[-1] >= now - LONGEST_GAP:
                    stub = _stub(track.boxes)
                    self._stubs[_mark(stub)] = part.number, int(stub.frame[-1])
                    self._joiner.add([replace(track, boxes=stub)], -np.inf)
        stale = int(min(self._joiner.oldest_open_frame() - self._forgotten, len(self._seen)))
        self._seen, self._forgotten = self._seen[stale:], self._forgotten + stale
        return parts

    def _part(self, track: Track) -> Part:
        """What is new of a track, under the stream's own frame numbers and times."""
        mark = _mark(track.boxes)
        number, written = self._stubs.pop(mark) if mark in self._stubs else (next(self._numbers), -1)
        boxes = track.boxes[track.boxes.frame > written]
        frames, seconds = np.reshape(self._seen, (-1, 2))[boxes.frame - self._forgotten].T
        return Part(
            number, replace(track, boxes=boxes.replace(frame=frames, seconds=seconds, tracker_id=number))
        )


def _stub(boxes: Boxes) -> Boxes:
    """The last boxes, to join on to. They start where the track did, to show that it once travelled."""
    # They passed once, so they count as sure.
    stub = boxes[boxes.seconds >= boxes.seconds[-1] - _STUB_SECONDS].replace(confidence=1.0)
    stub.xyxy[0] = boxes.xyxy[0]
    return stub


def _mark(boxes: Boxes) -> bytes:
    """What a track and all that grows from its stub have in common."""
    return boxes.xyxy[0].tobytes() + boxes.seconds[0].tobytes()
