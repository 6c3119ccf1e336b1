"""The layout: a user's lines, zones, arenas and calibration for one camera's picture."""

import json
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from wherewhat.measures.calibration import METRES, Calibration
from wherewhat.measures.document import LayoutError, Value, parse
from wherewhat.measures.geometry import area, crossed_sides
from wherewhat.store import open_store

KEPT = ".counted.json"
"""In a results folder: the layout and the options of the last count."""
VERSION = 1
_MOST_BYTES = 1 << 20
_MOST_SHAPES = 500
_MOST_POINTS = 500
_MOST_ANIMALS = 200
_MOST_CAMERAS = 100_000
_WORST_FIT = 0.05
_KEYS = "lines", "zones", "arenas", "calibration", "point", "immobile", "camera", "size", "version"
_KEPT: dict[str, Any] = {"layout": str, "bin_minutes": int | float, "time_zone": str | None, "tables": list}
Size = tuple[int, int]


@dataclass(frozen=True)
class Arena:
    outline: np.ndarray
    animals: int


@dataclass(frozen=True)
class Layout:
    """Shapes are (n, 2) pixels of a picture of `size`, in the order of the file.

    Attributes
    ----------
    point : "foot" or "centre", the point of a box that is followed.
    still_speed : in units a second; None for a rule in object sizes.
    still_seconds : how long something must stay below that speed to be immobile.
    cameras : those it is drawn for; None for all.
    """

    size: Size
    lines: dict[str, np.ndarray]
    zones: dict[str, np.ndarray]
    arenas: dict[str, Arena]
    calibration: Calibration
    point: str
    still_speed: float | None
    still_seconds: float
    cameras: tuple[int, ...] | None = None

    def files_of(self, files: pl.DataFrame) -> pl.DataFrame:
        """Those of a store's files to which the layout applies."""
        files = files.drop_nulls("camera")
        return files if self.cameras is None else files.filter(pl.col("camera").is_in(self.cameras))

    def fitted(self, xyxy: np.ndarray, size: Size) -> np.ndarray:
        """Boxes of a recording of `size` in the layout's pixels."""
        return xyxy if size == self.size else xyxy * np.tile(np.divide(self.size, size), 2)


def read_layout(path: str | Path, size: Size) -> Layout:
    """Read a layout for a picture of `size` = (width, height). Any fault raises `LayoutError`."""
    return _layout(parse(layout_text(path), str(path)), size)


def layout_text(path: str | Path) -> str:
    try:
        with Path(path).open("rb") as file:
            data = file.read(_MOST_BYTES + 1)
        if len(data) > _MOST_BYTES:
            raise LayoutError(f"{path}: is larger than 1 MB. Give a layout, such as layout.json.")
        return data.decode(json.detect_encoding(data))
    except OSError as error:
        raise LayoutError(f"{path}: cannot be read ({error.strerror}). Give a layout file.") from error
    except UnicodeDecodeError:
        raise LayoutError(f"{path}: is not UTF-8 text. Save it as UTF-8.") from None


def layout_for(text: str, name: str, files: pl.DataFrame) -> Layout:
    """The layout in `text`, checked against a store's files. `name` is for the messages."""
    document, files = parse(text, name), files.drop_nulls("camera")
    fields = document.fields(*_KEYS)
    cameras = _cameras(document, fields.get("camera"), files)
    sizes = (
        files.filter(pl.col("camera").is_in(cameras)).select("width", "height").unique(maintain_order=True)
    )
    if len(sizes) > 1 and "size" not in fields:
        raise document.fault(
            f"the recordings have {len(sizes)} picture sizes. "
            f'Add the one that the points were read from, such as "size": {list(sizes.row(0))}.'
        )
    layout = _layout(document, (sizes["width"][0], sizes["height"][0]))
    for width, height in sizes.rows():
        if abs(width / height * layout.size[1] / layout.size[0] - 1) > 0.02 and len(cameras) > 1:
            raise fields["camera"].fault(f"a picture of {width} x {height} has another shape. Leave it out.")
    return replace(layout, cameras=cameras)


def kept_count(folder: str | Path) -> dict[str, Any] | None:
    """The record of the folder's last count, with the text of its `layout`, its options and its `tables`."""
    with suppress(OSError, ValueError, LookupError, TypeError):
        kept = json.loads((Path(folder) / KEPT).read_bytes())
        if kept["version"] == VERSION and all(isinstance(kept[key], kind) for key, kind in _KEPT.items()):
            return kept
    return None


def counted_layout(folder: str | Path) -> Layout | None:
    """The layout last counted in a results folder, or None if there is none that fits its recordings."""
    if kept := kept_count(folder):
        with suppress(LayoutError), open_store(folder) as store:
            return layout_for(kept["layout"], KEPT, store.files())
    return None


def _cameras(document: Value, chosen: Value | None, files: pl.DataFrame) -> tuple[int, ...]:
    present = dict(files.group_by("camera").agg(pl.col("name").first()).sort("camera").rows())
    listed = "; ".join(f"{camera} has {name}" for camera, name in list(present.items())[:6])
    if not present:
        raise document.fault("no recording in the folder could be read, so there is nothing to count.")
    if chosen is None and len(present) > 1:
        raise document.fault(
            f"the folder holds {len(present)} cameras ({listed}). Say which one this is drawn for with "
            '"camera": 1, or give "camera": "all" if they show the same view.'
        )
    if chosen is None or (isinstance(chosen.content, str) and chosen.choice("all")):
        return tuple(present)
    values = chosen.content if isinstance(chosen.content, list) else [chosen]
    cameras = tuple(sorted({value.whole(_MOST_CAMERAS) for value in values}))
    if not cameras or set(cameras) - set(present):
        raise chosen.fault(f"is not among the folder's cameras ({listed}). Choose from those.")
    return cameras


def _layout(document: Value, size: Size) -> Layout:
    fields = document.fields(*_KEYS)
    if "version" in fields and fields["version"].number() > VERSION:
        raise fields["version"].fault(f"this wherewhat reads layouts up to version {VERSION}. Upgrade it.")
    if "size" in fields:
        width, height = map(round, fields["size"].pair())
        if min(size := (width, height)) < 2:
            raise fields["size"].fault("is no picture's size. Give [width, height] in pixels.")
    lines, zones, arenas = (_shapes(fields.get(key)) for key in ("lines", "zones", "arenas"))
    for name in lines.keys() & zones.keys():
        raise zones[name].fault("is also the name of a line. Rename one, so that movements are clear.")
    if not (lines or zones or arenas or "calibration" in fields):
        raise document.fault('has nothing to count. Add "lines", "zones", "arenas" or a "calibration".')
    calibration = _calibration(fields["calibration"], size) if "calibration" in fields else Calibration.none()
    # A ruler is true only where the camera looks straight down, and then nothing has a foot.
    point = "centre" if arenas or len(calibration.pixels) == 2 else "foot"
    still = fields["immobile"].fields("speed", "seconds") if "immobile" in fields else {}
    return Layout(
        size,
        {name: _segment(value, size) for name, value in lines.items()},
        {name: _polygon(value, size) for name, value in zones.items()},
        {name: _arena(value, size) for name, value in arenas.items()},
        calibration,
        fields["point"].choice("foot", "centre", "center").replace("er", "re")
        if "point" in fields
        else point,
        still["speed"].positive() / calibration.speed_factor if "speed" in still else None,
        still["seconds"].positive() if "seconds" in still else 2.0,
    )


def _shapes(value: Value | None) -> dict[str, Value]:
    shapes = value.named() if value else {}
    if value and len(shapes) > _MOST_SHAPES:
        raise value.fault(f"has {len(shapes):,} entries. Give at most {_MOST_SHAPES}.")
    if "" in shapes:
        raise shapes[""].fault("has no name. Give it one.")
    return shapes


def _points(value: Value) -> np.ndarray:
    if not isinstance(value.content, list) or not 0 < len(value.content) <= _MOST_POINTS:
        raise value.fault(f"is not a list of up to {_MOST_POINTS} points. Write it as [[x, y], [x, y]].")
    return np.array([point.pair() for point in value.content])


def _pixels(value: Value, size: Size) -> np.ndarray:
    points = _points(value)
    for (x, y), written in zip(points, value.content, strict=True):
        if not (0 <= x <= size[0] and 0 <= y <= size[1]):
            raise written.fault(
                f"[{x:g}, {y:g}] is outside the picture of {size[0]} x {size[1]}. "
                "Read the pixels from the grid in report.html."
            )
    if 0 < points.max() <= 1:
        raise value.fault(f"seems to be in shares of the picture. Give pixels, up to {size[0]} x {size[1]}.")
    return points


def _segment(value: Value, size: Size) -> np.ndarray:
    points = _pixels(value, size)
    if len(points) != 2 or np.hypot(*(points[1] - points[0])) < 1:
        raise value.fault("is not two different points. Give its two ends as [[x, y], [x, y]].")
    return points


def _polygon(value: Value, size: Size) -> np.ndarray:
    points = _pixels(value, size)
    corners = np.flatnonzero((points != np.roll(points, -1, axis=0)).any(1))  # Many tools repeat the first.
    if len(corners) > 3 and (sides := crossed_sides(points[corners])):
        first, second = corners[list(sides)] + 1
        raise value.fault(
            f"crosses itself: the side from point {first} meets that from point {second}. "
            "List the corners in order around it."
        )
    if area(points) < 1:
        raise value.fault("encloses nothing. Give at least three corners that are not in a row.")
    return points[corners]


def _arena(value: Value, size: Size) -> Arena:
    fields = value.fields("animals", "outline", needed=1)
    whole_picture = np.array([(0.0, 0), (1, 0), (1, 1), (0, 1)]) * size
    outline = _polygon(fields["outline"], size) if "outline" in fields else whole_picture
    return Arena(outline, fields["animals"].whole(_MOST_ANIMALS))


def _calibration(value: Value, size: Size) -> Calibration:
    fields = value.fields("pixels", "unit", "length", "ground", needed=2)
    unit = fields["unit"].choice(*METRES)
    if ("length" in fields) == ("ground" in fields):
        raise value.fault(
            'needs either the "length" between two pixels or the "ground" places of four. Give one.'
        )
    if "length" in fields:
        return Calibration.from_ruler(_segment(fields["pixels"], size), fields["length"].positive(), unit)
    pixels, ground = _pixels(fields["pixels"], size), _points(fields["ground"])
    if not 4 <= len(pixels) == len(ground):
        raise value.fault(f"has {len(pixels)} pixels and {len(ground)} places. Give four or more of each.")
    if not (calibration := Calibration.from_ground(pixels, ground, unit)):
        raise value.fault(
            "no camera sees these places at these pixels. List both in the same order, no three in a row."
        )
    misses = np.hypot(*(calibration.on_ground(pixels) - ground).T)
    if not misses.max() <= _WORST_FIT * np.hypot(*np.ptp(ground, axis=0)):
        raise value.fault(f"its points disagree by up to {misses.max():.3g} {unit}. Check each pair.")
    return calibration
