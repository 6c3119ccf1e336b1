"""CSV files that are safe to open in a spreadsheet."""

import errno
import os
from collections.abc import Iterable
from pathlib import Path

import polars as pl

from wherewhat.atomic import replacing
from wherewhat.errors import OutputError

# A spreadsheet runs a cell that starts like this, even in quotes, unless an apostrophe comes first.
_FORMULA = r"^[=+\-@\t\r]"


def _as_text(table: pl.DataFrame) -> pl.DataFrame:
    # Searching is five times as fast as replacing, and most columns need nothing.
    risky = [column.name for column in table.select(pl.col(pl.String)) if column.str.contains(_FORMULA).any()]
    return table.with_columns(pl.col(risky).str.replace(_FORMULA, "'$0"))


def write_csv(path: str | Path, tables: Iterable[pl.DataFrame], header: bool = True) -> None:
    """Write tables with the same columns below each other, as UTF-8, whole or not at all."""
    with replacing(path) as scratch, scratch.open("wb") as file:
        for index, table in enumerate(tables):
            _as_text(table).write_csv(file, include_header=header and index == 0)


def append_csv(path: str | Path, table: pl.DataFrame) -> None:
    """Add rows in one write, so that the file ends on a whole row even if the disk fills."""
    rows = _as_text(table).write_csv(include_header=False).encode()
    try:
        with Path(path).open("ab", buffering=0) as file:
            end = file.tell()
            if file.write(rows) < len(rows):
                file.truncate(end)
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    except OSError as error:
        raise OutputError(f"{path}: cannot be added to ({error.strerror}). Free some space.") from error
