"""From stills and tracks to incidents."""

from dataclasses import dataclass, field
from itertools import count

import numpy as np

from wherewhat.boxes import Boxes, Incident, centres, from_centres, shared_areas, sizes
from wherewhat.incidents.blame import SLACK_SECONDS, Passage, who_left
from wherewhat.incidents.settling import Change, Settling
from wherewhat.incidents.stills import Still
from wherewhat.motion import Scenery

MEMORY_SECONDS = 300.0
"""Tracks are remembered this long, for a change that is slow to settle because people stand before it."""
GAP_SECONDS = 30.0
"""After this long unobserved, nobody can say who changed what."""
PATIENCE_SECONDS = 3600.0
"""What has not been left alone by then is part of the scene."""
ALIKE_RATIO = 2.5
_PASSAGE_STEP_SECONDS = 0.25
_MOST_PASSAGES = 200


@dataclass(eq=False)
class _Case:
    """A change that is not yet judged, or whose `incident` still lasts. `undoes` is the case that it ends."""

    number: int
    change: Change
    end: float
    undoes: "_Case | None" = None
    lasting: bool = True
    incident: Incident | None = None
    passages: dict[int, Passage] = field(default_factory=dict)

    def is_open(self, known_until: float) -> bool:
        if self.incident:
            return self.lasting
        return known_until <= min(np.inf if self.lasting else self.end, self.change.latest + PATIENCE_SECONDS)


class Lookout:
    """Takes one camera's stills and tracks, in working pixels and on one line of time.

    A track may come long after it ended.
    """

    def __init__(self, scenery: Scenery) -> None:
        self._scenery = scenery
        self._settling: Settling | None = None
        self._now, self._numbers = -np.inf, count()
        self._cases: list[_Case] = []
        self._recent: dict[int, Passage] = {}

    def see(self, still: Still) -> None:
        if still.start > self._now + GAP_SECONDS:
            self.interrupt()
        self._now = still.end
        forgotten = self._now - MEMORY_SECONDS
        self._recent = {track: each for track, each in self._recent.items() if each.seconds[-1] > forgotten}
        if not self._settling:
            self._settling = Settling(self._scenery, still) if still.picture else None
            return
        changes = self._settling.add(still)
        for change in changes:
            self._open(change, changes)
        for case in self._cases:
            case.end = still.end if case.lasting else case.end

    def interrupt(self) -> None:
        """What follows does not carry on from what came before."""
        self._settling = None
        for case in self._cases:
            case.lasting = False

    def meet(self, track: int, boxes: Boxes) -> None:
        """Take a track's boxes, or its next ones."""
        rows = np.unique(boxes.seconds // _PASSAGE_STEP_SECONDS, return_index=True)[1]
        seconds, xyxy = boxes.seconds[rows], boxes.xyxy[rows]
        if earlier := self._recent.pop(track, None):
            seconds, xyxy = np.append(earlier.seconds, seconds), np.vstack([earlier.xyxy, xyxy])
        if len(seconds):
            self._recent[track] = Passage(seconds, xyxy)
            for case in self._cases:
                _witness(case, track, self._recent[track])

    def review(self, known_until: float) -> dict[int, Incident]:
        """Incidents that are new or have lasted longer, given all tracks that start before `known_until`.

        One that goes on is given again under the same number, with a later `end`.
        """
        found = {}
        for case in self._cases:
            if not case.incident and known_until > case.change.latest + SLACK_SECONDS:
                case.incident = self._judged(case, min(case.end, known_until))
            if case.incident:
                case.incident.end = case.end if case.change.appeared else case.incident.start
                found[case.number] = case.incident
        self._cases = [case for case in self._cases if case.is_open(known_until)]
        return found

    def _open(self, change: Change, at_once: list[Change]) -> None:
        case = _Case(next(self._numbers), change, self._now, lasting=change.appeared)
        for thing in self._cases:
            if not thing.lasting or not _adjoin(thing.change, change):
                continue
            if any(other.appeared and _alike(thing.change, other) for other in at_once):
                thing.change.xyxy = change.xyxy if change.appeared else thing.change.xyxy
                return  # It has only slumped or been nudged.
            if not change.appeared and _alike(thing.change, change):
                thing.lasting, thing.end, case.undoes = False, change.earliest, thing
        for track, passage in self._recent.items():
            _witness(case, track, passage)
        self._cases.append(case)

    def _judged(self, case: _Case, until: float) -> Incident | None:
        change = case.change
        if change.appeared:
            verdict = who_left(change.xyxy, change.earliest, change.latest, until, case.passages)
        elif case.undoes and not case.undoes.incident:
            return None  # What was nobody's luggage went by itself.
        else:
            backwards = {track: passage.backwards() for track, passage in case.passages.items()}
            verdict = who_left(change.xyxy, -change.latest, -change.earliest, -change.since, backwards)
        if not verdict:
            return None
        kind, when = ("left", verdict[1]) if change.appeared else ("taken", -verdict[1])
        return Incident(kind, when, when, change.xyxy, change.thumbnail, verdict[0])


def _witness(case: _Case, track: int, passage: Passage) -> None:
    if not case.incident and len(case.passages) < _MOST_PASSAGES and passage.touches(case.change.xyxy).any():
        case.passages[track] = passage


def _adjoin(first: Change, second: Change) -> bool:
    return bool(shared_areas(from_centres(centres(first.xyxy), 1.3 * sizes(first.xyxy) + 4), second.xyxy))


def _alike(first: Change, second: Change) -> bool:
    return _adjoin(first, second) and 1 / ALIKE_RATIO <= first.area / second.area <= ALIKE_RATIO
