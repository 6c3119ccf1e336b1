"""The report: one page that needs no other file and no network."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import jinja2
import polars as pl

from wherewhat.atomic import replacing
from wherewhat.report.drawing import track_colour
from wherewhat.report.filters import FILTERS
from wherewhat.report.maps import HEAT_COLOURS, views
from wherewhat.report.timeline import timeline
from wherewhat.store import Store, open_store

if TYPE_CHECKING:
    from wherewhat.detection.portraits import Portrait

_MOST_THUMBNAILS = 240
_MOST_FILES = 200


def write_report(folder: str | Path, portraits: Sequence["Portrait"] = ()) -> None:
    """Write report.html from the folder's store. It links to what `write_tables` writes."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("wherewhat.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(FILTERS, track_colour=track_colour)
    with open_store(folder) as store:
        page = environment.get_template("report.html").render(_contents(store), portraits=portraits)
    with replacing(Path(folder) / "report.html") as scratch:
        scratch.write_text(page, encoding="utf-8", errors="backslashreplace")


def _contents(store: Store) -> dict[str, Any]:
    files, observed, changes = store.files(), store.observed(), store.changes()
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
    return {
        "message": store.info("message"),
        "model": store.info("model") or {},
        "file_count": len(files),
        "files": listed.to_dicts(),
        "statuses": dict(files["status"].value_counts().rows()),
        "observed_seconds": (observed["end"] - observed["start"]).sum(),
        "track_count": len(tracks),
        "median_duration": tracks["duration"].median(),
        "tracks": [row | {"thumbnail": store.thumbnail(row["track"])} for row in longest.to_dicts()],
        "change_kinds": sorted(changes["kind"].value_counts().rows()),
        "views": views(store, files, tracks),
        "heat_colours": HEAT_COLOURS[::15].tolist(),
        "timeline": timeline(files, observed, tracks, changes),
    }
