"""The command `export`."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

import wherewhat
from wherewhat.cli.app import app
from wherewhat.cli.options import Jobs
from wherewhat.cli.showing import finish, say, showing_progress


class Format(StrEnum):
    YOLO = "yolo"
    COCO = "coco"
    CVAT = "cvat"
    MOT = "mot"


@app.command()
def export(
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="A folder that `run` wrote.")],
    format: Annotated[
        Format, typer.Option(case_sensitive=False, help="Stills (yolo, coco) or sequences (cvat, mot).")
    ],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="A new or empty folder.")],
    validation: Annotated[
        float, typer.Option(metavar="SHARE", help="How much to set apart, from the end of the footage.")
    ] = 0.2,
    max_frames: Annotated[
        int | None, typer.Option(metavar="N", help="By default 5,000 stills, or 20,000 frames of sequences.")
    ] = None,
    all_frames: Annotated[
        bool, typer.Option("--all-frames", help="Export every frame, with no thinning and no limit.")
    ] = False,
    recordings: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Where the recordings are, if they have moved.")
    ] = None,
    jobs: Jobs = None,
) -> None:
    """Write a training set: the exact frames with their boxes, split by time."""
    with showing_progress() as progress:
        done = wherewhat.export(
            folder,
            format,
            output,
            validation=validation,
            max_frames=max_frames,
            all_frames=all_frames,
            recordings=recordings,
            jobs=jobs,
            progress=progress,
        )
    for line in (*done.notes, f"{done.summary()}, are in {done.folder}"):
        say(line, sys.stdout)
    finish(done.faults)
