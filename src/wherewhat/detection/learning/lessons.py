"""Pictures to learn from, with their boxes, and which of motion's labels to trust in them."""

from dataclasses import dataclass

import numpy as np

from wherewhat.boxes import areas, overlaps, sizes, touches_border
from wherewhat.detection.component import Component
from wherewhat.detection.evidence import evidence_picture
from wherewhat.detection.learning.examples import Snapshot
from wherewhat.detection.prior import long_side, surprise, usual_areas
from wherewhat.motion import Scenery
from wherewhat.motion.blobs import SOLID

SHAPE_TOLERANCE, SIZE_DEVIATIONS = 0.33, 2.0
"""A box matches a component within this of its log aspect ratio, and of its size prior."""
LARGE = 1.6
MOST_LABELS = 12
"""Of one frame, which bounds memory in a swarm."""


@dataclass
class Lesson:
    """An evidence picture with its boxes.

    Attributes
    ----------
    blobs : where it differs from the empty scene.
    labels : objects.
    unknown : regions that may hold objects, and so give no negatives.
    """

    picture: np.ndarray
    blobs: np.ndarray
    labels: np.ndarray
    unknown: np.ndarray

    @property
    def size(self) -> tuple[int, int]:
        return self.picture.shape[2], self.picture.shape[1]


def matching_component(xyxy: np.ndarray, components: list[Component]) -> np.ndarray:
    """For each box, the component whose shape and size prior it fits best, or -1."""
    misfit = np.full((len(xyxy), len(components) + 1), 1.0)
    size = sizes(xyxy)
    for number, c in enumerate(components, 1):
        shape = np.abs(np.log(size[:, 0] / size[:, 1] * c.extent[1] / c.extent[0])) / SHAPE_TOLERANCE
        measured = size[:, long_side(c.extent)]
        off = [surprise(c.sizes, (b[0] + b[2]) / 2, b[3], s) for b, s in zip(xyxy, measured, strict=True)]
        misfit[:, number] = np.maximum(shape, np.abs(off) / SIZE_DEVIATIONS)
    return misfit.argmin(1) - 1


def usable_labels(snapshot: Snapshot, components: list[Component]) -> tuple[np.ndarray, np.ndarray]:
    """Which labels can be trusted to be one object, and the component that each matches, or -1.

    A large solid blob of no known shape, a van among walkers, is trusted too. It gives no positive,
    but teaches the templates not to find several of their own kind in it.
    """
    labels, blobs = snapshot.labels, snapshot.blobs
    matches = matching_component(labels, components)
    solid = (overlaps(labels, blobs.xyxy[blobs.solidity > SOLID]) > 0.7).any(1)
    usual = usual_areas(
        labels, np.array([c.sizes for c in components]), np.array([c.extent for c in components])
    )
    return (matches >= 0) | (solid & (areas(labels) > LARGE * usual.min(1))), matches


def real_lesson(snapshot: Snapshot, scenery: Scenery, components: list[Component]) -> Lesson:
    """The frame as it is. Whatever may be an object and gives no usable label is unknown."""
    labels, blobs = snapshot.labels, snapshot.blobs.xyxy
    taken = np.random.default_rng(snapshot.frame).permutation(len(labels)) < MOST_LABELS
    usable, cut = taken & usable_labels(snapshot, components)[0], taken & touches_border(labels, scenery.size)
    expected = snapshot.expected.astype(np.float32)
    picture = evidence_picture(snapshot.planes, expected, snapshot.mask, scenery.contrast)
    if snapshot.complete:
        unknown = np.concatenate([labels[~usable | cut], snapshot.unsure])
    else:
        unlabelled = overlaps(blobs, labels[usable & ~cut]).max(1, initial=0) < 0.7
        unlabelled &= ~snapshot.rejected_blobs & ~_explained(snapshot)
        unknown = np.concatenate([blobs[unlabelled], labels[~taken], snapshot.unsure])
    labels = np.concatenate([labels[usable | cut], snapshot.inferred[:MOST_LABELS]])
    return Lesson(picture, blobs, labels, unknown)


def _explained(snapshot: Snapshot) -> np.ndarray:
    """Which blobs hold little but the objects that tracks have found in them."""
    numbers = snapshot.blobs.labels.copy()
    for left, top, right, bottom in np.maximum(snapshot.inferred[:MOST_LABELS], 0).round().astype(int):
        numbers[top:bottom, left:right] = 0
    return np.bincount(numbers.ravel(), minlength=len(snapshot.blobs) + 1)[1:] < 0.1 * snapshot.blobs.area
