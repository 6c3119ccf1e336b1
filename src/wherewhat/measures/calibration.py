"""From pixels to real lengths, by a ruler or by points on the ground."""

from dataclasses import dataclass
from typing import Self

import numpy as np

METRES = {"mm": 0.001, "cm": 0.01, "m": 1.0, "in": 0.0254, "ft": 0.3048}
_SPEEDS = {"m": ("km/h", 3.6), "ft": ("mph", 3600 / 5280)}
_DEGENERATE = 1e-3


@dataclass(frozen=True)
class Calibration:
    """`matrix`, (3, 3), takes a pixel to the ground. `pixels`, (n, 2), are the points that gave it."""

    matrix: np.ndarray
    unit: str
    pixels: np.ndarray

    @classmethod
    def none(cls) -> Self:
        return cls(np.eye(3), "px", np.empty((0, 2)))

    @classmethod
    def from_ruler(cls, pixels: np.ndarray, length: float, unit: str) -> Self:
        scale = length / np.hypot(*(pixels[1] - pixels[0]))
        return cls(np.diag([scale, scale, 1]), unit, pixels)

    @classmethod
    def from_ground(cls, pixels: np.ndarray, ground: np.ndarray, unit: str) -> Self | None:
        """The homography by the normalised direct linear transform, or None if no camera sees them so."""
        (seen, from_pixels), (true, from_ground) = _normalised(pixels), _normalised(ground)
        zeros = np.zeros_like(seen)
        equations = np.block([[seen, zeros, -true[:, :1] * seen], [zeros, seen, -true[:, 1:2] * seen]])
        _, strengths, solutions = np.linalg.svd(equations)
        matrix = solutions[-1].reshape(3, 3)
        depths = seen @ matrix[2]
        if strengths[7] < _DEGENERATE or np.linalg.cond(matrix) > 1 / _DEGENERATE:
            return None
        if depths.min() * depths.max() <= 0:  # The horizon would run between the points.
            return None
        return cls(np.linalg.inv(from_ground) @ (matrix / depths.mean()) @ from_pixels, unit, pixels)

    @property
    def is_real(self) -> bool:
        return self.unit in METRES

    @property
    def speed_unit(self) -> str:
        return _SPEEDS[self.unit][0] if self.unit in _SPEEDS else f"{self.unit}/s"

    @property
    def speed_factor(self) -> float:
        """From units a second to `speed_unit`."""
        return _SPEEDS[self.unit][1] if self.unit in _SPEEDS else 1.0

    def on_ground(self, points: np.ndarray) -> np.ndarray:
        """Where pixels, (n, 2), lie on the ground. Those at or above the horizon are NaN."""
        ground = self.mapped(points[:, 0] + 1j * points[:, 1])[0]
        return np.stack([ground.real, ground.imag], axis=1)

    def mapped(self, pixels: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The same for pixels as x + iy, with the step on the ground for one pixel across and one down."""
        plane, horizon = self.matrix[0] + 1j * self.matrix[1], self.matrix[2]
        depth = horizon[0] * pixels.real + horizon[1] * pixels.imag + horizon[2]
        scale = 1 / np.where(depth < _DEGENERATE, np.nan, depth)
        ground = (plane[0] * pixels.real + plane[1] * pixels.imag + plane[2]) * scale
        return ground, (plane[0] - horizon[0] * ground) * scale, (plane[1] - horizon[1] * ground) * scale

    def plumb_point(self, size: tuple[int, int]) -> np.ndarray | None:
        """The pixel at which upright lines meet, if the ground points show it to lie below the picture.

        The ground's axes are square to each other and of one scale, which gives the focal length.
        """
        middle = np.array(size) / 2
        centred = self.matrix @ np.array([[1, 0, middle[0]], [0, 1, middle[1]], [0, 0, 1]])
        axes = np.linalg.inv(centred)[:, :2] @ (1, 1j)
        with np.errstate(all="ignore"):
            focal_squared = -((axes[0] ** 2 + axes[1] ** 2) / axes[2] ** 2).real
            offset = focal_squared * centred[2, :2] / centred[2, 2]
        return middle + offset if focal_squared > 0 and size[1] < offset[1] < np.inf else None


def _normalised(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The points about their mean and at unit spread, (n, 3), and the matrix that takes them there."""
    middle = points.mean(0)
    spread = (points - middle).std() or 1.0
    matrix = np.array([[1, 0, -middle[0]], [0, 1, -middle[1]], [0, 0, spread]]) / spread
    return np.column_stack([points, np.ones(len(points))]) @ matrix.T, matrix
