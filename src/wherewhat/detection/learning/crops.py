"""Example crops of each component, kept with the model for its report."""

import cv2
import numpy as np

from wherewhat.boxes import centres, from_centres, sizes
from wherewhat.detection.component import Component
from wherewhat.detection.learning.examples import Snapshot
from wherewhat.detection.learning.lessons import matching_component
from wherewhat.video import rgb_from_planes

EXAMPLES = 12
_CROP_SIDE = 96


def example_crops(snapshots: list[Snapshot], components: list[Component]) -> list[np.ndarray]:
    """For each component, (n, h, w, 3) RGB crops of its labels, spread over the snapshots."""
    labels = [(snapshot, box) for snapshot in snapshots for box in snapshot.labels]
    matches = matching_component(np.array([box for _, box in labels]), components)
    crops = []
    for number, component in enumerate(components):
        own = np.flatnonzero(matches == number)
        size = np.maximum(component.extent / component.extent.max() * _CROP_SIDE, 8).astype(int)
        chosen = own[np.linspace(0, len(own) - 1, min(len(own), EXAMPLES)).astype(int)]
        crops.append(
            np.array([_crop(size, *labels[i]) for i in chosen], np.uint8).reshape(-1, *size[::-1], 3)
        )
    return crops


def _crop(size: np.ndarray, snapshot: Snapshot, box: np.ndarray) -> np.ndarray:
    left, top, right, bottom = np.maximum(from_centres(centres(box), 1.2 * sizes(box) + 2), 0).astype(int)
    rgb = rgb_from_planes(np.ascontiguousarray(snapshot.planes[:, top:bottom, left:right]))
    return cv2.resize(rgb, tuple(size), interpolation=cv2.INTER_CUBIC)
