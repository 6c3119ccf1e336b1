"""Taking out the shake and drift of a camera that is meant to be fixed."""

import cv2
import numpy as np

_CORNERS = 80
_LEAST_CORNERS = 8
_IN_PLACE = 0.3
"""Shifts below this many working pixels are not worth the blur of resampling."""


class Camera:
    """Where the camera is, relative to where `picture` (3, h, w) was taken.

    Attributes
    ----------
    shift : (2, 3) the similarity from the picture's pixels to the frame's, or None if in place.
    place : (2,) how far that moves the picture's corners on average, across and down.
    """

    def __init__(self, picture: np.ndarray) -> None:
        height, width = picture.shape[1:]
        found = cv2.goodFeaturesToTrack(picture[0], _CORNERS, 0.01, max(height, width) / 20)
        self._corners = np.zeros((0, 2), np.float32) if found is None else found.reshape(-1, 2)
        self._at = self._corners.astype(int) @ [1, width]
        relief = cv2.morphologyEx(picture[0], cv2.MORPH_GRADIENT, np.ones((3, 3)))
        self._tolerance = 0.15 * relief.take(self._at) + 2
        self.shift: np.ndarray | None = None
        self.place = np.zeros(2)

    def is_astray(self, planes: np.ndarray, expected: np.ndarray) -> bool:
        """A cheap sign that `locate` is worth its cost: many corners look different."""
        if self.shift is not None:
            return True
        misses = np.abs(planes.take(self._at) - expected.take(self._at))
        return bool(np.count_nonzero(misses > self._tolerance) > 0.35 * len(self._corners))

    def locate(self, planes: np.ndarray, expected: np.ndarray) -> None:
        """Follow the corners into `planes`. Unless many agree, the camera stays where it was."""
        if len(self._corners) < _LEAST_CORNERS:
            return
        guess = self._corners.copy() if self.shift is None else move_points(self._corners, self.shift)
        found, status, _ = cv2.calcOpticalFlowPyrLK(
            expected[0].astype(np.uint8),
            planes[0],
            self._corners,
            guess,
            winSize=(11, 11),
            maxLevel=2,
            flags=cv2.OPTFLOW_USE_INITIAL_FLOW,
        )
        seen = status.ravel() > 0
        if seen.sum() < _LEAST_CORNERS:
            return
        shift, agree = cv2.estimateAffinePartial2D(
            self._corners[seen], found[seen], ransacReprojThreshold=0.7
        )
        if shift is None or agree.sum() < max(0.3 * len(self._corners), _LEAST_CORNERS):
            return
        moves = move_points(self._corners, shift) - self._corners
        self.place = moves.mean(0)
        self.shift = shift if np.hypot(*moves.T).mean() > _IN_PLACE else None

    def steady(self, planes: np.ndarray, expected: np.ndarray) -> np.ndarray:
        """`planes` as seen from the picture's position. What is out of view looks as expected."""
        if self.shift is None:
            return planes
        steadied = (expected + 0.5).astype(np.uint8)
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        for source, target in zip(planes, steadied, strict=True):
            cv2.warpAffine(source, self.shift, source.shape[::-1], target, flags, cv2.BORDER_TRANSPARENT)
        return steadied


def move_points(points: np.ndarray, shift: np.ndarray) -> np.ndarray:
    """Apply a (2, 3) map to points, or to the corners of boxes; the shape is kept."""
    return (points.reshape(-1, 2) @ shift[:, :2].T + shift[:, 2]).reshape(points.shape).astype(np.float32)
