"""The scene every few seconds, without whatever is only passing through."""

from typing import NamedTuple

import cv2
import numpy as np

from wherewhat.video import jpeg, rgb_from_planes

STILL_SECONDS = 3.0
SAMPLES = 5
_NOTICEABLE_LEVELS = 8
_QUALITY = 92


class Still(NamedTuple):
    """A JPEG file of the scene from `start` to `end`. It is empty if the scene looks as it did before."""

    start: float
    end: float
    picture: bytes


class Stills:
    """Takes frames in order. `captions` (n, 4) are no reason for a new picture."""

    def __init__(self, captions: np.ndarray) -> None:
        self._captions = captions.astype(int)
        self._samples: list[np.ndarray] = []
        self._start = self._end = 0.0
        self._sent: np.ndarray | None = None

    def add(self, planes: np.ndarray, seconds: float) -> list[Still]:
        """The still that ends before this frame, if one does."""
        done = self.close() if seconds - self._start >= STILL_SECONDS else []
        if not self._samples:
            self._start = seconds
        if seconds - self._start >= len(self._samples) * STILL_SECONDS / SAMPLES:
            self._samples.append(planes)
        self._end = seconds
        return done

    def close(self) -> list[Still]:
        if not self._samples:
            return []
        planes, self._samples = median(self._samples), []
        if self._sent is not None and not self._differs(planes, self._sent):
            return [Still(self._start, self._end, b"")]
        self._sent = planes
        return [Still(self._start, self._end, jpeg(rgb_from_planes(planes), _QUALITY))]

    def _differs(self, planes: np.ndarray, earlier: np.ndarray) -> bool:
        apart = (np.maximum(planes, earlier) - np.minimum(planes, earlier)).max(0)
        for left, top, right, bottom in self._captions:
            apart[top:bottom, left:right] = 0
        return bool(cv2.erode(apart, np.ones((3, 3), np.uint8)).max() > _NOTICEABLE_LEVELS)


def median(pictures: list[np.ndarray]) -> np.ndarray:
    """Each pixel's middle value. Sorting whole pictures against each other is far faster than `np.median`."""
    rest = list(pictures)
    for _ in range(len(pictures) // 2 + 1):
        least = rest.pop().copy()
        for number, other in enumerate(rest):
            least, rest[number] = np.minimum(least, other), np.maximum(least, other)
    return least
