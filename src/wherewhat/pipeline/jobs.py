"""The jobs that write one file: detections, tracks and motion."""

from collections.abc import Iterator
from functools import partial
from itertools import chain, count
from pathlib import Path
from typing import TypeVar

import cv2
import numpy as np

from wherewhat.boxes import Boxes
from wherewhat.classes import REJECT
from wherewhat.detection import MIN_SCORE, Model, load_model
from wherewhat.errors import UsageError, VideoError
from wherewhat.formats import write_boxes
from wherewhat.motion import survey, unit_spans, working_size
from wherewhat.pipeline.batch import scan_entries
from wherewhat.pipeline.cameras import by_camera, camera_of
from wherewhat.pipeline.catalogue import Entry, FileResult, catalogue, check_any_read, readable, unreadable
from wherewhat.pipeline.inputs import Input, Paths, find_inputs
from wherewhat.pipeline.outputs import check_ending, check_output
from wherewhat.pipeline.scanning import (
    Findings,
    Scan,
    detect_boxes,
    follow_objects,
    segment_flow,
    segment_motion,
)
from wherewhat.pipeline.sequence import Found, Sequence
from wherewhat.pipeline.surveying import is_moving, survey_samples
from wherewhat.pipeline.workers import Workers
from wherewhat.progress import Progress, silent
from wherewhat.video import write_masks

Part = TypeVar("Part")


def detect(
    model: Model | str | Path,
    videos: Paths,
    output: str | Path,
    *,
    min_score: float = MIN_SCORE,
    frames: slice | None = None,
    fps: float | None = None,
    jobs: int | None = None,
    cluster: str | None = None,
    progress: Progress = silent,
) -> list[FileResult]:
    """Write the boxes of every frame to `output`, and return what became of each input.

    `output` ends in .csv, or in .txt for MOTChallenge. The other arguments are those of `run`.
    """
    if not 0 <= min_score <= 1:
        raise UsageError(f"min_score is {min_score}. Give a score from 0 to 1.")
    model, inputs = _prepared(model, videos, output, frames, fps)
    with Workers(jobs, cluster) as workers:
        entries, results = _of_one_camera(model, inputs, workers, progress)
        scan = partial(detect_boxes, model, min_score)
        write_boxes(output, _unless_all_failed(_boxes(scan, entries, results, workers, progress), results))
    return results


def track(
    model: Model | str | Path,
    videos: Paths,
    output: str | Path,
    *,
    frames: slice | None = None,
    fps: float | None = None,
    jobs: int | None = None,
    cluster: str | None = None,
    progress: Progress = silent,
) -> list[FileResult]:
    """Write tracks to `output`, by file and frame, and return what became of each input.

    They get the model's names, and those like its rejected ones are left out.
    `output` ends in .csv, or in .txt for MOTChallenge. The other arguments are those of `run`.
    """
    model, inputs = _prepared(model, videos, output, frames, fps)
    with Workers(jobs, cluster) as workers:
        entries, results = _of_one_camera(model, inputs, workers, progress)
        labels: dict[int, str] = {}
        batches = _tracks(model, entries, results, labels, workers, progress)
        write_boxes(output, _unless_all_failed(batches, results), labels)
    return results


def find_motion(
    videos: Paths,
    output: str | Path,
    *,
    frames: slice | None = None,
    fps: float | None = None,
    jobs: int | None = None,
    cluster: str | None = None,
    progress: Progress = silent,
) -> list[FileResult]:
    """Write what moves to `output`, with no model, and return what became of each input.

    `output` ends in .mkv for lossless masks, one a frame, or in .csv or .txt for the blobs' boxes.
    Where the camera pans or travels, optical flow is used in place of an empty scene.
    The other arguments are those of `run`.
    """
    inputs = find_inputs(videos, frames, fps)
    with_masks = checked_ending(output, inputs, (".mkv", ".csv", ".txt")) == ".mkv"
    with Workers(jobs, cluster) as workers:
        entries = catalogue(inputs, workers, progress)
        results = unreadable(entries)

        def scans() -> Iterator[tuple[list[Entry], Scan]]:
            for camera in by_camera(readable(entries)):
                if is_moving(camera):
                    yield camera, partial(segment_flow, with_masks)
                    continue
                try:
                    scenery = survey(survey_samples(camera))
                except VideoError as error:
                    reason = camera[0].source.unnamed(str(error))
                    results.extend(unreadable(Entry(entry.source, reason) for entry in camera))
                else:
                    yield camera, partial(segment_motion, scenery, with_masks)

        if with_masks:
            for camera, scan in scans():
                for entry, units, result in scan_entries(scan, camera, workers, progress):
                    results.append(result)
                    _write_masks(
                        output, entry, working_size(*camera[0].size), _unless_all_failed(units, results)
                    )
            check_any_read(results)
        else:
            each = (_boxes(scan, camera, results, workers, progress) for camera, scan in scans())
            write_boxes(output, _unless_all_failed(chain.from_iterable(each), results))
    return results


def _unless_all_failed(parts: Iterator[Part], results: list[FileResult]) -> Iterator[Part]:
    """Raise after the last part, so that the file is not written, if no input could be read."""
    yield from parts
    check_any_read(results)


def checked_ending(output: str | Path, inputs: list[Input], endings: tuple[str, ...]) -> str:
    ending = check_ending(output, endings)
    if ending != ".csv" and len(inputs) > 1:
        raise UsageError(
            f"{output}: holds one recording, and {len(inputs)} were given. Use .csv for several."
        )
    check_output(output, (source.path for source in inputs))
    return ending


def _prepared(
    model: Model | str | Path, videos: Paths, output: str | Path, frames: slice | None, fps: float | None
) -> tuple[Model, list[Input]]:
    inputs = find_inputs(videos, frames, fps)
    checked_ending(output, inputs, (".csv", ".txt"))
    if isinstance(model, Model):
        return model, inputs
    check_output(output, [model])
    return load_model(model), inputs


def _of_one_camera(
    model: Model, inputs: list[Input], workers: Workers, progress: Progress
) -> tuple[list[Entry], list[FileResult]]:
    entries = catalogue(inputs, workers, progress)
    return camera_of(model, readable(entries)), unreadable(entries)


def _boxes(
    scan: Scan, entries: list[Entry], results: list[FileResult], workers: Workers, progress: Progress
) -> Iterator[tuple[str, Boxes]]:
    for entry, units, result in scan_entries(scan, entries, workers, progress):
        yield from ((entry.source.name, boxes) for findings in units for boxes in findings.boxes)
        results.append(result)


def _tracks(
    model: Model,
    entries: list[Entry],
    results: list[FileResult],
    labels: dict[int, str],
    workers: Workers,
    progress: Progress,
) -> Iterator[tuple[str, Boxes]]:
    sequence, numbers = Sequence(), count(1)
    waiting: dict[int, list[Boxes]] = {}

    def keep(found: list[Found]) -> None:
        for (whole, pieces), identity in zip(found, numbers, strict=False):
            if model.classes:
                boxes, size = [piece.boxes for piece in pieces], entries[pieces[0].file].size
                labels[identity] = model.classes.label_track(boxes, whole.thumbnail, size)
            for piece in [] if labels.get(identity) == REJECT else pieces:
                waiting.setdefault(piece.file, []).append(piece.boxes.replace(tracker_id=identity))

    def settled(before: int) -> Iterator[tuple[str, Boxes]]:
        for file in sorted(file for file in waiting if file < before):
            boxes = Boxes.concatenate(waiting.pop(file))
            yield entries[file].source.name, boxes[np.argsort(boxes.frame, kind="stable")]

    for file, (entry, units, result) in enumerate(
        scan_entries(partial(follow_objects, model), entries, workers, progress)
    ):
        for findings in units:
            keep(sequence.add(file, entry, findings))
        results.append(result)
        yield from settled(sequence.oldest_open_file())
    keep(sequence.close())
    yield from settled(len(entries))


def _write_masks(
    output: str | Path, entry: Entry, working: tuple[int, int], units: Iterator[Findings]
) -> None:
    """One mask for each selected frame; that of a damaged or undecodable frame is empty."""
    blank = np.zeros(entry.size[::-1], np.uint8)
    with write_masks(output, entry.size, entry.fps) as video:
        for findings, span in zip(units, unit_spans(entry.span), strict=True):
            for number, seconds in zip(span, findings.times, strict=True):
                mask = blank
                if number in findings.masks:
                    bits = np.unpackbits(findings.masks[number], count=working[0] * working[1])
                    mask = cv2.resize(bits.reshape(working[::-1]) * np.uint8(255), entry.size) > 127
                video.add(mask, float(seconds))
