"""Pictures of what a model has learned."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Portrait:
    """One component of a model, for a person to look at. Pictures are (height, width, 3) uint8 RGB."""

    root: np.ndarray
    """The coarse template's edges."""
    parts: np.ndarray
    """The edges of its four movable parts, at twice the resolution."""
    silhouette: np.ndarray
    """Where it expects the picture to differ from the empty scene."""
    examples: list[np.ndarray]
    """Crops that it was learned from."""
    count: int
    """How many examples chose this component."""
    aspect: float
    """Width over height."""
