"""Arguments that several commands share."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer


def _slice(text: str) -> slice:
    try:
        start, stop = (int(end) if end.strip() else None for end in text.split(":"))
    except ValueError:
        raise typer.BadParameter(f"{text!r} is not START:STOP. Write it as 100:500, :500 or 100:.") from None
    return slice(start, stop)


class Method(StrEnum):
    LATENT_SVM = "latent-svm"


Inputs = Annotated[
    list[str],
    typer.Argument(metavar="INPUT...", help="Videos, folders of videos, or folders of numbered images."),
]
ModelFile = Annotated[Path, typer.Argument(metavar="MODEL", help="A file that `learn` or `run` wrote.")]
Folder = Annotated[Path, typer.Option("--output", "-o", metavar="FOLDER", help="Where the results go.")]
BoxFile = Annotated[
    Path,
    typer.Option("--output", "-o", metavar="FILE", help="A .csv file, or a .txt file for MOTChallenge."),
]
Frames = Annotated[
    slice | None,
    typer.Option(parser=_slice, metavar="START:STOP", help="Use only these frames: a Python slice, from 0."),
]
Fps = Annotated[float | None, typer.Option(help="The frame rate of recordings that have no timestamps.")]
StartTime = Annotated[
    str | None,
    typer.Option(metavar="TIME", help="When the first recording starts, such as 2024-05-01T13:30:00."),
]
Jobs = Annotated[int | None, typer.Option(help="How many cores to use. All by default.")]
Cluster = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Scan on this Dask scheduler's workers.")
]
