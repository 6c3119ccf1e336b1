"""Better labels through time: what an earlier model's tracks say of the blobs."""

from itertools import count

import numpy as np

from wherewhat.boxes import Boxes, areas, intersections, overlaps
from wherewhat.detection.detector import Detector
from wherewhat.detection.learning.examples import OBJECT, WHOLE, Snapshot
from wherewhat.detection.model import Model
from wherewhat.motion import Motion, Scenery
from wherewhat.tracking import SURE, Fragments, Joiner

INSIDE = 0.6
SURE_SCORE = 0.7
LEAST_FILL = 0.15
"""A box that fills a gap in a track is a label only if this much of it moves. Else its object is hidden."""
_NO_PICTURE = np.zeros((1, 1, 3), np.uint8)


class Teacher:
    """Segments a stretch in place of a `Segmenter`, tracks on the way, and then corrects its snapshots."""

    def __init__(self, model: Model, scenery: Scenery) -> None:
        self._size, self._places = scenery.size, count()
        self._detector, self._fragments = Detector(model, scenery.size, scenery), Fragments(scenery.size)
        self._seen: list[Boxes] = []

    def segment(self, planes: np.ndarray, seconds: float) -> Motion:
        detector = self._detector
        self._seen.append(boxes := detector.step(planes, seconds, next(self._places)))
        self._fragments.add(boxes, detector.looks, lambda *_: _NO_PICTURE, detector.signs())
        return detector.motion

    def correct(self, snapshots: dict[int, Snapshot]) -> None:
        """`snapshots` go by their place among the frames that were segmented."""
        tracks = Joiner(self._size).add(self._fragments.tracks(), np.inf)
        tracked = Boxes.concatenate(track.boxes for track in tracks)
        for place, snapshot in snapshots.items():
            seen = self._seen[place]
            relabel(snapshot, tracked[tracked.frame == place], seen.xyxy[seen.confidence >= SURE])


def relabel(snapshot: Snapshot, tracked: Boxes, detected: np.ndarray) -> None:
    """Keep the blobs' labels that the `tracked` boxes bear out, and add those that no blob could give."""
    blobs, xyxy = snapshot.blobs.xyxy, tracked.xyxy
    shared = intersections(blobs, xyxy)
    merged = (shared > INSIDE * areas(xyxy)).sum(1) > 1
    piece = ((shared > INSIDE * areas(blobs)[:, None]) & (areas(blobs)[:, None] < 0.5 * areas(xyxy))).any(1)
    snapshot.standing[(merged | piece) & (snapshot.standing == WHOLE)] = OBJECT
    snapshot.labels = blobs[snapshot.standing == WHOLE]
    new = overlaps(xyxy, snapshot.labels).max(1, initial=0) < 0.5
    moving = np.array([(snapshot.blobs.labels[t:b, x:r] > 0).sum() for x, t, r, b in xyxy.astype(int)])
    sure = new & (tracked.confidence >= SURE_SCORE) & (tracked.observed | (moving > LEAST_FILL * areas(xyxy)))
    strays = detected[overlaps(detected, np.concatenate([xyxy, snapshot.labels])).max(1, initial=0) < 0.2]
    snapshot.inferred, snapshot.unsure = xyxy[sure], np.concatenate([xyxy[new & ~sure], strays])
