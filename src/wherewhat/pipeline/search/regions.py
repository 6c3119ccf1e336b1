"""The regions that a search asks about, and when each object touched them."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from wherewhat.errors import UsageError
from wherewhat.measures.document import LayoutError
from wherewhat.measures.geometry import touches
from wherewhat.measures.layout import Layout, counted_layout, layout_for, layout_text
from wherewhat.pipeline.search.footage import on_the_line
from wherewhat.report.events import incidents_in
from wherewhat.store import Store

_BRIEF_ABSENCE_SECONDS = 2.0
_STAY = {"track": int, "file": int, "zone": str, "start": float, "end": float, "slack": float}


def chosen_regions(
    folder: Path,
    files: pl.DataFrame,
    region: ArrayLike | None,
    layout: str | Path | None,
    zones: Sequence[str],
) -> Layout | None:
    """A layout for some of `files` whose zones are just those asked about, or None if none are."""
    if region is not None:
        if layout or zones:
            raise UsageError("--region cannot be combined with --layout or --zone. Give one kind of region.")
        return _drawn(region, files)
    if not (layout or zones):
        return None
    found = layout_for(layout_text(layout), str(layout), files) if layout else counted_layout(folder)
    if not found or found.files_of(files).is_empty():
        raise UsageError(
            f"{folder}: these recordings were not counted, so they have no zones. Give --layout."
        )
    source = layout or f"The layout counted in {folder}"
    if not found.zones:
        raise UsageError(f'{source}: has no "zones". Add one, or give --region.')
    names = known_names(zones, list(found.zones), "zone") or found.zones
    return replace(found, zones={name: found.zones[name] for name in names})


def known_names(typed: Sequence[str], known: Sequence[str], what: str) -> list[str]:
    """The known names that were typed, in any letter case unless that tells two apart."""
    names = []
    for text in typed:
        alike = [name for name in known if name.casefold() == text.strip().casefold()]
        if not alike:
            listed = ", ".join(map(repr, known[:20])) + (" and more" if len(known) > 20 else "")
            raise UsageError(f"There is no {what} {text!r}. Choose from {listed}.")
        names += [text] if text in alike else alike
    return names


def _drawn(region: ArrayLike, files: pl.DataFrame) -> Layout:
    if (cameras := files["camera"].n_unique()) > 1:
        raise UsageError(
            f"A region is one camera's, and there are {cameras} ({listed_cameras(files)}). Give --camera."
        )
    try:
        points = np.asarray(region, float).reshape(-1, 2)
    except (TypeError, ValueError):
        points = np.zeros((0, 2))
    if len(points) < 2:
        raise UsageError("The region is no box or polygon. Give LEFT,TOP,RIGHT,BOTTOM or 'X,Y X,Y X,Y'.")
    if len(points) == 2:
        (left, top), (right, bottom) = points
        if right <= left or bottom <= top:
            raise UsageError(
                "The region's box is empty. Give LEFT,TOP,RIGHT,BOTTOM, not a width and a height."
            )
        points = np.array([(left, top), (right, top), (right, bottom), (left, bottom)])
    document = {"zones": {"region": points.tolist()}, "size": files.select("width", "height").row(0)}
    try:
        return layout_for(json.dumps(document), "", files)
    except LayoutError as error:
        raise UsageError(f"The region: {str(error).partition(': ')[2]}") from None


def listed_cameras(files: pl.DataFrame) -> str:
    firsts = files.unique("camera", keep="first", maintain_order=True).select("camera", "name")
    return "; ".join(f"{camera} has {name}" for camera, name in firsts.head(6).rows())


def in_regions(events: pl.DataFrame, store: Store, layout: Layout, files: pl.DataFrame) -> pl.DataFrame:
    """A row for each stay of a track in a zone, with the stay's times, and for each incident in a zone."""
    presences = events.filter(kind="presence")
    spans = presences.select("file", "last_file").unique().rows()
    holding = files.filter(
        pl.col("file").is_in([file for first, last in spans for file in range(first, last + 1)])
    )
    stays = _stays(store, layout, holding).join(presences.drop("file", "start", "end", "lasted"), on="track")
    incidents = events.join(incidents_in(layout, events, files), on="incident")
    return pl.concat([stays, incidents], how="diagonal")


def _stays(store: Store, layout: Layout, files: pl.DataFrame) -> pl.DataFrame:
    runs = [pl.DataFrame(schema=_STAY)]
    for file in files.to_dicts():
        slack = max(_BRIEF_ABSENCE_SECONDS, 1.5 / file["fps"])
        for _, boxes in store.boxes(file["file"]):
            xyxy = layout.fitted(boxes.xyxy, (file["width"], file["height"]))
            same_track = boxes.tracker_id[1:] == boxes.tracker_id[:-1]
            for zone, polygon in layout.zones.items():
                touching = touches(xyxy, polygon)
                goes_on = touching[1:] & touching[:-1] & same_track
                firsts, lasts = touching & np.r_[True, ~goes_on], touching & np.r_[~goes_on, True]
                if firsts.any():
                    run = (
                        boxes.tracker_id[firsts],
                        file["file"],
                        zone,
                        boxes.seconds[firsts],
                        boxes.seconds[lasts],
                        slack,
                    )
                    runs.append(pl.DataFrame(dict(zip(_STAY, run, strict=True)), _STAY))
    away = pl.col("first") - pl.col("last").shift()
    another = (pl.col("track") != pl.col("track").shift()) | (pl.col("zone") != pl.col("zone").shift())
    lasted = pl.col("last") - pl.col("first")
    return (
        pl.concat(runs)
        .with_columns(first=on_the_line("start", files), last=on_the_line("end", files))
        .sort("track", "zone", "first")
        .group_by(stay=(another | (away > pl.col("slack"))).fill_null(True).cum_sum(), maintain_order=True)
        .agg(pl.col("track", "file", "zone", "start", "first").first(), pl.col("last").last())
        .select("track", "file", "zone", "start", end=pl.col("start") + lasted, lasted=lasted)
    )
