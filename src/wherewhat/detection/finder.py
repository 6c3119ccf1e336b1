"""What the two kinds of detector share: the shapes that they look for, and the way they are asked."""

from abc import ABC, abstractmethod

import numpy as np

from wherewhat.detection.component import Component
from wherewhat.detection.prior import long_side, usual_areas
from wherewhat.detection.settings import Settings

LEAST_MARGIN = -1.0
MOST_PROPOSALS = 400


def best_first(margins: np.ndarray) -> np.ndarray:
    """The rows that are worth proposing."""
    return (-margins).argsort(kind="stable")[: min(np.count_nonzero(margins > LEAST_MARGIN), MOST_PROPOSALS)]


class Finder(ABC):
    """The components' extents, fills, measured sides and size priors, packed as the kernels want them."""

    def __init__(self, components: list[Component], settings: Settings) -> None:
        self.components, self.settings = components, settings
        self.extents = np.array([c.extent for c in components], np.float32)
        self.fills = np.array([c.fill for c in components], np.float32)
        self.sides = np.array([long_side(c.extent) for c in components])
        self.priors = np.array([c.sizes for c in components], np.float32)

    @abstractmethod
    def propose(self, picture: np.ndarray, regions: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Boxes around the `regions` of an evidence picture, best first and many for each object.

        With them come their margins, from -1 upwards, and the component that each is like.
        """

    def usual_areas(self, xyxy: np.ndarray) -> np.ndarray:
        """The area that each component's box would have at the foot of each box, (boxes, components)."""
        return usual_areas(xyxy, self.priors, self.extents)
