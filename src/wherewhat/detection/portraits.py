"""Pictures of what a model has learned."""

from dataclasses import dataclass

import cv2
import numpy as np

from wherewhat.detection.component import Component
from wherewhat.detection.hog import FILL, STRENGTH

_CELL = 24


@dataclass(frozen=True)
class Portrait:
    """One component of a model, for a person to look at. Pictures are (height, width, 3) uint8 RGB."""

    pictures: dict[str, np.ndarray]
    """By caption: a template's coarse edges, those of its parts, and its silhouette. A network has none."""
    examples: list[np.ndarray]
    """Crops that it was learned from."""
    count: int
    """How many examples chose this component."""
    aspect: float
    """Width over height."""


def portrait(component: Component, examples: np.ndarray, count: int) -> Portrait:
    pictures = _template_pictures(component) if component.weights.any() else {}
    return Portrait(pictures, list(examples), count, float(component.extent[0] / component.extent[1]))


def _template_pictures(component: Component) -> dict[str, np.ndarray]:
    root, parts, _ = component.split(component.weights)
    edges = _edges(parts, _CELL // 2)
    edges[edges.shape[0] // 2], edges[:, edges.shape[1] // 2] = (255, 170, 0), (255, 170, 0)
    moving = parts[..., FILL] + parts[..., STRENGTH]
    moving = cv2.resize(
        moving / (np.abs(moving).max() + 1e-9), edges.shape[1::-1], interpolation=cv2.INTER_CUBIC
    )
    silhouette = np.dstack([(127.5 + 127.5 * moving.clip(-1, 1)).astype(np.uint8)] * 3)
    return {"Edges": _edges(root, _CELL), "Parts": edges, "Silhouette": silhouette}


def _edges(cells: np.ndarray, side: int) -> np.ndarray:
    """Each cell as a star of lines, as bright as the weight that favours an edge in that direction."""
    lines = np.zeros((9, side, side), np.uint8)
    for line, angle in zip(lines, np.arange(9) * np.pi / 9, strict=True):
        middle, reach = (side - 1) / 2, np.array([-np.sin(angle), np.cos(angle)]) * side / 2
        start, end = (np.array([middle - reach, middle + reach]) * 16).astype(int).tolist()
        cv2.line(line, start, end, (255,), 1, cv2.LINE_AA, 4)
    strength = np.maximum(cells[..., :9] + cells[..., 9:18] + cells[..., 18:27], 0)
    stars = (strength[..., None, None] / (strength.max() + 1e-9) * lines).max(2)
    return np.dstack([np.block([list(row) for row in stars]).astype(np.uint8)] * 3)
