"""A store's files on one line of seconds, so that an event may run from one into the next."""

from datetime import datetime
from itertools import pairwise

import polars as pl

from wherewhat.measures.calendar import files_with_lengths
from wherewhat.pipeline.clock import seconds_between
from wherewhat.pipeline.continuity import CLOCK_SLACK
from wherewhat.store import Store

_APART = 100_000.0  # Keeps a clip from reaching into a file that does not carry on from its own.


def laid_out(store: Store, events: pl.DataFrame) -> pl.DataFrame:
    """The store's files, each with its `length`, read or not, and its `base`, where it starts on the line."""
    files = files_with_lengths(store)
    lengths = files["length"].to_numpy()
    spans = events.filter(pl.col("last_file") > pl.col("file")).select("file", "last_file").unique()
    crossed = {file for first, last in spans.rows() for file in range(first, last)}
    steps = lengths + _APART
    for row, (earlier, later) in enumerate(pairwise(files.to_dicts())):
        apart = seconds_between(clock_of_file(earlier), clock_of_file(later))
        same_view = all(earlier[key] == later[key] for key in ("camera", "width", "height"))
        by_clock = apart and abs(apart - lengths[row]) <= CLOCK_SLACK
        if earlier["file"] in crossed or (same_view and by_clock):
            steps[row] = lengths[row]
    return files.with_columns(base=pl.Series(steps.cumsum() - steps))


def clock_of_file(file: dict) -> datetime | None:
    return datetime.fromisoformat(file["clock"]) if file["clock"] else None


def on_the_line(column: str, files: pl.DataFrame) -> pl.Expr:
    """A column of seconds from the start of each row's `file`, as seconds on the line."""
    return pl.col(column) + pl.col("file").replace_strict(
        files["file"], files["base"], return_dtype=pl.Float64
    )
