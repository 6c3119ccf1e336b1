"""A scene's structure in a few numbers that day, night and traffic leave much the same."""

import cv2
import numpy as np

VIEW_SIZE = (128, 96)
SAME_VIEW = 0.3
"""Views of one camera have a product above this; those of two cameras lie near 0."""


def view_of(lumas: list[np.ndarray]) -> np.ndarray:
    """A unit vector of the directions of the edges that stay, or zeros if the picture is blank."""
    picture = np.median(lumas or [np.zeros(VIEW_SIZE[::-1])], axis=0).astype(np.float32)
    across, down = cv2.Sobel(picture, -1, 1, 0), cv2.Sobel(picture, -1, 0, 1)
    square = across**2 + down**2
    # Twice the angle, since infrared may turn an edge from dark-to-light to light-to-dark.
    edges = np.dstack([across**2 - down**2, 2 * across * down]) / (square + square.mean() + 16)[..., None]
    edges = cv2.GaussianBlur(edges, (0, 0), 1.5)
    # What is common to a whole neighbourhood, such as upright walls, is common to many scenes too.
    # The top and bottom are left out, where every camera of a recorder has the same caption.
    view = (edges - cv2.GaussianBlur(edges, (0, 0), 6))[10:-10:2, 3:-3:2].ravel()
    return view / max(float(np.linalg.norm(view)), 1.0)
