"""The folder of thumbnails, in which only what has changed is written."""

import os
from contextlib import suppress
from pathlib import Path

import polars as pl

from wherewhat.errors import OutputError
from wherewhat.formats import write_csv
from wherewhat.report.events import CORNERS, TRACK_THUMBNAIL, thumbnail_of
from wherewhat.store import Store

# It tells our pictures from a user's own, such as 2024.jpg, and this scan's from the last one's.
_RECORD = ".written"
_COLUMNS = {"thumbnail": pl.String, "stamp": pl.UInt64}


def write_thumbnails(folder: Path, store: Store, events: pl.DataFrame) -> None:
    """Bring thumbnails/ up to date with `events`. Rejected tracks keep theirs, so that they can be judged."""
    rejected = store.tracks(rejected=True).with_columns(thumbnail=TRACK_THUMBNAIL)
    wanted = pl.concat([events, rejected], how="diagonal").with_columns(
        stamp=pl.struct("file", "start", "score", *CORNERS).hash()
    )
    record, written = folder / "thumbnails" / _RECORD, pl.DataFrame(schema=_COLUMNS)
    try:
        record.parent.mkdir(exist_ok=True)
        with suppress(FileNotFoundError, pl.exceptions.PolarsError):
            written = pl.read_csv(record.read_bytes(), schema=_COLUMNS)
        there = pl.DataFrame({"thumbnail": _names_in(record.parent)}, {"thumbnail": pl.String})
        written = written.join(there, on="thumbnail", how="semi")
        stale = written.join(wanted, on="thumbnail", how="anti")["thumbnail"]
        missing = wanted.join(written, on=list(_COLUMNS), how="anti")
        if record.exists() and stale.is_empty() and missing.is_empty():
            return
        for name in stale:
            (folder / name).unlink()
        # Claimed before they are written and stamped after, so that a kill leaves no wrong picture for good.
        claimed = wanted.select("thumbnail").join(written, on="thumbnail", how="left")
        write_csv(record, [claimed.update(missing.select("thumbnail", stamp=0), on="thumbnail")])
        for name, track, incident in missing.select("thumbnail", "track", "incident").iter_rows():
            (folder / name).write_bytes(thumbnail_of(store, track, incident))
        write_csv(record, [wanted.select(*_COLUMNS).sort("thumbnail")])
    except OSError as error:
        raise OutputError(
            f"{record.parent}: cannot be written ({error.strerror}). Choose another place or free some space."
        ) from error


def _names_in(folder: Path) -> list[str]:
    return [f"{folder.name}/{name}" for name in os.listdir(folder) if name.isascii()]  # noqa: PTH208
