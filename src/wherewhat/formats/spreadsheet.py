"""CSV files that are safe to open in a spreadsheet."""

from collections.abc import Iterable
from pathlib import Path

import polars as pl

from wherewhat.atomic import replacing

# A spreadsheet runs a cell that starts like this, even in quotes, unless an apostrophe comes first.
_AS_TEXT = pl.col(pl.String).str.replace(r"^[=+\-@\t\r]", "'$0")


def write_csv(path: str | Path, tables: Iterable[pl.DataFrame], header: bool = True) -> None:
    """Write tables with the same columns below each other, as UTF-8, whole or not at all."""
    with replacing(path) as scratch, scratch.open("wb") as file:
        for index, table in enumerate(tables):
            table.with_columns(_AS_TEXT).write_csv(file, include_header=header and index == 0)
