"""Scanning many recordings unit by unit, wherever the units run, and accounting for each file."""

from collections.abc import Iterator
from functools import partial
from itertools import compress, islice

import numpy as np

from wherewhat.motion import unit_spans
from wherewhat.pipeline.catalogue import Entry, FileResult
from wherewhat.pipeline.faults import Fault, or_fault
from wherewhat.pipeline.saved_work import SavedWork
from wherewhat.pipeline.scanning import Findings, Scan, scan_unit, with_spare_core
from wherewhat.pipeline.workers import Workers
from wherewhat.progress import Progress

MOST_NOTES = 20


def scan_entries(
    scan: Scan, entries: list[Entry], workers: Workers, progress: Progress, saved: SavedWork | None = None
) -> Iterator[tuple[Entry, Iterator[Findings], FileResult]]:
    """For each entry, its units' findings in order, and a result that is final once they are all taken."""
    tasks = [(entry.source, span) for entry in entries for span in unit_spans(entry.span)]
    to_do = [saved is None or not saved.holds(*task) for task in tasks]
    extents = {e.source: ((e.span.start, e.span.stop), (e.start, e.start + e.seconds)) for e in entries}
    total, done = sum(len(entry.span) for entry in entries), 0

    def tick(frames: int) -> None:
        progress("Scanning", done + frames, total)

    here = partial(scan_unit, partial(with_spare_core, scan) if workers.jobs > 1 else scan, tick)
    if workers.on_threads(sum(to_do)):
        beside = partial(or_fault, partial(scan_unit, scan, workers.check_wanted))
        fresh = workers.threads(beside, compress(tasks, to_do))
    else:
        anywhere = here if workers.in_process(sum(to_do)) else partial(scan_unit, scan, None)
        fresh = workers.map(anywhere, compress(tasks, to_do))

    def all_findings() -> Iterator[Findings]:
        nonlocal done
        for task, is_new in zip(tasks, to_do, strict=True):
            tick(0)
            findings = None if is_new or saved is None else saved.load(*task)
            if findings is None:
                source, span = task
                found = next(fresh) if is_new else or_fault(here, task)
                findings = Findings(notes=[found.reason]) if isinstance(found, Fault) else found
                findings.notes = [source.unnamed(note) for note in findings.notes]
                if not len(findings.times):  # The file failed, and its frames' times went with it.
                    findings.times = np.interp(span, *extents[source])
                # Frames that did not come may come next time, as when a network drive is back.
                if saved is not None and findings.frames == len(span):
                    saved.save(source, span, findings)
            done += len(task[1])
            tick(0)
            yield findings

    stream = all_findings()
    for entry in entries:
        result = FileResult(entry.source.name, "complete")
        yield entry, _accounted(islice(stream, len(unit_spans(entry.span))), result), result


def _accounted(units: Iterator[Findings], result: FileResult) -> Iterator[Findings]:
    for findings in units:
        result.frames += findings.frames
        result.seconds += sum(end - start for start, end in findings.observed)
        result.notes += [note for note in findings.notes if note not in result.notes]
        if not findings.complete:
            result.status = "partial"
        yield findings
    if len(result.notes) > MOST_NOTES:
        result.notes[MOST_NOTES:] = [f"There are {len(result.notes) - MOST_NOTES} more such notes."]
    if not result.frames:
        result.status = "unreadable"
