"""Writing a stream of boxes as MOTChallenge or CSV."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

import numpy as np
import polars as pl

from wherewhat.boxes import Boxes, sizes
from wherewhat.errors import UsageError
from wherewhat.formats.mot import mot_columns
from wherewhat.formats.spreadsheet import append_csv, write_csv
from wherewhat.store.schema import UNNAMED
from wherewhat.store.text import printable

Labels = Mapping[int, str] | None
_BUFFERED_BOXES = 8192


def write_boxes(path: str | Path, batches: Iterable[tuple[str, Boxes]], labels: Labels = None) -> None:
    """Write pairs of a recording's name and some of its boxes in the order given, in bounded memory.

    The ending picks the format: `.txt` is MOTChallenge, which holds one recording, and `.csv` has a
    header, names and times. Another raises `UsageError` before any batch is taken.
    `labels` gives the label of each `tracker_id` that has one, and may grow as batches are taken.
    """
    match Path(path).suffix.lower():
        case ".csv":
            write_csv(path, _tables(batches, labels))
        case ".txt":
            write_csv(path, map(mot_columns, _tables(_of_one_recording(path, batches))), header=False)
        case _:
            raise UsageError(f"{path}: the ending names no format for boxes. Use .csv, or .txt for MOT.")


def append_boxes(path: str | Path, name: str, boxes: Boxes, labels: Labels = None) -> None:
    """Add whole rows to a file that `write_boxes` began."""
    if len(boxes):
        table = _table(name, [boxes], labels)
        append_csv(path, mot_columns(table) if Path(path).suffix.lower() == ".txt" else table)


def _of_one_recording(path: str | Path, batches: Iterable[tuple[str, Boxes]]) -> Iterator[tuple[str, Boxes]]:
    names = set()
    for name, boxes in batches:
        names.add(name)
        if len(names) > 1:
            raise UsageError(f"{path}: a MOTChallenge file holds one recording. Use .csv for several.")
        yield name, boxes


def _tables(batches: Iterable[tuple[str, Boxes]], labels: Labels = None) -> Iterator[pl.DataFrame]:
    """Gather small batches, since each table has a fixed cost. There is always one, for the header."""
    waiting: list[Boxes] = []
    current, count = "", 0
    for name, boxes in batches:
        if not len(boxes):
            continue
        if waiting and (name != current or count >= _BUFFERED_BOXES):
            yield _table(current, waiting, labels)
            waiting, count = [], 0
        waiting.append(boxes)
        current, count = name, count + len(boxes)
    yield _table(current, waiting, labels)


def _table(name: str, parts: list[Boxes], labels: Labels) -> pl.DataFrame:
    boxes = Boxes.concatenate(parts)
    corners = boxes.xyxy.astype(np.float64).round(2)
    width, height = sizes(corners).round(2).T
    tracks, rows = np.unique(boxes.tracker_id, return_inverse=True)
    label = pl.Series([(labels or {}).get(track, UNNAMED) for track in tracks.tolist()], dtype=pl.String)
    return pl.DataFrame({"frame": boxes.frame}).select(
        file=pl.lit(printable(name)),
        frame="frame",
        seconds=pl.Series(boxes.seconds.round(6)),
        track=pl.Series(boxes.tracker_id).replace(-1, None),
        label=label.gather(rows),
        left=pl.Series(corners[:, 0]),
        top=pl.Series(corners[:, 1]),
        width=pl.Series(width),
        height=pl.Series(height),
        score=pl.Series(boxes.confidence),  # Not rounded: ties would change a ranking.
    )
