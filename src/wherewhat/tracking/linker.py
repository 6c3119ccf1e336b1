"""The first pass: linking each frame's boxes to those before, with no look ahead."""

from typing import TypeVar

import numpy as np
from scipy.optimize import linear_sum_assignment

from wherewhat.compiled import kernel
from wherewhat.tracking.looks import LOOK_SIZE, unlikeness

PATIENCE_SECONDS = 1.0
"""A track that is not seen for this long ends; the second pass may join it to a later one."""
LEFT_SHARE, REGROWTH, BORDER_PATIENCE_SECONDS = 0.35, 1.8, 0.2
"""Once only this share of an object is in view, its box may not grow back by more than this, and at
the border it is awaited only this long. Otherwise the next to come in there would take its identity."""
SURE = 0.5
LEAST_SCORE = 0.1
"""Boxes between this and SURE continue a track but start none."""
INSIDE = 0.6
"""A weak box with this share of itself in a sure one is a second opinion of the same object."""

# Distances are in sizes of the object, the square root of its box's area.
JITTER = 0.12
FIRST_SPEED = 4.0
AGILITY = 1.0

# The terms of a link's log odds.
GATE = 7.0
LOOK_WEIGHT = 1.5
WEAK = 3.0

Number = TypeVar("Number", float, np.ndarray)
TRACK = np.dtype(
    [
        *((name, "f8", 2) for name in ("place", "velocity", "log_size", "origin", "whole", "usual")),
        # Both axes share one Kalman covariance: of place, of place with velocity, and of velocity.
        *(
            (name, "f8")
            for name in ("pp", "pv", "vv", "born", "seen", "travel", "sliver", "odds", "recalled")
        ),
        ("hits", "i8"),
        ("identity", "i8"),
        ("look", "f8", LOOK_SIZE),
    ]
)


class Linker:
    """Gives identities to the boxes of successive frames. Given their `size`, it sees objects leave.

    Attributes
    ----------
    history : (2, n) for the last frame's boxes: the track's age in seconds, and the farthest it has been
        from its start in sizes. Both are 0 for a box without a track.
    """

    def __init__(self, size: tuple[int, int] | None = None) -> None:
        self._size = size
        self._tracks = np.zeros(0, TRACK)
        self._owners = np.zeros(0, int)
        self._seconds = 0.0
        self._started = 0
        self.history = np.zeros((2, 0))

    @property
    def is_idle(self) -> bool:
        """Whether no track is awaited, so that a frame without boxes changes nothing."""
        return not len(self._tracks)

    def link(self, xyxy: np.ndarray, scores: np.ndarray, looks: np.ndarray, seconds: float) -> np.ndarray:
        """The identity of each box, from 1, or -1 for a weak box that continues no track."""
        tracks, scores = self._tracks, scores.astype(np.float64, copy=False)
        if not (alive := tracks["seen"] >= self._seconds - PATIENCE_SECONDS).all():
            tracks = tracks[alive]
        gains = _predict(tracks, xyxy, scores, looks, seconds - self._seconds)
        rows, boxes = linear_sum_assignment(gains, maximize=True)
        linked = gains[rows, boxes] > 0
        owners = np.full(len(xyxy), -1)
        owners[boxes[linked]] = rows[linked]
        new = (owners < 0) & (scores >= SURE)
        if count := int(new.sum()):
            owners[new] = len(tracks) + np.arange(count)
            tracks = np.concatenate([tracks, np.zeros(count, TRACK)])
            tracks["identity"][-count:] = self._started + 1 + np.arange(count)
            self._started += count
        self._tracks, self._owners, self._seconds = tracks, owners, seconds
        identities, self.history = _correct(tracks, owners, xyxy, looks, seconds)
        if self._size:
            _end_leavers(tracks, owners, xyxy, *self._size)
        return identities


@kernel
def _predict(
    tracks: np.ndarray, xyxy: np.ndarray, scores: np.ndarray, looks: np.ndarray, elapsed: float
) -> np.ndarray:
    """Move every track on, and return what linking it to each box would gain, (tracks, boxes)."""
    gains = np.zeros((len(tracks), len(xyxy)))
    # Not a comprehension: with one in this function, Numba drops the writes to `track.place`.
    usable = scores >= SURE
    for j in np.flatnonzero(~usable):
        usable[j] = _stands_apart(int(j), xyxy, scores)
    for i, track in enumerate(tracks):
        for axis in range(2):
            track.place[axis] += track.velocity[axis] * elapsed
        track.pp += 2 * elapsed * track.pv + elapsed**2 * track.vv + AGILITY * elapsed**3 / 3
        track.pv += elapsed * track.vv + AGILITY * elapsed**2 / 2
        track.vv += AGILITY * elapsed
        spread = track.pp + JITTER**2
        for j in np.flatnonzero(usable):
            left, top, right, bottom = xyxy[j]
            width, height = max(right - left, 0.5), max(bottom - top, 0.5)
            if track.sliver and width * height > REGROWTH * track.sliver:
                continue
            area = max(np.exp(track.log_size[0] + track.log_size[1]), width * height)
            miss = ((left + right) / 2 - track.place[0]) ** 2 + ((top + bottom) / 2 - track.place[1]) ** 2
            reshape = unlike_shapes(np.log(width) - track.log_size[0], np.log(height) - track.log_size[1])
            # Heavy tails throughout: animals dart, and boxes jump when something covers them.
            cost = 2.5 * np.log1p(miss / area / spread / 3) + 0.5 * np.log(spread / JITTER**2)
            cost += 1.5 * np.log1p(reshape / 0.15) + LOOK_WEIGHT * np.log1p(unlikeness(track.look, looks[j]))
            gains[i, j] = max(GATE - cost - WEAK * (1 - scores[j]) - 1 / track.hits, 0)
    return gains


@kernel
def unlike_shapes(wider: Number, taller: Number) -> Number:
    """From the log ratios of two boxes' sides. Turning keeps the area, and counts for less than growing."""
    return 0.5 * (wider + taller) ** 2 + 0.1 * (wider - taller) ** 2


@kernel
def _stands_apart(weak: int, xyxy: np.ndarray, scores: np.ndarray) -> bool:
    left, top, right, bottom = xyxy[weak]
    for box in xyxy[scores >= SURE]:
        shared = max(min(right, box[2]) - max(left, box[0]), 0) * max(
            min(bottom, box[3]) - max(top, box[1]), 0
        )
        if shared > INSIDE * min((right - left) * (bottom - top), (box[2] - box[0]) * (box[3] - box[1])):
            return False
    return scores[weak] >= LEAST_SCORE


@kernel
def _correct(
    tracks: np.ndarray,
    owners: np.ndarray,
    xyxy: np.ndarray,
    looks: np.ndarray,
    seconds: float,
) -> tuple[np.ndarray, np.ndarray]:
    identities, history = np.full(len(owners), -1), np.zeros((2, len(owners)))
    for j in np.flatnonzero(owners >= 0):
        track, box = tracks[owners[j]], xyxy[j]
        track.hits += 1
        first = track.hits == 1
        to_place, to_velocity = track.pp / (track.pp + JITTER**2), track.pv / (track.pp + JITTER**2)
        for axis in range(2):
            miss = (box[axis] + box[axis + 2]) / 2 - track.place[axis]
            track.place[axis] += miss if first else to_place * miss
            track.velocity[axis] += to_velocity * miss
            side = np.log(max(box[axis + 2] - box[axis], 0.5))
            track.log_size[axis] += max(1 / track.hits, 0.4) * (side - track.log_size[axis])
        track.vv -= to_velocity * track.pv
        track.pv *= 1 - to_place
        track.pp *= 1 - to_place
        if first:
            track.born, track.pp, track.vv = seconds, JITTER**2, FIRST_SPEED**2
            track.origin[:] = track.place
        for k in range(LOOK_SIZE):
            track.look[k] += max(1 / track.hits, 0.12) * (looks[j, k] - track.look[k])
        away = np.hypot(track.place[0] - track.origin[0], track.place[1] - track.origin[1])
        track.travel = max(track.travel, away / np.exp((track.log_size[0] + track.log_size[1]) / 2))
        track.seen, identities[j] = seconds, track.identity
        history[0, j], history[1, j] = seconds - track.born, track.travel
    return identities, history


@kernel
def _end_leavers(tracks: np.ndarray, owners: np.ndarray, xyxy: np.ndarray, width: int, height: int) -> None:
    """Note the least `sliver` of each leaver, and shorten the wait by dating its sighting back."""
    for j in np.flatnonzero(owners >= 0):
        track = tracks[owners[j]]
        left, top, right, bottom = xyxy[j]
        cut_across, cut_down = left <= 1 or right >= width - 1, top <= 1 or bottom >= height - 1
        if not cut_across:
            track.whole[0] = right - left
        if not cut_down:
            track.whole[1] = bottom - top
        if right - left < LEFT_SHARE * track.whole[0] or bottom - top < LEFT_SHARE * track.whole[1]:
            area = max(right - left, 1) * max(bottom - top, 1)
            track.sliver = min(track.sliver, area) if track.sliver else area
        if cut_across or cut_down:
            track.seen -= PATIENCE_SECONDS - BORDER_PATIENCE_SECONDS
