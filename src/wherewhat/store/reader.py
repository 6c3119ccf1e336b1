"""Reading the store of one scan."""

import json
import math
import sqlite3
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Self

import numpy as np
import polars as pl

from wherewhat.boxes import Boxes
from wherewhat.errors import StoreError
from wherewhat.store import schema

_REMEDY = "Make it again with `wherewhat run`."


class Store:
    """A read-only store. Close it, or use it in a `with` block. Damage raises `StoreError` when met."""

    def __init__(self, path: Path, connection: sqlite3.Connection | None = None) -> None:
        self.path = path
        try:
            self._connection = connection or sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)
        except sqlite3.Error as error:
            raise StoreError(f"{path}: cannot be read ({error}). Check its permissions.") from error
        try:
            self._check_format()
        except StoreError:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._connection.close()

    def files(self) -> pl.DataFrame:
        """Columns: file, name, width, height, fps, status, seconds, frames, notes (a list), camera, clock."""
        columns = {"file": int, "name": str, "width": int, "height": int, "fps": float}
        columns |= {"status": str, "seconds": float, "frames": int, "notes": str, "camera": int, "clock": str}
        files = self._table("files", "file", columns)
        try:
            return files.with_columns(pl.col("notes").str.json_decode(pl.List(pl.String)))
        except pl.exceptions.PolarsError as error:
            raise self._damaged("a file's notes") from error

    def tracks(self, rejected: bool = False) -> pl.DataFrame:
        """Columns: track, file, label, first_frame, last_frame, start, end, mean score, last_file.

        `last_frame` is a frame of `last_file`, and `end` is counted from the start of `file`.
        Rejected tracks are left out, so numbers may have gaps. With `rejected`, only they are given.
        """
        columns = {"track": int, "file": int, "label": str, "first_frame": int, "last_frame": int}
        columns |= {"start": float, "end": float, "score": float, "last_file": int}
        return self._table("tracks", "track", columns, f"WHERE rejected = {rejected:d}")

    def last_track(self) -> int:
        """The highest number of any track, rejected or not, or 0."""
        return self._value("SELECT max(track) FROM tracks") or 0

    def labels(self) -> dict[int, str]:
        """The label of each track that has a name."""
        return dict(self._rows("SELECT track, label FROM tracks WHERE label != ?", schema.UNNAMED))

    def groups(self) -> pl.DataFrame:
        """Columns: track, file, camera, group (or null), label, rejected. Rejected tracks are included."""
        columns = {"track": int, "file": int, "camera": int, "group": int, "label": str, "rejected": bool}
        joined = "JOIN files USING (file) LEFT JOIN traits USING (track)"
        return self._table("tracks", "track", columns | {"rejected": int}, joined).cast({"rejected": bool})

    def traits(self) -> np.ndarray:
        """What groups and names go by, (tracks, d) float32. Row 0 is track 1."""
        blobs = [blob for (blob,) in self._rows("SELECT numbers FROM traits ORDER BY track")]
        try:
            numbers = np.frombuffer(b"".join(blobs), schema.DESCRIPTOR)
            return numbers.reshape(len(blobs), -1 if blobs else 0)
        except (TypeError, ValueError) as error:
            raise self._damaged("the traits") from error

    def observed(self) -> pl.DataFrame:
        """Columns: file, start, end. The intervals are in order and do not touch."""
        return self._table("observed", "file, start", {"file": int, "start": float, "end": float})

    def changes(self) -> pl.DataFrame:
        """Columns: file, seconds, kind."""
        return self._table("changes", "file, seconds", {"file": int, "seconds": float, "kind": str})

    def incidents(self) -> pl.DataFrame:
        """Columns: incident, file, kind ("left" or "taken"), track, start, end, left, top, right, bottom.

        `track` did it, and may be null. The place stayed so until `end`, counted from the start of `file`.
        """
        columns = {"incident": int, "file": int, "kind": str, "track": int}
        columns |= dict.fromkeys(("start", "end", "left", "top", "right", "bottom"), float)
        return self._table("incidents", "incident", columns)

    def incident_thumbnail(self, incident: int) -> bytes:
        """A JPEG file of what was left or taken."""
        return self._value("SELECT thumbnail FROM incidents WHERE incident = ?", int(incident))

    def source(self, file: int) -> dict[str, Any] | None:
        """What it takes to open the file's recording again, or None for a stream or an unreadable file."""
        return self._json("a file's source", "SELECT source FROM files WHERE file = ?", int(file))

    def boxes(
        self, file: int | None = None, batch: int = 65536, rejected: bool = False
    ) -> Iterator[tuple[int, Boxes]]:
        """Yield a file's number and about `batch` of its boxes, in order of file, track and frame.

        All files are read unless one is given. A long track may go on in the next batch.
        Those of rejected tracks are left out. With `rejected`, only they are given.
        """
        where, values = ("", ()) if file is None else ("file = ? AND", (int(file),))
        shown = f"(SELECT rejected FROM tracks WHERE tracks.track = boxes.track) = {rejected:d}"
        return self._boxes(f"{where} {shown}", values, batch)

    def track_boxes(self, track: int) -> list[tuple[int, Boxes]]:
        """One track's boxes, rejected or not, with each file that it lies in."""
        within = "SELECT f.file FROM tracks t, files f WHERE track=?1 AND f.file BETWEEN t.file AND last_file"
        return list(self._boxes(f"track = ?1 AND file IN ({within})", (int(track),), math.inf))

    def _boxes(self, where: str, values: tuple[int, ...], batch: float) -> Iterator[tuple[int, Boxes]]:
        query = f"SELECT file, track, crc32, records FROM boxes WHERE {where} ORDER BY file, track, rowid"
        waiting: list[tuple[int, bytes]] = []
        current = size = 0
        for owner, track, checksum, blob in self._rows(query, *values):
            if not isinstance(blob, bytes) or zlib.crc32(blob) != checksum:
                raise self._damaged(f"the boxes of track {track}")
            if waiting and (owner != current or size >= batch * schema.BOX_RECORD.itemsize):
                yield current, _unpack(waiting)
                waiting, size = [], 0
            waiting.append((track, blob))
            current, size = owner, size + len(blob)
        if waiting:
            yield current, _unpack(waiting)

    def thumbnail(self, track: int) -> bytes:
        """A JPEG file of the track's clearest view."""
        return self._look("thumbnail", track)

    def descriptor(self, track: int) -> np.ndarray:
        """How the track looks on average, (d,) float32."""
        return np.frombuffer(self._look("descriptor", track), schema.DESCRIPTOR)

    def background(self, file: int, seconds: float) -> bytes | None:
        """A JPEG file of the empty scene: the last up to this time, else the file's first, else None."""
        query = "SELECT jpeg FROM backgrounds WHERE file = ? AND seconds {} LIMIT 1"
        moment = (int(file), float(seconds))
        earlier = self._value(query.format("<= ? ORDER BY seconds DESC"), *moment)
        return earlier or self._value(query.format("> ? ORDER BY seconds"), *moment)

    def info(self, key: str) -> Any:
        """The value that was set under this key, or None."""
        return self._json(f"the entry {key!r}", "SELECT json FROM info WHERE key = ?", key)

    def _json(self, what: str, query: str, key: int | str) -> Any:
        try:
            return json.loads(self._value(query, key) or "null")
        except ValueError as error:
            raise self._damaged(what) from error

    def _check_format(self) -> None:
        if self._value("PRAGMA application_id") != schema.APPLICATION_ID:
            raise StoreError(f"{self.path}: is not a wherewhat store. {_REMEDY}")
        if (version := self._value("PRAGMA user_version")) > schema.VERSION:
            raise StoreError(
                f"{self.path}: has format version {version}, and this wherewhat reads up to "
                f"{schema.VERSION}. Upgrade wherewhat."
            )

    def _look(self, column: str, track: int) -> bytes:
        if (value := self._value(f"SELECT {column} FROM looks WHERE track = ?", int(track))) is None:
            raise StoreError(f"{self.path}: has no track {track}. Choose one from events.csv.")
        return value

    def _table(self, name: str, order: str, columns: dict[str, type], clause: str = "") -> pl.DataFrame:
        quoted = ", ".join(f"`{column}`" for column in columns)
        rows = list(self._rows(f"SELECT {quoted} FROM {name} {clause} ORDER BY {order}"))
        try:
            return pl.DataFrame(rows, schema=columns, orient="row")
        except pl.exceptions.PolarsError as error:
            raise self._damaged(f"the table {name}") from error

    def _value(self, query: str, *values: Any) -> Any:
        return next(self._rows(query, *values), [None])[0]

    def _rows(self, query: str, *values: Any) -> Iterator[Any]:
        try:
            # Not `yield from`, which would close the cursor of an abandoned read after its connection.
            for row in self._connection.execute(query, values):  # noqa: UP028
                yield row
        except sqlite3.ProgrammingError:
            raise  # Used after closing or from another thread: the file is not at fault.
        except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
            raise self._damaged(str(error).partition("\n")[0]) from error

    def _damaged(self, where: str) -> StoreError:
        return StoreError(f"{self.path}: is damaged ({where}). {_REMEDY}")


def open_store(folder: str | Path) -> Store:
    """Open a results folder's store, or raise `StoreError` if it is missing, damaged or too new."""
    path = Path(folder) / schema.FILE_NAME
    if not path.is_file():
        raise StoreError(f"{folder}: holds no {schema.FILE_NAME}. Give a folder that `wherewhat run` wrote.")
    return Store(path)


def _unpack(parts: list[tuple[int, bytes]]) -> Boxes:
    tracks, blobs = zip(*parts, strict=True)
    records = np.frombuffer(b"".join(blobs), schema.BOX_RECORD)
    counts = [len(blob) // records.itemsize for blob in blobs]
    columns = {name: records[name].copy() for name in schema.BOX_RECORD.names or ()}
    return Boxes(**columns, tracker_id=np.repeat(tracks, counts))
