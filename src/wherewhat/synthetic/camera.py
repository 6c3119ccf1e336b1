"""A pinhole camera."""

import numpy as np
from numpy.typing import ArrayLike


class Camera:
    """An upright camera at `position` that looks at `target`. `focal` is in picture widths."""

    def __init__(self, size: tuple[int, int], position: ArrayLike, target: ArrayLike, focal: float) -> None:
        self.size = width, height = size
        self.position = np.asarray(position, float)
        self.focal_pixels = focal * width
        ahead = np.subtract(target, self.position)
        right = np.cross(ahead, (0, 0, 1))
        axes = np.array([right, np.cross(ahead, right), ahead])
        lens = np.array([[self.focal_pixels, 0, width / 2], [0, self.focal_pixels, height / 2], [0, 0, 1]])
        self._matrix = lens @ (axes / np.linalg.norm(axes, axis=1, keepdims=True))

    def project(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Pixels (..., 2) of points (..., 3), and the pixels per metre (..., 1) at each."""
        seen = (points - self.position) @ self._matrix.T
        return seen[..., :2] / seen[..., 2:], self.focal_pixels / seen[..., 2:]

    def homography(self, origin: ArrayLike, across: ArrayLike, down: ArrayLike) -> np.ndarray:
        """The (3, 3) map from (u, v) to the pixel of the point `origin + u * across + v * down`."""
        return self._matrix @ np.array([across, down, np.subtract(origin, self.position)]).T
