"""One appearance of the model: a coarse root, four movable parts, and where it is to be expected."""

from dataclasses import dataclass

import numpy as np

from wherewhat.detection.hog import CHANNELS, MIRRORED

SPRINGS = 16
"""Across and down: for each part to its anchor, then for each pair of neighbours."""
NEIGHBOURS = ((0, 1), (2, 3), (0, 2), (1, 3))
"""Parts are numbered in reading order, and these pairs close the ring."""
BIAS_FEATURE = 10.0
SPRING_FEATURE = 0.3


@dataclass
class Component:
    """A template. Its window is the object's box and half a root cell of context all round.

    Attributes
    ----------
    rows, columns : the window in root cells.
    extent : (2,) the box's width and height in root cells.
    sizes : (6,) the prior, see `prior.fit_sizes`.
    weights : root (rows, columns, CHANNELS), parts (2 rows, 2 columns, CHANNELS), springs, bias.
    regression : (len(weights), 4) the correction of the box, or empty.
    fill : the share of a typical box that the object covers.
    """

    rows: int
    columns: int
    extent: np.ndarray
    sizes: np.ndarray
    weights: np.ndarray
    regression: np.ndarray
    fill: float = 0.5

    @staticmethod
    def length(rows: int, columns: int) -> int:
        return 5 * rows * columns * CHANNELS + SPRINGS + 1

    def is_sound(self) -> bool:
        """Whether the arrays have the shapes and signs that go with the window."""
        length = self.length(self.rows, self.columns)
        shapes = self.extent.shape, self.sizes.shape, self.weights.shape
        fitting = shapes == ((2,), (6,), (length,)) and self.regression.shape in {(0, 4), (length, 4)}
        finite = all(np.isfinite(array).all() for array in (self.extent, self.weights, self.regression))
        return fitting and finite and min(self.rows, self.columns, *self.extent, *self.sizes[3:]) > 0

    def split(self, vector: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Views of root, parts and springs (2, 4, 2) in a vector laid out like `weights`."""
        cells = self.rows * self.columns * CHANNELS
        root = vector[:cells].reshape(self.rows, self.columns, CHANNELS)
        parts = vector[cells : 5 * cells].reshape(2 * self.rows, 2 * self.columns, CHANNELS)
        return root, parts, vector[5 * cells : -1].reshape(2, 4, 2)

    def mirror_order(self) -> np.ndarray:
        """The permutation that mirrors weights or features, left for right."""
        order = np.arange(len(self.weights))
        root, parts, springs = self.split(order)
        root[:], parts[:] = root[:, ::-1, MIRRORED], parts[:, ::-1, MIRRORED]
        springs[0], springs[1] = springs[0, [1, 0, 3, 2]], springs[1, [0, 1, 3, 2]]
        return order
