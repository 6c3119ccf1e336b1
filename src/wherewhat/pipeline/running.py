"""The main job: learn, detect, track and report."""

from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from wherewhat.detection import Model, Settings, load_model
from wherewhat.errors import ModelError, NothingMovesError, UsageError, VideoError
from wherewhat.pipeline.cameras import by_camera, camera_of
from wherewhat.pipeline.carrying import carry_names
from wherewhat.pipeline.catalogue import Entry, FileResult, catalogue, check_any_read, readable, unreadable
from wherewhat.pipeline.clock import given_clock
from wherewhat.pipeline.inputs import Paths, find_inputs
from wherewhat.pipeline.labelling import camera_classes, describe_tracks, group_new_tracks
from wherewhat.pipeline.learning import learn_camera
from wherewhat.pipeline.names_file import NAMES_FILE, renumbered_file, write_names
from wherewhat.pipeline.publishing import model_name, overlay_name, publish, write_overlays
from wherewhat.pipeline.results_folder import OwnFiles, check_folder, names_inside, sole_writer
from wherewhat.pipeline.saved_work import WorkFolder, digest_of
from wherewhat.pipeline.storing import store_camera, store_result
from wherewhat.pipeline.surveying import fixed_cameras
from wherewhat.pipeline.workers import Workers
from wherewhat.progress import Progress, silent
from wherewhat.report import Trust, trust_by_camera
from wherewhat.store import create_store, load_arrays, open_store, save_arrays

_STILL = "still scene"


@dataclass(frozen=True)
class Results:
    """What `run` did. The tables and the report are in `folder`.

    Attributes
    ----------
    files : what became of each input.
    tracks : how many objects were followed.
    message : what the user should know first, such as that nothing moved.
    trust : how far to rely on each camera's results, by its number, if enough moved to tell.
    """

    folder: Path
    files: list[FileResult]
    tracks: int
    message: str | None
    trust: dict[int, Trust]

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
    adapt: float | None = None,
    settings: Settings | None = None,
    jobs: int | None = None,
    cluster: str | None = None,
    progress: Progress = silent,
) -> Results:
    """Learn each camera's detector, track everything, and write tables and a report to `folder`.

    Finished steps are kept there, so the same call after an interruption does only the rest.
    Names that were given in `folder` before are kept, and those of `model` are applied.

    Parameters
    ----------
    videos : video files, folders of them, or folders of numbered images.
    model : a model or its file, to use in place of learning. The videos must then be of one camera.
    frames : the frames of each recording to use.
    fps : the rate of recordings that have no timestamps.
    start_time : the time of day at which each camera's first recording starts.
    overlay : also write each recording with its boxes drawn on it.
    adapt : on a stream, learn on from it every so many seconds, and save and use each new model.
    jobs : how many cores to use; all by default.
    cluster : the address of a Dask scheduler whose workers see the files at the same paths.

    Raises
    ------
    VideoError : every input is unreadable or of a moving camera. One among others is only reported.
    OutputError : the folder cannot be written, or another run is writing to it.
    """
    if adapt is not None:
        raise UsageError("--adapt is for streams. To adapt a model to recordings, use `learn --from MODEL`.")
    if model and settings:
        raise UsageError("--method and settings are for learning, and a model was given. Leave one out.")
    folder, start = Path(folder), given_clock(start_time)
    inputs = find_inputs(videos, frames, fps)
    given = load_model(model) if isinstance(model, str | Path) else model
    model_files = [Path(model)] if isinstance(model, str | Path) else []
    sources = [source.path for source in inputs] + model_files
    check_folder(folder, sources)
    with Workers(jobs, cluster) as workers:
        entries = catalogue(inputs, workers, progress)
        groups = [camera_of(given, readable(entries))] if given else by_camera(readable(entries))
        groups, moving = (groups, []) if given else fixed_cameras(groups)
        entries += moving
        if not groups:
            check_any_read(unreadable(moving))
        cameras, scanned = dict(enumerate(groups, 1)), [entry for group in groups for entry in group]
        overlays = [overlay_name(*numbered) for numbered in enumerate(scanned, 1)]
        with sole_writer(folder):
            work, own = WorkFolder(folder), OwnFiles(folder, sources)
            in_place = _held_as(folder / model_name(1), given)
            own.check_free(
                ([] if in_place else list(map(model_name, cameras))) + (overlays if overlay else [])
            )
            models = {
                number: learned
                for number, camera in cameras.items()
                if (learned := given or _learned(camera, settings or Settings(), work, workers, progress))
            }
            with create_store(folder) as store:
                files = []
                for number, camera in cameras.items():
                    files += store_camera(
                        store, number, camera, models.get(number), start, work, workers, progress
                    )
                files += [store_result(store, store.add_file(bad.file), bad) for bad in unreadable(entries)]
                check_any_read(files)
                describe_tracks(store, progress)
                group_new_tracks(store)
                names = carry_names(folder, store, models)
                models = {
                    number: replace(each, classes=camera_classes(store.written, names.applied, number))
                    for number, each in models.items()
                }
                message = f"{_message(cameras, models, files) or ''} {names.message}".strip() or None
                store.set_info("given models", names_inside(folder, model_files))
                store.set_info("message", message)
                store.set_info("lengths", [entry.start + entry.seconds for entry in scanned])
            digests = {model_name(number): each.digest() for number, each in models.items()}
            with open_store(folder) as written:
                write_names(folder / NAMES_FILE, written)
                if names.renumbered:
                    write_names(renumbered_file(written), written, names.renumbered)
                labels = written.groups()["label", "rejected"].rows()
                trust = trust_by_camera(written)
            making = digest_of(digests, labels, [entry.source.fingerprint for entry in scanned])
            own.renew(digests | dict.fromkeys(overlays, making))
            for number, each in models.items():
                if not in_place or each.classes != in_place.classes:
                    own.save_model(model_name(number), each)
            tracks = publish(folder, models, progress)
            work.drop_unused()
            if overlay and (failed := write_overlays(folder, scanned, progress)):
                message = f"{message or ''} No overlay could be made of {_some(failed)}.".strip()
    return Results(folder, files, tracks, message, trust)


def _held_as(file: Path, model: Model | None) -> Model | None:
    """The model in `file`, if it is this one but perhaps for its names."""
    with suppress(ModelError):
        if model and (held := load_model(file)).digest() == model.digest():
            return held
    return None


def _learned(
    camera: list[Entry], settings: Settings, work: WorkFolder, workers: Workers, progress: Progress
) -> Model | None:
    """The camera's model, or None if nothing moves or no picture is whole."""
    file = work.file_for(settings, [entry.source.fingerprint for entry in camera])
    with suppress(ModelError):
        return load_model(file)
    with suppress(ModelError):
        load_arrays(file, _STILL, 1)
        return None
    try:
        model = learn_camera(camera, None, settings, workers, progress)
    except NothingMovesError:
        save_arrays(file, _STILL, 1, {}, {})
        return None
    except VideoError:
        return None  # The scan will say what is wrong.
    model.save(file)
    return model


def _message(
    cameras: dict[int, list[Entry]], models: dict[int, Model], files: list[FileResult]
) -> str | None:
    read = "" if all(file.status == "complete" for file in files) else " in what could be read"
    if len(cameras) == 1:
        return (
            None if models else f"Nothing moved{read}, so no detector was learned and the tables are empty."
        )
    still = [camera[0].source.name for number, camera in cameras.items() if number not in models]
    apart = f"The recordings are of {len(cameras)} cameras, which were learned and tracked apart."
    return apart + (f" Nothing moved{read} for the camera of {_some(still)}." if still else "")


def _some(names: list[str]) -> str:
    return ", ".join(names[:5]) + (f" and {len(names) - 5} more" if len(names) > 5 else "")
