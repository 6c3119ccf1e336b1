"""Writing the store of one scan."""

import sqlite3
import zlib
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from wherewhat.atomic import replacing
from wherewhat.boxes import Track
from wherewhat.store import schema
from wherewhat.store.text import printable, to_json

_STATUSES = ("complete", "partial", "unreadable")
_BOXES_PER_BLOB = 8192
_TOUCHING_SECONDS = 1e-3  # Many containers round their times to milliseconds.


class StoreWriter:
    """Adds to a store. Times are seconds from the start of a file, and `file` is what `add_file` gave."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def add_file(
        self, name: str, width: int | None = None, height: int | None = None, fps: float | None = None
    ) -> int:
        """Return the new file's number, from 1. It counts as partial until it is finished."""
        rate = None if fps is None else float(fps)
        return self._insert("files (name, width, height, fps)", printable(name), width, height, rate)

    def finish_file(
        self, file: int, status: str, seconds: float, frames: int, notes: Sequence[str] = ()
    ) -> None:
        """Record how much was read, and anything that the user should know about the file."""
        if status not in _STATUSES:
            raise ValueError(f"status must be one of {', '.join(_STATUSES)}, not {status!r}")
        self._execute(
            "UPDATE files SET status = ?, seconds = ?, frames = ?, notes = ? WHERE file = ?",
            *(str(status), seconds, frames, to_json([printable(note) for note in notes]), file),
        )

    def add_observed(self, file: int, start: float, end: float) -> None:
        """Record time that was watched. `end` is when the last frame stops showing."""
        if end < start:
            raise ValueError(f"end must not lie before start ({start}), but is {end}")
        touching = "FROM observed WHERE file = ? AND end >= ? AND start <= ?"
        reach = (file, start - _TOUCHING_SECONDS, end + _TOUCHING_SECONDS)
        starts, ends = zip((start, end), *self._execute(f"SELECT start, end {touching}", *reach), strict=True)
        self._execute(f"DELETE {touching}", *reach)
        self._insert("observed", file, min(starts), max(ends))

    def add_background(self, file: int, frame: int, seconds: float, jpeg_bytes: bytes) -> None:
        """Record the empty scene as it looks from this moment on."""
        self._insert("backgrounds", file, frame, seconds, jpeg_bytes)

    def add_change(self, file: int, seconds: float, kind: str) -> None:
        """Record a change of the whole scene, such as "light" or "camera"."""
        self._insert("changes", file, seconds, kind)

    def add_track(self, file: int, track: Track) -> int:
        """Return the new track's number, from 1, which replaces its boxes' `tracker_id`."""
        boxes = track.boxes
        if not len(boxes):
            raise ValueError("track must have at least one box")
        span = (boxes.frame[0], boxes.frame[-1], boxes.seconds[0], boxes.seconds[-1])
        number = self._insert("tracks", None, file, "object", *span, boxes.confidence.mean())
        self._insert("looks", number, track.descriptor.astype(schema.DESCRIPTOR).tobytes(), track.thumbnail)
        records = np.empty(len(boxes), schema.BOX_RECORD)
        for column in schema.BOX_RECORD.names or ():
            records[column] = getattr(boxes, column)
        for first in range(0, len(records), _BOXES_PER_BLOB):
            blob = records[first : first + _BOXES_PER_BLOB].tobytes()
            self._insert("boxes", file, number, zlib.crc32(blob), blob)
        return number

    def set_info(self, key: str, value: Any) -> None:
        """Keep a JSON value under this key, in place of any earlier one."""
        self._execute("REPLACE INTO info VALUES (?, ?)", key, to_json(value))

    def _insert(self, table: str, *values: Any) -> int:
        cursor = self._execute(f"INSERT INTO {table} VALUES ({', '.join('?' * len(values))})", *values)
        return cursor.lastrowid or 0

    def _execute(self, statement: str, *values: Any) -> sqlite3.Cursor:
        # SQLite would silently store NumPy's numbers as blobs.
        plain = [value.item() if isinstance(value, np.generic) else value for value in values]
        return self._connection.execute(statement, plain)


@contextmanager
def create_store(folder: str | Path) -> Iterator[StoreWriter]:
    """Yield a writer whose store replaces the folder's when the block succeeds, and not before."""
    with replacing(Path(folder) / schema.FILE_NAME) as scratch:
        scratch.write_bytes(b"")  # A killed run with the same process number may have left one.
        try:
            with closing(sqlite3.connect(scratch)) as connection:
                # The rename makes it atomic, so SQLite's own journal would be wasted work.
                connection.executescript(
                    "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA foreign_keys = ON;"
                    + schema.TABLES
                )
                yield StoreWriter(connection)
                connection.commit()
        except sqlite3.OperationalError as error:
            raise OSError(str(error)) from error  # A full disk, which `replacing` puts into words.
