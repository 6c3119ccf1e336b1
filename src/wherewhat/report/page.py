"""The report: one page that needs no other file and no network."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from wherewhat.atomic import replacing
from wherewhat.measures.calendar import files_with_lengths
from wherewhat.measures.layout import kept_count
from wherewhat.report.counts import counts_section
from wherewhat.report.events import track_clocks
from wherewhat.report.filters import rendered
from wherewhat.report.groups import groups_section
from wherewhat.report.incidents import incidents_section
from wherewhat.report.maps import HEAT_COLOURS, views
from wherewhat.report.timeline import Timeline, timeline
from wherewhat.report.trust import trust_by_camera
from wherewhat.store import Store, open_store

if TYPE_CHECKING:
    from wherewhat.detection.portraits import Portrait

_MOST_THUMBNAILS = 240
_MOST_FILES = 200
_MOST_CAMERAS = 8
_MARK = "<!--counts-->"  # No text of a user's can hold it, since all of that is escaped.


def write_report(
    folder: str | Path, portraits: Mapping[int, Sequence["Portrait"]] | None = None, counts: str | None = None
) -> None:
    """Write report.html from the store and each camera's portraits. It links to `write_tables`'s files.

    `counts` is from `counts_section`. Without it, a folder that was counted keeps the section that it has.
    """
    with open_store(folder) as store:
        if counts is None:
            earlier = _around_counts(folder) if kept_count(folder) else None
            counts = earlier[1] if earlier else counts_section(store)
        shown = dict(islice((portraits or {}).items(), _MOST_CAMERAS))
        page = rendered("report.html", **_contents(store), portraits=shown, counts=_MARK + counts + _MARK)
    _save(folder, page)


def replace_counts(folder: str | Path, counts: str) -> None:
    """Change only that section, since the rest would need every box and the models again."""
    if parts := _around_counts(folder):
        _save(folder, _MARK.join([parts[0], counts, parts[2]]))
    else:
        write_report(folder, counts=counts)


def _around_counts(folder: str | Path) -> list[str] | None:
    """The report as it is: before, within and after the section of counts."""
    with suppress(OSError, ValueError):
        parts = (Path(folder) / "report.html").read_text(encoding="utf-8").split(_MARK)
        return parts if len(parts) == 3 else None
    return None


def _save(folder: str | Path, page: str) -> None:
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
        "trust": sorted(trust_by_camera(store).items(), key=lambda each: each[1].score)[:_MOST_CAMERAS],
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
        "groups": groups_section(store),
        "incidents": incidents_section(store),
    }


def timelines(store: Store) -> dict[int, Timeline]:
    """One for each camera. Unreadable files are of no known camera, unless there is only one."""
    files = files_with_lengths(store)
    tables = store.observed(), store.tracks(), store.changes()
    cameras = files["camera"].drop_nulls().unique().sort().head(_MOST_CAMERAS).to_list()
    return {
        camera: found
        for camera in cameras
        if (found := timeline(files.filter(camera=camera) if len(cameras) > 1 else files, *tables))
    }
