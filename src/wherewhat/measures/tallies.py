"""Crossings, visits and movements added up: in bins of time, in all, and in the peak hour."""

from typing import Any

import numpy as np
import polars as pl

from wherewhat.errors import UsageError
from wherewhat.measures.calendar import Bins, Calendar
from wherewhat.measures.layout import Layout

SERIES = ["kind", "name", "direction"]
_QUARTER = 900
_NEARLY_WHOLE = 0.95
_MOST_ROWS = 20_000_000


def happenings(
    crossings: pl.DataFrame, visits: pl.DataFrame, movements: pl.DataFrame, calendar: Calendar
) -> pl.DataFrame:
    """All that is counted, as columns `SERIES`, label, moment, speed and duration."""
    kinds: dict[str, tuple[pl.DataFrame, dict[str, Any]]] = {
        "line": (crossings, {"name": "line", "direction": "direction", "speed": "speed"}),
        "zone": (visits, {"name": "zone", "direction": pl.lit("in"), "duration": "dwell"}),
        "movement": (movements, {"name": "origin", "direction": "destination", "duration": "travel"}),
    }
    return pl.concat(
        [
            table.with_columns(kind=pl.lit(kind), moment=calendar.moments(table), **columns).select(
                "kind", "label", "moment", *columns
            )
            for kind, (table, columns) in kinds.items()
        ],
        how="diagonal",
    )


def series_of(layout: Layout, happened: pl.DataFrame) -> pl.DataFrame:
    """Each way over each line, each zone, and each movement that was made."""
    places = [*layout.lines, *layout.zones]
    made = happened.filter(kind="movement").select(SERIES).unique().rows()
    rows = [("line", name, side) for name in layout.lines for side in ("left", "right")]
    rows += [("zone", name, "in") for name in layout.zones]
    rows += sorted(made, key=lambda row: (places.index(row[1]), places.index(row[2])))
    return pl.DataFrame(rows, schema=dict.fromkeys(SERIES, pl.String), orient="row")


def binned(happened: pl.DataFrame, series: pl.DataFrame, bins: Bins) -> np.ndarray:
    """Counts, (bins, series). `series` has any of the columns of `happened`."""
    if len(bins.numbers) * len(series) > _MOST_ROWS:
        raise UsageError(
            f"{len(bins.numbers):,} bins of {len(series):,} counts are too many. Choose longer bins."
        )
    found = happened.select(*series.columns, "moment").join(series.with_row_index(), on=series.columns)
    cells = bins.index_of(found["moment"].to_numpy()) * len(series) + found["index"].to_numpy()
    shape = len(bins.numbers), len(series)
    return np.bincount(cells, minlength=shape[0] * shape[1]).reshape(shape)


def counts(happened: pl.DataFrame, series: pl.DataFrame, calendar: Calendar, seconds: float) -> pl.DataFrame:
    """A row for each bin and series. A bin with no video has no count, which is not a count of 0."""
    bins = calendar.bins(seconds)
    tally = binned(happened, series, bins)
    starts = bins.numbers * seconds
    rows, columns = np.indices(tally.shape).reshape(2, -1)
    times = pl.DataFrame(
        {"start": starts, "end": starts + seconds, "clock": calendar.clock_of_moments(starts)}
    )
    return (
        times[rows]
        .hstack(series[columns])
        .with_columns(count=tally.ravel(), seconds_observed=bins.observed[rows])
        .with_columns(pl.when((pl.col("seconds_observed") > 0) | (pl.col("count") > 0)).then("count"))
    )


def totals(happened: pl.DataFrame, series: pl.DataFrame, calendar: Calendar) -> pl.DataFrame:
    """For each series: its count, peak hour, speeds and durations."""
    speed, duration = pl.col("speed"), pl.col("duration")
    found = happened.group_by(series.columns).agg(
        count=pl.len().cast(pl.Int64),
        mean_speed=speed.mean(),
        speed_85=speed.quantile(0.85, "linear"),
        mean_seconds=duration.mean(),
        median_seconds=duration.median(),
        total_seconds=pl.when(duration.count() > 0).then(duration.sum()),
    )
    found = series.join(found, on=series.columns, how="left", maintain_order="left")
    return found.with_columns(pl.col("count").fill_null(0)).hstack(_peak_hours(happened, series, calendar))


def _peak_hours(happened: pl.DataFrame, series: pl.DataFrame, calendar: Calendar) -> pl.DataFrame:
    """The busiest four quarter hours in a row that were all observed, as traffic surveys define it."""
    bins = calendar.bins(_QUARTER, longest_pause=_QUARTER)
    tally = np.pad(binned(happened, series, bins), ((0, 3), (0, 0)))
    whole = bins.numbers[bins.observed >= _NEARLY_WHOLE * _QUARTER]
    usable = np.isin(bins.numbers[:, None] + np.arange(4), whole).all(1)
    hours = np.lib.stride_tricks.sliding_window_view(tally, 4, axis=0)
    volumes = hours.sum(2) * usable.reshape(-1, 1)
    best, columns = volumes.argmax(0), np.arange(len(series))
    starts = bins.numbers[best] * float(_QUARTER)
    peaks = pl.DataFrame(
        {
            "peak_start": starts,
            "peak_clock": calendar.clock_of_moments(starts),
            "peak_count": volumes[best, columns],
            "peak_hour_factor": volumes[best, columns] / (4 * hours[best, columns].max(1).clip(1)),
        }
    )
    return peaks.select(pl.when(pl.col("peak_count") > 0).then(pl.col(name)) for name in peaks.columns)
