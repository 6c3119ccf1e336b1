"""The job of learning a scene's detector."""

import warnings
from collections.abc import Callable
from pathlib import Path

from wherewhat.boxes import Boxes
from wherewhat.detection import Model, Settings
from wherewhat.detection.learning import learn_model
from wherewhat.errors import NothingMovesError
from wherewhat.formats import LabelError, read_mot
from wherewhat.motion import survey
from wherewhat.pipeline.cameras import one_camera
from wherewhat.pipeline.catalogue import Entry, FileResult, catalogue, readable, unreadable
from wherewhat.pipeline.inputs import Paths, find_inputs, single
from wherewhat.pipeline.outputs import check_output
from wherewhat.pipeline.sampling import STRETCH_SECONDS, gather_snapshots, slow_snapshots
from wherewhat.pipeline.surveying import survey_samples
from wherewhat.pipeline.workers import Workers
from wherewhat.progress import Progress, silent


def warn_of_fault(result: FileResult) -> None:
    warnings.warn(f"{result.file} ({result.status}): {' '.join(result.notes)}", stacklevel=3)


def learn(
    videos: Paths,
    output: str | Path | None = None,
    *,
    frames: slice | None = None,
    fps: float | None = None,
    labels: str | Path | Boxes | None = None,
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
    frames : the frames of each recording to use.
    fps : the rate of recordings that have no timestamps.
    labels : boxes to learn from in place of motion's, or a MOTChallenge file of them.
    jobs : how many cores to use; all by default. The model is the same for any number.
    on_fault : told of each input that is unreadable or ends early. By default each gives a warning.

    Raises
    ------
    NothingMovesError : there is nothing to learn from.
    VideoError : no input can be read.
    UsageError : the recordings are of several cameras.
    """
    inputs = find_inputs(videos, frames, fps)
    if labels is not None:
        single(inputs, "Learning from labels")
    if output:
        read = [labels] if isinstance(labels, str | Path) else []
        check_output(output, read + [source.path for source in inputs])
    boxes = read_mot(labels) if isinstance(labels, str | Path) else labels
    with Workers(jobs) as workers:
        entries = catalogue(inputs, workers, progress)
        cut = [
            FileResult(e.source.name, "partial", notes=["The file ends early."])
            for e in entries
            if e.ends_early
        ]
        for result in unreadable(entries) + cut:
            on_fault(result)
        model = learn_camera(one_camera(readable(entries)), boxes, settings or Settings(), workers, progress)
    if output:
        model.save(output)
    return model


def learn_camera(
    entries: list[Entry], labels: Boxes | None, settings: Settings, workers: Workers, progress: Progress
) -> Model:
    progress("Surveying the scene", 0, None)
    samples = survey_samples(entries)
    scenery = survey(samples)
    progress("Surveying the scene", 1, 1)
    snapshots = gather_snapshots(entries, scenery, labels, workers, progress)
    name = entries[0].source.name + (f" and {len(entries) - 1} more" if len(entries) > 1 else "")
    if labels is not None and not snapshots:
        raise LabelError(
            f"{name}: none of the labels lies in its selected frames. Check the file and --frames."
        )
    if not snapshots and sum(entry.seconds for entry in entries) > STRETCH_SECONDS:
        snapshots = slow_snapshots(samples, scenery)
    if not snapshots:
        raise NothingMovesError(
            f"{name}: nothing moves, so there is nothing to learn. Give a recording in which objects pass."
        )
    return learn_model(snapshots, scenery, entries[0].size, settings, workers.threads, progress)
