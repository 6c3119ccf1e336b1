"""COCO: one JSON file of pictures, boxes and classes for each split."""

import json
from collections import defaultdict
from collections.abc import Iterable
from contextlib import ExitStack
from itertools import count
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from wherewhat.boxes import Boxes, sizes
from wherewhat.formats.sheets import (
    CREDIT,
    Excerpt,
    File,
    LabelError,
    Sheet,
    around,
    corners,
    faults_at,
    number,
    read_text,
)


def write_coco(folder: Path, excerpts: Iterable[Excerpt], names: list[str]) -> None:
    (folder / "annotations").mkdir()
    files: dict[str, TextIO] = {}
    images, numbers = defaultdict(list), count(1)
    with ExitStack() as stack:
        # Boxes go to the file as they come, and the far fewer pictures follow them.
        separators: dict[str, str] = {}
        for image, excerpt in enumerate(excerpts, 1):
            if (split := excerpt.split) not in files:
                path = folder / "annotations" / f"instances_{split}.json"
                files[split] = stack.enter_context(path.open("w"))
                files[split].write('{"annotations": [')
            width, height = excerpt.size
            images[split].append(
                {"id": image, "file_name": f"{excerpt.name}.jpg", "width": width, "height": height}
            )
            for annotation in _annotations(excerpt):
                row = json.dumps({"id": next(numbers), "image_id": image} | annotation)
                files[split].write(f"{separators.get(split, '')}\n{row}")
                separators[split] = ","
        categories = [{"id": n, "name": name, "supercategory": ""} for n, name in enumerate(names, 1)]
        for split, file in files.items():
            rest = {"info": {"description": CREDIT}, "licenses": [], "categories": categories}
            file.write(f"\n],\n{json.dumps(rest | {'images': images[split]}).removeprefix('{')}\n")


def _annotations(excerpt: Excerpt) -> list[dict[str, Any]]:
    boxes = excerpt.boxes
    xyxy = boxes.xyxy.astype(np.float64).round(2)
    columns = np.c_[xyxy[:, :2], sizes(xyxy).round(2)], excerpt.classes, boxes.tracker_id, boxes.observed
    return [
        {
            "category_id": category + 1,
            "bbox": bbox,
            "area": round(bbox[2] * bbox[3], 2),
            "iscrowd": 0,
            "segmentation": [],
            "attributes": {"track_id": track, "occluded": not observed},
        }
        for bbox, category, track, observed in zip(*(column.tolist() for column in columns), strict=True)
    ]


def read_coco(file: File) -> list[Sheet] | None:
    """A sheet for each picture, or None if the file is JSON of another kind."""
    try:
        document = json.loads(read_text(file))
    except (ValueError, RecursionError) as error:
        line = f", line {error.lineno}" if isinstance(error, json.JSONDecodeError) else ""
        raise LabelError(f"{file}{line}: is not JSON. Export it again as COCO.") from error
    if not isinstance(document, dict) or not document.keys() >= {"images", "annotations"}:
        return None
    names = {key: row.get("name") for key, (_, row) in _by_id(file, document, "categories").items()}
    images = _by_id(file, document, "images")
    labels: dict[str, list[tuple[list[float], bool, str]]] = {key: [] for key in images}
    for place, row in _rows(file, document, "annotations"):
        with faults_at(place):
            _check_listed(row, "image_id", images)
            if names:
                _check_listed(row, "category_id", names)
            name = names.get(_key(row.get("category_id")))
            labels[_key(row["image_id"])].append(
                (_box(row), _is_plain(row), "" if name is None else str(name))
            )
    return [_sheet(*images[key], labels[key]) for key in images]


def _sheet(place: str, image: dict, labels: list[tuple[list[float], bool, str]]) -> Sheet:
    with faults_at(place):
        if not isinstance(name := image.get("file_name"), str):
            raise ValueError("has no file_name, by which its frame is found. Add it.")
        given = image.get("width") and image.get("height")
        size = (number("width", image["width"]), number("height", image["height"])) if given else None
    xyxy, plain, names = zip(*labels, strict=True) if labels else ((), (), ())
    return Sheet(place, name, Boxes(xyxy, observed=plain), names, size)


def _rows(file: File, document: dict, key: str) -> list[tuple[str, dict]]:
    rows = document.get(key) or []
    if not isinstance(rows, list) or not all(isinstance(row, dict) for row in rows):
        raise LabelError(f"{file}: {key} is not a list of objects. Export it again as COCO.")
    return [(f"{file}, {key}[{index}]", row) for index, row in enumerate(rows)]


def _by_id(file: File, document: dict, key: str) -> dict[str, tuple[str, dict]]:
    found: dict[str, tuple[str, dict]] = {}
    for place, row in _rows(file, document, key):
        if row.get("id") is None or _key(row["id"]) in found:
            raise LabelError(f"{place}: has no id of its own. Give each of the {key} a different one.")
        found[_key(row["id"])] = place, row
    return found


def _key(identity: object) -> str:
    """Tools write the same id as 7, 7.0 and "7"."""
    return str(identity).removesuffix(".0")


def _check_listed(row: dict, field: str, known: dict) -> None:
    if _key(row.get(field)) not in known:
        raise ValueError(f"{field} is {str(row.get(field))[:50]}, which is not listed. Mend or remove it.")


def _box(row: dict) -> list[float]:
    bbox, outlines = row.get("bbox"), row.get("segmentation")
    if isinstance(bbox, list) and len(bbox) == 4:
        return corners(*(number("a value of bbox", value) for value in bbox))
    if not bbox and outlines and isinstance(outlines, list) and all(isinstance(o, list) for o in outlines):
        return around([number("a value of segmentation", value) for each in outlines for value in each])
    raise ValueError("has no bbox of four numbers. Write [left, top, width, height].")


def _is_plain(row: dict) -> bool:
    attributes = row.get("attributes")
    flags = row.get("iscrowd"), row.get("ignore"), isinstance(attributes, dict) and attributes.get("occluded")
    return not any(str(flag).lower() in ("1", "1.0", "true") for flag in flags)
