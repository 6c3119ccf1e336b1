"""Writing what a user opens in a results folder, from its store."""

from functools import partial
from pathlib import Path

from wherewhat.boxes import Boxes
from wherewhat.detection import Model
from wherewhat.errors import OutputError
from wherewhat.pipeline.catalogue import Entry
from wherewhat.pipeline.counting import recount
from wherewhat.progress import Progress
from wherewhat.report import write_overlay, write_report, write_tables
from wherewhat.store import open_store

_LONGEST_STEM_BYTES = 150


def model_name(camera: int) -> str:
    return "model.safetensors" if camera == 1 else f"model-{camera}.safetensors"


def overlay_name(file: int, entry: Entry) -> str:
    stem = entry.source.path.stem.encode(errors="replace")[:_LONGEST_STEM_BYTES].decode(errors="ignore")
    return f"overlays/{file}-{stem}.mp4"


def publish(folder: Path, models: dict[int, Model], progress: Progress) -> int:
    """Write the tables, any counts and the report, and return the number of tracks."""
    progress("Writing the report", 0, None)
    counts = recount(folder)
    write_tables(folder)
    write_report(folder, {camera: model.portraits() for camera, model in models.items()}, counts)
    progress("Writing the report", 1, 1)
    with open_store(folder) as store:
        return len(store.tracks())


def write_overlays(folder: Path, entries: list[Entry], progress: Progress) -> list[str]:
    """Write those that are missing, and return the names of the recordings that would give none."""
    failed, done, total = [], 0, sum(len(entry.span) for entry in entries)

    def tick(earlier: int, stage: str, frames: float, _: float | None) -> None:
        progress(stage, earlier + frames, total)

    with open_store(folder) as store:
        for file, entry in enumerate(entries, 1):
            if not (path := folder / overlay_name(file, entry)).exists():
                boxes = Boxes.concatenate(boxes for _, boxes in store.boxes(file))
                try:
                    write_overlay(
                        path, entry.source.open(), boxes, partial(tick, done), labels=store.labels()
                    )
                except Exception as error:
                    if isinstance(error, OutputError) and error.__cause__:  # The disk's fault.
                        raise
                    failed.append(entry.source.name)
            done += len(entry.span)
    return failed
