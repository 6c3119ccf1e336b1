"""Where things went: paths and a heat map over the empty scene."""

from dataclasses import dataclass

import cv2
import numpy as np
import polars as pl

from wherewhat.boxes import centres
from wherewhat.report.drawing import draw_path
from wherewhat.store import Store
from wherewhat.video import from_jpeg

_MOST_VIEWS = 8
_MOST_PATHS = 300
_LONGEST_SIDE = 1100
_HEAT_CELL = 5
HEAT_COLOURS = cv2.applyColorMap(np.arange(256, dtype=np.uint8), cv2.COLORMAP_INFERNO).reshape(-1, 3)[
    60:, ::-1
]
"""RGB from the least time spent to the most."""


@dataclass(frozen=True)
class View:
    """RGB pictures for all files of one camera and size."""

    camera: int
    size: tuple[int, int]
    empty: np.ndarray
    paths: np.ndarray
    heat: np.ndarray
    tracks: int
    paths_drawn: int


def views(store: Store, files: pl.DataFrame, tracks: pl.DataFrame) -> list[View]:
    """The views with the most tracks. One that has neither a track nor a background is left out."""
    groups = [
        (group, tracks.join(group, on="file", how="semi").sort("track"))
        for group in files.drop_nulls(["width", "height"]).partition_by("camera", "width", "height")
    ]
    groups.sort(key=lambda pair: -len(pair[1]))
    found = [view for pair in groups[:_MOST_VIEWS] if (view := _view(store, *pair))]
    return sorted(found, key=lambda view: view.camera)


def empty_scene(store: Store, files: pl.DataFrame) -> bytes | None:
    """A JPEG file from the middle of the first of `files` that has one."""
    middles = files.select("file", pl.col("seconds") / 2).rows()
    return next(filter(None, (store.background(*middle) for middle in middles)), None)


def _view(store: Store, files: pl.DataFrame, tracks: pl.DataFrame) -> View | None:
    size = files["width"][0], files["height"][0]
    scale = _LONGEST_SIDE / max(size)
    shown = max(1, round(size[0] * scale)), max(1, round(size[1] * scale))
    background = empty_scene(store, files)
    if background is None and tracks.is_empty():
        return None
    scene = from_jpeg(background) if background else np.full((1, 1, 3), 128, np.uint8)
    empty = cv2.resize(scene, shown, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC)
    grey = cv2.cvtColor(cv2.cvtColor(empty, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
    muted = cv2.addWeighted(empty, 0.25, grey, 0.35, 6)

    chosen = tracks["track"].to_numpy()[
        np.linspace(0, len(tracks) - 1, min(len(tracks), _MOST_PATHS), dtype=int)
    ]
    paths = muted.copy()
    seconds = np.zeros((shown[1] // _HEAT_CELL + 1, shown[0] // _HEAT_CELL + 1))
    for file, fps in files.select("file", "fps").rows():
        for _, boxes in store.boxes(file):
            points = centres(boxes.xyxy) * scale
            columns, rows = (points.clip(0, shown) // _HEAT_CELL).astype(int).T
            np.add.at(seconds, (rows, columns), 1 / (fps or 1))
            for track in np.intersect1d(boxes.tracker_id, chosen).tolist():
                draw_path(paths, points[boxes.tracker_id == track], track, 2 if len(chosen) <= 60 else 1)
    return View(files["camera"][0], size, empty, paths, _heat_map(muted, seconds), len(tracks), len(chosen))


def _heat_map(picture: np.ndarray, seconds: np.ndarray) -> np.ndarray:
    height, width = picture.shape[:2]
    smooth = cv2.GaussianBlur(seconds.astype(np.float32), (0, 0), 2.2)
    smooth = cv2.resize(smooth, None, fx=_HEAT_CELL, fy=_HEAT_CELL)[:height, :width]
    # The root keeps passers-by visible beside a place where something stood for long.
    heat = np.sqrt(smooth / max(smooth.max(), 1e-12))
    colours = HEAT_COLOURS[(heat * (len(HEAT_COLOURS) - 1)).astype(int)]
    opacity = np.minimum(3 * heat, 0.8)
    return cv2.blendLinear(picture, colours, 1 - opacity, opacity)
