"""What a user has said of each recording to learn from: its labels, or the tracks that are not wanted."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from wherewhat.boxes import Boxes, clipped, rows_within, sizes
from wherewhat.detection.learning import Snapshot
from wherewhat.formats.sheets import LabelError, Sheet
from wherewhat.pipeline.catalogue import Entry
from wherewhat.pipeline.inputs import Input, fingerprint
from wherewhat.pipeline.placing import place
from wherewhat.store import Store


@dataclass
class Labels:
    """Every object in some of a recording's `frames`. `boxes` and their `classes` are in order of frame."""

    frames: np.ndarray
    boxes: Boxes
    classes: np.ndarray

    def apply(self, snapshots: list[Snapshot], size: tuple[int, int]) -> None:
        for snapshot in snapshots:
            boxes = _shown(self.boxes, snapshot, size)
            snapshot.correct(boxes.xyxy[boxes.observed], boxes.xyxy[~boxes.observed])


@dataclass
class Verdicts:
    """The tracks found in the frames of `span`. `wanted` has only the frames that `rejected` has."""

    span: range
    rejected: Boxes
    wanted: Boxes

    def apply(self, snapshots: list[Snapshot], size: tuple[int, int]) -> None:
        for snapshot in snapshots:
            snapshot.reject(*(_shown(boxes, snapshot, size).xyxy for boxes in (self.rejected, self.wanted)))


Guides = dict[Input, Labels] | dict[Input, Verdicts]


def _shown(boxes: Boxes, snapshot: Snapshot, size: tuple[int, int]) -> Boxes:
    """The snapshot's own boxes, from pictures of `size` to its working pixels."""
    working = snapshot.planes.shape[:0:-1]
    boxes = boxes[rows_within(boxes.frame, range(snapshot.frame, snapshot.frame + 1))]
    xyxy = clipped(boxes.xyxy * np.float32(np.tile(np.divide(working, size), 2)), working)
    return boxes.replace(xyxy=xyxy)[(sizes(xyxy) >= 2).all(1)]


def labels_of(sheets: list[Sheet], entries: list[Entry], numbered_from: int | None) -> dict[Input, Labels]:
    """Raises `LabelError` if no sheet is of these recordings, or two say different things of one frame."""
    placed = defaultdict(list)
    for entry, sheet in place(sheets, entries, numbered_from):
        placed[entry.source].append(sheet)
    if not placed:
        raise LabelError(
            f"{sheets[0].place}: these labels are not of {entries[0].source.name} or another input. "
            "Give the recordings that were exported, or name the labels after their recordings."
        )
    return {source: _merged(own) for source, own in placed.items()}


def _merged(sheets: list[Sheet]) -> Labels:
    copies = {(np.asarray(s.frames).tobytes(), s.boxes.xyxy.tobytes(), *s.classes): s for s in sheets}
    sheets = list(copies.values())
    listed = [np.asarray(sheet.frames) for sheet in sheets]
    frames, counts = np.unique(np.concatenate(listed), return_counts=True)
    for frame in frames[counts > 1][:1]:
        one, other, *_ = (sheet.place for sheet, own in zip(sheets, listed, strict=True) if frame in own)
        raise LabelError(f"{one}: labels frame {frame}, and so does {other}. Keep only the corrected one.")
    # Each sheet numbers its own tracks.
    apart = (
        np.where(s.boxes.tracker_id < 0, -1, s.boxes.tracker_id * len(sheets) + n)
        for n, s in enumerate(sheets)
    )
    boxes = Boxes.concatenate(sheet.boxes for sheet in sheets).replace(tracker_id=np.concatenate(list(apart)))
    order = np.argsort(boxes.frame, kind="stable")
    classes = np.array([" ".join(name.split()) for sheet in sheets for name in sheet.classes], object)
    return Labels(frames, boxes[order], classes[order])


def scanned_files(store: Store, folder: Path, entries: list[Entry]) -> dict[int, Entry]:
    """The entries that a store holds, by their numbers in it. Raises `LabelError` if there are none."""
    given = {fingerprint(entry.source.path, dated=False): entry for entry in entries}
    sources = ((file, store.source(file)) for file in store.files()["file"])
    files = {file: given[s["content"]] for file, s in sources if s and s["content"] in given}
    if not files:
        raise LabelError(
            f"{folder}: holds no results of {entries[0].source.name} or another input. "
            "Give the recordings that `wherewhat run` was given."
        )
    return files


def verdicts_of(store: Store, file: int, entry: Entry) -> Verdicts:
    """What the user has rejected in one of the store's files."""
    rejected = Boxes.concatenate(boxes for _, boxes in store.boxes(file, rejected=True)).by_frame()
    frames = np.unique(rejected.frame)
    wanted = Boxes.concatenate(boxes[np.isin(boxes.frame, frames)] for _, boxes in store.boxes(file))
    start, stop = (store.source(file) or {})["frames"]
    length = entry.span.stop if entry.source.stop is None else len(entry.source.open().times)
    return Verdicts(range(length)[start:stop], rejected, wanted.by_frame())
