"""The CSV views of a store, and the thumbnails that they point to."""

from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path

import polars as pl

from wherewhat.atomic import replacing
from wherewhat.errors import OutputError
from wherewhat.formats import write_boxes, write_csv
from wherewhat.store import Store, open_store


def write_tables(folder: str | Path) -> None:
    """Write tracks.csv, events.csv, files.csv and thumbnails/ from the folder's store."""
    write_events(folder)
    with open_store(folder) as store:
        names = dict(store.files().select("file", "name").rows())
        write_boxes(Path(folder) / "tracks.csv", ((names[file], boxes) for file, boxes in store.boxes()))


def write_events(folder: str | Path, first_thumbnail: int = 1) -> None:
    """Write all of that but tracks.csv and the earlier thumbnails. It reads no boxes."""
    folder = Path(folder)
    with open_store(folder) as store:
        files, tracks = store.files(), store.tracks()
        names = dict(files.select("file", "name").rows())
        events = tracks.select(
            pl.col("file").replace_strict(names, return_dtype=pl.String),
            pl.lit("presence").alias("kind"),
            "track",
            "label",
            pl.col("start", "end").round(6),
            clock=pl.Series(track_clocks(files, tracks), dtype=pl.String),
            zone=None,
            thumbnail=pl.format("thumbnails/{}.jpg", "track"),
        )
        _write_thumbnails(folder / "thumbnails", store, first_thumbnail, len(tracks))
    write_csv(folder / "events.csv", [events])
    write_csv(
        folder / "files.csv", [files.select(file="name", status="status", seconds=pl.col("seconds").round(6))]
    )


def track_clocks(files: pl.DataFrame, tracks: pl.DataFrame) -> list[str | None]:
    """The time of day at which each track starts, where its file has a clock."""
    starts = {
        file: datetime.fromisoformat(clock) for file, clock in files.select("file", "clock").rows() if clock
    }
    return [
        (starts[file] + timedelta(seconds=start)).isoformat(timespec="milliseconds")
        if file in starts
        else None
        for file, start in tracks.select("file", "start").rows()
    ]


def _write_thumbnails(folder: Path, store: Store, first: int, count: int) -> None:
    # The count left by the last run tells its pictures from a user's own, such as 2024.jpg.
    record, earlier = folder / ".count", 0
    with suppress(OSError, ValueError):
        earlier = int(record.read_text())
    try:
        folder.mkdir(exist_ok=True)
        for stale in range(count + 1, earlier + 1):
            (folder / f"{stale}.jpg").unlink(missing_ok=True)
        with replacing(record) as scratch:
            scratch.write_text(str(count))
        for track in range(first, count + 1):
            (folder / f"{track}.jpg").write_bytes(store.thumbnail(track))
    except OSError as error:
        raise OutputError(
            f"{folder}: cannot be written ({error.strerror}). Choose another place or free some space."
        ) from error
