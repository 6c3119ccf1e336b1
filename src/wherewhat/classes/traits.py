"""A track in a few numbers that follow its kind, and not its colour, its direction or the resolution."""

from collections.abc import Sequence

import cv2
import numpy as np

from wherewhat.boxes import Boxes, areas, centres, sizes, touches_border
from wherewhat.video import from_jpeg

PLACES = slice(0, 9)
"""Foot x, foot y and log size, in picture sizes: where the track was farthest, midway and nearest."""
ASPECT, PACE, TRAVEL, SCORE = range(9, 13)
EDGES = slice(13, 40)
TRAITS = EDGES.stop

_MOST_BOXES = 256
_STEP_SECONDS = 0.5
_LEAST_PACE, _LEAST_TRAVEL, _MOST_TRAVEL = 0.3, 0.3, 4.0
_CELLS, _CELL, _DIRECTIONS = 3, 8, 6
_CELL_OF = np.arange(_CELLS * _CELL) // _CELL
_FIRST_BIN = (_CELL_OF[:, None] * _CELLS + _CELL_OF) * _DIRECTIONS


def traits_of(pieces: Sequence[Boxes], thumbnail: bytes, size: tuple[int, int]) -> np.ndarray:
    """(TRAITS,) float32 from a track's boxes in each file. The motion of a single box is NaN."""
    boxes = pieces[0]
    for piece in filter(len, pieces[1:]):
        seconds = piece.seconds - piece.seconds[0] + boxes.seconds[-1]
        boxes = Boxes.concatenate([boxes, piece.replace(seconds=seconds)])
    rows = np.flatnonzero(boxes.observed & ~touches_border(boxes.xyxy, size, 0.004 * max(size)))
    rows = rows if len(rows) >= min(len(boxes), 3) else np.arange(len(boxes))
    rows = rows[:: -(-len(rows) // _MOST_BOXES)]
    xyxy = boxes.xyxy[rows].astype(np.float64) / np.sqrt(size[0] * size[1])
    xyxy[:, 2:] = np.maximum(xyxy[:, 2:], xyxy[:, :2] + 1e-4)
    middle, side, (width, height) = centres(xyxy), np.sqrt(areas(xyxy)), sizes(xyxy).T
    places = np.column_stack([middle[:, 0], xyxy[:, 3], np.log(side)])[np.argsort(xyxy[:, 3], kind="stable")]
    third = -(-len(rows) // 3)
    traits = np.empty(TRAITS, np.float32)
    traits[PLACES] = np.ravel([part.mean(0) for part in (places[:third], places, places[-third:])])
    traits[ASPECT] = np.log(np.sort(width / height)[len(rows) // 2])
    traits[[PACE, TRAVEL]] = _motion(middle, side, boxes.seconds[rows])
    traits[SCORE] = boxes.confidence[rows].mean()
    traits[EDGES] = _edges(from_jpeg(thumbnail))
    return traits


def _motion(middle: np.ndarray, side: np.ndarray, seconds: np.ndarray) -> tuple[float, float]:
    """Logs of its speed while it moves and of how far it got, both in its own sizes."""
    later = np.searchsorted(seconds, seconds + _STEP_SECONDS).clip(max=len(seconds) - 1)
    steps = seconds[later] - seconds
    if steps.max() <= 0:
        return np.nan, np.nan
    full = steps >= min(_STEP_SECONDS, steps.max())
    speeds = np.sort(np.hypot(*(middle[later] - middle)[full].T) / side[full] / steps[full])
    # Weighted by its square, so that a long wait at the lights counts for nothing.
    pace = speeds[np.searchsorted(weights := np.cumsum(speeds**2), weights[-1] / 3)]
    travel = np.hypot(*np.ptp(middle, axis=0)) / side.mean()
    return np.log(pace + _LEAST_PACE), np.log(min(travel, _MOST_TRAVEL) + _LEAST_TRAVEL)


def _edges(rgb: np.ndarray) -> np.ndarray:
    """Edge directions in a coarse grid, of unit length. Neither mirroring nor light on dark changes them."""
    whole = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY).astype(np.float32)
    grey = cv2.resize(whole, _FIRST_BIN.shape, interpolation=cv2.INTER_AREA)
    dx, dy = cv2.Sobel(grey, cv2.CV_32F, 1, 0), cv2.Sobel(grey, cv2.CV_32F, 0, 1)
    turn, share = np.divmod(np.arctan2(dy, dx) * (_DIRECTIONS / np.pi) - 0.5, 1)
    strength = np.hypot(dx, dy)
    bins = _FIRST_BIN + np.stack([turn, turn + 1]).astype(int) % _DIRECTIONS
    counts = np.bincount(bins.ravel(), (strength * [1 - share, share]).ravel(), _CELLS**2 * _DIRECTIONS)
    rows = counts.reshape(_CELLS, -1)
    # Read backwards, a row of cells is its own mirror image.
    edges = np.sqrt(rows + rows[:, ::-1])[:, : rows.shape[1] // 2].ravel()
    return edges / (np.linalg.norm(edges) + 1e-9)
