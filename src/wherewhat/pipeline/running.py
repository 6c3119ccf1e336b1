"""The main job: learn, detect, track and report."""

from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path

from wherewhat.atomic import replacing
from wherewhat.boxes import Boxes
from wherewhat.detection import Model, Settings, load_model
from wherewhat.errors import ModelError, NothingMovesError, VideoError
from wherewhat.pipeline.batch import scan_entries
from wherewhat.pipeline.cameras import by_camera, one_camera
from wherewhat.pipeline.catalogue import Entry, FileResult, catalogue, readable, unreadable
from wherewhat.pipeline.clock import given_clock
from wherewhat.pipeline.inputs import Paths, find_inputs, refuse_to_overwrite
from wherewhat.pipeline.learning import learn_camera
from wherewhat.pipeline.saved_work import SavedWork, WorkFolder, sole_writer
from wherewhat.pipeline.scanning import follow_objects, only_read
from wherewhat.pipeline.sequence import Found, Sequence
from wherewhat.pipeline.workers import Workers
from wherewhat.progress import Progress, silent
from wherewhat.report import write_overlay, write_report, write_tables
from wherewhat.store import StoreWriter, create_store, open_store


@dataclass(frozen=True)
class Results:
    """What `run` did. The tables and the report are in `folder`.

    Attributes
    ----------
    files : what became of each input.
    tracks : how many objects were followed.
    message : what the user should know first, such as that nothing moved.
    """

    folder: Path
    files: list[FileResult]
    tracks: int
    message: str | None

    @property
    def complete(self) -> bool:
        """Whether every input was read whole."""
        return all(file.status == "complete" for file in self.files)


def run(
    videos: Paths,
    folder: str | Path,
    *,
    model: Model | str | Path | None = None,
    frames: slice | None = None,
    fps: float | None = None,
    start_time: str | datetime | None = None,
    overlay: bool = False,
    settings: Settings | None = None,
    jobs: int | None = None,
    cluster: str | None = None,
    progress: Progress = silent,
) -> Results:
    """Learn each camera's detector, track everything, and write tables and a report to `folder`.

    Finished steps are kept there, so the same call after an interruption does only the rest.

    Parameters
    ----------
    videos : video files, folders of them, or folders of numbered images.
    model : a model or its file, to use in place of learning. The videos must then be of one camera.
    frames : the frames of each recording to use.
    fps : the rate of recordings that have no timestamps.
    start_time : the time of day at which each camera's first recording starts.
    overlay : also write each recording with its boxes drawn on it.
    jobs : how many cores to use; all by default.
    cluster : the address of a Dask scheduler whose workers see the files at the same paths.

    Raises
    ------
    VideoError : no input can be read. One bad input among others is only reported.
    OutputError : the folder cannot be written, or another run is writing to it.
    """
    folder, start = Path(folder), given_clock(start_time)
    inputs = find_inputs(videos, frames, fps)
    given = load_model(model) if isinstance(model, str | Path) else model
    with Workers(jobs, cluster) as workers:
        entries = catalogue(inputs, workers, progress)
        cameras = [one_camera(readable(entries))] if given else by_camera(readable(entries))
        if given:
            given.check_size(cameras[0][0].size, cameras[0][0].source.name)
        with sole_writer(folder) as work:
            models = [
                given or _learned(camera, settings or Settings(), work, workers, progress)
                for camera in cameras
            ]
            with create_store(folder) as store:
                files = []
                for number, (camera, own) in enumerate(zip(cameras, models, strict=True), 1):
                    files += _scan_camera(number, camera, own, start, store, work, workers, progress)
                files += [_store_result(store, store.add_file(bad.file), bad) for bad in unreadable(entries)]
                message = _message(cameras, models, files)
                store.set_info("message", message)
                store.set_info("model", _facts(models))
            tracks = _publish(folder, models, progress)
            work.drop_unused()
            if overlay:
                _write_overlays(folder, [entry for camera in cameras for entry in camera], progress)
    return Results(folder, files, tracks, message)


def _learned(
    camera: list[Entry], settings: Settings, work: WorkFolder, workers: Workers, progress: Progress
) -> Model | None:
    """The camera's model, or None if nothing moves. An empty file records the latter."""
    file = work.file_for(settings, [entry.source.fingerprint for entry in camera])
    if file.exists() and not file.stat().st_size:
        return None
    with suppress(ModelError):
        return load_model(file)
    try:
        model = learn_camera(camera, None, settings, workers, progress)
    except (NothingMovesError, VideoError):
        with replacing(file) as scratch:
            scratch.touch()
        return None
    model.save(file)
    return model


def _scan_camera(
    number: int,
    camera: list[Entry],
    model: Model | None,
    start: datetime | None,
    store: StoreWriter,
    work: WorkFolder,
    workers: Workers,
    progress: Progress,
) -> list[FileResult]:
    def keep(found: list[Found]) -> None:
        for whole, (first, *later) in found:
            continued = [(piece.file, piece.lag, piece.boxes) for piece in later]
            store.add_track(first.file, replace(whole, boxes=first.boxes), continued)

    scan = partial(follow_objects, model) if model else only_read
    saved = SavedWork(work, model.digest() if model else "")
    sequence, results = Sequence(), []
    expected = start
    for entry, units, result in scan_entries(scan, camera, workers, progress, saved):
        file = store.add_file(entry.source.name, *entry.size, entry.fps, number)
        for findings in units:
            keep(sequence.add(file, entry, findings))
            for interval in findings.observed:
                store.add_observed(file, *interval)
            for background in findings.backgrounds:
                store.add_background(file, *background)
            for change in findings.changes:
                store.add_change(file, *change)
        # A given start time holds for as long as the files run on from each other.
        expected = expected if not results or sequence.runs_on else None
        store.set_clock(file, expected or entry.clock)
        expected = expected and expected + timedelta(seconds=entry.start + entry.seconds)
        results.append(_store_result(store, file, result))
    keep(sequence.close())
    return results


def _store_result(store: StoreWriter, file: int, result: FileResult) -> FileResult:
    store.finish_file(file, result.status, result.seconds, result.frames, result.notes)
    return result


def _message(cameras: list[list[Entry]], models: list[Model | None], files: list[FileResult]) -> str | None:
    read = "" if all(file.status == "complete" for file in files) else " in what could be read"
    if len(cameras) == 1:
        return (
            None
            if models[0]
            else f"Nothing moved{read}, so no detector was learned and the tables are empty."
        )
    still = [camera[0].source.name for camera, model in zip(cameras, models, strict=True) if not model]
    apart = f"The recordings are of {len(cameras)} cameras, which were learned and tracked apart."
    return apart + (f" Nothing moved{read} for the camera of {', '.join(still[:5])}." if still else "")


def _facts(models: list[Model | None]) -> dict[str, object]:
    learned = [model for model in models if model]
    examples = sum(sum(model.counts) for model in learned)
    components = sum(len(model.components) for model in learned)
    return {"Method": "latent SVM", "Components": components, "Examples": examples} if learned else {}


def _publish(folder: Path, models: list[Model | None], progress: Progress) -> int:
    """Write everything that is a view of the store, and return the number of tracks."""
    progress("Writing the report", 0, None)
    for number, model in enumerate(models, 1):
        if model:
            model.save(folder / ("model.safetensors" if number == 1 else f"model-{number}.safetensors"))
    write_tables(folder)
    write_report(folder, [portrait for model in models if model for portrait in model.portraits()])
    progress("Writing the report", 1, 1)
    with open_store(folder) as store:
        return len(store.tracks())


def _write_overlays(folder: Path, entries: list[Entry], progress: Progress) -> None:
    for file, entry in enumerate(entries, 1):
        with open_store(folder) as store:
            boxes = Boxes.concatenate(boxes for _, boxes in store.boxes(file))
        path = folder / "overlays" / f"{file}-{entry.source.path.stem[:100]}.mp4"
        refuse_to_overwrite(path, (each.source.path for each in entries))
        write_overlay(path, entry.source.open(), boxes, progress)
