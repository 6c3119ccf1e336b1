"""Counting a results folder with a layout, and again whenever its store changes."""

import json
from collections.abc import Iterator
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

import polars as pl

from wherewhat.atomic import replacing
from wherewhat.errors import OutputError, UsageError, WherewhatError
from wherewhat.formats import write_csv
from wherewhat.measures.layout import KEPT, VERSION, kept_count, layout_for, layout_text
from wherewhat.measures.measuring import Measures, measure
from wherewhat.measures.paths import Paths
from wherewhat.measures.tables import TABLES, names_of, positions, tables
from wherewhat.pipeline.results_folder import sole_writer
from wherewhat.report import counts_section, replace_counts, write_events
from wherewhat.store import Store, open_store

_SHORTEST_BIN_MINUTES = 1 / 60
_LONGEST_BIN_MINUTES = 7 * 24 * 60


@dataclass(frozen=True)
class Counts:
    """What `count` found.

    Attributes
    ----------
    tables : each table that was written to `folder`, by the stem of its file; all but positions.csv.
    incomplete : the recordings that were not read whole, whose missing time is not observed.
    notes : what else the user should know.
    """

    folder: Path
    tables: dict[str, pl.DataFrame]
    incomplete: list[str]
    notes: list[str]


def count(
    folder: str | Path,
    layout: str | Path | dict[str, Any],
    *,
    bin_minutes: float = 15,
    time_zone: str | None = None,
) -> Counts:
    """Count crossings, visits and movements, and measure distances, from the store that `run` wrote.

    The tables go to `folder`, and its report and events.csv are brought up to date.

    Parameters
    ----------
    layout : a layout file, or what it would hold.
    bin_minutes : the length of the bins in counts.csv, which are aligned to midnight.
    time_zone : such as "Europe/Berlin". Clock times are given in it, and those with no zone lie in it.

    Raises
    ------
    LayoutError : the layout cannot be read, or does not fit the recordings.
    OutputError : a file of the user's is in the way, or a run is writing to the folder.
    """
    folder = Path(folder)
    if not _SHORTEST_BIN_MINUTES <= bin_minutes <= _LONGEST_BIN_MINUTES:
        raise UsageError(f"Bins of {bin_minutes:g} minutes cannot be used. Choose from a second to a week.")
    if isinstance(layout, dict):
        name, text = "The layout", json.dumps(layout, indent=1, default=lambda array: array.tolist())
    else:
        name, text = str(layout), layout_text(layout)
    asked = {"layout": text, "bin_minutes": bin_minutes, "time_zone": time_zone}
    with open_store(folder) as store:
        # A stream holds its folder for as long as it runs, and never writes the tables of counts.
        is_growing = store.info("grown")
    with nullcontext() if is_growing else sole_writer(folder), open_store(folder) as store:
        measures, written = _count(folder, store, name, asked)
        zones = None if measures.layout.arenas else measures.visits.select("track", "zone")
        write_events(folder, thumbnails=False, zones=zones)
        replace_counts(folder, counts_section(store, measures))
        faulty = store.files().filter(pl.col("status") != "complete")
    ours = pl.col("camera").is_null() | pl.col("file").is_in(measures.calendar.files["file"].to_list())
    return Counts(folder, written, faulty.filter(ours)["name"].to_list(), measures.notes)


def recount(folder: Path) -> str:
    """Count again as last time, if ever, and return the report's section. The caller holds the folder.

    If the layout no longer fits, the old tables are removed and the section says why.
    """
    with open_store(folder) as store:
        if not (kept := kept_count(folder)):
            return counts_section(store)
        try:
            return counts_section(store, _count(folder, store, "The layout counted before", kept)[0])
        except WherewhatError as error:
            with suppress(OSError, OutputError):  # The section still warns of any that stay.
                _remove(folder, (kept_count(folder) or kept)["tables"])
                _keep(folder, kept, [])
            return counts_section(store, failure=str(error))


def _count(
    folder: Path, store: Store, name: str, asked: dict[str, Any]
) -> tuple[Measures, dict[str, pl.DataFrame]]:
    layout, zone = layout_for(asked["layout"], name, store.files()), _zone(asked["time_zone"])
    earlier, names = (kept_count(folder) or {}).get("tables", []), names_of(layout)
    for path in (folder / f"{stem}.csv" for stem in names if stem not in earlier):
        if path.exists():
            raise OutputError(f"{path}: is yours, and counting would overwrite it. Move it.")

    def claim() -> None:
        """From here on an interruption leaves tables missing, but none of another layout."""
        _remove(folder, earlier)
        _keep(folder, asked, names)

    def write_positions(batches: Iterator[Paths]) -> None:
        claim()
        write_csv(folder / "positions.csv", (positions(paths, layout) for paths in batches))

    measures = measure(store, layout, 60.0 * asked["bin_minutes"], zone, write_positions)
    if not layout.arenas:
        claim()
    written = tables(measures)
    for stem, table in written.items():
        write_csv(folder / f"{stem}.csv", [table])
    return measures, written


def _zone(name: str | None) -> ZoneInfo | None:
    try:
        return ZoneInfo(name) if name else None
    except (LookupError, ValueError, OSError):
        raise UsageError(f"The time zone {name!r} is not known. Give one such as Europe/Berlin.") from None


def _keep(folder: Path, asked: dict[str, Any], names: list[str]) -> None:
    with replacing(folder / KEPT) as scratch:
        scratch.write_text(json.dumps(asked | {"version": VERSION, "tables": names}))


def _remove(folder: Path, stems: list[str]) -> None:
    for stem in TABLES:
        if stem in stems:
            (folder / f"{stem}.csv").unlink(missing_ok=True)
