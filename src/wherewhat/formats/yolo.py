"""YOLO: a text file for each picture, with a line for each box in shares of the picture's size."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import numpy as np
import yaml

from wherewhat.boxes import Boxes, centres, sizes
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
    read_names,
    read_text,
    whole_number,
)

NAME_FILES = ("data.yaml", "data.yml", "dataset.yaml", "obj.names", "classes.txt")
_OVERHANG = 0.5
"""Of the picture's size. A box that lies further out is in pixels."""


def picture_path(excerpt: Excerpt, frame: int) -> str:
    return f"images/{excerpt.split}/{excerpt.name}.jpg"


def write_yolo(folder: Path, excerpts: Iterable[Excerpt], names: list[str]) -> None:
    splits = set()
    for excerpt in excerpts:
        labels = folder / "labels" / excerpt.split
        labels.mkdir(parents=True, exist_ok=True)
        xyxy = excerpt.boxes.xyxy / np.tile(excerpt.size, 2)
        rows = np.c_[excerpt.classes, centres(xyxy), sizes(xyxy)].tolist()
        lines = ("{:.0f} {:.6f} {:.6f} {:.6f} {:.6f}\n".format(*row) for row in rows)
        (labels / f"{excerpt.name}.txt").write_text("".join(lines))
        splits.add(excerpt.split)
    # With no `path`, trainers look beside this file, so the folder can be moved. They insist on `val`.
    settings = {"train": "images/train", "val": "images/val" if "val" in splits else "images/train"}
    text = yaml.safe_dump(settings | {"nc": len(names), "names": dict(enumerate(names))}, sort_keys=False)
    (folder / "data.yaml").write_text(f"# {CREDIT}\n{text}")


@dataclass
class Classes:
    """What a folder says of its classes. Only a pose has `keypoints` after its box."""

    file: File | None = None
    names: dict[int, str] | None = None
    keypoints: bool = False

    @classmethod
    def read(cls, file: File) -> "Classes":
        if not file.name.lower().endswith((".yaml", ".yml")):
            return cls(file, dict(enumerate(read_names(file))))
        try:
            # This loader keeps every value as text, so a class called "no" or "007" keeps its name.
            settings = yaml.load(read_text(file), yaml.BaseLoader)
        except (yaml.YAMLError, RecursionError) as error:
            line = f", line {mark.line + 1}" if (mark := getattr(error, "problem_mark", None)) else ""
            raise LabelError(f"{file}{line}: is not YAML. Put names with odd signs in quotes.") from error
        names = settings.get("names") if isinstance(settings, dict) else None
        names = dict(enumerate(names)) if isinstance(names, list) else names
        if not isinstance(names, dict) or not all(isinstance(name, str) for name in names.values()):
            raise LabelError(f"{file}: has no list of names. Add a line such as: names: [person, car]")
        with faults_at(f"{file}, names"):
            numbered = {whole_number("a class", key): name for key, name in names.items()}
        return cls(file, numbered, "kpt_shape" in settings)

    def name(self, cell: str) -> str:
        index = whole_number("the class", cell)
        if self.names is not None and index not in self.names:
            raise ValueError(f"class {index} has no name. Add it to {self.file}.")
        return self.names[index] if self.names else ""


def read_yolo(file: File, text: str, classes: Classes) -> Sheet:
    """One picture's labels. An outline gives the box around it."""
    boxes, names = [], []
    for line, row in enumerate(text.splitlines(), 1):
        if cells := row.split():
            with faults_at(f"{file}, line {line}"):
                boxes.append(_box([number("a value", cell) for cell in cells[1:]], classes.keypoints))
                names.append(classes.name(cells[0]))
    return Sheet(str(file), str(file), Boxes(boxes), names, (1, 1))


def backgrounds(pictures: Iterable[File], labelled: Iterable[File]) -> Iterator[Sheet]:
    """The pictures that have no file of labels, which trainers take to be empty."""
    stems = {PurePosixPath(file.name).stem for file in labelled}
    for picture in pictures:
        if PurePosixPath(picture.name).stem not in stems and "images" in Path(str(picture)).parts[-3:]:
            yield Sheet(str(picture), str(picture), Boxes(), [])


def _box(values: list[float], keypoints: bool) -> list[float]:
    if len(values) < 4:
        raise ValueError("is not a box. Write class, centre x, centre y, width and height, with spaces.")
    if len(values) < 6 or keypoints:  # A fifth value is a score or a track.
        x, y, width, height = values[:4]
        box = corners(x - width / 2, y - height / 2, width, height)
    else:
        box = around(values)
    if min(box) < -_OVERHANG or max(box) > 1 + _OVERHANG:
        raise ValueError("the box lies outside the picture. Give shares of its size from 0 to 1, not pixels.")
    return box
