"""Labels from motion: which blobs of a stretch of video show one whole object."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np
from scipy.ndimage import median_filter

from wherewhat.boxes import (
    Boxes,
    areas,
    centres,
    from_centres,
    intersections,
    overlaps,
    sizes,
    touches_border,
)
from wherewhat.motion import Blobs, Scenery, Segmenter
from wherewhat.tracking import Linker, describe, has_travelled, pace

if TYPE_CHECKING:
    from wherewhat.detection.learning.relabelling import Teacher

NOISE, DOUBTFUL, OBJECT, WHOLE = range(4)
"""A blob's standing: it flickered; it lasted but went nowhere; it travelled; it also kept its shape."""

LEAST_SIGHTINGS = 4
STEADY = 0.2
"""A whole object's sides lie within this log ratio of those in the frames around it."""
RARE_SECONDS = 0.3
"""Frames further apart than this are rare."""
LINE = 4
"""Working pixels."""
ATTACHED_RATIO = 8
FAINT = 0.25
"""An outline with less than this share of the typical contrast."""


@dataclass
class Snapshot:
    """A frame that is kept for learning, in working pixels.

    Attributes
    ----------
    planes, expected : (3, h, w) uint8, the frame and the empty scene.
    standing : (n,) of each blob, NOISE to WHOLE.
    labels : (m, 4) the boxes to learn from.
    rejected : (k, 4) things that move and that the user does not want found: the best negatives.
    unsure : (j, 4) regions that the user's labels say to ignore, or in which an object is hidden.
    complete : whether every object has a label or is `unsure`. If not, any blob may be one.
    inferred : (i, 4) objects that only tracks tell of, since they touch others or are partly hidden.
    paces : (n,) how fast each blob's track goes, if it is an object's.
    """

    frame: int
    planes: np.ndarray
    expected: np.ndarray
    blobs: Blobs
    standing: np.ndarray
    labels: np.ndarray
    rejected: np.ndarray = field(default_factory=lambda: np.zeros((0, 4), np.float32))
    unsure: np.ndarray = field(default_factory=lambda: np.zeros((0, 4), np.float32))
    complete: bool = False
    inferred: np.ndarray = field(default_factory=lambda: np.zeros((0, 4), np.float32))
    paces: np.ndarray = field(default_factory=lambda: np.zeros(0))

    @property
    def mask(self) -> np.ndarray:
        return self.blobs.mask()

    @property
    def rejected_blobs(self) -> np.ndarray:
        """Which blobs show only what is rejected."""
        return overlaps(self.blobs.xyxy, self.rejected).max(1, initial=0) > 0.99

    def correct(self, labels: np.ndarray, unsure: np.ndarray) -> None:
        """Take a user's boxes of all objects in place of motion's. Whatever else moves is rejected."""
        blobs = self.blobs.xyxy
        apart = ~intersections(_widened(blobs), np.concatenate([labels, unsure])).any(1)
        self.standing[overlaps(blobs, labels).max(1, initial=0) >= 0.5] = WHOLE
        self.labels, self.unsure, self.complete = labels, unsure, True
        self.rejected = blobs[apart & (self.standing > NOISE)]
        self.standing[apart] = NOISE

    def reject(self, unwanted: np.ndarray, wanted: np.ndarray) -> None:
        """Make noise of the blobs in `unwanted` boxes. One that also holds a `wanted` box is left unknown."""
        blobs = self.blobs.xyxy
        common = intersections(blobs, unwanted)
        within, touched = common.max(1, initial=0) / areas(blobs), common > 0.3 * areas(unwanted)
        shared = intersections(blobs, wanted) > 0.3 * np.minimum(areas(wanted), areas(blobs)[:, None])
        # A box may have missed the object's shadow, or cover only a part of the object.
        suspect = (within > 0.5) | (touched.any(1) & (within > 0.2))
        self.standing[suspect] = np.where(shared.any(1), DOUBTFUL, NOISE)[suspect]
        self.labels = blobs[self.standing == WHOLE]
        self.rejected = blobs[suspect & ~shared.any(1)]


def _widened(xyxy: np.ndarray) -> np.ndarray:
    return from_centres(centres(xyxy), 1.4 * sizes(xyxy))


def watch(
    frames: Iterable[tuple[int, float, np.ndarray]],
    scenery: Scenery,
    keep: Callable[[int], bool] = lambda _: True,
    teacher: "Teacher | None" = None,
) -> list[Snapshot]:
    """Follow the blobs through (number, seconds, planes), and label the frames to `keep` by their fate."""
    segmenter, linker = teacher or Segmenter(scenery), Linker()
    snapshots: dict[int, Snapshot] = {}
    sightings, traits = [], []
    for place, (number, seconds, planes) in enumerate(frames):
        motion = segmenter.segment(planes, seconds)
        blobs, looks = motion.blobs, describe(motion.planes, motion.mask, motion.blobs.xyxy)
        identities = linker.link(blobs.xyxy, np.ones(len(blobs)), looks, seconds)
        sightings.append(Boxes(blobs.xyxy, frame=place, seconds=seconds, tracker_id=identities))
        traits.append(
            np.c_[_attached(blobs), blobs.contrast < FAINT * scenery.contrast, _slight(blobs, scenery)]
        )
        if keep(number):
            expected = (motion.expected + 0.5).astype(np.uint8)
            snapshots[place] = Snapshot(number, motion.planes, expected, blobs, np.zeros(0), blobs.xyxy)
    seen, all_traits = Boxes.concatenate(sightings), np.concatenate([np.zeros((0, 3)), *traits])
    standing, paces = np.zeros(len(seen), int), np.zeros(len(seen))
    rare = len(seen) > 0 and np.ptp(seen.seconds) > RARE_SECONDS * np.ptp(seen.frame)
    for rows in seen.rows_by_track():
        standing[rows] = _judge_track(seen[rows], rare, *all_traits[rows].mean(0) > 0.6)
        paces[rows] = pace(seen[rows]) if standing[rows[0]] > NOISE else 0
    for place, snapshot in snapshots.items():
        snapshot.standing, snapshot.paces = standing[seen.frame == place], paces[seen.frame == place]
        snapshot.labels = snapshot.blobs.xyxy[snapshot.standing == WHOLE]
    if teacher:
        teacher.correct(snapshots)
    return list(snapshots.values())


def _slight(blobs: Blobs, scenery: Scenery) -> np.ndarray:
    """Which blobs are too small to be an object that was merely lost by the tracking."""
    cut = touches_border(blobs.xyxy, scenery.size)
    return blobs.area < np.where(cut, 0.05, 0.4) * scenery.thickness**2


def _attached(blobs: Blobs) -> np.ndarray:
    """Which blobs lie beside a far larger one, like a head, a foot or a reflection on the floor."""
    around = _widened(blobs.xyxy)
    return (
        (intersections(blobs.xyxy, around) > 0) & (blobs.area > ATTACHED_RATIO * blobs.area[:, None])
    ).any(1)


def telling_labels(
    snapshots: list[Snapshot], size: tuple[int, int], random: np.random.Generator
) -> np.ndarray:
    """A sample of the labels from which to judge shapes and sizes.

    A box is drawn in proportion to its side, so that many specks do not outvote a few objects.
    Boxes that the border cuts are left out, unless the scene has hardly any others.
    """
    labels = np.concatenate([snapshot.labels for snapshot in snapshots])
    weights = np.sqrt(areas(labels), dtype=np.float64)
    whole = weights * ~touches_border(labels, size)
    weights = whole if whole.sum() > 0.25 * weights.sum() else weights
    return labels[random.choice(len(labels), 2000, p=weights / weights.sum())]


def _judge_track(track: Boxes, rare: bool, attached: bool, faint: bool, slight: bool) -> np.ndarray | int:
    """If frames are `rare`, an object may cross the picture between two of them, and show only once."""
    brief = len(track) < max(LEAST_SIGHTINGS, 0.6 * (np.ptp(track.frame) + 1))
    if (attached and slight) or (brief and (slight or faint)):
        return NOISE
    # What is never more than a line is an edge that slipped, or the rim of a picture that moved.
    if attached or faint or sizes(track.xyxy).min(1).max() <= LINE:
        return DOUBTFUL
    if not (rare if brief else has_travelled(track.xyxy)):
        return DOUBTFUL
    log_size = np.log(sizes(track.xyxy))
    usual = median_filter(log_size, (9, 1), mode="reflect")
    return np.where((np.abs(log_size - usual) < STEADY).all(1), WHOLE, OBJECT)
