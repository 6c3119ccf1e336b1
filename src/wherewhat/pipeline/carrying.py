"""Keeping a user's names when a folder is scanned again, and its groups and tracks get other numbers."""

import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import polars as pl

from wherewhat.boxes import Boxes, areas, shared_areas
from wherewhat.classes import REJECT
from wherewhat.detection import Model, load_model
from wherewhat.errors import ModelError, StoreError
from wherewhat.formats.user_tables import TableError
from wherewhat.pipeline.labelling import (
    apply_names,
    camera_classes,
    classes_of,
    inherit_names,
    inherited_names,
    scan_code,
    with_names,
)
from wherewhat.pipeline.names_file import NAMES_FILE, Name, applied_names, read_names, renumbered_file
from wherewhat.pipeline.publishing import model_name
from wherewhat.pipeline.views import SAME_VIEW, likeness, view_of
from wherewhat.store import Store, StoreWriter, open_store

_VIEWS_OF_A_TRACK = 8
_SAME_BOX = 0.4


@dataclass
class Carried:
    """The names that hold in the new scan; those for its renumbered file; and what to tell the user."""

    applied: list[Name] = field(default_factory=list)
    renumbered: list[Name] = field(default_factory=list)
    message: str = ""


def carry_names(folder: Path, writer: StoreWriter, models: dict[int, Model]) -> Carried:
    """Label a new store's grouped tracks, from the models and from the store that it is about to replace."""
    new, carried = writer.written, Carried()
    numbering = new.traits().tobytes() + new.groups()["group"].fill_null(0).to_numpy().tobytes()
    writer.set_info("scan", scan_code(numbering))
    for camera, model in models.items():
        inherit_names(writer, camera, model.classes)
    with suppress(StoreError), open_store(folder) as old:  # There may be none, or a damaged one.
        carried = _carry(folder, old, writer, models)
    apply_names(writer, carried.applied)
    return carried


def _carry(folder: Path, old: Store, writer: StoreWriter, models: dict[int, Model]) -> Carried:
    new, applied = writer.written, applied_names(old)
    contents = dict(_contents(new))
    files = {file: contents[content] for content, file in _contents(old) if content in contents}
    tracks = with_names(old, applied)
    for camera, earlier in _earlier_cameras(folder, old, new, files, models):
        # A folder's own model must not bring its names back as inherited ones, or no line could be undone.
        if models[camera].classes in (
            None,
            inherited_names(old, earlier),
            camera_classes(old, applied, earlier),
        ):
            gone = tracks.filter(~pl.col("file").is_in(files), camera=earlier)
            inherit_names(writer, camera, classes_of(old, gone, earlier))
    if old.info("scan") == new.info("scan"):
        writer.set_info("renumbered", old.info("renumbered"))
        return Carried(applied)
    written = applied
    with suppress(TableError):
        written = read_names(folder / NAMES_FILE, old) or applied
    same = _same_tracks(old, new, files) if written else pl.DataFrame()
    carried = Carried(_renumbered(applied, old, new, same), _renumbered(written, old, new, same))
    outdated = {
        *applied,
        *written,
        *(Name(*name) for name in (old.info("renumbered") or {}).get("names", [])),
    }
    outdated -= {*carried.applied, *carried.renumbered}
    writer.set_info("renumbered", {"at": time.time(), "names": sorted(outdated)})
    if carried.renumbered:
        carried.message = f"Tracks have new numbers. {renumbered_file(new).name} has your names with these."
    elif written:
        carried.message = (
            "None of the tracks that you named is in this scan, so your names file is out of date."
        )
    return carried


def _contents(store: Store) -> Iterator[tuple[str, int]]:
    """What tells each recording from others, wherever it lies, and its number."""
    return ((source["content"], file) for file in store.files()["file"] if (source := store.source(file)))


def _earlier_cameras(
    folder: Path, old: Store, new: Store, files: dict[int, int], models: dict[int, Model]
) -> Iterator[tuple[int, int]]:
    """Each camera that had names before, and its number then: by a shared recording, or else by its view."""
    then, now = (dict(store.files().drop_nulls("camera")["file", "camera"].rows()) for store in (old, new))
    named = [
        camera for camera in sorted(set(then.values())) if old.info("names") or inherited_names(old, camera)
    ]
    for camera, model in models.items():
        sharing = {then[file] for file in files if now[files[file]] == camera}
        found = [earlier for earlier in named if earlier in sharing]
        found = found or [earlier for earlier in named if _same_view(folder / model_name(earlier), model)]
        if found:
            yield camera, found[0]


def _same_view(file: Path, model: Model) -> bool:
    with suppress(ModelError):
        return (
            likeness(*(view_of([each.scenery.picture[0]]) for each in (load_model(file), model))) > SAME_VIEW
        )
    return False


def _same_tracks(old: Store, new: Store, files: dict[int, int]) -> pl.DataFrame:
    """Columns: track, and `old`, the earlier track that lay on at least half of its boxes."""
    votes, views = Counter[tuple[int, int]](), Counter[int]()
    for earlier, file in files.items():
        sample = Boxes.concatenate(
            boxes[np.concatenate([r[:: -(-len(r) // _VIEWS_OF_A_TRACK)] for r in boxes.rows_by_track()])]
            for _, boxes in new.boxes(file)
        )
        views.update(sample.tracker_id.tolist())
        frames = pl.DataFrame({"frame": sample.frame}).with_row_index()
        for _, boxes in (batch for hidden in (False, True) for batch in old.boxes(earlier, rejected=hidden)):
            pairs = frames.join(pl.DataFrame({"frame": boxes.frame}).with_row_index("old"), "frame")
            ours, theirs = sample[pairs["index"].to_numpy()], boxes[pairs["old"].to_numpy()]
            shared = shared_areas(ours.xyxy, theirs.xyxy)
            same = shared > _SAME_BOX * (areas(ours.xyxy) + areas(theirs.xyxy) - shared)
            votes.update(zip(ours.tracker_id[same].tolist(), theirs.tracker_id[same].tolist(), strict=True))
    ranked = sorted(votes, key=lambda pair: (votes[pair], pair))
    best = {track: earlier for track, earlier in ranked if 2 * votes[track, earlier] >= views[track]}
    return pl.DataFrame(sorted(best.items()), {"track": int, "old": int}, orient="row")


def _renumbered(names: Sequence[Name], old: Store, new: Store, same: pl.DataFrame) -> list[Name]:
    """A group gets the name that most of its tracks had by their group. Those that differ get a line."""
    if not names:
        return []
    before = with_names(old, names).drop("group").rename({"track": "old"})
    tracks = same.join(before, "old").join(new.groups()["track", "group"], "track").sort("track")
    votes: dict[int, Counter[tuple[str | None, bool]]] = {}
    for group, *name in tracks.drop_nulls("group")["group", "group_label", "group_spreads"].rows():
        votes.setdefault(group, Counter())[tuple(name)] += 1
    groups = {group: own.most_common(1)[0][0] for group, own in sorted(votes.items())}
    found = [Name("group", group, label, spreads) for group, (label, spreads) in groups.items() if label]
    for row in tracks.iter_rows(named=True):
        by_group = groups.get(row["group"], (None,))[0]
        if row["single"] or row["given"] not in ("", by_group):
            found.append(Name("track", row["track"], row["given"], row["spreads"]))
        elif by_group not in (None, row["given"], label := REJECT if row["rejected"] else row["label"]):
            found.append(Name("track", row["track"], label, False))
    return found
