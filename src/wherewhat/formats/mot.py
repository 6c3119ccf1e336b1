"""MOTChallenge text files, the only place where frames and pixels count from 1."""

import configparser
import csv
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from wherewhat.boxes import Boxes, sizes
from wherewhat.formats.sheets import (
    Excerpt,
    File,
    LabelError,
    Sheet,
    faults_at,
    number,
    read_names,
    read_text,
    whole_number,
)

_FIELDS = ("frame", "id", "left", "top", "width", "height", "confidence", "class", "visibility")
_LAYOUT = "frame,id,left,top,width,height and up to four more numbers"
_BENCHMARK = "wherewhat"
_LEAST_VISIBLE = 0.25


def mot_columns(table: pl.DataFrame) -> pl.DataFrame:
    """The ten MOTChallenge columns of a table that has the columns of tracks.csv."""
    return table.with_columns(x=-1, y=-1, z=-1).select(
        pl.col("frame") + 1,
        pl.col("track").fill_null(-1),
        (pl.col("left", "top") + 1).round(2),
        *("width", "height", "score", "x", "y", "z"),
    )


def picture_path(excerpt: Excerpt, frame: int) -> str:
    return f"{_sequence_path(excerpt)}/img1/{frame - excerpt.frames.start + 1:06}.jpg"


def _sequence_path(excerpt: Excerpt) -> str:
    return f"{_BENCHMARK}-{excerpt.split}/{excerpt.name}"


def write_mot(folder: Path, excerpts: Iterable[Excerpt], names: list[str]) -> None:
    """Write ground truth with the nine columns of MOT16 and later, laid out as TrackEval expects it."""
    sequences: dict[str, list[str]] = {}
    for excerpt in excerpts:
        sequence, boxes = folder / _sequence_path(excerpt), excerpt.boxes
        (sequence / "gt").mkdir(parents=True, exist_ok=True)
        xyxy = boxes.xyxy.astype(np.float64).round(2)
        columns = [boxes.frame - excerpt.frames.start + 1, boxes.tracker_id, *(xyxy[:, :2] + 1).T]
        columns += [*sizes(xyxy).T, np.ones(len(boxes), int), excerpt.classes + 1, boxes.observed.astype(int)]
        table = pl.DataFrame(dict(zip(_FIELDS, columns, strict=True))).sort("id", "frame")
        table.write_csv(sequence / "gt" / "gt.txt", include_header=False, float_precision=2)
        lines = "".join(f"{' '.join(name.split())}\n" for name in names)
        (sequence / "gt" / "labels.txt").write_text(lines, encoding="utf-8")
        (sequence / "seqinfo.ini").write_text(
            f"[Sequence]\nname={excerpt.name}\nimDir=img1\nframeRate={max(round(excerpt.fps), 1)}\n"
            f"seqLength={len(excerpt.frames)}\nimWidth={excerpt.size[0]}\nimHeight={excerpt.size[1]}\n"
            "imExt=.jpg\n"
        )
        sequences.setdefault(excerpt.split, ["name"]).append(excerpt.name)
    (folder / "seqmaps").mkdir()
    for split, listed in sequences.items():
        (folder / "seqmaps" / f"{_BENCHMARK}-{split}.txt").write_text("\n".join(listed) + "\n")


def read_mot(path: str | Path) -> Boxes:
    """Read labels in the file's order, or raise `LabelError`. Their `seconds` are 0: the format has none.

    Rows whose seventh column (consider flag or confidence) is 0 are dropped. Where that column is
    absent or outside 0..1, as the customary -1 is, the confidence is 1.
    """
    table = _read_table(Path(path), read_text(Path(path)), 0)
    return _boxes(table[table[:, 6] != 0])


def read_sequence(file: File, text: str) -> Sheet:
    """The labels in a file, with what labels.txt beside it and seqinfo.ini above it say, if it is gt.txt."""
    file = file.absolute() if isinstance(file, Path) and len(file.parts) < 3 and _is_truth(file) else file
    beside: Any = file.parent  # A zip archive's is typed too loosely.
    listed, facts = beside / "labels.txt", beside.parent / "seqinfo.ini"
    names = read_names(listed) if _is_truth(file) and listed.exists() else []
    table = _read_table(file, text, len(names))
    confidence, classes, visibility = table[:, 6:].T
    hidden = (visibility >= 0) & (visibility < _LEAST_VISIBLE)
    boxes = _boxes(table).replace(observed=(confidence != 0) & ~hidden)
    labels = [names[index - 1] if names and index > 0 else "" for index in classes.astype(int).tolist()]
    sheet = Sheet(str(file), str(file), boxes, labels, None, np.unique(boxes.frame), cut_out=True)
    if _is_truth(file) and facts.exists():
        _add_facts(sheet, facts)
    return sheet


def _is_truth(file: File) -> bool:
    return file.name.lower() == "gt.txt"


def _add_facts(sheet: Sheet, file: File) -> None:
    parser = configparser.ConfigParser(interpolation=None)
    try:
        parser.read_string(read_text(file))
        facts = parser["Sequence"]
    except (configparser.Error, KeyError) as error:
        raise LabelError(f"{file}: has no [Sequence] with a key=value on each line. Mend it.") from error
    with faults_at(file):
        length = whole_number("seqLength", facts.get("seqLength"))
        if "imWidth" in facts:
            sheet.size = number("imWidth", facts["imWidth"]), number("imHeight", facts.get("imHeight"))
    if (last := sheet.boxes.frame.max(initial=-1) + 1) > length:
        raise LabelError(f"{sheet.place}: has frame {last}, but seqLength is {length}. Mend it or {file}.")
    sheet.name, sheet.frames = f"{sheet.name}/{facts.get('name', '')}", range(length)


def _boxes(table: np.ndarray) -> Boxes:
    frame, identity, left, top, width, height, confidence = table[:, :7].T
    return Boxes(
        np.column_stack([left, top, left + width, top + height]) - 1,
        confidence=np.where((confidence > 0) & (confidence < 1), confidence, 1),
        frame=frame - 1,
        tracker_id=identity,
    )


def _read_table(file: File, text: str, classes: int) -> np.ndarray:
    rows: list[list[float]] = []
    reader, columns = csv.reader(text.splitlines(), skipinitialspace=True), 0
    try:
        for cells in reader:
            while cells and not cells[-1].strip():
                cells.pop()
            if cells:
                columns = columns or len(cells)
                rows.append(_numbers(cells, columns, classes))
    except csv.Error as error:
        raise LabelError(f"{file}, line {reader.line_num}: is not a box. Write {_LAYOUT}.") from error
    except ValueError as error:
        raise LabelError(f"{file}, line {reader.line_num}: {error}") from error
    return np.array(rows).reshape(-1, len(_FIELDS))


def _numbers(cells: list[str], columns: int, classes: int) -> list[float]:
    """One row's values of `_FIELDS`. A ValueError holds the cause and the remedy."""
    if not 6 <= len(cells) <= 10:
        raise ValueError(f"{','.join(cells)[:50]!r} is not a box. Write {_LAYOUT}, with commas between.")
    if len(cells) != columns:
        raise ValueError(f"has {len(cells)} values where earlier lines have {columns}. Mend or remove it.")
    if cells[0].strip().isalpha():
        raise ValueError(f"frame is {cells[0][:50]!r}. Remove the header line.")
    # Ten columns end in a position in the world, and nine in a class and the share that is visible.
    given = cells[:7] if columns == 10 else cells
    numbers = [number(field, cell) for field, cell in zip(_FIELDS, given, strict=False)]
    numbers += [1, -1, -1][len(numbers) - 6 :]
    frame, identity, _, _, width, height, confidence, kind, _ = numbers
    if frame < 1 or frame % 1:
        raise ValueError(f"frame is {frame:g}. Number the frames 1, 2, 3 and so on.")
    if identity % 1:
        raise ValueError(f"id is {identity:g}. Use a whole number, or -1 for none.")
    if confidence and min(width, height) <= 0:
        raise ValueError(f"the box is {width:g} by {height:g}. Give a width and height above 0.")
    if 0 < classes < kind:
        raise ValueError(f"class {kind:g} has no name. Add it to labels.txt.")
    return numbers
