"""Telling when the whole scene changed, once for each occasion."""

import math

import cv2
import numpy as np

from wherewhat.compiled import kernel

LIGHT_STEP, LIT_SHARE = 0.15, 0.15
"""The light has changed if this share of the uncovered picture steps this much in brightness or colour."""
CAMERA_STEP = 1.5
"""A camera that is this many working pixels from where it was last noted has moved."""
OCCASION_SECONDS = 5.0
"""Changes of one kind that follow each other sooner than this, as in a gust of wind, are one."""
_BLOCK = 16
_BLACK = 20


class ChangeLog:
    """Give it every frame."""

    def __init__(self) -> None:
        self._earlier: np.ndarray | None = None
        self._place: np.ndarray | None = None
        self._last = {"light": -np.inf, "camera": -np.inf}

    def light_stepped(self, planes: np.ndarray, covered: np.ndarray) -> bool:
        """Whether much of the picture has brightened, darkened or changed colour since the last frame.

        What objects `covered` (h, w) in that frame does not count, nor what they can have reached since.
        """
        earlier, self._earlier = self._earlier, _block_means(planes)
        if earlier is None:
            return False
        stepped = _stepped(earlier, self._earlier)
        if np.count_nonzero(stepped) <= LIT_SHARE * stepped.size:
            return False
        busy = cv2.dilate(
            cv2.resize(covered, stepped.shape[::-1], interpolation=cv2.INTER_AREA), np.ones((5, 5))
        )
        return bool((stepped & (busy < 32)).mean() > LIT_SHARE)

    def note(self, light: bool, place: np.ndarray, seconds: float) -> str | None:
        """What is new, "light" or "camera", given whether the light changed and where the camera is."""
        self._place = place if self._place is None else self._place
        if not light and math.dist(place, self._place) <= CAMERA_STEP:
            return None
        kind, self._place = "light" if light else "camera", place
        last, self._last[kind] = self._last[kind], seconds
        return kind if seconds - last > OCCASION_SECONDS else None


@kernel
def _block_means(planes: np.ndarray) -> np.ndarray:
    """Of every fourth pixel in every fourth row. In them, noise and ripples cancel."""
    tall, wide = min(planes.shape[1], _BLOCK), min(planes.shape[2], _BLOCK)
    means = np.empty((3, planes.shape[1] // tall, planes.shape[2] // wide), np.float32)
    for channel in range(3):
        for row in range(means.shape[1]):
            for column in range(means.shape[2]):
                total = 0
                for y in range(4):
                    down = np.uint64(row * tall + y * tall // 4)
                    for x in range(4):
                        total += planes[channel, down, np.uint64(column * wide + x * wide // 4)]
                means[channel, row, column] = total / 16
    return means


@kernel
def _stepped(earlier: np.ndarray, now: np.ndarray) -> np.ndarray:
    steps = np.abs(now[0] - earlier[0]) + np.abs(now[1] - earlier[1]) + np.abs(now[2] - earlier[2])
    return steps > LIGHT_STEP * (earlier[0] + _BLACK)
