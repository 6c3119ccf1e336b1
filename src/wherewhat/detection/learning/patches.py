"""Patches of lessons, scaled as the network will see them, with what it should say of each cell."""

import numpy as np

from wherewhat.boxes import centres, sizes
from wherewhat.detection.learning.lessons import Lesson
from wherewhat.detection.network.layers import STRIDE
from wherewhat.detection.network.running import OFFSET_PIXELS, Network
from wherewhat.detection.network.windows import FINEST_STEP, SIDE, fill_windows

PATCH = 56
HEAT, COUNTS = 0, 5
"""Channels of a target: how central a cell is to an object; its box; and whether the cell is known."""
SPREAD = 0.17
"""Of the heat about a centre, in sides of the box."""
SCALE_JITTER = 0.2
_CELLS = (np.arange(PATCH // STRIDE) + 0.5) * STRIDE


def patches(
    lesson: Lesson, network: Network, random: np.random.Generator, count: int
) -> tuple[np.ndarray, np.ndarray]:
    """Pictures (count, PATCH, PATCH, channels) uint8, and their targets (count, cells, cells, 6)."""
    anywhere = np.tile(random.random((1, 2)) * lesson.size, 2)
    anchors = np.concatenate([lesson.labels, lesson.labels, lesson.blobs, anywhere]).astype(np.float32)
    anchors = anchors[random.integers(len(anchors), size=count)]
    steps = np.sqrt(network.usual_sizes(anchors).prod(1)) / SIDE
    steps = np.maximum(steps, FINEST_STEP) * np.exp(random.normal(0.05, SCALE_JITTER, count))
    corners = centres(anchors) + (random.uniform(-0.25, 0.25, (count, 2)) - 0.5) * PATCH * steps[:, None]
    windows = np.c_[corners, steps, np.full((count, 2), PATCH), np.zeros(count), PATCH * np.arange(count)]
    packed = np.zeros((len(lesson.picture), count * PATCH, PATCH), np.float32)
    fill_windows(lesson.picture, windows, packed)
    targets = [
        cell_targets(*((boxes - np.tile(corner, 2)) / step for boxes in (lesson.labels, lesson.unknown)))
        for corner, step in zip(corners, steps, strict=True)
    ]
    pictures = packed.transpose(1, 2, 0).reshape(count, PATCH, PATCH, -1)
    return pictures.round().astype(np.uint8), np.array(targets, np.float16)


def cell_targets(labels: np.ndarray, unknown: np.ndarray) -> np.ndarray:
    target = np.zeros((len(_CELLS), len(_CELLS), 6))
    target[..., COUNTS] = 1
    for left, top, right, bottom in unknown:
        rows, columns = (
            slice(*_CELLS.searchsorted([low - 2, high + 2])) for low, high in ((top, bottom), (left, right))
        )
        target[rows, columns, COUNTS] = 0
    for (x, y), size in zip(centres(labels), np.maximum(sizes(labels), 2), strict=True):
        if min(x, y) > -SIDE and max(x, y) < PATCH + SIDE:
            across, down = x - _CELLS, (y - _CELLS)[:, None]
            wide, tall = np.hypot(SPREAD * size, STRIDE / 3)
            heat = np.minimum(1.3 * np.exp(-((across / wide) ** 2 + (down / tall) ** 2) / 2), 1)
            own = heat > np.maximum(target[..., HEAT], 0.03)
            box = across / OFFSET_PIXELS, down / OFFSET_PIXELS, *np.log(size / SIDE)
            target[own] = np.stack(
                np.broadcast_arrays(heat, *box, np.maximum(target[..., COUNTS], heat > 0.3)), -1
            )[own]
    return target
