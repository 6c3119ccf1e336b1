"""Giving the tracks in a store their traits, groups and labels.

The store holds all that the labels follow from: the user's names, and for each camera the classifier that
it inherited from other recordings. So applying names is a plain function of those, and can be undone.
"""

import hashlib
from collections.abc import Sequence

import numpy as np
import polars as pl

from wherewhat.classes import REJECT, Classifier, group_tracks, learn_names, spread_names, traits_of
from wherewhat.errors import StoreError
from wherewhat.pipeline.names_file import Name
from wherewhat.progress import Progress, silent
from wherewhat.store import UNNAMED, Store, StoreWriter

_LETTERS = "bcdfghjkmnpqrstv"  # No spreadsheet takes these for a number or a date.


def describe_tracks(writer: StoreWriter, progress: Progress = silent) -> None:
    """Add the traits that are missing."""
    store = writer.written
    sizes = {file: (width, height) for file, width, height in store.files()["file", "width", "height"].rows()}
    for track in range(len(store.traits()) + 1, (last := store.last_track()) + 1):
        files, pieces = zip(*store.track_boxes(track), strict=True)
        writer.add_traits(track, traits_of(pieces, store.thumbnail(track), sizes[files[0]]))
        progress("Grouping the tracks", track, last)


def group_new_tracks(writer: StoreWriter, least: int = 1) -> None:
    """Group those that have no group. No other changes its group, so a stream's numbers stay good."""
    store = writer.written
    table, traits = store.groups().with_columns(pl.col("group").fill_null(0)), store.traits()
    last = int(table["group"].to_numpy().max(initial=0))
    for own in table.sort("camera", "track").partition_by("camera"):
        tracks, before = own["track"].to_numpy(), own["group"].to_numpy()
        groups = group_tracks(traits[tracks - 1], before, last + 1, least)
        writer.set_groups(np.column_stack([tracks, groups])[groups != before].tolist())
        last = max(last, int(groups.max()))


def scan_code(numbering: bytes) -> str:
    """A few letters that stand for what the numbers of groups and tracks mean."""
    return "".join(_LETTERS[byte % len(_LETTERS)] for byte in hashlib.sha256(numbering).digest()[:6])


def inherited_names(store: Store, camera: int) -> Classifier | None:
    plain = store.info(f"inherited by {camera}")
    try:
        return plain and Classifier.from_plain(plain)
    except (KeyError, TypeError, ValueError) as error:
        raise StoreError(f"{store.path}: its inherited names are damaged. Use `name --afresh`.") from error


def inherit_names(writer: StoreWriter, camera: int, classes: Classifier | None) -> None:
    writer.set_info(f"inherited by {camera}", classes and classes.to_plain())


def with_names(store: Store, names: Sequence[Name]) -> pl.DataFrame:
    """`store.groups()` with what the names say of each track: given (or ""), single and spreads."""
    table = store.groups()
    for kind in ("group", "track"):
        rows = [name[1:] for name in names if name.kind == kind]
        columns = {kind: int, f"{kind}_label": str, f"{kind}_spreads": bool}
        table = table.join(pl.DataFrame(rows, columns, orient="row"), kind, "left", maintain_order="left")
    return table.with_columns(
        pl.col("group").fill_null(0),
        given=pl.coalesce("track_label", "group_label", pl.lit("")),
        single=pl.col("track_label").is_not_null(),
        spreads=pl.coalesce("track_spreads", "group_spreads", True),
    )


def camera_classes(store: Store, names: Sequence[Name], camera: int) -> Classifier | None:
    """What a model keeps of these names, once they are applied."""
    return classes_of(store, with_names(store, names).filter(camera=camera), camera)


def classes_of(store: Store, tracks: pl.DataFrame, camera: int) -> Classifier | None:
    """The camera's inherited names, and those of some of its rows of `with_names`."""
    inherited, tracks = inherited_names(store, camera), tracks.filter("spreads")
    if (tracks["given"] == "").all():
        return inherited
    labels = np.where(tracks["rejected"], REJECT, tracks["label"].to_numpy())
    traits = store.traits()[tracks["track"].to_numpy() - 1]
    return learn_names(traits, labels, tracks["single"].to_numpy(), inherited)


def apply_names(writer: StoreWriter, names: Sequence[Name]) -> None:
    """Label every track from these names and the inherited ones, whatever it was before."""
    store = writer.written
    traits = store.traits()
    for own in with_names(store, names).partition_by("camera"):
        tracks, groups, given, single, spreads, before, hidden = (
            own[column].to_numpy()
            for column in ("track", "group", "given", "single", "spreads", "label", "rejected")
        )
        inherited = inherited_names(store, own["camera"][0])
        spread = spread_names(traits[tracks - 1], groups, np.where(spreads, given, ""), single, inherited)
        labels = np.where(spreads, spread, given)
        changed = labels != np.where(hidden, REJECT, before)
        writer.set_labels(map(stored_label, tracks[changed].tolist(), labels[changed]))
    writer.set_info("names", names)


def stored_label(track: int, label: str) -> tuple[int, str, bool]:
    """What `set_labels` takes."""
    return track, UNNAMED if label == REJECT else label, label == REJECT
