"""The empty scene under a grid of pixels, with a layout drawn on it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from wherewhat.measures.layout import Layout, Size
from wherewhat.report.maps import empty_scene
from wherewhat.store import Store

_GRID_STEPS = 10, 20, 50, 100, 200, 500, 1000
_MOST_GRID_LINES = 20


@dataclass(frozen=True)
class Plan:
    """`scene` is a JPEG file, and `letter` the height of text in the picture's pixels."""

    camera: int
    name: str
    size: Size
    scene: bytes | None
    step: int
    letter: float
    layout: Layout | None
    lines: list[dict[str, Any]]


def plan(store: Store, files: pl.DataFrame, layout: Layout | None = None) -> Plan:
    """Of `files`, which show one view."""
    size = layout.size if layout else (files["width"][0], files["height"][0])
    step = next((step for step in _GRID_STEPS if max(size) <= _MOST_GRID_LINES * step), max(size) // 10)
    letter = round(max(size[0] / 62, size[1] / 44), 2)
    lines = [_line(name, ends, letter, size) for name, ends in (layout.lines if layout else {}).items()]
    return Plan(
        files["camera"][0], files["name"][0], size, empty_scene(store, files), step, letter, layout, lines
    )


def _line(name: str, ends: np.ndarray, letter: float, size: Size) -> dict[str, Any]:
    along = (ends[1] - ends[0]) / np.hypot(*(ends[1] - ends[0]))
    right, middle = np.array([-along[1], along[0]]), ends.mean(0)
    margin = np.array([letter * (1 + 0.3 * len(name[:30])), letter])
    sides = {"left": -right, "right": right}
    return {
        "name": name,
        "ends": ends,
        "title": np.minimum(np.maximum(ends[0] + 1.5 * letter * along, margin), size - margin),
        "sides": {
            side: {
                "arrow": middle
                + letter * np.array([0.4 * way + 0.5 * along, 0.4 * way - 0.5 * along, 1.3 * way]),
                "word": middle + letter * way * (2.9, 2.0),
            }
            for side, way in sides.items()
        },
    }
