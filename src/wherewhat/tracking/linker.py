"""The first pass: linking each frame's boxes to those before, with no look ahead."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from wherewhat.compiled import kernel
from wherewhat.tracking.looks import LOOK_SIZE, unlikeness

PATIENCE_SECONDS = 1.0
"""A track that is not seen for this long ends; the second pass may join it to a later one."""
START_SCORE = 0.5
# Distances are in sizes of the object, the square root of its box's area.
JITTER = 0.12
FIRST_SPEED = 4.0
AGILITY = 1.0
GATE = 7.0
LOOK_WEIGHT = 1.5

# Columns of the state. Both axes share one Kalman covariance of position and velocity.
(
    _X,
    _Y,
    _LOG_W,
    _LOG_H,
    _VX,
    _VY,
    _PP,
    _PV,
    _VV,
    _BORN,
    _SEEN,
    _X0,
    _Y0,
    _TRAVEL,
    _HITS,
    _SCORE,
    _ID,
    _LOOK,
) = range(18)


class Linker:
    """Gives identities to the boxes of successive frames."""

    def __init__(self) -> None:
        self._state = np.zeros((0, _LOOK + LOOK_SIZE))
        self._seconds = 0.0
        self._started = 0

    def link(self, xyxy: np.ndarray, scores: np.ndarray, looks: np.ndarray, seconds: float) -> np.ndarray:
        """The identity of each box, from 1, or -1 for a weak box that continues no track."""
        state = self._state[self._state[:, _SEEN] >= self._seconds - PATIENCE_SECONDS]
        gains = _predict(state, xyxy, scores, looks, seconds - self._seconds)
        tracks, boxes = linear_sum_assignment(gains, maximize=True)
        linked = gains[tracks, boxes] > 0
        owners = np.full(len(xyxy), -1)
        owners[boxes[linked]] = tracks[linked]
        new = (owners < 0) & (scores >= START_SCORE)
        if count := int(new.sum()):
            owners[new] = len(state) + np.arange(count)
            state = np.concatenate([state, np.zeros((count, state.shape[1]))])
            state[-count:, _ID] = self._started + 1 + np.arange(count)
            self._started += count
        self._state, self._seconds = state, seconds
        return _correct(state, owners, xyxy, scores, looks, seconds)

    def history(self, identities: np.ndarray) -> np.ndarray:
        """For the identities just given, (3, n): age in seconds, farthest travel in sizes, recent score.

        All are 0 for the identity -1.
        """
        history, known = np.zeros((3, len(identities))), identities > 0
        tracks = self._state[self._state[:, _ID].searchsorted(identities[known])]
        history[:, known] = self._seconds - tracks[:, _BORN], tracks[:, _TRAVEL], tracks[:, _SCORE]
        return history


@kernel
def _predict(
    state: np.ndarray, xyxy: np.ndarray, scores: np.ndarray, looks: np.ndarray, elapsed: float
) -> np.ndarray:
    """Move every track on, and return what linking it to each box would gain, (tracks, boxes)."""
    gains = np.zeros((len(state), len(xyxy)))
    for i, track in enumerate(state):
        track[_X] += track[_VX] * elapsed
        track[_Y] += track[_VY] * elapsed
        track[_PP] += 2 * elapsed * track[_PV] + elapsed**2 * track[_VV] + AGILITY * elapsed**3 / 3
        track[_PV] += elapsed * track[_VV] + AGILITY * elapsed**2 / 2
        track[_VV] += AGILITY * elapsed
        spread = track[_PP] + JITTER**2
        for j in range(len(xyxy)):
            left, top, right, bottom = xyxy[j]
            width, height = max(right - left, 0.5), max(bottom - top, 0.5)
            area = max(np.exp(track[_LOG_W] + track[_LOG_H]), width * height)
            miss = (((left + right) / 2 - track[_X]) ** 2 + ((top + bottom) / 2 - track[_Y]) ** 2) / area
            reshape = (np.log(width) - track[_LOG_W]) ** 2 + (np.log(height) - track[_LOG_H]) ** 2
            # Heavy tails throughout: animals dart, and boxes jump when something covers them.
            cost = 2.5 * np.log1p(miss / spread / 3) + 0.5 * np.log(spread / JITTER**2)
            cost += 1.5 * np.log1p(reshape / 0.15) + LOOK_WEIGHT * np.log1p(
                unlikeness(track[_LOOK:], looks[j])
            )
            gains[i, j] = max(GATE - cost - 2 * (1 - scores[j]) - 1 / track[_HITS], 0)
    return gains


@kernel
def _correct(
    state: np.ndarray,
    owners: np.ndarray,
    xyxy: np.ndarray,
    scores: np.ndarray,
    looks: np.ndarray,
    seconds: float,
) -> np.ndarray:
    identities = np.full(len(owners), -1)
    for j, owner in enumerate(owners):
        if owner < 0:
            continue
        track = state[owner]
        left, top, right, bottom = xyxy[j]
        x, y = (left + right) / 2, (top + bottom) / 2
        if track[_HITS] == 0:
            track[_X] = track[_X0] = x
            track[_Y] = track[_Y0] = y
            track[_BORN] = seconds
            track[_PP], track[_VV] = JITTER**2, FIRST_SPEED**2
        else:
            to_place, to_speed = track[_PP] / (track[_PP] + JITTER**2), track[_PV] / (track[_PP] + JITTER**2)
            for place, speed, seen in ((_X, _VX, x), (_Y, _VY, y)):
                track[speed] += to_speed * (seen - track[place])
                track[place] += to_place * (seen - track[place])
            track[_VV] -= to_speed * track[_PV]
            track[_PV] *= 1 - to_place
            track[_PP] *= 1 - to_place
        track[_HITS] += 1
        rate = max(1 / track[_HITS], 0.4)
        track[_LOG_W] += rate * (np.log(max(right - left, 0.5)) - track[_LOG_W])
        track[_LOG_H] += rate * (np.log(max(bottom - top, 0.5)) - track[_LOG_H])
        track[_LOOK:] += max(1 / track[_HITS], 0.12) * (looks[j] - track[_LOOK:])
        size = np.exp((track[_LOG_W] + track[_LOG_H]) / 2)
        track[_TRAVEL] = max(track[_TRAVEL], np.hypot(track[_X] - track[_X0], track[_Y] - track[_Y0]) / size)
        track[_SCORE] += max(1 / track[_HITS], 0.2) * (scores[j] - track[_SCORE])
        track[_SEEN] = seconds
        identities[j] = track[_ID]
    return identities
