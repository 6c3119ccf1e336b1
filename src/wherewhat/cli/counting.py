"""The command `count`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

import wherewhat
from wherewhat.cli.app import app
from wherewhat.cli.showing import PARTIAL, say

_MOST_LINES = 30


@app.command()
def count(
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="A folder that `run` wrote.")],
    layout: Annotated[
        Path, typer.Option(metavar="FILE", help="A JSON file of lines, zones, arenas and a calibration.")
    ],
    bin_minutes: Annotated[float, typer.Option(help="The length of the bins in counts.csv.")] = 15,
    time_zone: Annotated[
        str | None, typer.Option(metavar="ZONE", help="Give clock times in this zone, such as Europe/Berlin.")
    ] = None,
) -> None:
    """Count crossings, visits and movements, and measure distances. No video is read."""
    counts = wherewhat.count(folder, layout, bin_minutes=bin_minutes, time_zone=time_zone)
    places: dict[str, list[str]] = {}
    for row in counts.tables["totals"].iter_rows(named=True):
        if row["kind"] != "movement" and row["direction"] and not row["label"]:
            places.setdefault(row["name"], []).append(f"{row['count']:,} {row['direction']}")
    for name, ways in list(places.items())[:_MOST_LINES]:
        say(f"{name}: {', '.join(ways)}", sys.stdout)
    say(f"Open {folder / 'report.html'}", sys.stdout)
    for note in counts.notes:
        say(note)
    if counts.incomplete:
        more = f" and {len(counts.incomplete) - 3} more" * (len(counts.incomplete) > 3)
        say(f"{', '.join(counts.incomplete[:3])}{more}: not read in full. What is missing is not counted.")
        raise typer.Exit(PARTIAL)
