"""Exactly as many identities as an arena has animals, each with a position in every frame of a file."""

import numpy as np
import polars as pl

from wherewhat.measures.geometry import distance_to_outline, inside
from wherewhat.measures.layout import Layout
from wherewhat.measures.paths import Paths, sums

_JUMP_SECONDS = 0.5
"""What a jump of one object size between two tracks costs, in seconds of sure sighting."""
_WALL = 0.5
"""In object sizes: an animal that rears against the wall is still in its arena."""
_SUCCESSORS = 100
"""For each animal: how many of the next tracks may carry one on."""


def roster(layout: Layout) -> pl.DataFrame:
    """Columns: arena, animal (from 1 in each) and label, which names both."""
    rows = [
        (name, animal, f"{name} {animal}" if arena.animals > 1 else name)
        for name, arena in layout.arenas.items()
        for animal in range(1, arena.animals + 1)
    ]
    return pl.DataFrame(
        rows, schema={"arena": pl.String, "animal": pl.Int64, "label": pl.String}, orient="row"
    )


def reachable(layout: Layout) -> pl.DataFrame:
    """Columns: name, label. Each line and zone with the animals whose arena it lies at."""
    pairs = [
        (name, label)
        for arena, _, label in roster(layout).rows()
        for name, shape in (layout.lines | layout.zones).items()
        if _bounds_meet(shape, layout.arenas[arena].outline)
    ]
    return pl.DataFrame(pairs, schema={"name": pl.String, "label": pl.String}, orient="row")


def _bounds_meet(first: np.ndarray, second: np.ndarray) -> bool:
    return bool(((first.min(0) <= second.max(0)) & (second.min(0) <= first.max(0))).all())


def animals(tracks: Paths, file: int, layout: Layout) -> Paths:
    """The animals among one file's tracks. One that is never seen has no rows.

    `path` is `file * len(roster) + place in the roster`. A row that is filled in has the last `track` seen.
    """
    names, homes = roster(layout)["label"], _homes(tracks, layout)
    chains = [
        chain
        for number, arena in enumerate(layout.arenas.values())
        for chain in _chains(tracks, np.flatnonzero(homes == number), arena.animals)
    ]
    seen = [place for place, chain in enumerate(chains) if len(chain)]
    frames, seconds = _frames(tracks, file)
    sources = np.empty((len(seen), len(frames)), int)
    values = np.empty((4, *sources.shape))
    for number, place in enumerate(seen):
        rows = chains[place]
        sources[number] = rows[(tracks.frame[rows].searchsorted(frames, "right") - 1).clip(0)]
        for value, known in zip(values, (*tracks.points[rows].T, *tracks.extents[rows].T), strict=True):
            value[number] = np.interp(frames, tracks.frame[rows], known)
    source, frames, boxes = sources.ravel(), np.tile(frames, len(seen)), values.reshape(4, -1).T
    return Paths(
        tracks.calendar,
        path=np.repeat(file * len(names) + np.array(seen, int), len(seconds)),
        track=tracks.track[source],
        file=tracks.file[source],
        frame=frames,
        seconds=np.tile(seconds, len(seen)),
        points=boxes[:, :2],
        extents=boxes[:, 2:],
        confidence=tracks.confidence[source],
        observed=tracks.observed[source] & (tracks.frame[source] == frames),
        labels=names.gather(seen),
    )


def _homes(tracks: Paths, layout: Layout) -> np.ndarray:
    """The number of the arena in which each row lies, or -1."""
    homes = np.full(len(tracks), -1)
    for number, arena in enumerate(layout.arenas.values()):
        homes[inside(tracks.points, arena.outline)] = number
    outside = np.flatnonzero(homes < 0)
    nearest = _WALL * tracks.size[outside]
    for number, arena in enumerate(layout.arenas.values()):
        distance = distance_to_outline(tracks.points[outside], arena.outline)
        homes[outside[distance < nearest]] = number
        nearest = np.minimum(nearest, distance)
    return homes


def _chains(tracks: Paths, rows: np.ndarray, count: int) -> list[np.ndarray]:
    """The rows of each animal: `count` chains of tracks with the most sighting and the least jumping.

    That is a flow of least cost, solved as a matching: each animal's source and each track's end picks a
    track's start or a sink. A track that picks itself is left out.
    """
    from scipy.sparse import csr_array  # Only arenas pay for this import.
    from scipy.sparse.csgraph import min_weight_full_bipartite_matching

    if not len(rows):
        return [rows] * count
    frames, points, size = tracks.frame[rows], tracks.points[rows], np.median(tracks.size[rows])
    evidence = (tracks.confidence * tracks.lasting * tracks.observed)[rows] + 1e-6
    firsts = np.flatnonzero((np.diff(tracks.path[rows], prepend=-1) != 0) | (np.diff(rows, prepend=-2) > 1))
    lasts = np.append(firsts[1:], len(rows)) - 1
    # Rising over all rows, so that one search finds a frame within any piece.
    stride = frames.max() + 2
    keys = np.repeat(np.arange(len(firsts)), lasts - firsts + 1) * stride + frames

    def taking_over(earlier: np.ndarray, later: np.ndarray) -> np.ndarray:
        return keys.searchsorted(later * stride + frames[lasts[earlier]], "right")

    earlier, later = _successions(frames[firsts], frames[lasts], _SUCCESSORS * count)
    entry = taking_over(earlier, later)
    jumps = np.hypot(*(points[entry] - points[lasts[earlier]]).T) / size
    pieces, ends = np.arange(len(firsts)), len(firsts) + np.arange(count)
    each_piece, each_end = np.tile(pieces, count), ends.repeat(len(pieces))
    choices = [
        (earlier, later, _JUMP_SECONDS * jumps - sums(evidence, entry, lasts[later])),
        (each_end, each_piece, -sums(evidence, firsts, lasts)[each_piece]),
        (each_piece, each_end, np.zeros(len(each_end))),
        (pieces, pieces, np.zeros(len(pieces))),
        (ends, ends, np.zeros(count)),
    ]
    pickers, picked, costs = map(np.concatenate, zip(*choices, strict=True))
    # Whole numbers above 0: the solver reads 0 as no edge, and may loop for ever on rounding errors.
    costs = (1000 * (costs - costs.min())).round() + 1
    graph = csr_array((costs, (pickers.astype(np.int32), picked.astype(np.int32))))
    following = min_weight_full_bipartite_matching(graph)[1]

    chains = []
    for source in ends:
        parts, before, piece = [rows[:0]], None, following[source]
        while piece < len(pieces):
            first = firsts[piece] if before is None else taking_over(before, piece)
            parts.append(rows[first : lasts[piece] + 1])
            before, piece = piece, following[piece]
        chains.append(np.concatenate(parts))
    return sorted(chains, key=lambda chain: chain[0] if len(chain) else len(tracks))


def _successions(starts: np.ndarray, ends: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray]:
    """Pairs of pieces of which the second goes on after the first has ended, among the next to start."""
    order = starts.argsort(kind="stable")
    nearby = starts[order].searchsorted(ends)[:, None] + np.arange(
        -min(most // 10, len(order)), min(most, len(order))
    )
    earlier, column = np.nonzero((nearby >= 0) & (nearby < len(order)))
    later = order[nearby[earlier, column]]
    possible = (starts[later] >= starts[earlier]) & (ends[later] > ends[earlier])
    return earlier[possible], later[possible]


def _frames(tracks: Paths, file: int) -> tuple[np.ndarray, np.ndarray]:
    """The number and time of each frame observed. Those without a box are timed by their neighbours."""
    known, rows = np.unique(tracks.frame, return_index=True)
    times, watched = tracks.seconds[rows], tracks.calendar.observed.filter(file=file)
    if not len(known) or watched.is_empty():
        return known, times
    fps = tracks.calendar.files.filter(file=file)["fps"].item()
    starts, ends = watched["start"].to_numpy(), watched["end"].to_numpy()
    first = max(known[0] - max(round((times[0] - starts[0]) * fps), 0), 0)
    frames = np.arange(first, known[-1] + max(round((ends[-1] - times[-1]) * fps), 1))
    seconds = np.interp(frames, known, times) + (frames - frames.clip(known[0], known[-1])) / fps
    middles = seconds + 0.5 / fps
    kept = (starts.searchsorted(middles, "right") > ends.searchsorted(middles)) | np.isin(frames, known)
    return frames[kept], seconds[kept].clip(0)
