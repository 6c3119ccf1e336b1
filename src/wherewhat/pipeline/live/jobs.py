"""The jobs that give one file. Their arguments are those of the jobs on recordings."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from pathlib import Path

import cv2
import numpy as np

from wherewhat.boxes import Boxes
from wherewhat.classes import REJECT
from wherewhat.detection import MIN_SCORE, Detector, Model, Settings, load_model
from wherewhat.errors import NothingMovesError, UsageError
from wherewhat.formats import append_boxes, write_boxes
from wherewhat.motion import SURVEY_FRAMES, Motion, Scenery, Segmenter, survey
from wherewhat.pipeline.adapting import adaptable
from wherewhat.pipeline.catalogue import FileResult
from wherewhat.pipeline.jobs import checked_ending
from wherewhat.pipeline.learning import warn_of_fault
from wherewhat.pipeline.live.following import Follower
from wherewhat.pipeline.live.opening import after_study, model_study, spool_for
from wherewhat.pipeline.outputs import check_output
from wherewhat.pipeline.scanning import blob_boxes
from wherewhat.progress import Progress, silent
from wherewhat.video import Frame, Stream, StreamReading, open_video, write_masks

LEARN_SECONDS, SURVEY_SECONDS = 120.0, 15.0


def detect(
    model: Model | str | Path,
    videos: Stream,
    output: str | Path,
    min_score: float = MIN_SCORE,
    frames: slice | None = None,
    fps: float | None = None,
    progress: Progress = silent,
) -> list[FileResult]:
    if not 0 <= min_score <= 1:
        raise UsageError(f"min_score is {min_score}. Give a score from 0 to 1.")
    model = _prepared(model, output)
    with videos.read(frames, fps, progress) as reading:
        model.check_size(reading.size, reading.name)
        detector = Detector(model, reading.size, model.scenery)
        found = (detector.see(frame).replace(tracker_id=-1) for frame in reading if frame)
        _write_as_they_come(output, reading, (boxes[boxes.confidence >= min_score] for boxes in found))
    return [result_of(reading)]


def track(
    model: Model | str | Path,
    videos: Stream,
    output: str | Path,
    frames: slice | None = None,
    fps: float | None = None,
    progress: Progress = silent,
) -> list[FileResult]:
    model = _prepared(model, output)
    with videos.read(frames, fps, progress) as reading:
        model.check_size(reading.size, reading.name)
        follower = Follower(model, reading.size)
        parts = (part for frame in chain(reading, [None]) for part in follower.see(frame))
        write_boxes(output, [])
        labels: dict[int, str] = {}
        for number, part in parts:
            if model.classes and number not in labels:
                labels[number] = model.classes.label_track([part.boxes], part.thumbnail, reading.size)
            if labels.get(number) != REJECT:
                append_boxes(output, reading.name, part.boxes, labels)
    return [result_of(reading)]


def find_motion(
    videos: Stream,
    output: str | Path,
    frames: slice | None = None,
    fps: float | None = None,
    progress: Progress = silent,
) -> list[FileResult]:
    with_masks = checked_ending(output, [], (".mkv", ".csv", ".txt")) == ".mkv"
    with videos.read(frames, fps, progress) as reading:
        if with_masks:
            _write_masks(output, reading)
        else:
            found = (blob_boxes(motion, scenery, reading.size, f) for f, motion, scenery in _motions(reading))
            _write_as_they_come(output, reading, found)
    return [result_of(reading)]


def learn(
    videos: Stream,
    output: str | Path | None = None,
    start_from: Model | str | Path | None = None,
    frames: slice | None = None,
    fps: float | None = None,
    settings: Settings | None = None,
    jobs: int | None = None,
    progress: Progress = silent,
    on_fault: Callable[[FileResult], None] = warn_of_fault,
) -> Model:
    if output:
        check_output(output, [start_from] if isinstance(start_from, str | Path) else [])
    earlier = adaptable(start_from) if start_from else None
    with videos.read(frames, fps, progress, LEARN_SECONDS) as reading, spool_for(reading) as spool:
        if earlier:
            earlier.check_size(reading.size, reading.name)
        for frame in reading:
            spool.push(frame)
        if reading.status != "complete":
            on_fault(result_of(reading))
        study = model_study(reading.size, settings, jobs, progress, earlier)
        model = study(spool.folder, spool.pictures, spool.mean_fps()) if spool.pictures else None
    if model is None:
        raise NothingMovesError(
            f"{reading.name}: nothing moved in {reading.seconds:.0f} s, so there is nothing to learn. "
            "Give a longer --duration."
        )
    if output:
        model.save(output)
    return model


def result_of(reading: StreamReading) -> FileResult:
    return FileResult(reading.name, reading.status, reading.seconds, reading.frames, reading.notes)


def _prepared(model: Model | str | Path, output: str | Path) -> Model:
    checked_ending(output, [], (".csv", ".txt"))
    if isinstance(model, Model):
        return model
    check_output(output, [model])
    return load_model(model)


def _write_as_they_come(output: str | Path, reading: StreamReading, batches: Iterable[Boxes]) -> None:
    write_boxes(output, [])
    for boxes in batches:
        append_boxes(output, reading.name, boxes)


def _motions(reading: StreamReading) -> Iterator[tuple[Frame, Motion, Scenery]]:
    def surveyed(folder: Path, pictures: int, fps: float) -> Segmenter:
        images = open_video(folder, frames=slice(pictures))
        size = images.width, images.height
        return Segmenter(survey(np.stack([frame.planes(size) for frame in images.sample(SURVEY_FRAMES)])))

    for frame, segmenter in after_study(reading, SURVEY_SECONDS, surveyed):
        if frame and segmenter:
            scenery = segmenter.surveyed
            yield frame, segmenter.segment(frame.planes(scenery.size), frame.seconds), scenery


def _write_masks(output: str | Path, reading: StreamReading) -> None:
    """One mask for each frame; that of a dropped or damaged frame is empty."""
    blank, last = np.zeros(reading.size[::-1], np.uint8), None
    with write_masks(output, reading.size, 1 / reading.period, growing=True) as video:
        for frame, motion, _ in _motions(reading):
            if last:
                for seconds in np.linspace(last.seconds, frame.seconds, frame.index - last.index + 1)[1:-1]:
                    video.add(blank, seconds)
            video.add(cv2.resize(motion.unsteadied_mask(), reading.size) > 127, frame.seconds)
            last = frame
