"""Choosing from a store which moments go into a training set, and whether for training or validation."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from wherewhat.boxes import Boxes, areas, centres
from wherewhat.store import Store

APART_SECONDS = 0.5
"""Stills lie at least this far apart."""
NEW_VIEW = 0.5
"""An object is worth another still once it has moved by this share of its size."""
MARGIN_SECONDS = 2.0
"""Lies between training and validation, and between an empty still and any track."""
EMPTY_SHARE = 0.1
CLIP_SECONDS = 20.0
_EMPTY_APART_SECONDS = 10.0
_LEAST_USABLE, _MOST_EXCESS = 0.25, 2
_GOLDEN = (5**0.5 - 1) / 2
_RUN = ("file", "split", "start", "end")


@dataclass
class Footage:
    """One camera's files laid end to end. `time` is in seconds on that line, and `start`, `end` in a file.

    Attributes
    ----------
    moments : file, start, time, label; whenever an object shows anew.
    rejected : the same of rejected tracks.
    tracks : first, last; the times of each.
    observed : file, start, end, offset; what was seen, and the time at which the file starts.
    cut : training ends at the first time, and validation starts at the second.
    """

    camera: int
    fps: float
    moments: pl.DataFrame
    rejected: pl.DataFrame
    tracks: pl.DataFrame
    observed: pl.DataFrame
    cut: tuple[float, float] = field(default=(np.inf, np.inf))

    @property
    def margin(self) -> float:
        return max(MARGIN_SECONDS, 2 / self.fps)

    def in_splits(self, table: pl.DataFrame) -> pl.DataFrame:
        """The rows whose time lies in a split, with a column that names it."""
        time = pl.col("time")
        split = (
            pl.when(time < self.cut[0]).then(pl.lit("train")).when(time >= self.cut[1]).then(pl.lit("val"))
        )
        return table.with_columns(split=split, camera=self.camera).drop_nulls("split")

    def runs(self) -> pl.DataFrame:
        """All that was seen in either split."""
        start, end, offset = pl.col("start"), pl.col("end"), pl.col("offset")
        train = self.observed.with_columns(
            split=pl.lit("train"), end=pl.min_horizontal(end, self.cut[0] - offset)
        )
        val = self.observed.with_columns(
            split=pl.lit("val"), start=pl.max_horizontal(start, self.cut[1] - offset)
        )
        return pl.concat([train, val]).filter(start < end).with_columns(camera=self.camera, fps=self.fps)

    def shared_tracks(self) -> int:
        return len(self.tracks.filter(pl.col("first") < self.cut[0], pl.col("last") >= self.cut[1]))


def footage_of(store: Store, files: pl.DataFrame, validation: float) -> Iterator[Footage]:
    """Each camera of these rows of `store.files()`, with about the share `validation` of it set apart."""
    observed = store.observed()
    lengths = observed.group_by("file").agg(length=pl.col("end").max())
    labels = pl.concat([store.tracks(), store.tracks(rejected=True)]).select("track", "label")
    for (camera,), own in files.join(lengths, on="file").sort("file").group_by("camera", maintain_order=True):
        own = own.with_columns(offset=pl.col("length").cum_sum() - pl.col("length"))
        (moments, tracks), (rejected, _) = (_moments(store, own, kind) for kind in (False, True))
        moments, rejected = (
            table.join(labels, on="track").sort("time", "track") for table in (moments, rejected)
        )
        seen = observed.join(own.select("file", "offset"), on="file").sort("file", "start")
        footage = Footage(camera, float(own["fps"].to_numpy().mean()), moments, rejected, tracks, seen)
        if validation and len(moments):
            footage.cut = _cut(moments["time"].unique().sort().to_numpy(), tracks, validation, footage.margin)
        yield footage


def _moments(store: Store, files: pl.DataFrame, rejected: bool) -> tuple[pl.DataFrame, pl.DataFrame]:
    columns = {"file": pl.Int64, "track": pl.Int64, "start": pl.Float64, "time": pl.Float64}
    moments, ends = [pl.DataFrame(schema=columns)], [pl.DataFrame(schema=columns)]
    for file, fps, offset in files.select("file", "fps", "offset").iter_rows():
        for _, boxes in store.boxes(file, rejected=rejected):
            table = pl.DataFrame({"track": boxes.tracker_id, "start": boxes.seconds}).select(
                pl.lit(file, pl.Int64).alias("file"), "track", "start", time=pl.col("start") + offset
            )
            moments.append(table[_new_views(boxes, max(round(APART_SECONDS * fps), 1))])
            ends.append(
                table.filter(pl.col("track").is_first_distinct() | pl.col("track").is_last_distinct())
            )
    tracks = pl.concat(ends).group_by("track").agg(first=pl.col("time").min(), last=pl.col("time").max())
    return pl.concat(moments), tracks.sort("first", "last")


def _new_views(boxes: Boxes, step: int) -> np.ndarray:
    """The rows in which a track has moved or grown since its last such row. Tracks share their frames."""
    on_grid = boxes.observed & (boxes.frame % step == 0)
    # A track that slips between two of these frames is still shown once.
    brief = np.flatnonzero(~np.isin(boxes.tracker_id, boxes.tracker_id[on_grid]) & boxes.observed)
    _, firsts, counts = np.unique(boxes.tracker_id[brief], return_index=True, return_counts=True)
    chosen, rows = brief[firsts + counts // 2].tolist(), np.flatnonzero(on_grid)
    xyxy = boxes.xyxy[rows]
    views = zip(
        *(c.tolist() for c in (rows, boxes.tracker_id[rows], *centres(xyxy).T, areas(xyxy) ** 0.5)),
        strict=True,
    )
    last, last_x, last_y, last_side = -1, 0.0, 0.0, 0.0
    for row, track, x, y, side in views:
        if (
            track != last
            or max(abs(x - last_x), abs(y - last_y), abs(side - last_side)) > NEW_VIEW * last_side
        ):
            chosen.append(row)
            last, last_x, last_y, last_side = track, x, y, side
    return np.array(chosen, np.int64)


def _cut(times: np.ndarray, tracks: pl.DataFrame, share: float, margin: float) -> tuple[float, float]:
    """Validation is the end of the footage, from when every track that training shows is over.

    Where that would leave little, as in an arena, the longest tracks and then all may lie on both sides.
    """
    first, last = tracks["first"].to_numpy(), tracks["last"].to_numpy()
    ends = np.unique(np.concatenate([times + 1e-4, first - margin]))
    for longest in (np.inf, np.ptp(times) / 4, -1):
        reach = np.maximum.accumulate(np.r_[-np.inf, np.where(last - first <= longest, last, -np.inf)])
        starts = np.maximum(ends, reach[first.searchsorted(ends, "right")]) + margin
        training, validating = times.searchsorted(ends), len(times) - times.searchsorted(starts)
        usable = np.minimum(training / (1 - share), validating / share)
        best = np.lexsort((ends - starts, training + validating, usable))[-1]
        if usable[best] >= _LEAST_USABLE * len(times):
            # Where tracks allow only an early cut, validation must not outgrow training.
            most = int(np.ceil(_MOST_EXCESS * training[best] * share / (1 - share)))
            return float(ends[best]), float(times[-most] if validating[best] > most else starts[best])
    return np.inf, np.inf


def all_runs(cameras: list[Footage]) -> pl.DataFrame:
    """Columns: file, split, start, end."""
    return pl.concat([footage.runs() for footage in cameras]).select(_RUN).sort("file", "start")


def choose_stills(cameras: list[Footage], most: int, validation: float) -> pl.DataFrame:
    """Columns: file, split, start, and an `end` that is the same."""
    busy = _ranked(pl.concat([each.in_splits(each.moments) for each in cameras]), validation)
    empty = _ranked(pl.concat([each.in_splits(_empty_moments(each)) for each in cameras]), validation)
    empty = empty.head(round(min(most * EMPTY_SHARE, len(busy) * EMPTY_SHARE / (1 - EMPTY_SHARE))))
    chosen = (table.select(*_RUN[:3], end="start") for table in (busy.head(most - len(empty)), empty))
    return pl.concat(chosen).sort("file", "start")


def choose_runs(cameras: list[Footage], most: int, validation: float) -> pl.DataFrame:
    """Columns: file, split, start, end. All that was seen if that has `most` frames, or else busy clips."""
    runs = pl.concat([footage.runs() for footage in cameras]).sort("file", "start")
    start, end, frames = pl.col("start"), pl.col("end"), (pl.col("end") - pl.col("start")) * pl.col("fps")
    if runs.select(frames.sum().round()).item() <= most:
        return runs.select(_RUN)
    moments = pl.concat([each.in_splits(each.moments) for each in cameras]).sort("file", "start")
    clips = moments.select("file", "label", at="start").join_asof(
        runs, left_on="at", right_on="start", by="file", check_sortedness=False
    )
    # A small set must still have room for a clip of each split.
    fewest = 1 / (min(validation, 1 - validation) or 1)
    length = pl.min_horizontal(CLIP_SECONDS, max(most // fewest, 1) / pl.col("fps"))
    slot = ((pl.col("at") - start) / length).floor()
    clips = clips.filter(pl.col("at") < end).with_columns(
        start=start + slot * length, end=pl.min_horizontal(end, start + (slot + 1) * length)
    )
    clips = _ranked(clips, validation).filter(frames.round(6).ceil().cum_sum() <= most).sort("file", "start")
    follows = (start == end.shift()) & (pl.col("file") == pl.col("file").shift())
    joined = clips.group_by(run=(~follows.fill_null(False)).cum_sum(), maintain_order=True)
    return joined.agg(pl.col("file", "split", "start").first(), end.last()).select(_RUN)


def _empty_moments(footage: Footage) -> pl.DataFrame:
    """Moments far from every track: of the scene alone, and of what was rejected."""
    index = pl.int_ranges(((pl.col("end") - pl.col("start")) / _EMPTY_APART_SECONDS).ceil().cast(pl.Int64))
    grid = footage.observed.with_columns(index=index).explode("index").drop_nulls("index")
    start = pl.col("start") + pl.col("index") * _EMPTY_APART_SECONDS
    grid = grid.select("file", start=start, time=start + pl.col("offset"), label=pl.lit("scene"))
    moments = pl.concat([grid, footage.rejected.select("file", "start", "time", label=pl.lit("rejected"))])
    times = moments["time"].to_numpy()
    reach = np.maximum.accumulate(np.r_[-np.inf, footage.tracks["last"].to_numpy()])
    begun = footage.tracks["first"].to_numpy().searchsorted(times + footage.margin)
    return moments.filter(reach[begun] < times - footage.margin)


def _ranked(table: pl.DataFrame, validation: float) -> pl.DataFrame:
    """Each moment once. However many of the first are taken, cameras and classes have had equal turns,
    the splits their shares, and each lies evenly over its time."""
    group = ("camera", "split", "label")
    table = table.unique([*group, "file", "start"]).sort("file", "start", "label")
    turn = ((pl.int_range(pl.len()) + 1) * _GOLDEN % 1).rank("ordinal").over(group)
    share = pl.when(pl.col("split") == "val").then(validation).otherwise(1 - validation)
    ordered = table.sort((turn - 1) / share, maintain_order=True)
    return ordered.unique(["file", "start"], keep="first", maintain_order=True)
