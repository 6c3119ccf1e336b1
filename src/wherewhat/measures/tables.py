"""Measures as the tables that users read: files by name, clock times, and units in the headings."""

import numpy as np
import polars as pl

from wherewhat.measures.animals import roster
from wherewhat.measures.calendar import Calendar
from wherewhat.measures.layout import Layout
from wherewhat.measures.measuring import Measures
from wherewhat.measures.paths import Paths
from wherewhat.measures.tallies import SERIES

TABLES = "crossings", "visits", "movements", "counts", "totals", "speeds", "distances", "animals", "positions"
_DECIMALS = 3


def names_of(layout: Layout) -> list[str]:
    """Those of `TABLES` that the layout calls for."""
    real, arenas = layout.calibration.is_real, bool(layout.arenas)
    wanted = {"speeds": real and layout.lines, "distances": real and not arenas}
    wanted |= {"animals": arenas, "positions": arenas}
    return [name for name in TABLES if wanted.get(name, True)]


def tables(measures: Measures) -> dict[str, pl.DataFrame]:
    """Each table that the layout calls for but the positions, by the stem of its file."""
    layout, calendar = measures.layout, measures.calendar

    def timed(table: pl.DataFrame) -> pl.DataFrame:
        return table.with_columns(clock=calendar.clock_of_rows(table), start="seconds")

    crossing = "file", "frame", "seconds", "clock", "track", "label", "line", "direction"
    crossings = timed(measures.crossings)
    found = {
        "crossings": crossings.select(crossing),
        "visits": timed(measures.visits).select(
            "file", "start", "end", "clock", "track", "label", "zone", "dwell"
        ),
        "movements": timed(measures.movements).select(
            "file", "start", "clock", "track", "label", "origin", "destination", "travel"
        ),
        "speeds": crossings.select(*crossing, "speed"),
        "counts": measures.counts,
        "totals": measures.totals.select(*SERIES, "label", pl.exclude(*SERIES, "label")),
    }
    if measures.travel is not None and layout.arenas:
        found["animals"] = measures.travel.drop("label")
    elif measures.travel is not None:
        first = "file", "start", "clock", "track", "label"
        travel = timed(measures.travel.sort("track")).drop("path", "frame", "seconds", "time")
        found["distances"] = travel.select(*first, pl.exclude(first))
    return {
        name: _readable(table, layout, calendar) for name, table in found.items() if name in names_of(layout)
    }


def positions(paths: Paths, layout: Layout) -> pl.DataFrame:
    """A row for each frame of each animal in `paths`."""
    names = roster(layout)
    table = pl.DataFrame({"file": paths.file, "frame": paths.frame, "seconds": paths.seconds})
    table = table.hstack(names.drop("label")[paths.path % len(names)])
    places = {"x": paths.points[:, 0], "y": paths.points[:, 1]}
    if layout.calibration.is_real:
        ground = layout.calibration.on_ground(paths.points).T
        places |= {f"{axis}_{layout.calibration.unit}": side for axis, side in zip("xy", ground, strict=True)}
    table = table.with_columns(
        **{name: pl.Series(np.ascontiguousarray(side), nan_to_null=True) for name, side in places.items()},
        position=pl.Series(["filled", "observed"]).gather(paths.observed.astype(int)),
    )
    return _readable(table, layout, paths.calendar)


def _readable(table: pl.DataFrame, layout: Layout, calendar: Calendar) -> pl.DataFrame:
    length, speed = layout.calibration.unit, layout.calibration.speed_unit.replace("/", "_")
    times = "seconds", "start", "end"  # As exact as in tracks.csv.
    table = table.with_columns(
        pl.col(pl.Float64).exclude(times).round(_DECIMALS),
        *(pl.col(name).round(6) for name in times if name in table),
    )
    if "file" in table:
        files = calendar.files
        table = table.with_columns(file=files["name"].gather(files["file"].search_sorted(table["file"])))
    headings = {name: f"{name}_{speed}" for name in ("speed", "mean_speed", "speed_85")}
    headings |= {"distance": f"distance_{length}", "duration": "seconds", "immobile": "seconds_immobile"}
    return table.rename(headings, strict=False)
