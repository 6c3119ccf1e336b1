"""The report's section on groups of like tracks, from which a user names them."""

from typing import Any

import polars as pl

from wherewhat.store import Store

_MOST_CAMERAS, _MOST_SHOWN = 8, 14


def groups_section(store: Store) -> dict[str, Any] | None:
    """What groups.html shows, or None if no track has a group. Tracks without one come last."""
    tracks = store.groups()
    if tracks["group"].is_null().all():
        return None
    cameras = tracks["camera"].unique().sort()
    shown = tracks.filter(pl.col("camera") <= cameras.head(_MOST_CAMERAS).max())
    shown = shown.with_columns(pl.when(~pl.col("rejected")).then("label"))
    groups = shown.sort("camera", "group", "track", nulls_last=True).partition_by("camera", "group")
    return {
        "groups": [_group(store, members) for members in groups],
        "several_cameras": len(cameras) > 1,
        "cameras_left_out": max(len(cameras) - _MOST_CAMERAS, 0),
        "rejected": tracks["rejected"].sum(),
        "scan": store.info("scan"),
    }


def _group(store: Store, members: pl.DataFrame) -> dict[str, Any]:
    """A rejected track has the label None."""
    labels = members.group_by("label").len().sort("len", "label", descending=[True, False])
    # One of each label, so that an exception is seen, and the others from first to last.
    count = min(len(members), _MOST_SHOWN)
    spaced = members[[row * len(members) // count for row in range(count)]]
    sample = pl.concat([members.unique("label", keep="first", maintain_order=True), spaced])
    sample = sample.unique("track", keep="first", maintain_order=True).head(count).sort("track")
    return {
        "number": members["group"][0],
        "camera": members["camera"][0],
        "count": len(members),
        "labels": labels.rows(),
        "tracks": [row | {"thumbnail": store.thumbnail(row["track"])} for row in sample.to_dicts()],
    }
