"""A first look at every input: its length, its clock, and what its camera sees."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial

import numpy as np

from wherewhat.errors import UsageError, VideoError
from wherewhat.pipeline.clock import clock_from_metadata, clock_from_name
from wherewhat.pipeline.inputs import Input
from wherewhat.pipeline.views import VIEW_SIZE, view_of
from wherewhat.pipeline.workers import Workers
from wherewhat.progress import Progress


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
    entries = []
    examine = partial(_examine, len(inputs) > 1)
    for entry in workers.map(examine, inputs, light=len(inputs) < 50):
        entries.append(entry)
        progress("Listing the recordings", len(entries), len(inputs))
    if all(entry.fault for entry in entries):
        others = f" The other {len(entries) - 1} cannot be read either." if len(entries) > 1 else ""
        raise VideoError(f"{entries[0].fault}{others}")
    return entries


def readable(entries: Iterable[Entry]) -> list[Entry]:
    return [entry for entry in entries if not entry.fault]


def unreadable(entries: Iterable[Entry]) -> list[FileResult]:
    return [
        FileResult(
            entry.source.name, "unreadable", notes=[entry.fault.removeprefix(f"{entry.source.name}: ")]
        )
        for entry in entries
        if entry.fault
    ]


def _examine(one_of_several: bool, source: Input) -> Entry:
    try:
        recording = source.open()
        clock = clock_from_name(source.path) or clock_from_metadata(recording.created)
        size, span = (recording.width, recording.height), recording.span
        entry = Entry(
            source, None, size, recording.fps, span, recording.times[span[0]], recording.seconds, clock
        )
        entry.ends_early = recording.ends_early
        if one_of_several:
            entry.view = view_of([frame.planes(VIEW_SIZE)[0] for frame in recording.sample(3)])
    except (VideoError, UsageError) as error:
        if not one_of_several:
            raise
        return Entry(source, str(error))
    return entry
