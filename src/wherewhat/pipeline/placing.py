"""Finding the recording and the frames that each sheet of labels speaks of."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePosixPath

import numpy as np

from wherewhat.errors import UsageError
from wherewhat.formats.sheets import LabelError, Sheet
from wherewhat.pipeline.catalogue import Entry
from wherewhat.pipeline.excerpt_names import mark_of, parse_name
from wherewhat.pipeline.inputs import fingerprint

_SAME_SHAPE = 0.03
_ROBOFLOW_ENDING = re.compile(r"_(?:jpe?g|png)\.rf\.\w+", re.IGNORECASE)  # Its digits are no frame.
_SERIES = re.compile(r"(.*?)(\d{1,9})(\D*)")


def place(
    sheets: list[Sheet], entries: list[Entry], numbered_from: int | None
) -> Iterator[tuple[Entry, Sheet]]:
    """The sheets that belong to these recordings, in their displayed pixels and their frame numbers."""
    marked = defaultdict(list)
    for entry in entries:
        marked[mark_of(fingerprint(entry.source.path, dated=False))].append(entry)
    foreign = []
    for sheet in sheets:
        exported = parse_name(sheet.name)
        if exported is None:
            foreign.append(sheet)
        elif owners := marked.get(exported[0]):
            entry = owners[0] if len(owners) == 1 else _named_in(sheet, owners) or _refuse(sheet, owners)
            yield entry, _scaled(_from_export(sheet, *exported[1:]), entry)
        elif sheet.cut_out:  # The exported pictures themselves may be the recording.
            yield from ((e, _scaled(sheet, e)) for e in entries if parse_name(str(e.source.path)) == exported)
    yield from ((entry, _scaled(sheet, entry)) for entry, sheet in _by_name(foreign, entries, numbered_from))


def _from_export(sheet: Sheet, first: int, last: int | None) -> Sheet:
    if last is None:
        if sheet.frames is not None:
            raise _unnamed_pictures(sheet)
        return _at(sheet, first)
    if (
        sheet.frames is None
    ):  # A picture of a sequence: CVAT's keep their numbers, MOTChallenge's count from 1.
        series, number = _numbered(sheet)
        return _at(sheet, number if series.startswith("frame_") else first + number - 1)
    if sheet.cut_out:
        frames = _within(sheet.frames, range(last - first + 1)) + first
        return replace(sheet, boxes=sheet.boxes.replace(frame=sheet.boxes.frame + first), frames=frames)
    # A task may hold the whole video, but nothing says that the frames around the excerpt are empty.
    return replace(sheet, frames=_within(sheet.frames, range(first, last + 1)))


def _by_name(
    sheets: list[Sheet], entries: list[Entry], numbered_from: int | None
) -> Iterator[tuple[Entry, Sheet]]:
    if not sheets:
        return
    images: dict[str, dict[int, int]] = defaultdict(dict)
    for index, entry in enumerate(entries):
        for frame, name in enumerate(entry.source.open().image_names if entry.source.path.is_dir() else ()):
            images[_path(name).stem][index] = frame
    numbered: dict[int, list[Sheet]] = defaultdict(list)
    origins = {_origin(sheet): sheet for sheet in sheets}
    owners = {origin: _named_in(sheet, entries) for origin, sheet in origins.items()}
    named = [owners[_origin(sheet)] for sheet in sheets]
    if len(entries) == 1 and not any(named):
        _check_one_series(sheets, entries[0])
        named = [entries[0]] * len(sheets)
    index_of = {id(entry): index for index, entry in enumerate(entries)}
    for sheet, owner in zip(sheets, named, strict=True):
        holders = images.get(_path(sheet.name).stem, {}) if sheet.frames is None else {}
        index = index_of[id(owner)] if owner else next(iter(holders)) if len(holders) == 1 else None  # type: ignore[assignment]
        if index is None:
            continue
        if sheet.frames is not None:
            if sheet.of_pictures and not entries[index].source.path.is_dir():
                raise _unnamed_pictures(sheet)
            yield entries[index], sheet
        elif index in holders:
            yield entries[index], _at(sheet, holders[index])
        else:
            numbered[index].append(sheet)
    for index, pictures in numbered.items():
        numbers = [_numbered(sheet)[1] for sheet in pictures]
        if numbered_from is None and min(numbers) > 0:
            raise UsageError(
                f"{pictures[0].place}: the pictures' names do not show whether they count frames from 0 or "
                "from 1. Give --numbered-from 0 (as CVAT counts) or --numbered-from 1 (as FFmpeg does)."
            )
        for sheet, number in zip(pictures, numbers, strict=True):
            if number < (numbered_from or 0):
                raise UsageError(f"{sheet.place}: is picture {number}. Give --numbered-from {number}.")
            yield entries[index], _at(sheet, number - (numbered_from or 0))


def _named_in(sheet: Sheet, entries: list[Entry]) -> Entry | None:
    """The recording whose name stands last in the sheet's. Their folders' names decide between equals."""
    text = _origin(sheet).casefold()

    def standing(name: str) -> tuple[int, int]:
        if not name or (name := name.casefold()) not in text:
            return 0, 0
        found = re.finditer(rf"(?<![^\W_]){re.escape(name)}(?![^\W_])", text)
        return max(((match.end(), len(name)) for match in found), default=(0, 0))

    def rank(entry: Entry) -> tuple[int, ...]:
        path = entry.source.path
        path = path.parent if path.name == "img1" else path  # As MOTChallenge calls every sequence's images.
        own = max(standing(path.stem), standing(path.name))
        return (*own, *standing(path.parent.name)) if own[0] else ()

    ranks = [rank(entry) for entry in entries]
    highest = max(ranks)
    best = [entry for entry, each in zip(entries, ranks, strict=True) if each and each == highest]
    return _refuse(sheet, best) if len(best) > 1 else next(iter(best), None)


def _unnamed_pictures(sheet: Sheet) -> LabelError:
    return LabelError(
        f"{sheet.place}: numbers a set of pictures and does not name them, so their frames are unknown. "
        'Export it as "CVAT for images", COCO or YOLO.'
    )


def _refuse(sheet: Sheet, entries: list[Entry]) -> Entry:
    raise LabelError(
        f"{sheet.place}: may be of {entries[0].source.name} or of {entries[1].source.name}. "
        "Give only one of them, or name the labels after the recording and its folder."
    )


def _check_one_series(sheets: list[Sheet], entry: Entry) -> None:
    series = {_series(sheet) if sheet.frames is None else sheet.name: sheet for sheet in sheets}
    if len(series) > 1:
        one, other = list(series.values())[:2]
        raise LabelError(
            f"{one.place}: {_path(one.name).name} and {_path(other.name).name} seem to be of different "
            f"recordings, and neither is named after {entry.source.name}. Name its labels after it."
        )


def _path(name: str) -> PurePosixPath:
    return PurePosixPath(_ROBOFLOW_ENDING.sub("", name.replace("\\", "/")))


def _origin(sheet: Sheet) -> str:
    """What the sheets of one recording's pictures have in common."""
    return sheet.name if sheet.frames is not None else f"{_path(sheet.name).parent}/{_series(sheet)}"


def _series(sheet: Sheet) -> str:
    """A picture's name without its number."""
    stem = _path(sheet.name).stem
    return found[1] if (found := _SERIES.fullmatch(stem)) else stem


def _numbered(sheet: Sheet) -> tuple[str, int]:
    if not (found := _SERIES.fullmatch(_path(sheet.name).stem)):
        raise LabelError(f"{sheet.place}: {sheet.name!r} names no frame. End the name in the frame's number.")
    return found[1], int(found[2])


def _at(sheet: Sheet, frame: int) -> Sheet:
    return replace(sheet, boxes=sheet.boxes.replace(frame=frame), frames=range(frame, frame + 1))


def _within(frames: range | np.ndarray, span: range) -> np.ndarray:
    if isinstance(frames, range):
        frames = np.arange(frames.start, min(frames.stop, span.stop), frames.step)
    return frames[(frames >= span.start) & (frames < span.stop)]


def _scaled(sheet: Sheet, entry: Entry) -> Sheet:
    """Also cut to the selected frames, all of which are then listed."""
    assert sheet.frames is not None
    size, boxes = sheet.size or entry.size, sheet.boxes
    # Pixels that are not square stretch one side.
    stretched = size == (1, 1) or size[0] == entry.size[0] or size[1] == entry.size[1]
    if min(size) <= 0 or not (
        stretched or abs(size[0] * entry.size[1] / size[1] / entry.size[0] - 1) < _SAME_SHAPE
    ):
        raise LabelError(
            f"{sheet.place}: is for pictures of {size[0]:g}x{size[1]:g}, but {entry.source.name} is "
            f"{entry.size[0]}x{entry.size[1]}. Label pictures that are not turned, cut or padded."
        )
    last = boxes.frame.max(initial=-1)
    if last >= entry.span.stop and entry.source.stop is None and not entry.ends_early:
        raise LabelError(
            f"{sheet.place}: has a box in frame {last}, counted from 0, but {entry.source.name} has "
            f"{entry.span.stop} frames. Give the recording that was labelled."
        )
    chosen = (boxes.frame >= entry.span.start) & (boxes.frame < entry.span.stop)
    boxes = boxes.replace(xyxy=boxes.xyxy * np.tile(np.divide(entry.size, size), 2))[chosen]
    frames = np.union1d(_within(sheet.frames, entry.span), boxes.frame)
    classes = np.array(sheet.classes, object)[chosen]
    return replace(sheet, boxes=boxes, classes=list(classes), size=entry.size, frames=frames)
