"""What the four formats of labels have in common, on the way out and on the way in."""

import math
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from wherewhat.boxes import Boxes
from wherewhat.errors import WherewhatError

CREDIT = "Model-labelled by wherewhat: no person has checked these boxes."
MOST_BYTES = 1 << 30
_LARGEST = 1e9

File = Path | zipfile.Path


class LabelError(WherewhatError):
    """A file of labels is missing or malformed."""


@dataclass
class Excerpt:
    """One exported frame, or a run of frames, of a recording.

    Attributes
    ----------
    name : safe in any file system and format.
    split : "train" or "val".
    source : the recording's file name.
    boxes, classes : in order of frame, with frame numbers of the whole file; each one's class, from 0.
    """

    name: str
    split: str
    source: str
    size: tuple[int, int]
    fps: float
    frames: range
    boxes: Boxes
    classes: np.ndarray


@dataclass
class Sheet:
    """The labels of one picture or one video, as a file gives them.

    Attributes
    ----------
    place : the file, and where in it, for messages.
    name : what the file calls the picture or the video, as a path.
    boxes : `observed` is False where the labels say to ignore a box, or that it is hidden.
    classes : each box's class name, or "" if it has none.
    size : (width, height) in the boxes' units, if it is known.
    frames : the frames of a video that were labelled, with or without a box. None for a picture.
    cut_out : whether `frames` count from the start of an excerpt, and not of its recording.
    of_pictures : whether `frames` count the pictures that a tool was given, which need not be all.
    """

    place: str
    name: str
    boxes: Boxes
    classes: Sequence[str]
    size: tuple[float, float] | None = None
    frames: range | np.ndarray | None = None
    cut_out: bool = False
    of_pictures: bool = False


def read_bytes(file: File) -> bytes:
    try:
        size = file.stat().st_size if isinstance(file, Path) else file.root.getinfo(file.at).file_size
        if size <= MOST_BYTES:
            return file.read_bytes()
    except Exception as error:  # An archive has many ways to fail.
        raise unreadable(file, error) from error
    raise LabelError(f"{file}: is larger than 1 GB. Split the labels over several files.")


def unreadable(file: object, error: Exception) -> LabelError:
    cause = getattr(error, "strerror", None) or error
    return LabelError(f"{file}: cannot be read ({cause}). Check the name and access, or save it again.")


def read_text(file: File) -> str:
    try:
        return read_bytes(file).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise LabelError(f"{file}: is not UTF-8 text. Save it as UTF-8.") from error


def read_names(file: File) -> list[str]:
    """Class names, one a line."""
    return [line.strip() for line in read_text(file).rstrip().split("\n")]


@contextmanager
def faults_at(place: object) -> Iterator[None]:
    """Name the place of a ValueError, which holds a cause and a remedy."""
    try:
        yield
    except ValueError as error:
        raise LabelError(f"{place}: {error}") from error


def number(field: str, value: object) -> float:
    try:
        found = float(value)  # type: ignore[arg-type]
    except (ValueError, TypeError, OverflowError):
        found = math.nan
    if not abs(found) < _LARGEST or isinstance(value, bool):
        what = "missing" if value is None else f"{str(value)[:50]!r}"
        raise ValueError(f"{field} is {what}. Write a number such as 12 or 12.5.")
    return found


def whole_number(field: str, value: object, least: int = 0) -> int:
    if (found := number(field, value)) % 1 or found < least:
        raise ValueError(f"{field} is {found:g}. Write a whole number from {least}.")
    return int(found)


def corners(left: float, top: float, width: float, height: float) -> list[float]:
    if min(width, height) < 0:
        raise ValueError(f"the box is {width:g} by {height:g}. Give a width and height above 0.")
    return [left, top, left + width, top + height]


def around(outline: Sequence[float]) -> list[float]:
    """The corners of the box around x, y, x, y and so on."""
    if len(outline) < 6 or len(outline) % 2:
        raise ValueError(f"the outline has {len(outline)} numbers. Give x and y of at least three points.")
    xs, ys = outline[::2], outline[1::2]
    return [min(xs), min(ys), max(xs), max(ys)]
