"""The job of learning a scene's detector."""

import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from wherewhat.boxes import Boxes
from wherewhat.classes import Classifier
from wherewhat.detection import Model, Settings
from wherewhat.detection.learning import learn_model
from wherewhat.errors import NothingMovesError, UsageError, VideoError
from wherewhat.formats.label_files import read_labels
from wherewhat.formats.sheets import LabelError, Sheet
from wherewhat.motion import survey
from wherewhat.pipeline.adapting import adaptable, next_generation, with_names
from wherewhat.pipeline.cameras import camera_of, one_camera
from wherewhat.pipeline.catalogue import Entry, FileResult, catalogue, readable, unreadable
from wherewhat.pipeline.guidance import Guides, labels_of, scanned_files, verdicts_of
from wherewhat.pipeline.inputs import Paths, find_inputs, single
from wherewhat.pipeline.labelled_classes import classifier_of
from wherewhat.pipeline.labelling import camera_classes
from wherewhat.pipeline.names_file import applied_names
from wherewhat.pipeline.outputs import check_output
from wherewhat.pipeline.relearning import improved
from wherewhat.pipeline.sampling import STRETCH_SECONDS, gather_snapshots, slow_snapshots
from wherewhat.pipeline.surveying import MOVING_CAMERA, is_moving, survey_samples
from wherewhat.pipeline.workers import Workers
from wherewhat.progress import Progress, silent
from wherewhat.store import open_store, schema


def warn_of_fault(result: FileResult) -> None:
    warnings.warn(f"{result.file} ({result.status}): {' '.join(result.notes)}", stacklevel=3)


def learn(
    videos: Paths,
    output: str | Path | None = None,
    *,
    start_from: Model | str | Path | None = None,
    frames: slice | None = None,
    fps: float | None = None,
    labels: str | Path | Boxes | None = None,
    numbered_from: int | None = None,
    settings: Settings | None = None,
    jobs: int | None = None,
    progress: Progress = silent,
    on_fault: Callable[[FileResult], None] = warn_of_fault,
) -> Model:
    """Learn a detector from the recordings of one camera.

    Parameters
    ----------
    videos : video files, folders of them, or folders of numbered images.
    output : a file to save the model to.
    start_from : an earlier model of this camera, or its file. The new one keeps what that one learned,
        its names and, unless others are given, its settings.
    frames : the frames of each recording to use.
    fps : the rate of recordings that have no timestamps.
    labels : boxes to learn from in place of motion's, or a file, folder or zip archive of them as YOLO,
        COCO, CVAT or MOTChallenge. Or a results folder, whose rejected tracks then become negatives.
        The model keeps the class names of either.
    numbered_from : the number that a recording's first frame has in the names of labelled pictures.
    jobs : how many cores to use; all by default. The model is the same for any number.
    on_fault : told of each input that is unreadable or ends early. By default each gives a warning.

    Raises
    ------
    NothingMovesError : there is nothing to learn from.
    VideoError : no input can be read, or the camera moves.
    LabelError : the labels are malformed, or are not of these recordings.
    UsageError : the recordings are of several cameras.
    """
    inputs = find_inputs(videos, frames, fps)
    if numbered_from is not None and labels is None:
        raise UsageError(
            "numbered_from is about the names of labelled pictures. Give labels, or leave it out."
        )
    earlier = adaptable(start_from) if start_from else None
    settings = settings or (earlier.settings if earlier else Settings())
    if output:
        read = [each for each in (labels, start_from) if isinstance(each, str | Path)]
        check_output(output, read + [source.path for source in inputs])
    results, sheets = None, None
    if isinstance(labels, Boxes):
        name = single(inputs, "Learning from Boxes").name
        sheets = [Sheet("labels", name, labels, [""] * len(labels), frames=np.unique(labels.frame))]
    elif labels is not None and Path(labels, schema.FILE_NAME).is_file():
        results = Path(labels)
    elif labels is not None:
        sheets = read_labels(labels)
    with Workers(jobs) as workers:
        entries = catalogue(inputs, workers, progress)
        cut = [
            FileResult(e.source.name, "partial", notes=["The file ends early."])
            for e in entries
            if e.ends_early
        ]
        for result in unreadable(entries) + cut:
            on_fault(result)
        camera = camera_of(earlier, readable(entries)) if earlier else one_camera(readable(entries))
        if is_moving(camera):
            raise VideoError(f"{camera[0].source.name}: {MOVING_CAMERA}")
        guides: Guides | None = None
        classes = None
        if results:
            guides, classes = _judged_in(results, camera)
        elif sheets:
            guides = given = labels_of(sheets, camera, numbered_from)
            classes = classifier_of(given, camera[0].size)
        model = learn_camera(camera, guides, settings, workers, progress, earlier)
    model = with_names(model, classes)
    if output:
        model.save(output)
    return model


def _judged_in(folder: Path, camera: list[Entry]) -> tuple[Guides, Classifier | None]:
    """What was rejected in a results folder, and the names that were given there."""
    with open_store(folder) as store:
        files = scanned_files(store, folder, camera)
        number = store.files().filter(file=min(files))["camera"].item()
        verdicts = {entry.source: verdicts_of(store, file, entry) for file, entry in files.items()}
        return verdicts, camera_classes(store, applied_names(store), number)


def learn_camera(
    entries: list[Entry],
    guides: Guides | None,
    settings: Settings,
    workers: Workers,
    progress: Progress,
    earlier: Model | None = None,
) -> Model:
    progress("Surveying the scene", 0, None)
    samples = survey_samples(entries, earlier.scenery.size if earlier else None)
    scenery = survey(samples)
    progress("Surveying the scene", 1, 1)
    snapshots = gather_snapshots(entries, scenery, guides, workers, progress)
    name = entries[0].source.name + (f" and {len(entries) - 1} more" if len(entries) > 1 else "")
    if guides and not snapshots:
        raise LabelError(
            f"{name}: no object to learn from lies in its selected frames. Check the labels and --frames."
        )
    if snapshots and not guides and not earlier:
        snapshots = improved(
            snapshots,
            settings,
            lambda given, rough: learn_model(
                given, scenery, entries[0].size, rough, workers.threads, progress
            ),
            partial(gather_snapshots, entries, scenery, None, workers, progress),
        )
    if not snapshots and sum(entry.seconds for entry in entries) > STRETCH_SECONDS:
        snapshots = slow_snapshots(samples, scenery)
    if not snapshots:
        raise NothingMovesError(
            f"{name}: nothing moves, so there is nothing to learn. Give a recording in which objects pass."
        )
    return next_generation(earlier, snapshots, scenery, entries[0].size, settings, workers.threads, progress)
