"""Cutting the clips of events from their recordings."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from pathlib import Path

import numpy as np
import polars as pl

from wherewhat.boxes import Boxes, Incident
from wherewhat.errors import UsageError, VideoError
from wherewhat.measures.layout import Layout
from wherewhat.pipeline.faults import Fault, or_fault
from wherewhat.pipeline.reopening import reopen
from wherewhat.pipeline.search.footage import on_the_line
from wherewhat.pipeline.workers import Workers
from wherewhat.progress import Progress
from wherewhat.report.clips import Piece, write_clips
from wherewhat.report.events import CORNERS
from wherewhat.report.overlay import Marks
from wherewhat.store import Store
from wherewhat.video import Recording

_MOST_CLIPS = 10_000
_MOST_TOGETHER = 12
_ROUNDING_SECONDS = 1e-5
_LONGEST_SECONDS = 600
_LONGEST_LEAD_SECONDS = 120


@dataclass(frozen=True)
class Cut:
    """How many clips to make, how much of an event each shows at most, and how much before and after."""

    count: int
    longest: float
    lead_in: float
    lead_out: float
    boxes: bool

    def __post_init__(self) -> None:
        for option, value, most in (
            ("--clips", self.count, _MOST_CLIPS),
            ("--longest-clip", self.longest, _LONGEST_SECONDS),
            ("--lead-in", self.lead_in, _LONGEST_LEAD_SECONDS),
            ("--lead-out", self.lead_out, _LONGEST_LEAD_SECONDS),
        ):
            if not 0 <= value <= most:
                raise UsageError(f"{option} is {value:g}. Give a number from 0 to {most:,}.")


class Cutter:
    """Cuts clips from the recordings of a store's `files`. `faults` says why any could not be used."""

    def __init__(
        self, store: Store, files: pl.DataFrame, cut: Cut, regions: Layout | None, moved_to: str | Path | None
    ) -> None:
        self._store, self._files, self._cut, self._regions, self._moved_to = (
            store,
            files,
            cut,
            regions,
            moved_to,
        )
        self._recording, self._boxes = cache(self._reopened), lru_cache(4)(self._read_boxes)
        self._labels = store.labels()
        self._incidents = store.incidents().with_columns(
            on_the_line("start", files), on_the_line("end", files)
        )
        self.faults: list[str] = []

    def write(self, folder: Path, events: pl.DataFrame, workers: Workers, progress: Progress) -> list[str]:
        """Write each event's `clip` under `folder`, and return the names of those that could be made."""
        # Neighbours share a task, since reaching a frame from its key frame may cost more than its clip.
        size = min(_MOST_TOGETHER, -(-len(events) // workers.jobs)) or 1
        tasks = (dict(self._clips(folder, some)) for some in events.sort("first").iter_slices(size))

        def write(clips: dict[Path, list[Piece]]) -> list[str]:
            write_clips(clips, workers.check_wanted)
            blank = (pieces[0].recording.path for path, pieces in clips.items() if not path.exists())
            return [f"{path}: no picture of an event in it can be decoded." for path in blank]

        # Threads, since the codecs release the GIL, and a short clip takes less time than a process's start.
        for done, outcome in enumerate(workers.threads(partial(or_fault, write), tasks, workers.jobs), 1):
            self.faults += [outcome.reason] if isinstance(outcome, Fault) else outcome
            progress("Cutting clips", min(done * size, len(events)), len(events))
        return [name for name in events["clip"] if (folder / name).exists()]

    def _clips(self, folder: Path, events: pl.DataFrame) -> Iterator[tuple[Path, list[Piece]]]:
        """Those whose event starts in a recording that is still there."""
        cut, base = self._cut, pl.col("base")
        for name, first, last in events.select("clip", "first", "last").rows():
            start, stop = first - cut.lead_in, min(last, first + cut.longest) + cut.lead_out
            own = self._files.filter(base <= first + _ROUNDING_SECONDS)["file"][-1]
            reached = self._files.filter(
                base <= stop + _ROUNDING_SECONDS, base + pl.col("length") > start + _ROUNDING_SECONDS
            )
            if self._recording(own):
                pieces = (
                    self._piece(file, start - file["base"], stop - file["base"])
                    for file in reached.to_dicts()
                )
                if present := list(filter(None, pieces)):
                    yield folder / name, present

    def _piece(self, file: dict, start: float, stop: float) -> Piece | None:
        if not (recording := self._recording(file["file"])):
            return None
        marks = self._marks(file, recording, start, stop) if self._cut.boxes else None
        return Piece(recording, start, stop, file["base"], marks)

    def _marks(self, file: dict, recording: Recording, start: float, stop: float) -> Marks:
        boxes, margin = self._boxes(file["file"]), 2 + 2 / recording.fps  # For the first picture's trails.
        boxes = boxes[(boxes.seconds >= start - margin) & (boxes.seconds <= stop + margin)]
        here = self._incidents.with_columns(pl.col("start", "end") - file["base"])
        here = here.filter(pl.col("start") <= stop, pl.col("end") >= start)
        incidents = [
            Incident(kind, since, until, np.array(corners), b"")
            for kind, since, until, *corners in here.select("kind", "start", "end", *CORNERS).rows()
        ]
        outlines = []
        if regions := self._regions:
            scale = np.divide((recording.width, recording.height), regions.size)
            outlines = [polygon * scale for polygon in regions.zones.values()]
        return Marks(recording, boxes, self._labels, outlines, incidents)

    def _reopened(self, file: int) -> Recording | None:
        try:
            return reopen(self._store, file, self._moved_to)
        except VideoError as error:
            self.faults.append(str(error))
            return None

    def _read_boxes(self, file: int) -> Boxes:
        return Boxes.concatenate(boxes for _, boxes in self._store.boxes(file))
