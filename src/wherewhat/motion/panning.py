"""Telling a camera that pans, zooms or travels from one that only shakes or drifts."""

from itertools import islice

import cv2
import numpy as np

from wherewhat.motion.scenery import working_size
from wherewhat.video import Recording

MOST_DRIFT = 0.03
LEAST_SPEED = 0.02
"""Both in lengths of the picture, the latter a second."""
FIXED_SHARE = 0.03
"""If this much of the picture stays put, the rest is a river or a conveyor and not the camera."""
_BLOCK = 16
_VIEWS, _GLANCES = 6, 9
_GLANCE_SECONDS = 0.08


def camera_moves(recording: Recording) -> bool:
    """Whether the view does not stay in place, and is seen to move at most moments.

    Neither is enough alone: dusk hides that a view is the same, and wind shakes it all the time.
    """
    size, times, span = working_size(recording.width, recording.height), recording.times, recording.span
    views = [frame.planes(size)[0] for frame in recording.sample(_VIEWS)]
    pairs = list(zip(views, views[_VIEWS // 2 :], strict=False))
    if not pairs or np.median([_share_in_place(*pair) for pair in pairs]) > FIXED_SHARE:
        return False
    drifts = [_view_shift(*pair) for pair in pairs]
    if sum(drift is not None and drift < MOST_DRIFT for drift in drifts) > len(drifts) / 2:
        return False
    speeds = []
    for start in np.linspace(span.start, span.stop, _GLANCES, endpoint=False).astype(int).tolist():
        step = max(int(times.searchsorted(times[start] + _GLANCE_SECONDS)) - start, 1)
        pair = list(islice(recording.read(start, min(start + step + 1, span.stop)), 0, None, step))
        shift = _view_shift(pair[0].planes(size)[0], pair[1].planes(size)[0]) if len(pair) == 2 else None
        if shift is not None:
            speeds.append(shift / max(pair[1].seconds - pair[0].seconds, _GLANCE_SECONDS))
    return len(speeds) >= _GLANCES / 3 and bool(np.median(speeds) > LEAST_SPEED)


def _share_in_place(luma: np.ndarray, other: np.ndarray) -> float:
    """The share of the picture's blocks that show the same fine texture in both."""
    first, second = (each - cv2.blur(each.astype(np.float32), (7, 7)) for each in (luma, other))
    blocks = max(luma.shape[1] // _BLOCK, 1), max(luma.shape[0] // _BLOCK, 1)
    both, energy = (
        cv2.resize(products, blocks, interpolation=cv2.INTER_AREA)
        for products in (first * second, (first**2 + second**2) / 2)
    )
    return float(np.mean(both > 0.7 * energy + 0.5))


def _view_shift(luma: np.ndarray, other: np.ndarray) -> float | None:
    """How far the whole view has moved between two pictures (h, w), as a share of its longer side.

    None if that cannot be told: the corners that agree must lie all over, as no object's do.
    """
    corners = cv2.goodFeaturesToTrack(luma, 160, 0.003, max(luma.shape) / 20)
    if corners is None:
        return None
    found, status, _ = cv2.calcOpticalFlowPyrLK(luma, other, corners, corners.copy(), winSize=(15, 15))
    corners, found = corners[status > 0], found[status > 0]
    if len(corners) < 16:
        return None
    moves = np.hypot(*(found - corners).T)
    if np.mean(moves < 0.3) > 0.25:  # A crowd or a lorry may carry all the others along.
        return 0.0
    agree = cv2.findHomography(corners, found, cv2.RANSAC, 1.5)[1].ravel() > 0
    cells = np.unique((4 * corners[agree] / luma.shape[::-1]).astype(int), axis=0)
    if agree.mean() < 0.3 or len(cells) < 8:
        return None
    return float(np.median(moves[agree]) / max(luma.shape))
