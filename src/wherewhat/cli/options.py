"""Arguments that several commands share."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

import wherewhat


def _slice(text: str) -> slice:
    try:
        start, stop = (int(end) if end.strip() else None for end in text.split(":"))
    except ValueError:
        raise typer.BadParameter(f"{text!r} is not START:STOP. Write it as 100:500, :500 or 100:.") from None
    return slice(start, stop)


_hidden: dict[str, str] = {}


def hiding_secrets(argument: str) -> str:
    """An argument as the parser may see and quote it. Only `sources` gets the address back."""
    shown = wherewhat.redacted(argument) if {":", "="} & set(argument) else argument
    _hidden[shown] = argument
    return shown


def sources(inputs: list[str], duration: float | None) -> list[Any]:
    """The inputs as the library takes them."""
    given = [_hidden.get(shown, shown) for shown in inputs]
    if duration is not None and not any(map(wherewhat.is_address, given)):
        raise wherewhat.UsageError("--duration is for streams. Choose part of a recording with --frames.")
    return [
        wherewhat.Stream(each, duration=duration) if wherewhat.is_address(each) else each for each in given
    ]


class Method(StrEnum):
    LATENT_SVM = "latent-svm"
    NETWORK = "network"


def settings_for(method: Method | None) -> "wherewhat.Settings | None":
    """None leaves the choice to the library."""
    return None if method is None else wherewhat.Settings(method=method.value)


Inputs = Annotated[
    list[str],
    typer.Argument(
        metavar="INPUT...",
        help="Videos, folders of videos, folders of numbered images, or one stream address.",
    ),
]
ModelFile = Annotated[Path, typer.Argument(metavar="MODEL", help="A file that `learn` or `run` wrote.")]
MethodOption = Annotated[Method | None, typer.Option(help="The kind of detector to learn.")]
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
UnusedStartTime = Annotated[
    str | None,
    typer.Option(
        "--start-time",
        metavar="TIME",
        help="Accepted as for `run`. It changes nothing, since this result has no clock.",
    ),
]
Duration = Annotated[
    float | None, typer.Option(metavar="SECONDS", help="End a stream this long after its first picture.")
]
Jobs = Annotated[int | None, typer.Option(help="How many cores to use. All by default.")]
Cluster = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Scan on this Dask scheduler's workers.")
]
