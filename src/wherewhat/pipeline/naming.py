"""The job of naming and rejecting the tracks in a results folder."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import polars as pl

from wherewhat.detection import load_model
from wherewhat.errors import UsageError
from wherewhat.pipeline.labelling import apply_names, camera_classes, describe_tracks, inherit_names
from wherewhat.pipeline.names_file import NAMES_FILE, Name, check_scan, checked_names, read_names
from wherewhat.pipeline.publishing import model_name, publish
from wherewhat.pipeline.results_folder import OwnFiles, sole_writer
from wherewhat.progress import Progress, silent
from wherewhat.store import Store, amend_store, open_store


@dataclass(frozen=True)
class Naming:
    """What `name_tracks` did.

    Attributes
    ----------
    labels : how many tracks have each label, commonest first.
    rejected : how many are hidden.
    models : the files of the models that now hold the names.
    """

    labels: dict[str, int]
    rejected: int
    models: list[Path]


def name_tracks(
    folder: str | Path,
    names: str | Path | None = None,
    *,
    groups: Mapping[int, str] | None = None,
    tracks: Mapping[int, str] | None = None,
    alone: Collection[int] = (),
    scan: str | None = None,
    afresh: bool = False,
    progress: Progress = silent,
) -> Naming:
    """Label a results folder's tracks, keep the names in its model, and write its tables and report again.

    The names take the place of all that were given before, so leaving one out undoes it. They spread to like
    tracks. The label "reject" hides tracks, and "object" keeps them unnamed.

    Parameters
    ----------
    names : a CSV file with the columns group, track and label. By default it is the folder's names.csv.
    groups, tracks : labels by number, in place of a file.
    alone : those of `tracks` whose labels are not to spread.
    scan : `store.info("scan")` when the numbers were read. They are refused if it has changed since.
    afresh : also forget the names that came with a model, or from recordings that are no longer here.

    Raises
    ------
    WherewhatError : a number is unknown or from another scan, or a run is writing to the folder.
    """
    folder, by_value = Path(folder), groups is not None or tracks is not None
    if by_value and names is not None:
        raise UsageError(f"{names}: was given together with groups or tracks. Give the file or the values.")
    open_store(folder).close()  # The lock would make a folder of a mistyped name.
    with sole_writer(folder):
        with amend_store(folder) as writer:
            store = writer.written
            check_scan(f"The naming of {folder}", scan, store)
            if by_value:
                given = _from_values(groups or {}, tracks or {}, alone, store)
            else:
                given = read_names(Path(names or folder / NAMES_FILE), store)
            cameras = store.files()["camera"].drop_nulls().unique().sort().to_list()
            models = {n: load_model(file) for n in cameras if (file := folder / model_name(n)).exists()}
            for camera in cameras if afresh else []:
                inherit_names(writer, camera, None)
            describe_tracks(writer, progress)
            apply_names(writer, given)
            writer.commit()
            own = OwnFiles(folder, [folder / name for name in store.info("given models") or []])
            saved = [
                own.save_model(
                    model_name(camera), replace(model, classes=camera_classes(store, given, camera))
                )
                for camera, model in models.items()
            ]
            table = store.groups()
        publish(folder, models, progress)
    counts = table.filter(~pl.col("rejected")).group_by("label").len().sort(-pl.col("len").cast(int), "label")
    return Naming(dict(counts.rows()), int(table["rejected"].sum()), saved)


def _from_values(
    groups: Mapping[int, str], tracks: Mapping[int, str], alone: Collection[int], store: Store
) -> list[Name]:
    placed = []
    for kind, labels in (("group", groups), ("track", tracks)):
        for number, label in labels.items():
            if not (hasattr(number, "__index__") and isinstance(label, str)):
                raise UsageError(f"{kind}s has {number!r}: {label!r}. Give whole numbers with text labels.")
            spreads = kind == "group" or number not in alone
            placed.append((f"{kind}s[{number}]", Name(kind, int(number), label, spreads)))
    return checked_names(placed, store)
