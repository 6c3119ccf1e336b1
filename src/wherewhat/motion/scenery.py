"""What is known about the empty scene."""

import math
from dataclasses import dataclass, field

import cv2
import numpy as np

WORKING_PIXELS = 200_000


def working_size(width: int, height: int, pixels: int = WORKING_PIXELS) -> tuple[int, int]:
    """The size at which a picture is analysed: divided by a whole number, to at most `pixels`."""
    factor = math.ceil(math.sqrt(width * height / pixels))
    return max(width // factor, 8), max(height // factor, 8)


@dataclass
class Scenery:
    """The empty scene and the thresholds estimated from it, in working pixels and grey levels.

    Attributes
    ----------
    picture : (3, h, w) float32 Y, Cb, Cr.
    noise : (4, h, w) float32 mean square of each cue where there is no object.
    contrast : how far a typical object's pixels lie from the picture.
    thickness : how wide a typical object's body is.
    shadow : the darkest brightness ratio of hard cast shadows, or 1 if the scene has none.
    captions : (n, 4) boxes of burnt-in text that changes.
    habits : the usual traits of its objects and then their pace. Empty until a detector is learned.
    blur : the deviation of the Gaussian that frames are smoothed with, or 0 if they are clean enough.
    """

    picture: np.ndarray
    noise: np.ndarray
    contrast: float = 60.0
    thickness: float = 8.0
    shadow: float = 1.0
    captions: np.ndarray = field(default_factory=lambda: np.zeros((0, 4), np.float32))
    habits: np.ndarray = field(default_factory=lambda: np.zeros(0, np.float32))
    blur: float = 0.0

    @property
    def size(self) -> tuple[int, int]:
        return self.picture.shape[2], self.picture.shape[1]

    def smoothed(self, planes: np.ndarray) -> np.ndarray:
        """A frame's `planes` (3, h, w) as they are compared with the picture."""
        if not self.blur:
            return planes
        smooth = np.empty_like(planes)
        # Colour is stored at half the resolution, so its grain is coarser.
        for source, target, width in zip(planes, smooth, (1, 1.5, 1.5), strict=True):
            cv2.GaussianBlur(source, (0, 0), width * self.blur, target)
        return smooth
