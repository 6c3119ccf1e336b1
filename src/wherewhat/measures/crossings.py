"""Line crossings by direction, with a dead band on either side of the line."""

from collections import defaultdict, deque
from math import hypot

import numpy as np
import polars as pl

from wherewhat.measures.layout import Size
from wherewhat.measures.paths import BORDER, DEAD_BAND, Paths

_LONGEST_WAIT = 120.0
"""Seconds for which something that is lost on a line may stand there: a red light."""
_LONGEST_OVERLAP = 1.0
_MOST_WAITING = 16


def crossings(paths: Paths, line: np.ndarray, picture: Size) -> pl.DataFrame:
    """The crossings of one line, and the tracks that begin or end in its dead band, for `settled`.

    Beside `Paths.table`: `row`; `right`, the side reached or headed for; `crossed`; and `loose`, which is
    "start", "end" or null, with that end's `loose_time`, `x`, `y` and `size`.
    """
    length = np.hypot(*(line[1] - line[0]))
    dx, dy = (line[1] - line[0]) / length
    x, y = paths.points[:, 0] - line[0, 0], paths.points[:, 1] - line[0, 1]
    offset = dx * y - dy * x
    right = offset >= 0
    # An end on the border goes on outside, where the foot of a cut box lies.
    open_ends = np.minimum(line, picture - line).min(1) <= BORDER
    lowest, highest = np.where(open_ends, (-np.inf, np.inf), (0, length))

    def on_segment(before: np.ndarray, after: np.ndarray, share: np.ndarray | float) -> np.ndarray:
        along = (1 - share) * (dx * x[before] + dy * y[before]) + share * (dx * x[after] + dy * y[after])
        return (along >= lowest) & (along <= highest)

    # A box jitters in proportion to its own side, so the band goes by its extent across the line.
    clear = offset**2 > paths.extents**2 @ (DEAD_BAND * np.array([dy, dx])) ** 2
    # The ends of a path take the side that they lie on, if it gets clear of the line at all.
    ends = np.concatenate([paths.firsts, paths.lasts])
    sided = clear.copy()
    sided[ends] = np.bincount(paths.owner[clear], minlength=len(paths.firsts))[paths.owner[ends]] > 0
    rows = np.flatnonzero(sided)
    turns = np.flatnonzero((np.diff(right[rows])) & ~paths.begins[rows[1:]])
    left_at, reached_at = rows[turns], rows[turns + 1]
    changes = np.flatnonzero(np.diff(right)) + 1
    over = changes[changes.searchsorted(reached_at, "right") - 1]
    through = on_segment(over - 1, over, offset[over - 1] / (offset[over - 1] - offset[over]))
    left_at, reached_at, over = left_at[through], reached_at[through], over[through]

    doubtful = np.concatenate([left_at[~clear[left_at]], reached_at[~clear[reached_at]]])
    short = np.setdiff1d(ends[sided[ends] & ~clear[ends] & on_segment(ends, ends, 0)], doubtful)
    at = np.concatenate([over, short])
    end = np.concatenate([np.where(clear[left_at], reached_at, left_at), short])
    crossed = np.arange(len(at)) < len(over)
    return paths.table(at).with_columns(
        row=at,
        right=right[at] == (crossed | paths.begins[end]),
        crossed=crossed,
        loose=pl.Series(["end", "start", None]).gather(np.where(clear[end], 2, paths.begins[end])),
        loose_time=paths.time[end],
        x=paths.points[end, 0],
        y=paths.points[end, 1],
        size=paths.size[end],
    )


def settled(found: pl.DataFrame) -> pl.DataFrame:
    """The crossings among the rows of `crossings` for each `line`.

    A track that ends on a line, and one that starts there and goes on the same way, make one crossing,
    whichever side of the line their ends lie on.
    """
    loose = found.with_row_index().drop_nulls("loose")
    loose = loose.sort(pl.col("loose_time") + _LONGEST_OVERLAP * (pl.col("loose") == "start"), "index")
    crossed = found["crossed"].to_numpy().copy()
    waiting: dict[tuple[str, bool], deque[tuple]] = defaultdict(lambda: deque(maxlen=_MOST_WAITING))
    columns = "line", "right", "loose", "index", "loose_time", "x", "y", "size"
    for line, right, kind, index, time, x, y, size in loose.select(columns).iter_rows():
        ended = waiting[line, right]
        if kind == "end":
            ended.appendleft((index, time, x, y))
            continue
        for earlier in ended:
            if time - earlier[1] <= _LONGEST_WAIT and hypot(x - earlier[2], y - earlier[3]) <= size:
                crossed[index] = not crossed[earlier[0]]
                ended.remove(earlier)
                break
    direction = pl.when("right").then(pl.lit("right")).otherwise(pl.lit("left"))
    return found.filter(crossed).with_columns(direction=direction).sort("time", "track", maintain_order=True)
