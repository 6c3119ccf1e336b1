"""The application, to which each module of commands adds its own."""

from typing import Annotated

import typer

import wherewhat

app = typer.Typer(
    no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None
)


def _version(wanted: bool) -> None:
    if wanted:
        print(wherewhat.__version__)
        raise typer.Exit


@app.callback()
def _top(
    version: Annotated[bool, typer.Option("--version", callback=_version, help="Print the version.")] = False,
) -> None:
    """Learn what moves in a fixed camera's scene, with no labels, then detect, track and report it."""
