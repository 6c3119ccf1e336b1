"""The report: one page that needs no other file and no network."""

from collections.abc import Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import jinja2
import polars as pl

from wherewhat.atomic import replacing
from wherewhat.report.drawing import track_colour
from wherewhat.report.filters import FILTERS
from wherewhat.report.maps import HEAT_COLOURS, views
from wherewhat.report.tables import track_clocks
from wherewhat.report.timeline import Timeline, timeline
from wherewhat.store import Store, open_store

if TYPE_CHECKING:
    from wherewhat.detection.portraits import Portrait

_MOST_THUMBNAILS = 240
_MOST_FILES = 200
_MOST_CAMERAS = 8


def write_report(folder: str | Path, portraits: Mapping[int, Sequence["Portrait"]] | None = None) -> None:
    """Write report.html from the store and each camera's portraits. It links to `write_tables`'s files."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("wherewhat.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(FILTERS, track_colour=track_colour)
    with open_store(folder) as store:
        shown = dict(islice((portraits or {}).items(), _MOST_CAMERAS))
        page = environment.get_template("report.html").render(_contents(store), portraits=shown)
    with replacing(Path(folder) / "report.html") as scratch:
        scratch.write_text(page, encoding="utf-8", errors="backslashreplace")


def _contents(store: Store) -> dict[str, Any]:
    files, observed = store.files(), store.observed()
    tracks = store.tracks().with_columns(duration=pl.col("end") - pl.col("start"))
    # Those with a fault come first, so that a long list never hides them.
    listed = (
        files.join(tracks.group_by("file").len("tracks"), on="file", how="left")
        .sort(pl.col("status") == "complete", pl.col("notes").list.len() == 0, "file")
        .head(_MOST_FILES)
    )
    longest = (
        tracks.sort("duration", "track", descending=[True, False])
        .head(_MOST_THUMBNAILS)
        .join(files.select("file", "name"), on="file")
        .sort("file", "start", "track")
    )
    longest = longest.with_columns(clock=pl.Series(track_clocks(files, longest), dtype=pl.String))
    cameras = files.drop_nulls("camera").group_by("camera").agg(pl.col("name").first(), files=pl.len())
    return {
        "message": store.info("message"),
        "cameras": {camera["camera"]: camera for camera in cameras.to_dicts()},
        "file_count": len(files),
        "files": listed.to_dicts(),
        "statuses": dict(files["status"].value_counts().rows()),
        "observed_seconds": (observed["end"] - observed["start"]).sum(),
        "track_count": len(tracks),
        "median_duration": tracks["duration"].median(),
        "tracks": [row | {"thumbnail": store.thumbnail(row["track"])} for row in longest.to_dicts()],
        "views": views(store, files, tracks),
        "heat_colours": HEAT_COLOURS[::15].tolist(),
        "timelines": timelines(store),
    }


def timelines(store: Store) -> dict[int, Timeline]:
    """One for each camera. Unreadable files are of no known camera, unless there is only one."""
    files, lengths = store.files(), dict(enumerate(store.info("lengths") or [], 1))
    files = files.with_columns(
        length=pl.Series(
            [lengths.get(*row) for row in files.select("file", "seconds").rows()], dtype=pl.Float64
        )
    )
    tables = store.observed(), store.tracks(), store.changes()
    cameras = files["camera"].drop_nulls().unique().sort().head(_MOST_CAMERAS).to_list()
    return {
        camera: found
        for camera in cameras
        if (found := timeline(files.filter(camera=camera) if len(cameras) > 1 else files, *tables))
    }
