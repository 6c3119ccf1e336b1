"""One pass over a store that answers all that a layout asks."""

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from zoneinfo import ZoneInfo

import numpy as np
import polars as pl

from wherewhat.measures import tallies
from wherewhat.measures.animals import animals, reachable, roster
from wherewhat.measures.calendar import Calendar, files_with_lengths
from wherewhat.measures.calibration import Calibration
from wherewhat.measures.crossings import crossings, settled
from wherewhat.measures.layout import Layout
from wherewhat.measures.paths import Paths, Reader
from wherewhat.measures.travel import Travel
from wherewhat.measures.visits import movements, visits
from wherewhat.store import UNNAMED, Store

_TRAVEL = ["duration", "observed_share", "distance", "mean_speed", "speed_85", "immobile"]
_NO_SHAPE = np.array([(0.0, 0), (1, 0), (0, 1)])


@dataclass(frozen=True)
class Measures:
    """What a layout found. Files are given by number, and `tables` turns it into what users read.

    Attributes
    ----------
    happened : see `tallies.happenings`.
    totals : by series and label. A null label stands for all, and a null direction for both.
    travel : a row for each track; for each file and animal if there are arenas; None if neither they nor a
        calibration are given.
    """

    layout: Layout
    calendar: Calendar
    bin_seconds: float
    crossings: pl.DataFrame
    visits: pl.DataFrame
    movements: pl.DataFrame
    happened: pl.DataFrame
    counts: pl.DataFrame
    totals: pl.DataFrame
    travel: pl.DataFrame | None
    notes: list[str]


def measure(
    store: Store,
    layout: Layout,
    bin_seconds: float = 900.0,
    zone: ZoneInfo | None = None,
    take_positions: Callable[[Iterator[Paths]], object] | None = None,
) -> Measures:
    """`take_positions` is given the animals' paths file by file, since all may not fit in memory."""
    calendar = Calendar(layout.files_of(files_with_lengths(store)), store.observed(), zone)
    reader = Reader(store, layout, calendar)
    found = _Findings(layout)
    by_file = (animals(reader.one_file(file), file, layout) for file in calendar.files["file"])
    measured = map(found.add, by_file if layout.arenas else reader.whole_tracks())
    if layout.arenas and take_positions:
        take_positions(measured)
    deque(measured, maxlen=0)

    crossed = settled(pl.concat(found.crossings))
    visited = pl.concat(found.visits).sort("time", "track", maintain_order=True)
    moved = movements(crossed, visited, each_step=bool(layout.arenas))
    happened = tallies.happenings(crossed, visited, moved, calendar)
    series = tallies.series_of(layout, happened)
    classes = pl.Series("label", sorted(found.labels) or [UNNAMED])
    labels = roster(layout)["label"].unique(maintain_order=True) if layout.arenas else classes
    by_label = series.join(labels.to_frame(), how="cross", maintain_order="left_right")
    if layout.arenas:  # A plate of 96 wells would otherwise have zeros for each animal in each other's zones.
        possible = pl.concat([reachable(layout), happened.select("name", "label").unique()])
        by_label = by_label.join(possible, on=["name", "label"], how="semi", maintain_order="left")
    both_ways = series.filter(kind="line").select("kind", "name").unique(maintain_order=True)
    levels = [series, both_ways, *([by_label] if len(labels) > 1 else [])]
    totals = pl.concat([tallies.totals(happened, level, calendar) for level in levels], how="diagonal")
    travel = pl.concat(found.travel).fill_nan(None) if found.travel else None
    notes = calendar.notes + _camera_moves(store, calendar)
    if layout.arenas and travel is not None:
        travel = _by_animal(travel, visited, layout, calendar)
        if unseen := travel["duration"].null_count():
            notes.append(
                f"{unseen} of {len(travel)} animals were never seen. Their rows in animals.csv are empty."
            )
    return Measures(
        layout,
        calendar,
        bin_seconds,
        crossed,
        visited,
        moved,
        happened,
        tallies.counts(happened, by_label, calendar, bin_seconds),
        totals if len(labels) > 1 else totals.with_columns(label=pl.lit(None, pl.String)),
        travel,
        notes,
    )


def visited_zones(store: Store, layout: Layout) -> pl.DataFrame:
    """Columns: track, zone. A row for each visit of each track, in order of time."""
    only_zones = replace(layout, lines={}, arenas={}, calibration=Calibration.none())
    return measure(store, only_zones).visits.select("track", "zone")


def _camera_moves(store: Store, calendar: Calendar) -> list[str]:
    moves = store.changes().filter(kind="camera").join(calendar.files, on="file", maintain_order="left")
    return [
        f"The camera moved at {seconds:,.0f} s in {name}, so the layout may not fit both before and after."
        for name, seconds in moves.select("name", "seconds").head(1).rows()
    ]


class _Findings:
    """The tables of each batch. With no line or zone they are empty, but have their columns."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self.crossings: list[pl.DataFrame] = []
        self.visits: list[pl.DataFrame] = []
        self.travel: list[pl.DataFrame] = []
        self.labels: set[str] = set()

    def add(self, paths: Paths) -> Paths:
        layout = self._layout
        self.labels.update(paths.labels.unique())
        travel = Travel(paths, layout) if layout.calibration.is_real or layout.arenas else None
        if travel:
            self.travel.append(travel.table())
        for name, line in (layout.lines or {"": _NO_SHAPE[:2]}).items():
            found = crossings(paths, line, layout.size).filter(bool(name))
            speeds = travel.speeds[found["row"].to_numpy()] if travel else np.full(len(found), np.nan)
            self.crossings.append(
                found.with_columns(line=pl.lit(name), speed=pl.Series(speeds).fill_nan(None))
            )
        for name, outline in (layout.zones or {"": _NO_SHAPE}).items():
            found = visits(paths, outline, layout.size).filter(bool(name))
            self.visits.append(found.with_columns(zone=pl.lit(name)))
        return paths


def zone_column(zone: str) -> str:
    return f"seconds_in_{zone}"


def _by_animal(
    travel: pl.DataFrame, visited: pl.DataFrame, layout: Layout, calendar: Calendar
) -> pl.DataFrame:
    names = roster(layout).with_row_index()
    rows = (
        calendar.files.select("file")
        .join(names, how="cross", maintain_order="left_right")
        .with_columns(path=pl.col("file") * len(names) + pl.col("index"))
    )
    dwell = visited.group_by("path").agg(
        pl.col("dwell").filter(pl.col("zone") == zone).sum().alias(zone_column(zone)) for zone in layout.zones
    )
    for table in (travel.select("path", *_TRAVEL), dwell):
        rows = rows.join(table, on="path", how="left", maintain_order="left")
    seen = pl.col("duration").is_not_null()
    in_zones = (pl.when(seen).then(pl.col(zone_column(zone)).fill_null(0)) for zone in layout.zones)
    return rows.drop("index", "path").with_columns(pl.col("observed_share").fill_null(0), *in_zones)
