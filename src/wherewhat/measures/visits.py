"""Visits to a zone, which do not flicker at its edge, and movements from one place to another."""

import numpy as np
import polars as pl

from wherewhat.measures.geometry import area, distance_to_outline, edges, inside
from wherewhat.measures.layout import Size
from wherewhat.measures.paths import BORDER, DEAD_BAND, Paths, runs, sums

_LEAST_SECONDS = 1.0
"""A visit that never gets clear of the edge must be this long."""


def visits(paths: Paths, zone: np.ndarray, picture: Size) -> pl.DataFrame:
    """`Paths.table` at each entry, with `end` counted from the same file and `dwell`, the seconds inside.

    A visit goes on until the object is a dead band outside.
    """
    # The foot of a cut box lies outside the picture, and belongs to the zone that reaches the border there.
    x, y = (side.clip(BORDER, limit - BORDER) for side, limit in zip(paths.points.T, picture, strict=True))
    band, (left, top), (right, bottom) = DEAD_BAND * paths.size, zone.min(0), zone.max(0)
    rows = np.flatnonzero((x + band >= left) & (x - band <= right) & (y + band >= top) & (y - band <= bottom))
    points, band = np.stack([x[rows], y[rows]]).T, band[rows]
    within, distance = inside(points, zone), distance_to_outline(points, zone)
    # A narrow zone has no point that is a whole dead band from its edges.
    depth = np.minimum(band, area(zone) / np.linalg.norm(np.diff(edges(zone), axis=1), axis=2).sum() / 2)
    firsts, lasts = runs(within | (distance <= band), paths.begins[rows] | (np.diff(rows, prepend=-2) > 1))
    dwell = sums(paths.lasting[rows] * within, firsts, lasts)
    real = (sums(within & (distance >= depth), firsts, lasts) > 0) | (dwell >= _LEAST_SECONDS)
    entered = np.flatnonzero(within)
    entries = rows[entered[entered.searchsorted(firsts[real])]]
    exits = rows[entered[entered.searchsorted(lasts[real], "right") - 1]]
    span = paths.time[exits] + paths.lasting[exits] - paths.time[entries]
    return paths.table(entries).with_columns(end=paths.seconds[entries] + span, dwell=dwell[real])


def movements(crossings: pl.DataFrame, visits: pl.DataFrame, each_step: bool) -> pl.DataFrame:
    """`Paths.table` at the origin, with `origin`, `destination` and `travel`, the seconds between them.

    A path goes from its first line to its last, and from its first zone to its last. One that met just one of
    each goes between those. Something that stays for good has a movement for `each_step` instead.
    """
    shared = ["path", "file", "frame", "seconds", "time", "track", "label"]
    passed = pl.concat(
        [
            crossings.select(*shared, origin="line", is_line=True),
            visits.select(*shared, origin="zone", is_line=False),
        ]
    ).sort("path", "time", maintain_order=True)
    passed = passed.with_columns(is_line=pl.col("is_line") | (pl.len().over("path") == 2))
    passed = passed.sort("path", "is_line", maintain_order=True)
    begins = (np.diff(passed["path"].to_numpy(), prepend=-1) != 0) | np.diff(
        passed["is_line"].to_numpy(), prepend=False
    )
    firsts, lasts = runs(np.ones(len(passed), bool), begins)
    if each_step:
        lasts = np.flatnonzero(~begins)
        firsts = lasts - 1
    origins, reached = passed[firsts[lasts > firsts]], passed[lasts[lasts > firsts]]
    found = origins.with_columns(destination=reached["origin"], travel=reached["time"] - origins["time"])
    return found.drop("is_line").sort("time", "track", maintain_order=True)
