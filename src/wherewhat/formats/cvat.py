"""CVAT's XML 1.1. Its form for video is written; that and its form for images are read."""

import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, TreeBuilder, indent, tostring
from xml.parsers import expat
from xml.sax.saxutils import quoteattr

import numpy as np

from wherewhat.boxes import Boxes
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
    read_bytes,
    whole_number,
)

MOST_BOXES = 20_000_000
_DEEPEST = 50
_SHAPES = ("box", "polygon", "ellipse", "mask")
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_BOX = (
    '    <box frame="{:.0f}" keyframe="1" outside="{:.0f}" occluded="{:.0f}" '
    'xtl="{:.2f}" ytl="{:.2f}" xbr="{:.2f}" ybr="{:.2f}" z_order="0"/>\n'
)


def picture_path(excerpt: Excerpt, frame: int) -> str:
    return f"{excerpt.split}/{excerpt.name}/images/frame_{frame:06}.jpg"


def write_cvat(folder: Path, excerpts: Iterable[Excerpt], names: list[str]) -> None:
    names = [_NOT_XML.sub("\ufffd", name) for name in names]
    for excerpt in excerpts:
        path = folder / excerpt.split / excerpt.name / "annotations.xml"
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("w", encoding="utf-8") as file:
            file.write(f'<?xml version="1.0" encoding="utf-8"?>\n<!-- {CREDIT} -->\n<annotations>\n')
            file.write(f"  <version>1.1</version>\n  {_meta(excerpt, names)}\n")
            for rows in excerpt.boxes.rows_by_track():
                track, label = excerpt.boxes[rows], quoteattr(names[excerpt.classes[rows[0]]])
                file.write(f'  <track id="{track.tracker_id[0]}" label={label} source="auto">\n')
                file.writelines(_BOX.format(*row) for row in _keyframes(track, excerpt.frames).tolist())
                file.write("  </track>\n")
            file.write("</annotations>\n")


def _keyframes(track: Boxes, frames: range) -> np.ndarray:
    """CVAT shows a box until it is told that the object is outside, so that follows each unbroken run."""
    rows = np.c_[track.frame, np.zeros(len(track)), ~track.observed, track.xyxy]
    ends = np.flatnonzero(np.diff(track.frame, append=frames.stop) > 1)
    return np.insert(rows, ends + 1, rows[ends] + np.array([1, 1, 0, 0, 0, 0, 0]), axis=0)


def _meta(excerpt: Excerpt, names: list[str]) -> str:
    def add(parent: Element, tag: str, **children: object) -> Element:
        element = SubElement(parent, tag)
        for key, value in children.items():
            SubElement(element, key).text = _NOT_XML.sub("\ufffd", str(value))
        return element

    meta, first, last = Element("meta"), excerpt.frames[0], excerpt.frames[-1]
    facts = {
        "id": 0,
        "name": excerpt.name,
        "size": len(excerpt.frames),
        "mode": "interpolation",
        "overlap": 0,
    }
    facts |= {"subset": excerpt.split, "start_frame": first, "stop_frame": last, "frame_filter": ""}
    task = add(meta, "task", **facts, flipped=False, source=excerpt.source)
    labels = add(task, "labels")
    for name in names:
        add(labels, "label", name=name, type="rectangle", attributes="")
    add(add(task, "segments"), "segment", id=0, start=0, stop=last - first)
    add(task, "original_size", width=excerpt.size[0], height=excerpt.size[1])
    indent(meta, level=1)
    return tostring(meta, encoding="unicode")


def read_cvat(file: File) -> list[Sheet] | None:
    """A sheet for the video or for each picture, or None if the file is XML of another kind."""
    reader = _Reader(file)
    _parse(file, reader)
    if not reader.is_cvat:
        return None
    return reader.pictures + ([reader.video()] if reader.tracks or not reader.pictures else [])


@dataclass
class _Reader:
    """Takes each child of the root as it ends, so that the tree is never held whole."""

    file: File
    is_cvat: bool = False
    meta: Element = field(default_factory=lambda: Element("meta"))
    pictures: list[Sheet] = field(default_factory=list)
    tracks: list[tuple[str, np.ndarray]] = field(default_factory=list)

    def take(self, element: Element) -> None:
        if element.tag == "meta":
            self.meta = element
        elif element.tag == "image":
            self.pictures.append(self._picture(element))
        elif element.tag == "track" and (rows := [self._keyframe(shape) for shape in _shapes(element)]):
            self.tracks.append((element.get("label", ""), np.array(sorted(rows))))

    def video(self) -> Sheet:
        if len(self.meta.findall("project/tasks/task")) > 1:
            raise LabelError(f"{self.file}: holds a project of several videos. Export each task on its own.")
        last = max((int(rows[-1, 0]) for _, rows in self.tracks), default=-1)
        with faults_at(f"{self.file}, meta"):
            step = self._fact("frame_filter").partition("=")[2] or 1
            start = whole_number("start_frame", self._fact("start_frame") or 0)
            stop = self._fact("stop_frame") or start + whole_number("size", self._fact("size") or 0) - 1
            stop = max(whole_number("stop_frame", stop, -1), last) + 1
            frames = range(start, stop, whole_number("the step", step, 1))
            sides = self._fact("original_size/width"), self._fact("original_size/height")
            size = (number("width", sides[0]), number("height", sides[1])) if all(sides) else None
        if sum(_lengths(rows, frames).sum() for _, rows in self.tracks) > MOST_BOXES:
            raise LabelError(f"{self.file}: has over {MOST_BOXES:,} boxes. Export a part of the video.")
        tracks = [_interpolated(rows, frames, n) for n, (_, rows) in enumerate(self.tracks)]
        labels = np.array([label for label, _ in self.tracks], object).repeat([len(t) for t in tracks])
        sheet = Sheet(str(self.file), self._name(), Boxes.concatenate(tracks), list(labels), size, frames)
        sheet.cut_out = sheet.of_pictures = self._fact("mode") == "annotation"
        return sheet

    def _name(self) -> str:
        return f"{self.file}/{self._fact('task/name')}/{self._fact('source')}"

    def _fact(self, path: str) -> str:
        """Tasks, jobs and projects each keep their facts at another depth."""
        return (self.meta.findtext(f".//{path}") or "").strip()

    def _place(self, element: Element) -> str:
        return f"{self.file}, line {element.get(' line')}"

    def _picture(self, image: Element) -> Sheet:
        shapes, place = list(_shapes(image)), self._place(image)
        boxes = Boxes([self._box(s) for s in shapes], observed=[not _flag(s, "occluded") for s in shapes])
        with faults_at(place):
            size = _numbers(image, "width", "height") if image.get("width") else None
        labels, name = [shape.get("label", "") for shape in shapes], image.get("name", "")
        sheet = Sheet(place, name, boxes, labels, (size[0], size[1]) if size else None)
        # The frames of a video task are named after their numbers, from 0.
        if self._fact("mode") == "interpolation" and (
            found := re.fullmatch(r"frame_(\d{6,9})(\.\w+)?", name)
        ):
            frame = int(found[1])
            sheet.boxes, sheet.frames = boxes.replace(frame=frame), range(frame, frame + 1)
            sheet.name = self._name()
        return sheet

    def _keyframe(self, shape: Element) -> list[float]:
        with faults_at(self._place(shape)):
            frame = whole_number("frame", shape.get("frame"))
        return [frame, _flag(shape, "outside"), _flag(shape, "occluded"), *self._box(shape)]

    def _box(self, shape: Element) -> list[float]:
        with faults_at(self._place(shape)):
            if shape.tag == "polygon":
                return around([number("a point", v) for v in re.split("[,;]", shape.get("points", ""))])
            if shape.tag == "mask":
                return corners(*_numbers(shape, "left", "top", "width", "height"))
            angle = math.radians(number("rotation", shape.get("rotation", 0)))
            cos, sin = abs(math.cos(angle)), abs(math.sin(angle))
            if shape.tag == "ellipse":
                x, y, a, b = _numbers(shape, "cx", "cy", "rx", "ry")
                a, b = math.hypot(a * cos, b * sin), math.hypot(a * sin, b * cos)
            else:
                left, top, right, bottom = _numbers(shape, "xtl", "ytl", "xbr", "ybr")
                x, y, a, b = (left + right) / 2, (top + bottom) / 2, (right - left) / 2, (bottom - top) / 2
                a, b = a * cos + b * sin, a * sin + b * cos
            return corners(x - a, y - b, 2 * a, 2 * b)


def _shapes(parent: Element) -> Iterator[Element]:
    return (child for child in parent if child.tag in _SHAPES)


def _flag(shape: Element, name: str) -> bool:
    return shape.get(name, "").lower() in ("1", "true")


def _numbers(element: Element, *names: str) -> list[float]:
    return [number(name, element.get(name)) for name in names]


def _lengths(keyframes: np.ndarray, frames: range) -> np.ndarray:
    """For how many of the task's frames each keyframe holds."""
    gaps = np.diff(keyframes[:, 0], append=frames.stop).astype(np.int64)
    return -(-gaps // frames.step) * (keyframes[:, 1] == 0)


def _interpolated(keyframes: np.ndarray, frames: range, identity: int) -> Boxes:
    """A box for each frame, as CVAT shows it: moving between keyframes, and staying after the last."""
    lengths = _lengths(keyframes, frames)
    owner = np.repeat(np.arange(len(keyframes)), lengths)
    since = np.arange(len(owner)) - (lengths.cumsum() - lengths)[owner]
    shown = keyframes[owner, 0] + since * frames.step
    xyxy = Boxes(keyframes[:, 3:], frame=keyframes[:, 0]).at(shown)
    return Boxes(xyxy, frame=shown, tracker_id=identity, observed=keyframes[owner, 2] == 0)


def _parse(file: File, reader: _Reader) -> None:
    """Entities need a document type, so refusing that keeps out other files and endless expansion."""
    parser, open_elements = expat.ParserCreate(), list[Element]()
    builder = TreeBuilder()

    def refuse(cause: str) -> None:
        raise LabelError(f"{file}, line {parser.CurrentLineNumber}: {cause}. Export it again from CVAT.")

    def start(tag: str, attributes: dict[str, str]) -> None:
        if not open_elements:
            reader.is_cvat = tag == "annotations"
        elif len(open_elements) > _DEEPEST:
            refuse("is nested too deeply")
        attributes[" line"] = str(parser.CurrentLineNumber)  # No attribute's name has a space.
        open_elements.append(builder.start(tag, attributes))

    def end(tag: str) -> None:
        builder.end(tag)
        element = open_elements.pop()
        if len(open_elements) == 1 and reader.is_cvat:
            reader.take(element)
            open_elements[0].remove(element)

    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler = builder.data
    parser.StartDoctypeDeclHandler = lambda *_: refuse("has a DOCTYPE, which is not allowed")
    try:
        parser.Parse(read_bytes(file), True)
    except (expat.ExpatError, ValueError, LookupError) as error:
        refuse(f"is not XML ({str(error).partition(': line')[0]})")
