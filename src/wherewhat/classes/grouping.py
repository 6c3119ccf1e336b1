"""Putting one camera's tracks into groups, as many as there are kinds."""

from collections.abc import Iterator

import numpy as np

from wherewhat.classes.likeness import evenly, fit_perspective, nearest, points_of

MOST_GROUPS = 24
APART = 1.2
"""Tracks that are further apart than this on average are never one group."""
_JOINS = 1.0
_CLEAR_GAP, _LEAST_SPLIT = 1.4, 4
_MOST_CLUSTERED, _ROUNDS = 1000, 3


def group_tracks(traits: np.ndarray, groups: np.ndarray, first: int = 1, least: int = 1) -> np.ndarray:
    """Return `groups`, (n,), with its zeros filled in as far as `MOST_GROUPS` allows.

    A track joins a group that it is close to. The others form new ones of at least `least` tracks, which are
    numbered from `first`, largest first. Each round clusters a sample of those left, so rare kinds are found.
    """
    points, groups = np.nan_to_num(points_of(traits, fit_perspective(traits))), groups.copy()
    _join(points, groups, np.flatnonzero(groups))
    earlier, number = len(np.unique(groups[groups > 0])), first
    for rounds_left in reversed(range(_ROUNDS)):
        left = np.flatnonzero(groups == 0)
        sample, room = evenly(left, _MOST_CLUSTERED), MOST_GROUPS - earlier - (number - first)
        whole = len(sample) == len(left)
        found = [rows for rows in _clusters(points[sample]) if len(rows) >= least]
        for rows in sorted(found, key=lambda rows: (-len(rows), min(rows)))[
            : room if whole else room // (rounds_left + 1)
        ]:
            groups[sample[rows]], number = number, number + 1
        if whole:
            break
        _join(points, groups, sample[groups[sample] > 0])
    return groups


def _join(points: np.ndarray, groups: np.ndarray, members: np.ndarray) -> None:
    left, members = np.flatnonzero(groups == 0), evenly(members, 2 * _MOST_CLUSTERED)
    which, distance = nearest(points[left], points[members])
    groups[left[distance <= _JOINS]] = groups[members[which[distance <= _JOINS]]]


def _clusters(points: np.ndarray) -> Iterator[list[int]]:
    """Average linkage, cut where two sides are far apart, or nearer but with a clear gap between them."""
    if len(points) < 2:
        yield from [[0]] * len(points)
        return
    from scipy.cluster.hierarchy import linkage, to_tree  # Only a scan needs it, and not each use of a model.

    waiting = [to_tree(linkage(points, "average"))]
    while waiting:
        node = waiting.pop()
        sides = [] if node.is_leaf() else [node.left, node.right]
        gap = all(side.count >= _LEAST_SPLIT and node.dist > _CLEAR_GAP * side.dist for side in sides)
        if node.dist > APART or (gap and node.dist > APART / 2):
            waiting += sides
        else:
            yield node.pre_order()
