"""The job of making a training set from a results folder."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path, PurePath
from typing import NamedTuple

import cv2
import numpy as np
import polars as pl

from wherewhat.boxes import Boxes, clipped, rows_within, sizes
from wherewhat.errors import NothingMovesError, UsageError, VideoError
from wherewhat.formats import coco, cvat, mot, write_csv, yolo
from wherewhat.formats.sheets import CREDIT, Excerpt
from wherewhat.pipeline.catalogue import FileResult
from wherewhat.pipeline.excerpt_names import excerpt_name, mark_of, plain_stem
from wherewhat.pipeline.inputs import EXPORT_MARK
from wherewhat.pipeline.outputs import check_new_folder, new_folder
from wherewhat.pipeline.reopening import reopen
from wherewhat.pipeline.selection import Footage, all_runs, choose_runs, choose_stills, footage_of
from wherewhat.pipeline.workers import Workers
from wherewhat.progress import Progress, silent
from wherewhat.store import Store, open_store
from wherewhat.video import Recording

MOST_STILLS, MOST_SEQUENCE_FRAMES = 5_000, 20_000
_JPEG = [cv2.IMWRITE_JPEG_QUALITY, 95]
_PICTURES_PER_TASK = 16
_EXACT_SECONDS = 1e-7
_VERSION = 1


class _Format(NamedTuple):
    write: Callable[[Path, Iterable[Excerpt], list[str]], None]
    picture_path: Callable[[Excerpt, int], str]
    stills: bool


_FORMATS = {
    "yolo": _Format(yolo.write_yolo, yolo.picture_path, True),
    "coco": _Format(coco.write_coco, yolo.picture_path, True),
    "cvat": _Format(cvat.write_cvat, cvat.picture_path, False),
    "mot": _Format(mot.write_mot, mot.picture_path, False),
}


@dataclass
class Exported:
    """What `export` wrote to `folder`.

    Attributes
    ----------
    classes : their names, in the order of their numbers.
    frames, boxes : how many are in "train" and in "val".
    notes : what the user should know of the split.
    faults : the recordings that are left out because they cannot be found or have changed.
    """

    folder: Path
    classes: list[str]
    frames: Counter[str] = field(default_factory=Counter)
    boxes: Counter[str] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)
    faults: list[FileResult] = field(default_factory=list)

    def summary(self) -> str:
        return (
            f"{self.frames['train']:,} frames for training and {self.frames['val']:,} for validation, "
            f"with {self.boxes.total():,} model-labelled boxes"
        )


class _Task(NamedTuple):
    """Pictures to write, and the excerpts whose labels may be written once they are."""

    recording: Recording
    name: str
    paths: dict[int, str]
    excerpts: list[Excerpt]


def export(
    folder: str | Path,
    format: str,
    output: str | Path,
    *,
    validation: float = 0.2,
    max_frames: int | None = None,
    all_frames: bool = False,
    recordings: str | Path | None = None,
    jobs: int | None = None,
    progress: Progress = silent,
) -> Exported:
    """Write a results folder's boxes and their frames as a training set, whole or not at all.

    Parameters
    ----------
    format : "yolo" or "coco" for stills, "cvat" or "mot" for sequences.
    output : a folder that is new or empty.
    validation : the share to set apart, from the end of each camera's footage.
    max_frames : by default 5,000 stills, or 20,000 frames of sequences.
    all_frames : export every frame, with no thinning and no limit.
    recordings : the folder to which the recordings have moved.
    jobs : how many cores to use; all by default. The files are the same for any number.

    Raises
    ------
    OutputError : `output` holds files already, or cannot be written.
    VideoError : none of the recordings can be found.
    NothingMovesError : the folder has no tracks.
    """
    if (layout := _FORMATS.get(str(format).lower())) is None:
        raise UsageError(f"format is {format!r}. Give {', '.join(_FORMATS)}.")
    if not 0 <= validation < 1:
        raise UsageError(f"validation is {validation}. Give a share from 0 to below 1, such as 0.2.")
    if max_frames is not None and (all_frames or max_frames < 1):
        raise UsageError(f"max_frames is {max_frames}. Give 1 or more, and leave it out with all_frames.")
    with open_store(folder) as store, Workers(jobs) as workers:
        check_new_folder(Path(output))
        tracks = store.tracks()
        if not len(tracks):
            raise NothingMovesError(f"{folder}: has no tracks to export. Run on a recording with objects.")
        counts = tracks.group_by("label").len().sort("len", "label", descending=[True, False])
        done = Exported(Path(output), counts["label"].to_list())
        files = _found_files(store, recordings, done.faults)
        progress("Choosing frames", 0, None)
        cameras = list(footage_of(store, files, validation))
        if all_frames:
            runs = all_runs(cameras)
        elif layout.stills:
            runs = choose_stills(cameras, max_frames or MOST_STILLS, validation)
        else:
            runs = choose_runs(cameras, max_frames or MOST_SEQUENCE_FRAMES, validation)
        if not len(runs):
            raise NothingMovesError(f"{folder}: has no tracks in the recordings found. Give --recordings.")
        progress("Choosing frames", 1, 1)
        done.notes = list(_notes(cameras, validation))
        runs = runs.join(files.select("file", "name", "stem", "fps"), on="file", maintain_order="left")
        classes = tracks.select("track", pl.col("label").cast(pl.Enum(done.classes)).to_physical())
        tasks = _tasks(store, runs, recordings, classes, layout)
        total = runs.select(((pl.col("end") - pl.col("start")) * pl.col("fps")).clip(1).sum()).item()
        with new_folder(Path(output)) as scratch:
            written = workers.threads(partial(_write_pictures, scratch, workers), tasks, workers.jobs)
            _write_labels(scratch, written, layout, done, lambda n: progress("Exporting", n, max(total, n)))
    return done


def _found_files(store: Store, moved_to: str | Path | None, faults: list[FileResult]) -> pl.DataFrame:
    """The files whose recordings are still there, each with a `stem` for names that no other has."""
    # The nominal rate of a recording at an uneven rate may be far off.
    files = store.files().filter(pl.col("seconds") > 0).with_columns(fps=pl.col("frames") / pl.col("seconds"))
    stems: dict[int, str] = {}
    taken, errors = Counter[tuple[str, str]](), []
    for file, name in files.select("file", "name").iter_rows():
        try:
            reopen(store, file, moved_to)
        except VideoError as error:
            errors.append(error)
            faults.append(FileResult(name, "unreadable", notes=[str(error).partition(": ")[2]]))
        else:
            stem = plain_stem(name)
            taken[key := (stem.lower(), _mark(store, file))] += 1
            stems[file] = stem if taken[key] == 1 else f"{stem}_{taken[key]}"
    if errors and not stems:
        raise errors[0]
    found = pl.DataFrame({"file": list(stems), "stem": list(stems.values())}, {"file": int, "stem": str})
    return files.join(found, on="file", maintain_order="left")


def _mark(store: Store, file: int) -> str:
    return mark_of((store.source(file) or {})["content"])


def _notes(cameras: list[Footage], validation: float) -> Iterator[str]:
    for footage in cameras:
        whose = f"Camera {footage.camera}: " if len(cameras) > 1 else ""
        if not validation or not len(footage.moments):
            continue
        if footage.cut[0] == np.inf:
            yield f"{whose}There is too little footage to set any apart for validation."
        elif shared := footage.shared_tracks():
            yield f"{whose}Tracks that last too long to keep out of one split are in both: {shared:,}."
        elif (gap := footage.cut[1] - footage.cut[0]) > 2 * footage.margin:
            yield f"{whose}{gap:,.0f} s are left out to keep tracks in one split. --validation 0 keeps all."


def _tasks(
    store: Store, runs: pl.DataFrame, moved_to: str | Path | None, classes: pl.DataFrame, layout: _Format
) -> Iterator[_Task]:
    tracks, numbers = classes["track"].to_numpy(), classes["label"].to_numpy().astype(np.int64)
    for (file, name, stem, fps), own in runs.group_by("file", "name", "stem", "fps", maintain_order=True):
        recording, mark = reopen(store, file, moved_to), _mark(store, file)
        size, spans = (recording.width, recording.height), _spans(recording, own, layout.stills)
        boxes = _boxes_in(store, file, np.array([frame for span in spans for frame in span]), size)
        excerpts = []
        for span, split in spans.items():
            shown = boxes[rows_within(boxes.frame, span)]
            called = excerpt_name(stem, mark, span[0], None if layout.stills else span[-1])
            kinds = numbers[tracks.searchsorted(shown.tracker_id)]
            excerpts.append(Excerpt(called, split, PurePath(name).name, size, fps, span, shown, kinds))
        yield from _shared_out(recording, name, excerpts, layout)


def _spans(recording: Recording, runs: pl.DataFrame, stills: bool) -> dict[range, str]:
    """Runs of frames in order, with their splits. A run of no length is the frame that shows at the time."""
    times, spans = recording.times, dict[range, str]()
    for split, start, end in runs.select("split", "start", "end").iter_rows():
        first, stop = times.searchsorted([start - _EXACT_SECONDS, end - _EXACT_SECONDS]).tolist()
        if start == end:
            stop = int(times.searchsorted(start + _EXACT_SECONDS))
            first = stop - 1
        parts = [range(frame, frame + 1) for frame in range(first, stop)] if stills else [range(first, stop)]
        spans |= {part: split for part in parts if part}
    return spans


def _boxes_in(store: Store, file: int, frames: np.ndarray, size: tuple[int, int]) -> Boxes:
    """In order of frame, and cut to the picture."""
    boxes = Boxes.concatenate(batch[np.isin(batch.frame, frames)] for _, batch in store.boxes(file))
    boxes = boxes.replace(xyxy=clipped(boxes.xyxy, size))
    return boxes[(sizes(boxes.xyxy) >= 1).all(1)].by_frame()


def _shared_out(recording: Recording, name: str, excerpts: list[Excerpt], layout: _Format) -> Iterator[_Task]:
    """Tasks end at key frames, so that no frame is decoded twice."""
    task, limit, keys = _Task(recording, name, {}, []), 0, recording.key_frames
    for excerpt in excerpts:
        for frame in excerpt.frames:
            if frame >= limit:
                if len(task.paths) >= _PICTURES_PER_TASK:
                    yield task
                    task = _Task(recording, name, {}, [])
                later = keys[keys.searchsorted(frame, "right") :]
                limit = later[0] if len(later) else len(recording.times)
            task.paths[frame] = layout.picture_path(excerpt, frame)
        task.excerpts.append(excerpt)
    yield task


def _write_pictures(folder: Path, workers: Workers, task: _Task) -> _Task:
    for parent in {PurePath(path).parent for path in task.paths.values()}:
        (folder / parent).mkdir(parents=True, exist_ok=True)
    missing = set(task.paths)
    for frame in task.recording.pick(list(task.paths)):
        workers.check_wanted()
        (folder / task.paths[frame.index]).write_bytes(cv2.imencode(".jpg", frame.bgr(), _JPEG)[1].data)
        missing.remove(frame.index)
    if missing:
        raise VideoError(f"{task.name}: frame {min(missing)} no longer decodes. Run `wherewhat run` again.")
    return task


def _write_labels(
    folder: Path, tasks: Iterator[_Task], layout: _Format, done: Exported, tick: Callable[[int], None]
) -> None:
    index: list[pl.DataFrame] = []

    def excerpts() -> Iterator[Excerpt]:
        pictures = 0
        for task in tasks:
            frames = list(task.paths)
            columns = {"image": list(task.paths.values()), "file": task.name, "frame": frames}
            index.append(pl.DataFrame(columns | {"seconds": task.recording.times[frames].round(6)}))
            tick(pictures := pictures + len(frames))
            for excerpt in task.excerpts:
                done.frames[excerpt.split] += len(excerpt.frames)
                done.boxes[excerpt.split] += len(excerpt.boxes)
                yield excerpt

    layout.write(folder, excerpts(), done.classes)
    write_csv(folder / "frames.csv", index)
    (folder / EXPORT_MARK).write_text(f"{_VERSION}\n")
    lines = CREDIT, f"{done.summary()}.", *done.notes, "frames.csv gives each picture's recording and frame."
    (folder / "README.txt").write_text("\n".join(lines) + "\n")
