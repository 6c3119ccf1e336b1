"""The command that names groups and tracks."""

import sys
from pathlib import Path
from typing import Annotated

import typer

import wherewhat
from wherewhat.cli.app import app
from wherewhat.cli.showing import say, showing_progress


@app.command()
def name(
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="A folder that `run` wrote.")],
    names: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="A CSV file of group, track and label. [default: FOLDER/names.csv]"
        ),
    ] = None,
    afresh: Annotated[
        bool, typer.Option("--afresh", help="Also forget the names that came from other recordings.")
    ] = False,
) -> None:
    """Name or reject groups and tracks. Names spread to like tracks, and are kept in the model."""
    with showing_progress() as progress:
        naming = wherewhat.name_tracks(folder, names, afresh=afresh, progress=progress)
    counts = [f"{count:,} {label}" for label, count in naming.labels.items()]
    say(f"{', '.join([*counts, f'{naming.rejected:,} rejected'])}. Open {folder / 'report.html'}", sys.stdout)
    for model in naming.models:
        say(f"For new recordings, use --model {model}", sys.stdout)
