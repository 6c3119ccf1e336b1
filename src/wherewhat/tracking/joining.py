"""The second pass: joining fragments across the gaps between them."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment

from wherewhat.boxes import Boxes, Track, centres, sizes, touches_border
from wherewhat.tracking.finishing import finished

GAPS = (0.5, 1.5, 4.0, 30.0)
"""Seconds. Short gaps are closed first, so that longer ones are judged on better evidence."""
OVERLAP_SECONDS = 0.6
BORDER_GAP = 1.0
"""What left by the border and is back later than this counts as new."""
HEADING_SECONDS = 1.0
INERTIA_SECONDS = 2.0
JITTER = 0.2
WANDER = 0.25
GATE = 8.0
LOOK_WEIGHT = 2.0

_TIME, _X, _Y, _VX, _VY, _LOG_W, _LOG_H, _BORDER = range(8)


@dataclass
class _Chain:
    fragments: list[Track]
    head: np.ndarray
    tail: np.ndarray
    look: np.ndarray
    weight: float


class Joiner:
    """Takes fragments in order of time, and gives back tracks as soon as nothing can extend them.

    `size` is the picture's (width, height). It holds only the tracks of the last half minute.
    """

    def __init__(self, size: tuple[int, int], longest_gap: float = GAPS[-1]) -> None:
        self._size, self._longest_gap = size, longest_gap
        self._open: list[_Chain] = []

    def add(self, fragments: list[Track], until: float) -> list[Track]:
        """Add all fragments up to the time `until`."""
        self._open += [self._chain(fragment) for fragment in fragments]
        for gap in GAPS:
            self._join(min(gap, self._longest_gap))
        ended = [chain for chain in self._open if chain.tail[_TIME] < until - self._longest_gap]
        self._open = [chain for chain in self._open if chain.tail[_TIME] >= until - self._longest_gap]
        tracks = (finished(_whole(chain)) for chain in sorted(ended, key=lambda chain: chain.head[_TIME]))
        return [track for track in tracks if track is not None]

    def close(self) -> list[Track]:
        return self.add([], np.inf)

    def oldest_open_frame(self) -> float:
        """The first frame of the tracks that are still held, or infinity."""
        return min((chain.fragments[0].boxes.frame[0] for chain in self._open), default=np.inf)

    def _chain(self, fragment: Track) -> _Chain:
        boxes = fragment.boxes
        head, tail = self._end(boxes, 0), self._end(boxes, -1)
        return _Chain([fragment], head, tail, fragment.descriptor, float(boxes.confidence.sum()))

    def _end(self, boxes: Boxes, which: int) -> np.ndarray:
        """Time, place, velocity and size at the first or last box, from a line through those near it."""
        lag = boxes.seconds - boxes.seconds[which]
        near = np.abs(lag) <= max(HEADING_SECONDS, np.sort(np.abs(lag))[:3].max())
        lag, xyxy, weights = lag[near], boxes.xyxy[near], boxes.confidence[near] + 0.01
        design = np.c_[np.ones(len(lag)), lag]
        # Damping keeps two boxes a frame apart from claiming a wild speed.
        normal = (design.T * weights) @ design + np.diag([0, 0.005])
        place, velocity = np.linalg.solve(normal, (design.T * weights) @ centres(xyxy))
        border = touches_border(boxes.xyxy[which], self._size, 2)
        log_size = np.log(np.median(sizes(xyxy), axis=0) + 0.5)
        return np.array([boxes.seconds[which], *place, *velocity, *log_size, border])

    def _join(self, longest: float) -> None:
        chains = self._open
        if len(chains) < 2:
            return
        heads, tails = np.array([c.head for c in chains]), np.array([c.tail for c in chains])
        gap = heads[:, _TIME] - tails[:, _TIME, None]
        in_order = (heads[:, _TIME] > heads[:, _TIME, None]) & (tails[:, _TIME] > tails[:, _TIME, None])
        first, second = np.nonzero((gap > -OVERLAP_SECONDS) & (gap <= longest) & in_order)
        looks, weights = np.array([c.look for c in chains]), np.array([c.weight for c in chains])
        unlike = ((looks[first] - looks[second]) ** 2).mean(1)
        gains = np.zeros(gap.shape, np.float32)
        gains[first, second] = _gains(
            tails[first], heads[second], unlike, np.minimum(weights[first], weights[second])
        )
        links = [
            pair for pair in zip(*linear_sum_assignment(gains, maximize=True), strict=True) if gains[pair] > 0
        ]
        # Latest first, so that each chain is complete before it is appended to an earlier one.
        for before, after in sorted(links, key=lambda pair: -heads[pair[0], _TIME]):
            self._append(chains[before], chains[after])
        appended = {after for _, after in links}
        self._open = [chain for number, chain in enumerate(chains) if number not in appended]

    def _append(self, chain: _Chain, later: _Chain) -> None:
        total = chain.weight + later.weight
        chain.look = (chain.weight * chain.look + later.weight * later.look) / total
        chain.fragments, chain.weight = chain.fragments + later.fragments, total
        chain.head, chain.tail = (
            self._end(_merged(chain.fragments[:3]), 0),
            self._end(_merged(chain.fragments[-3:]), -1),
        )


def _gains(tails: np.ndarray, heads: np.ndarray, unlike: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """How much likelier each tail goes on as its head than not, in log odds."""
    gap = heads[:, _TIME] - tails[:, _TIME]
    size = np.exp(np.maximum(tails[:, _LOG_W] + tails[:, _LOG_H], heads[:, _LOG_W] + heads[:, _LOG_H]) / 2)[
        :, None
    ]
    step = (heads[:, _X : _Y + 1] - tails[:, _X : _Y + 1]) / size
    # A heading is kept for a while and then forgotten, forwards from the tail and back from the head.
    coast = (INERTIA_SECONDS * (1 - np.exp(-gap / INERTIA_SECONDS)))[:, None]
    leaving, arriving = tails[:, _VX : _VY + 1] / size * coast, heads[:, _VX : _VY + 1] / size * coast
    spread = JITTER**2 + WANDER**2 * np.abs(gap) + 0.03 * (leaving**2 + arriving**2).sum(1)
    miss = (((step - leaving) ** 2).sum(1) + ((step - arriving) ** 2).sum(1)) / 2
    reshape = ((heads[:, _LOG_W : _LOG_H + 1] - tails[:, _LOG_W : _LOG_H + 1]) ** 2).sum(1)
    cost = 3 * np.log1p(miss / spread / 4) + 0.8 * np.log(spread / JITTER**2) + 1.2 * np.log1p(reshape / 0.2)
    cost += LOOK_WEIGHT * np.log1p(unlike) + 2 / (1 + weight / 3)
    left = (np.maximum(tails[:, _BORDER], heads[:, _BORDER]) > 0) & (gap > BORDER_GAP)
    return np.where(left, 0, np.maximum(GATE - cost, 0))


def _merged(fragments: list[Track]) -> Boxes:
    """All boxes in order of frame; where fragments overlap, the surer one's."""
    boxes = Boxes.concatenate(fragment.boxes for fragment in fragments)
    order = np.lexsort((-boxes.confidence, boxes.frame))
    return boxes[order[np.unique(boxes.frame[order], return_index=True)[1]]]


def _whole(chain: _Chain) -> Track:
    clearest = max(chain.fragments, key=lambda fragment: fragment.boxes.confidence.sum())
    return Track(_merged(chain.fragments), chain.look.astype(np.float32), clearest.thumbnail)
