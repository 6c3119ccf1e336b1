"""The report's section of counts: the layout on the scene, totals, volumes, movements and animals."""

from typing import Any

import numpy as np
import polars as pl

from wherewhat.measures.measuring import Measures, zone_column
from wherewhat.measures.tables import names_of
from wherewhat.measures.tallies import binned
from wherewhat.report.filters import offset, rendered
from wherewhat.report.plan import plan
from wherewhat.report.timeline import round_step, round_top, tick_form
from wherewhat.store import Store

_MOST_PLANS = 8
_MOST_PLOTS = 12
_MOST_ROWS = 400
_MOST_PLACES = 24
_FEWEST_BARS, _MOST_BARS = 8, 200


def counts_section(store: Store, measures: Measures | None = None, failure: str | None = None) -> str:
    """HTML. With no measures it shows only the grids of pixels, and any `failure` to count again."""
    files = store.files().drop_nulls("camera")
    others = files.join(measures.calendar.files, on="file", how="anti") if measures else files
    grids = [plan(store, view) for view in others.partition_by("camera", "width", "height")[:_MOST_PLANS]]
    found = _found(store, measures) if measures else None
    return rendered("counts.html", grids=grids, failure=failure, found=found)


def _found(store: Store, measures: Measures) -> dict[str, Any]:
    layout, calendar, totals = measures.layout, measures.calendar, measures.totals
    first, last = (_moment(measures, moment, "%Y-%m-%d %H:%M:%S %Z") for moment in calendar.span)
    by_place = totals.with_row_index().with_columns(pl.col("index").min().over("kind", "name"))
    by_place = by_place.sort("index", "direction", "label", nulls_last=[False, True, False])
    lines, zones = (by_place.filter(kind=kind).head(_MOST_ROWS).to_dicts() for kind in ("line", "zone"))
    for row in lines + zones:
        row["peak"] = (
            None if row["peak_start"] is None else _moment(measures, row["peak_start"], "%d %b %H:%M")
        )
    return {
        "plan": plan(store, calendar.files, layout),
        "layout": layout,
        "observed_seconds": calendar.seconds_observed,
        "span": (first, last),
        "notes": measures.notes,
        "lines": lines,
        "zones": zones,
        "volumes": _volumes(measures),
        "movements": _movements(measures),
        "animals": _animals(measures) if layout.arenas else None,
        "travel": None if layout.arenas else _travel(measures),
        "tables": names_of(layout),
    }


def _moment(measures: Measures, moment: float, form: str) -> str:
    clock = measures.calendar.local(moment)
    return clock.strftime(form).strip() if clock else offset(moment)


def _volumes(measures: Measures) -> dict[str, Any]:
    """Bars for each line, or each zone if there is none, in the counts' own bins if their number suits."""
    layout, calendar = measures.layout, measures.calendar
    span = calendar.span[1] - calendar.span[0]
    step = measures.bin_seconds
    if not _FEWEST_BARS <= span / step <= _MOST_BARS:
        step = round_step(span, 4 * _FEWEST_BARS if span < _FEWEST_BARS * step else _MOST_BARS)
    bins = calendar.bins(step, longest_pause=np.inf)
    starts = (bins.numbers * step).tolist()
    kind, names, ways = (
        ("line", layout.lines, ["left", "right"]) if layout.lines else ("zone", layout.zones, ["in"])
    )
    plots, happened = [], measures.happened.filter(kind=kind)
    for name in list(names)[:_MOST_PLOTS]:
        tally = binned(happened, pl.DataFrame({"name": name, "direction": ways}), bins)
        plots.append({"name": name, "tally": tally.tolist(), "top": max(round_top(tally.sum(1).max()), 2)})
    every = int(np.ceil(round_step(len(starts) * step, 8) / step))
    form = tick_form(every * step, span)
    return {
        "plots": plots,
        "ways": ways,
        "step": step,
        "starts": [_moment(measures, start, "%Y-%m-%d %H:%M:%S") for start in starts],
        "observed": bins.observed.tolist(),
        "ticks": [
            (place / len(starts), _moment(measures, starts[place], form))
            for place in np.flatnonzero(bins.numbers % every == 0).tolist()
        ],
    }


def _movements(measures: Measures) -> dict[str, Any] | None:
    made = measures.totals.filter(pl.col("label").is_null(), kind="movement")
    if made.is_empty():
        return None
    places = [*measures.layout.lines, *measures.layout.zones]
    origins, destinations = (
        [place for place in places if place in made[side]][:_MOST_PLACES] for side in ("name", "direction")
    )
    cells = {(row["name"], row["direction"]): row for row in made.to_dicts()}
    return {"origins": origins, "destinations": destinations, "cells": cells}


def _animals(measures: Measures) -> dict[str, Any]:
    assert measures.travel is not None
    rows = measures.travel.head(_MOST_ROWS).join(measures.calendar.files.select("file", "name"), on="file")
    zones = {zone: zone_column(zone) for zone in list(measures.layout.zones)[:_MOST_PLACES]}
    return {
        "rows": rows.sort("file", maintain_order=True).to_dicts(),
        "count": len(measures.travel),
        "zones": zones,
    }


def _travel(measures: Measures) -> list[dict[str, Any]]:
    if measures.travel is None:
        return []
    by_label = measures.travel.group_by("label").agg(
        pl.col("distance", "immobile").sum(),
        tracks=pl.len(),
        median_speed=pl.col("mean_speed").median(),
        speed_85=pl.col("mean_speed").quantile(0.85, "linear"),
    )
    return by_label.sort("label").head(_MOST_ROWS).to_dicts()
