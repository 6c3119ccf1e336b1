"""A scene's structure in a few numbers that day, night and traffic leave much the same."""

import cv2
import numpy as np

from wherewhat.video import Recording

VIEW_SIZE = (128, 96)
SAME_VIEW = 0.25
"""Views of one camera have a `likeness` above this. docs/folders.md has the measurements."""
_SAMPLES = 6
_LEAST_STRUCTURE = 2.5  # Sensor noise alone gives 0.5, and a bare car park 3.3.


def view_of(lumas: list[np.ndarray]) -> np.ndarray:
    """The directions of the edges that stay in these pictures. Its length says how many there are."""
    median = np.median(lumas or [np.zeros(VIEW_SIZE[::-1])], axis=0).astype(np.float32)
    picture = cv2.resize(median, VIEW_SIZE, interpolation=cv2.INTER_AREA)
    across, down = cv2.Sobel(picture, -1, 1, 0), cv2.Sobel(picture, -1, 0, 1)
    square = across**2 + down**2
    # Judged against its surroundings, so that a lamp or a crowd does not drown the edges elsewhere.
    strength = square + cv2.GaussianBlur(square, (0, 0), 6) / 2 + 100
    # Twice the angle, since infrared may turn an edge from dark-to-light to light-to-dark.
    edges = np.dstack([across**2 - down**2, 2 * across * down]) / strength[..., None]
    edges = cv2.GaussianBlur(edges, (0, 0), 2)
    # What is common to a whole neighbourhood, such as upright walls, is common to many scenes too.
    # The top and bottom are left out, where every camera of a recorder has the same caption.
    return (edges - cv2.GaussianBlur(edges, (0, 0), 5))[10:-10:2, 3:-3:2].ravel()


def sampled_view(recording: Recording) -> np.ndarray:
    return view_of([frame.planes(VIEW_SIZE)[0] for frame in recording.sample(_SAMPLES)])


def likeness(first: np.ndarray, second: np.ndarray) -> float:
    """From 1 for the same view to about 0 for unrelated ones."""
    return float(first @ second / (np.sqrt((first @ first) * (second @ second)) + 1e-6))


def is_blank(view: np.ndarray) -> bool:
    """Whether too little can be seen to say which camera this is not."""
    return bool(view @ view < _LEAST_STRUCTURE**2)
