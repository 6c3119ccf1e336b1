"""The layout of the store. Any change here needs a new VERSION."""

import numpy as np

FILE_NAME = "store.sqlite"
APPLICATION_ID = int.from_bytes(b"whwh")
VERSION = 1

# Boxes are packed, because a row for each would make SQLite and Python touch every number.
BOX_RECORD = np.dtype(
    [
        ("xyxy", "<f4", 4),
        ("confidence", "<f4"),
        ("frame", "<i8"),
        ("seconds", "<f8"),
        ("observed", "?"),
    ]
)
DESCRIPTOR = np.dtype("<f4")
UNNAMED = "object"

TABLES = f"""
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {VERSION};
CREATE TABLE info (key TEXT PRIMARY KEY, json TEXT NOT NULL);
CREATE TABLE files (
    file INTEGER PRIMARY KEY, name TEXT NOT NULL, width INTEGER, height INTEGER, fps REAL,
    camera INTEGER, clock TEXT, source TEXT,
    status TEXT NOT NULL DEFAULT 'partial', seconds REAL NOT NULL DEFAULT 0,
    frames INTEGER NOT NULL DEFAULT 0, notes TEXT NOT NULL DEFAULT '[]'
);
CREATE TABLE observed (file INTEGER NOT NULL REFERENCES files, start REAL NOT NULL, end REAL NOT NULL);
CREATE INDEX observed_by_time ON observed (file, end);
CREATE TABLE changes (file INTEGER NOT NULL REFERENCES files, seconds REAL NOT NULL, kind TEXT NOT NULL);
CREATE TABLE backgrounds (
    file INTEGER NOT NULL REFERENCES files, frame INTEGER NOT NULL, seconds REAL NOT NULL, jpeg BLOB NOT NULL
);
CREATE INDEX backgrounds_by_time ON backgrounds (file, seconds);
CREATE TABLE tracks (
    track INTEGER PRIMARY KEY, file INTEGER NOT NULL REFERENCES files, label TEXT NOT NULL,
    first_frame INTEGER NOT NULL, last_frame INTEGER NOT NULL, start REAL NOT NULL, end REAL NOT NULL,
    score REAL NOT NULL, last_file INTEGER NOT NULL REFERENCES files, rejected INTEGER NOT NULL
);
CREATE TABLE traits (track INTEGER PRIMARY KEY REFERENCES tracks, "group" INTEGER, numbers BLOB NOT NULL);
CREATE TABLE looks (track INTEGER PRIMARY KEY REFERENCES tracks, descriptor BLOB, thumbnail BLOB);
CREATE TABLE boxes (
    file INTEGER NOT NULL REFERENCES files, track INTEGER NOT NULL REFERENCES tracks,
    crc32 INTEGER NOT NULL, records BLOB NOT NULL
);
CREATE INDEX boxes_by_track ON boxes (file, track);
CREATE TABLE incidents (
    incident INTEGER PRIMARY KEY, file INTEGER NOT NULL REFERENCES files, kind TEXT NOT NULL,
    track INTEGER REFERENCES tracks, start REAL NOT NULL, end REAL NOT NULL,
    left REAL NOT NULL, top REAL NOT NULL, right REAL NOT NULL, bottom REAL NOT NULL, thumbnail BLOB NOT NULL
);
"""
