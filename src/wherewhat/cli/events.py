"""The command that finds events in a results folder."""

import re
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

import wherewhat
from wherewhat.cli.app import app
from wherewhat.cli.options import Jobs
from wherewhat.cli.showing import PARTIAL, say, showing_progress


def _numbers(text: str | None) -> list[float] | None:
    try:
        return None if text is None else [float(number) for number in re.findall(r"[^\s,;()\[\]]+", text)]
    except ValueError:
        raise wherewhat.UsageError(
            f"--region {text!r} is not pixels. Write it as 100,80,300,240 or '100,80 300,90 200,240'."
        ) from None


def _option(metavar: str, help: str, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=help)


@app.command()
def events(
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="A folder that `run` wrote.")],
    output: Annotated[
        Path | None,
        _option("DIR", "Where the results go. By default FOLDER/found/1, /2 and so on.", "--output", "-o"),
    ] = None,
    region: Annotated[
        str | None, _option("PIXELS", "A box, LEFT,TOP,RIGHT,BOTTOM, or a polygon, 'X,Y X,Y X,Y', to touch.")
    ] = None,
    layout: Annotated[Path | None, _option("FILE", "Use the zones of this layout as regions.")] = None,
    zone: Annotated[
        list[str] | None, _option("NAME", "A zone of the layout, or of the last count. May be repeated.")
    ] = None,
    label: Annotated[list[str] | None, _option("NAME", "Only this label. May be repeated.")] = None,
    kind: Annotated[
        list[str] | None, _option("presence|left|taken", "Only this kind. May be repeated.")
    ] = None,
    since: Annotated[
        str | None, _option("TIME", "From this time, such as '2024-05-01 13:30'.", "--from")
    ] = None,
    until: Annotated[str | None, _option("TIME", "Until this time, or the end of this date.", "--to")] = None,
    from_offset: Annotated[str | None, _option("LENGTH", "From so far into each file: 90 or 1:30.")] = None,
    to_offset: Annotated[str | None, _option("LENGTH", "Until so far into each file.")] = None,
    min_duration: Annotated[str, _option("LENGTH", "Only what stayed, or stayed away, so long.")] = "0",
    camera: Annotated[int | None, _option("N", "Only this camera, numbered as in the report.")] = None,
    clips: Annotated[int, _option("N", "Cut clips of the first N events; 0 for none.")] = 50,
    boxes: Annotated[bool, typer.Option("--boxes", help="Draw boxes and the region in the clips.")] = False,
    lead_in: Annotated[str, _option("LENGTH", "How long before its event a clip starts.")] = "3",
    lead_out: Annotated[str, _option("LENGTH", "How long after its event a clip ends.")] = "2",
    longest_clip: Annotated[str, _option("LENGTH", "How much of a long event a clip shows.")] = "120",
    recordings: Annotated[
        Path | None, _option("DIR", "Where the recordings are, if they were moved.")
    ] = None,
    jobs: Jobs = None,
) -> None:
    """Find events by place, time, label or kind, and cut their clips. Nothing is scanned again."""
    with showing_progress() as progress:
        found = wherewhat.find_events(
            folder,
            output,
            region=_numbers(region),
            layout=layout,
            zones=zone or (),
            labels=label or (),
            kinds=kind or (),
            since=since,
            until=until,
            from_offset=from_offset,
            to_offset=to_offset,
            min_duration=min_duration,
            camera=camera,
            clips=clips,
            boxes=boxes,
            lead_in=lead_in,
            lead_out=lead_out,
            longest_clip=longest_clip,
            recordings=recordings,
            jobs=jobs,
            progress=progress,
        )
    for line in [*found.summary(), f"Open {found.folder / 'events.html'}"]:
        say(line, sys.stdout)
    if not found.complete:
        raise typer.Exit(PARTIAL)
