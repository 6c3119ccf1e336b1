"""Telling when the whole scene changed, once for each occasion."""

import cv2
import numpy as np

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
        # Means of blocks, in which noise and ripples cancel.
        rows, columns = (max(side // _BLOCK, 1) for side in planes.shape[1:])
        sparse = planes[:, : rows * _BLOCK : 4, : columns * _BLOCK : 4].astype(np.float32)
        look = np.stack(
            [cv2.resize(plane, (columns, rows), interpolation=cv2.INTER_AREA) for plane in sparse]
        )
        earlier, self._earlier = self._earlier, look
        if earlier is None:
            return False
        stepped = np.abs(look - earlier).sum(0) > LIGHT_STEP * (earlier[0] + _BLACK)
        if stepped.mean() <= LIT_SHARE:
            return False
        busy = cv2.dilate(cv2.resize(covered, (columns, rows), interpolation=cv2.INTER_AREA), np.ones((5, 5)))
        return bool((stepped & (busy < 32)).mean() > LIT_SHARE)

    def note(self, light: bool, place: np.ndarray, seconds: float) -> str | None:
        """What is new, "light" or "camera", given whether the light changed and where the camera is."""
        self._place = place if self._place is None else self._place
        if not light and np.hypot(*(place - self._place)) <= CAMERA_STEP:
            return None
        kind, self._place = "light" if light else "camera", place
        last, self._last[kind] = self._last[kind], seconds
        return kind if seconds - last > OCCASION_SECONDS else None
