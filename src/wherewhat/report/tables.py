"""The CSV views of a store."""

from pathlib import Path

import polars as pl

from wherewhat.formats import write_boxes, write_csv
from wherewhat.measures.layout import counted_layout
from wherewhat.report.events import all_events, as_written, with_zones
from wherewhat.report.thumbnails import write_thumbnails
from wherewhat.store import open_store


def write_tables(folder: str | Path, zones: pl.DataFrame | None = None) -> None:
    """Write tracks.csv, events.csv, files.csv and thumbnails/ from the folder's store."""
    write_events(folder, zones=zones)
    with open_store(folder) as store:
        names = dict(store.files().select("file", "name").rows())
        batches = ((names[file], boxes) for file, boxes in store.boxes())
        write_boxes(Path(folder) / "tracks.csv", batches, store.labels())


def write_events(folder: str | Path, thumbnails: bool = True, zones: pl.DataFrame | None = None) -> None:
    """Write all of that but tracks.csv.

    `zones` has the track and zone of each visit in the folder's last count, if they are at hand.
    """
    folder = Path(folder)
    with open_store(folder) as store:
        files = store.files()
        events = all_events(store)
        if thumbnails:
            write_thumbnails(folder, store, events)
        events = with_zones(events, store, counted_layout(folder), zones)
    write_csv(folder / "events.csv", [as_written(events, files)])
    write_csv(
        folder / "files.csv", [files.select(file="name", status="status", seconds=pl.col("seconds").round(6))]
    )
