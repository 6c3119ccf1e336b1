"""MOTChallenge text files, the only place where frames and pixels count from 1."""

import csv
import math
from pathlib import Path

import numpy as np
import polars as pl

from wherewhat.boxes import Boxes
from wherewhat.errors import WherewhatError

_FIELDS = ("frame", "id", "left", "top", "width", "height", "confidence")
_LAYOUT = "frame,id,left,top,width,height and up to four more numbers"
_LARGEST = 1e15  # Whole numbers up to here are exact as floats.


class LabelError(WherewhatError):
    """A file of labels is missing or malformed."""


def mot_columns(table: pl.DataFrame) -> pl.DataFrame:
    """The ten MOTChallenge columns of a table that has the columns of tracks.csv."""
    return table.with_columns(x=-1, y=-1, z=-1).select(
        pl.col("frame") + 1,
        pl.col("track").fill_null(-1),
        (pl.col("left", "top") + 1).round(2),
        *("width", "height", "score", "x", "y", "z"),
    )


def read_mot(path: str | Path) -> Boxes:
    """Read labels in the file's order, or raise `LabelError`. Their `seconds` are 0: the format has none.

    Rows whose seventh column (consider flag or confidence) is 0 are dropped. Where that column is
    absent or outside 0..1, as the customary -1 is, the confidence is 1.
    """
    table = np.array(_read_rows(path)).reshape(-1, len(_FIELDS))
    frame, identity, left, top, width, height, confidence = table[table[:, -1] != 0].T
    return Boxes(
        np.column_stack([left, top, left + width, top + height]) - 1,
        confidence=np.where((confidence > 0) & (confidence < 1), confidence, 1),
        frame=frame - 1,
        tracker_id=identity,
    )


def _read_rows(path: str | Path) -> list[list[float]]:
    rows: list[list[float]] = []
    columns = 0
    try:
        with Path(path).open(encoding="utf-8-sig", newline="") as file:
            reader = csv.reader(file, skipinitialspace=True)
            for cells in reader:
                while cells and not cells[-1].strip():
                    cells.pop()
                if cells:
                    columns = columns or len(cells)
                    rows.append(_numbers(cells, columns))
    except OSError as error:
        raise LabelError(f"{path}: cannot be read ({error.strerror}). Give a MOTChallenge file.") from error
    except (UnicodeDecodeError, csv.Error) as error:
        raise LabelError(f"{path}: is not UTF-8 text. Save it as UTF-8, with lines of {_LAYOUT}.") from error
    except ValueError as error:
        raise LabelError(f"{path}, line {reader.line_num}: {error}") from error
    return rows


def _numbers(cells: list[str], columns: int) -> list[float]:
    """One row's values of `_FIELDS`. A ValueError holds the cause and the remedy."""
    if not 6 <= len(cells) <= 10:
        raise ValueError(f"{','.join(cells)[:50]!r} is not a box. Write {_LAYOUT}, with commas between.")
    if len(cells) != columns:
        raise ValueError(f"has {len(cells)} values where earlier lines have {columns}. Mend or remove it.")
    numbers = [_number(field, cell) for field, cell in zip(_FIELDS, [*cells, "1"], strict=False)]
    frame, identity, _, _, width, height, confidence = numbers
    if frame < 1 or frame % 1:
        raise ValueError(f"frame is {frame:g}. Number the frames 1, 2, 3 and so on.")
    if identity % 1:
        raise ValueError(f"id is {identity:g}. Use a whole number, or -1 for none.")
    if confidence and min(width, height) <= 0:
        raise ValueError(f"the box is {width:g} by {height:g}. Give a width and height above 0.")
    return numbers


def _number(field: str, cell: str) -> float:
    try:
        number = float(cell)
    except ValueError:
        number = math.nan
    if not abs(number) < _LARGEST:
        raise ValueError(f"{field} is {cell[:50]!r}. Write a number such as 12 or 12.5, and no header line.")
    return number
