"""A store's tracks and incidents as one table of events."""

from datetime import datetime
from typing import Any

import numpy as np
import polars as pl

from wherewhat.measures.geometry import touches
from wherewhat.measures.layout import Layout
from wherewhat.measures.measuring import visited_zones
from wherewhat.store import UNNAMED, Store

KINDS = "presence", "left", "taken"
CORNERS = "left", "top", "right", "bottom"
TRACK_THUMBNAIL = pl.format("thumbnails/{}.jpg", "track")


def all_events(store: Store) -> pl.DataFrame:
    """Columns: file, kind, track, label, start, end, lasted, thumbnail, score, last_file.

    What was left or taken also has its `incident` and corners. Something taken is a moment, and
    `lasted` is how long it stayed away.
    """
    tracks = store.tracks()
    presences = tracks.select(
        *("file", "track", "label", "start", "end", "score", "last_file"),
        kind=pl.lit("presence"),
        thumbnail=TRACK_THUMBNAIL,
    )
    incidents = (
        store.incidents()
        .join(tracks.select("track", "label"), on="track", how="left", maintain_order="left")
        .with_columns(
            track=pl.when(pl.col("label").is_not_null()).then("track"),  # It may have been rejected.
            label=pl.col("label").fill_null(UNNAMED),
            thumbnail=pl.format("thumbnails/{}-{}.jpg", "kind", "incident"),
        )
    )
    return pl.concat([presences, incidents], how="diagonal").with_columns(
        lasted=pl.col("end") - pl.col("start"),
        end=pl.when(kind="taken").then("start").otherwise("end"),
    )


def with_zones(
    events: pl.DataFrame, store: Store, layout: Layout | None, visits: pl.DataFrame | None = None
) -> pl.DataFrame:
    """Add `zone`: those that a track visited in the count of `layout`, or that an incident touches."""
    if not layout or not layout.zones:
        return events.with_columns(zone=pl.lit(None, pl.String))
    if visits is None:
        visits = visited_zones(store, layout)
    visited = listed_zones(visits.cast({"track": pl.Int64, "zone": pl.String}), "track")
    touched = listed_zones(incidents_in(layout, events, store.files()), "incident")
    return (
        events.join(visited, on="track", how="left", maintain_order="left")
        .join(touched, on="incident", how="left", maintain_order="left")
        .with_columns(zone=pl.when(kind="presence").then("zone").otherwise("zone_right"))
        .drop("zone_right")
    )


def listed_zones(pairs: pl.DataFrame, key: str) -> pl.DataFrame:
    """A row for each `key`, with its zones in one text."""
    once = pairs.select(key, "zone").unique(maintain_order=True)
    return once.group_by(key).agg("zone").with_columns(pl.col("zone").list.join("; "))


def incidents_in(layout: Layout, events: pl.DataFrame, files: pl.DataFrame) -> pl.DataFrame:
    """Columns: incident, zone. A row for each zone that something left or taken touches."""
    pairs = [pl.DataFrame(schema={"incident": int, "zone": str})]
    incidents = events.drop_nulls("incident").join(layout.files_of(files), on="file")
    for size, some in incidents.group_by("width", "height"):
        xyxy = layout.fitted(some.select(CORNERS).to_numpy(), size)
        pairs += [
            some.filter(touches(xyxy, polygon)).select("incident", zone=pl.lit(name))
            for name, polygon in layout.zones.items()
        ]
    return pl.concat(pairs)


def in_order_of_time(events: pl.DataFrame, files: pl.DataFrame) -> pl.DataFrame:
    """By the clock if every file's can be compared, and otherwise file after file."""
    files = files.drop_nulls("camera")
    clocks = [datetime.fromisoformat(clock) for clock in files["clock"].drop_nulls()]
    order: list[str | pl.Expr] = ["file", "start", "track", "incident"]
    if len(clocks) == len(files) > 1 and len({clock.tzinfo is None for clock in clocks}) == 1:
        later = np.array([(clock - clocks[0]).total_seconds() for clock in clocks])
        order.insert(0, pl.col("file").replace_strict(files["file"], later) + pl.col("start"))
    return events.sort(order, maintain_order=True)


def as_written(events: pl.DataFrame, files: pl.DataFrame, *more: str) -> pl.DataFrame:
    """The rows and columns of events.csv, and `more` columns after them."""
    events = in_order_of_time(events, files)
    return events.select(
        pl.col("file").replace_strict(files["file"], files["name"], return_dtype=pl.String),
        *("kind", "track", "label"),
        pl.col("start", "end").round(6),
        track_clocks(files, events),
        *("zone", "thumbnail", *more),
    )


def thumbnail_of(store: Store, track: int | None, incident: int | None) -> bytes:
    """The JPEG file of an event."""
    return store.incident_thumbnail(incident) if incident else store.thumbnail(track or 0)


def event_cards(store: Store, events: pl.DataFrame) -> list[dict[str, Any]]:
    """A few events in order of time as a page shows them, each with its file's name, clock and picture."""
    files = store.files()
    events = in_order_of_time(
        events.join(files.select("file", "name"), on="file", maintain_order="left"), files
    )
    rows = events.with_columns(track_clocks(files, events)).to_dicts()
    return [row | {"picture": thumbnail_of(store, row["track"], row["incident"])} for row in rows]


def track_clocks(files: pl.DataFrame, rows: pl.DataFrame) -> pl.Series:
    """The time of day of each row's `start` in ISO 8601, where its `file` has a clock."""
    clocks = files.select(
        "file",
        wall=pl.col("clock").str.extract(r"^(.{19}[.\d]*)").str.to_datetime("%FT%T%.f", time_unit="us"),
        zone=pl.col("clock").str.extract(r"^.{19}[.\d]*(.*)"),
    )
    moment = pl.col("wall") + pl.duration(microseconds=(pl.col("start") * 1e6).round().cast(pl.Int64))
    placed = rows.select("file", "start").join(clocks, on="file", how="left", maintain_order="left")
    return placed.select(clock=moment.dt.to_string("%FT%T%.3f") + pl.col("zone")).to_series()
