"""Writing the store of one scan."""

import sqlite3
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np

from wherewhat.atomic import replacing
from wherewhat.boxes import Boxes, Incident, Track
from wherewhat.errors import OutputError, StoreError
from wherewhat.store import schema
from wherewhat.store.reader import Store, open_store
from wherewhat.store.text import printable, to_json

_STATUSES = ("complete", "partial", "unreadable")
_GROWN = "grown"
_BOXES_PER_BLOB = 8192
_TOUCHING_SECONDS = 1e-3  # Many containers round their times to milliseconds.


class StoreWriter:
    """Adds to a store. Times are seconds from the start of a file, and `file` is what `add_file` gave."""

    def __init__(self, path: Path, connection: sqlite3.Connection) -> None:
        self._connection = connection
        self.written = Store(path, connection)
        """Reads what was written so far, committed or not. It is closed with the writer."""

    def add_file(
        self,
        name: str,
        width: int | None = None,
        height: int | None = None,
        fps: float | None = None,
        camera: int = 1,
    ) -> int:
        """Return the new file's number, from 1. It counts as partial until it is finished."""
        seen = (None, None) if fps is None else (float(fps), camera)
        return self._insert("files (name, width, height, fps, camera)", printable(name), width, height, *seen)

    def set_clock(self, file: int, clock: datetime | None) -> None:
        """Record the time of day of the file's first frame."""
        self._execute("UPDATE files SET clock = ? WHERE file = ?", clock and clock.isoformat(), file)

    def set_source(self, file: int, source: dict[str, Any]) -> None:
        """Record what it takes to open the file's recording again."""
        self._execute("UPDATE files SET source = ? WHERE file = ?", to_json(source), file)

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

    def add_track(
        self,
        file: int,
        track: Track,
        continued: Sequence[tuple[int, float, Boxes]] = (),
        label: str = schema.UNNAMED,
        rejected: bool = False,
    ) -> int:
        """Return the new track's number, from 1, which replaces its boxes' `tracker_id`.

        A track that goes on in later files has for each: the file, how many seconds after `file`
        it starts, and the boxes in it. The track's end is then counted on from the start of `file`.
        """
        if not len(track.boxes):
            raise ValueError("track must have at least one box")
        pieces = [(file, 0.0, track.boxes), *continued]
        last_file, lag, last = pieces[-1]
        span = track.boxes.frame[0], last.frame[-1], track.boxes.seconds[0], last.seconds[-1] + lag
        score = np.concatenate([boxes.confidence for _, _, boxes in pieces]).mean()
        number = self._insert("tracks", None, file, label, *span, score, last_file, rejected)
        self._insert("looks", number, track.descriptor.astype(schema.DESCRIPTOR).tobytes(), track.thumbnail)
        for owner, _, boxes in pieces:
            self._add_boxes(owner, number, boxes)
        return number

    def extend_track(self, file: int, track: int, boxes: Boxes) -> None:
        """Add later boxes to a track that lies in one file."""
        rows = "FROM boxes WHERE file = ?1 AND track = ?2"
        count = f"(SELECT sum(length(records)) / {schema.BOX_RECORD.itemsize} {rows})"
        self._execute(
            f"UPDATE tracks SET last_frame = ?3, end = ?4, score = (score * {count} + ?5) / ({count} + ?6) "
            "WHERE track = ?2",
            *(file, track, boxes.frame[-1], boxes.seconds[-1], boxes.confidence.sum(), len(boxes)),
        )
        self._add_boxes(file, track, boxes)

    def add_traits(self, track: int, traits: np.ndarray) -> None:
        """Record what groups and names go by. Tracks get theirs in order, and none is skipped."""
        self._insert("traits", track, None, traits.astype(schema.DESCRIPTOR).tobytes())

    def set_groups(self, groups: Iterable[tuple[int, int]]) -> None:
        """Takes pairs of a track that has traits, and its group."""
        self._connection.executemany("UPDATE traits SET `group` = ?2 WHERE track = ?1", groups)

    def set_labels(self, labels: Iterable[tuple[int, str, bool]]) -> None:
        """Takes triples of a track, its label and whether it is rejected."""
        self._connection.executemany("UPDATE tracks SET label = ?2, rejected = ?3 WHERE track = ?1", labels)

    def add_incident(self, file: int, incident: Incident) -> int:
        """Return the new incident's number, from 1."""
        what = incident.kind, incident.track, incident.start, incident.end
        return self._insert("incidents", None, file, *what, *incident.xyxy, incident.thumbnail)

    def extend_incident(self, incident: int, end: float) -> None:
        self._execute("UPDATE incidents SET end = ? WHERE incident = ?", end, incident)

    def commit(self) -> None:
        """Let readers see all that was added to a growing store, and keep it whatever happens next."""
        self._connection.commit()

    def _add_boxes(self, file: int, track: int, boxes: Boxes) -> None:
        records = np.empty(len(boxes), schema.BOX_RECORD)
        for column in schema.BOX_RECORD.names or ():
            records[column] = getattr(boxes, column)
        for first in range(0, len(records), _BOXES_PER_BLOB):
            blob = records[first : first + _BOXES_PER_BLOB].tobytes()
            self._insert("boxes", file, track, zlib.crc32(blob), blob)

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
    """Yield a writer whose store replaces the folder's when the block succeeds, and not before.

    Raises `OutputError` if the folder's store has grown from a stream, which cannot be read again.
    """
    with suppress(StoreError), open_store(folder) as earlier:
        if earlier.info(_GROWN):
            raise OutputError(
                f"{folder}: holds a stream's results, which would be lost. Choose another folder."
            )
    with replacing(Path(folder) / schema.FILE_NAME) as scratch:
        scratch.write_bytes(b"")  # A killed run with the same process number may have left one.
        try:
            with closing(sqlite3.connect(scratch)) as connection:
                # The rename makes it atomic, so SQLite's own journal would be wasted work.
                connection.executescript(
                    "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA foreign_keys = ON;"
                    + schema.TABLES
                )
                yield StoreWriter(Path(folder) / schema.FILE_NAME, connection)
                connection.commit()
        except sqlite3.OperationalError as error:
            raise OSError(str(error)) from error  # A full disk, which `replacing` puts into words.


@contextmanager
def grow_store(folder: str | Path) -> Iterator[StoreWriter]:
    """Yield a writer that adds to the folder's store, or to a new one. Only what it commits is kept."""
    if not (Path(folder) / schema.FILE_NAME).exists():
        with create_store(folder):
            pass
    with amend_store(folder) as writer:
        writer.set_info(_GROWN, True)
        yield writer


@contextmanager
def amend_store(folder: str | Path) -> Iterator[StoreWriter]:
    """Yield a writer that changes the folder's store in place. Only what it commits is kept."""
    path = Path(folder) / schema.FILE_NAME
    open_store(folder).close()  # Refuses one that is damaged or too new.
    try:
        with closing(sqlite3.connect(path)) as connection:
            # With a write-ahead log, readers neither wait for the writer nor need to repair after a kill.
            connection.executescript("PRAGMA journal_mode = WAL; PRAGMA foreign_keys = ON;")
            try:
                yield StoreWriter(path, connection)
            finally:
                connection.rollback()
                with suppress(sqlite3.OperationalError):  # A reader has it open, and the log does no harm.
                    connection.executescript("PRAGMA busy_timeout = 0; PRAGMA journal_mode = DELETE;")
    except sqlite3.DatabaseError as error:
        raise OutputError(f"{path}: cannot be written ({error}). Free some space and start again.") from error
