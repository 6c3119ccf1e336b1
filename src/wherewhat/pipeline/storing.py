"""Scanning one camera's recordings into a store."""

import math
from collections import Counter
from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial

from wherewhat.detection import Model
from wherewhat.detection.agreement import track_agreement
from wherewhat.pipeline.batch import scan_entries
from wherewhat.pipeline.catalogue import Entry, FileResult
from wherewhat.pipeline.clock import seconds_between
from wherewhat.pipeline.incident_log import IncidentLog
from wherewhat.pipeline.reopening import source_of
from wherewhat.pipeline.saved_work import SavedWork, WorkFolder
from wherewhat.pipeline.scanning import follow_objects, only_read
from wherewhat.pipeline.sequence import Found, Sequence
from wherewhat.pipeline.workers import Workers
from wherewhat.progress import Progress
from wherewhat.report import agreement_key
from wherewhat.store import StoreWriter


def store_camera(
    store: StoreWriter,
    number: int,
    camera: list[Entry],
    model: Model | None,
    start: datetime | None,
    work: WorkFolder,
    workers: Workers,
    progress: Progress,
) -> list[FileResult]:
    """Add the files and their tracks. With no model, they are only read. `start` is the first one's clock."""

    def keep(found: list[Found]) -> None:
        for whole, (first, *later) in found:
            agreement.update(track_agreement(whole.boxes))
            continued = [(piece.file, piece.lag, piece.boxes) for piece in later]
            track = store.add_track(first.file, replace(whole, boxes=first.boxes), continued)
            if incidents:
                for piece in (first, *later):
                    incidents.meet(piece.file, track, piece.boxes)

    scan = partial(follow_objects, model) if model else only_read
    saved = SavedWork(work, model.digest() if model else "")
    sequence, results = Sequence(), list[FileResult]()
    agreement = Counter(examples=sum(model.counts) if model else 0)
    carried_on, incidents = start, model and IncidentLog(store, model.scenery)
    for entry, units, result in scan_entries(scan, camera, workers, progress, saved):
        file = store.add_file(entry.source.name, *entry.size, entry.fps, number)
        store.set_source(file, source_of(entry.source))
        for findings in units:
            ended = sequence.add(file, entry, findings)
            if incidents:
                incidents.begin(file, entry.size, entry.start, entry.seconds, sequence.runs_on)
                incidents.see(findings.stills)
            keep(ended)
            agreement.update(findings.agreement)
            for interval in findings.observed:
                store.add_observed(file, *interval)
            for background in findings.backgrounds:
                store.add_background(file, *background)
            for change in findings.changes:
                store.add_change(file, *change)
        if incidents:
            incidents.write(sequence.oldest_open_file(), 0)
        clock = entry.clock
        if start and (apart := seconds_between(camera[0].clock, entry.clock)) is not None:
            clock = start + timedelta(seconds=apart)  # The recorder's clock was wrong by as much in each.
        elif not results or (sequence.runs_on and not clock):
            clock = carried_on or clock
        store.set_clock(file, clock)
        carried_on = clock and clock + timedelta(seconds=entry.start + entry.seconds)
        results.append(store_result(store, file, result))
    keep(sequence.close())
    store.set_info(agreement_key(number), agreement)
    if incidents:
        incidents.write(file, math.inf)
    return results


def store_result(store: StoreWriter, file: int, result: FileResult) -> FileResult:
    store.finish_file(file, result.status, result.seconds, result.frames, result.notes)
    return result
