"""A first look at every input: its length, its clock, and what its camera sees."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial

import numpy as np

from wherewhat.errors import UsageError, VideoError
from wherewhat.pipeline.clock import clock_from_metadata, clock_from_name
from wherewhat.pipeline.faults import Fault
from wherewhat.pipeline.inputs import Input
from wherewhat.pipeline.views import sampled_view
from wherewhat.pipeline.workers import Workers
from wherewhat.progress import Progress

_WORTH_PROCESSES = 50


@dataclass
class Entry:
    """What is known of an input before it is scanned. An unreadable one has only its `fault`.

    Attributes
    ----------
    span : the selected frames.
    start, seconds : when the first of them is shown, and how long they last.
    clock : the time of day of the file's first frame.
    ends_early : whether the file stops before its header says it does.
    view : the scene's structure, by which cameras are told apart.
    """

    source: Input
    fault: str | None = None
    size: tuple[int, int] = (0, 0)
    fps: float = 0.0
    span: range = range(0)
    start: float = 0.0
    seconds: float = 0.0
    clock: datetime | None = None
    ends_early: bool = False
    view: np.ndarray = field(default_factory=lambda: np.zeros(0, np.float32))


@dataclass
class FileResult:
    """What became of one input: "complete", "partial" or "unreadable", and how many seconds were read."""

    file: str
    status: str
    seconds: float = 0.0
    frames: int = 0
    notes: list[str] = field(default_factory=list)


def catalogue(inputs: list[Input], workers: Workers, progress: Progress) -> list[Entry]:
    """An entry for each input. Raises the first one's fault if none can be read."""
    entries, first_fault = [], None
    examined = workers.map(partial(_examine, len(inputs) > 1), inputs, light=len(inputs) < _WORTH_PROCESSES)
    for source, found in zip(inputs, examined, strict=True):
        entries.append(Entry(source, source.unnamed(found.reason)) if isinstance(found, Fault) else found)
        first_fault = first_fault or (found if isinstance(found, Fault) else None)
        progress("Listing the recordings", len(entries), len(inputs))
    if not readable(entries):
        if first_fault and first_fault.wrong_call:
            raise UsageError(first_fault.reason)
        check_any_read(unreadable(entries))
    return entries


def check_any_read(results: list[FileResult]) -> None:
    """Raise `VideoError` if every input was unreadable, since empty results would then mislead."""
    if all(result.status == "unreadable" for result in results):
        others = f" The other {len(results) - 1} cannot be read either." if len(results) > 1 else ""
        raise VideoError(f"{results[0].file}: {' '.join(results[0].notes[:2])}{others}")


def readable(entries: Iterable[Entry]) -> list[Entry]:
    return [entry for entry in entries if not entry.fault]


def unreadable(entries: Iterable[Entry]) -> list[FileResult]:
    return [
        FileResult(entry.source.name, "unreadable", notes=[entry.fault]) for entry in entries if entry.fault
    ]


def _examine(one_of_several: bool, source: Input) -> Entry:
    recording = source.open()
    clock = clock_from_name(source.path) or clock_from_metadata(recording.created)
    size, span = (recording.width, recording.height), recording.span
    start = float(recording.times[span[0]])
    entry = Entry(
        source, None, size, recording.fps, span, start, recording.seconds, clock, recording.ends_early
    )
    if one_of_several:
        entry.view = sampled_view(recording)
    return entry
