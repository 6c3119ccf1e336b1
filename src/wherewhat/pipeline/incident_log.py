"""Writing what was left or taken into a store, for one camera's files or stream."""

from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from wherewhat.boxes import Boxes
from wherewhat.incidents import Lookout, Still
from wherewhat.motion import Scenery
from wherewhat.store import StoreWriter


class IncidentLog:
    """Lays the files end to end on one line of time. Its arguments' times count from their own file."""

    def __init__(self, store: StoreWriter, scenery: Scenery) -> None:
        self._store, self._scenery, self._lookout = store, scenery, Lookout(scenery)
        self._files: list[tuple[float, int]] = []
        self._placed: dict[int, tuple[float, np.ndarray]] = {}
        self._end = 0.0
        self._written: dict[int, int] = {}

    def begin(self, file: int, size: tuple[int, int], start: float, seconds: float, runs_on: bool) -> None:
        """Go on with a file of which `seconds` are used, from `start`, unless it is begun."""
        if file in self._placed:
            return
        if not runs_on:
            self._lookout.interrupt()
        self._files.append((self._end, file))
        self._placed[file] = self._end - start, np.tile(np.divide(size, self._scenery.size), 2)
        self._end += seconds

    def see(self, stills: Iterable[Still]) -> None:
        lag = self._placed[self._files[-1][1]][0]
        for still in stills:
            self._lookout.see(still._replace(start=still.start + lag, end=still.end + lag))

    def meet(self, file: int, track: int, boxes: Boxes) -> None:
        lag, scale = self._placed[file]
        self._lookout.meet(track, Boxes(boxes.xyxy / scale, seconds=boxes.seconds + lag))

    def write(self, file: int, seconds: float) -> None:
        """Store what can be judged, now that every track which starts before this moment has been met."""
        for case, incident in self._lookout.review(self._placed[file][0] + seconds).items():
            owner = self._files[max(bisect_right(self._files, incident.start, key=lambda f: f[0]) - 1, 0)][1]
            lag, scale = self._placed[owner]
            if case in self._written:
                self._store.extend_incident(self._written[case], incident.end - lag)
            else:
                xyxy = incident.xyxy * scale
                stored = replace(incident, start=incident.start - lag, end=incident.end - lag, xyxy=xyxy)
                self._written[case] = self._store.add_incident(owner, stored)
