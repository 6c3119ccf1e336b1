"""The second pass: joining fragments across the gaps between them."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import linear_sum_assignment

from wherewhat.boxes import Boxes, Track, areas, centres, shared_areas, sizes, touches_border
from wherewhat.tracking.finishing import finished
from wherewhat.tracking.linker import SURE, unlike_shapes
from wherewhat.tracking.signs import doubt

GAPS = (0.5, 1.5, 4.0, 30.0)
"""Seconds. Short gaps are closed first, so that longer ones are judged on better evidence."""
OVERLAP_SECONDS = 0.6
BORDER_GAP, TURN_SPEED = 1.0, 0.25
"""What left by the border counts as new if it is back later than this, or heading the other way."""
REACH = 2.0
"""A gap is at most this many times as long as the briefer side was seen, unless the object stayed put."""
MOST_DOUBT, MOST_FRAGMENT_DOUBT = 1.0, 1.4
"""A fragment may show only a poor part of an object, so it goes before joining only if it is far worse."""

# How an object moves unseen. Distances are in its sizes.
HEADING_SECONDS = 1.0
INERTIA_SECONDS = 2.0
JITTER = 0.2
WANDER = 0.25

# The terms of a join's log odds.
GATE = 8.0
LOOK_WEIGHT = 3.0
PERMANENCE = 4.0

# Two chains are one object if, in TOGETHER of their common frames, one lies INSIDE the other (where
# NESTED_SHARE of its life falls in that time) or their boxes MATCH.
TOGETHER, INSIDE, NESTED_SHARE, MATCH = 0.75, 0.5, 0.8, 0.4
MOST_LARGER = 6.0
"""What is far smaller than a box that it lies in, like a walker before a bus, is an object of its own."""
_END_BOXES = 240

_TIME, _X, _Y, _VX, _VY, _LOG_W, _LOG_H, _BORDER = range(8)


@dataclass(eq=False)
class _Chain:
    """Fragments joined so far. `weight` is the seconds for which it was seen, counted by score."""

    track: Track
    head: np.ndarray
    tail: np.ndarray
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
        sure = (part for fragment in fragments for part in _sure_parts(fragment))
        self._open += [self._chain(part) for part in sure if doubt(part, self._size) < MOST_FRAGMENT_DOUBT]
        for gap in GAPS:
            self._join(min(gap, self._longest_gap))
            if gap > GAPS[0]:
                self._merge_doubles()
        ended = [chain for chain in self._open if chain.tail[_TIME] < until - self._longest_gap]
        self._open = [chain for chain in self._open if chain.tail[_TIME] >= until - self._longest_gap]
        ended.sort(key=lambda chain: chain.head[_TIME])
        tracks = (finished(chain.track) for chain in ended if doubt(chain.track, self._size) < MOST_DOUBT)
        return [track for track in tracks if track is not None]

    def close(self) -> list[Track]:
        return self.add([], np.inf)

    def oldest_open_frame(self) -> float:
        """The first frame of the tracks that are still held, or infinity."""
        return min((chain.track.boxes.frame[0] for chain in self._open), default=np.inf)

    def _chain(self, track: Track) -> _Chain:
        boxes = track.boxes
        period = np.ptp(boxes.seconds) / max(np.ptp(boxes.frame), 1)
        return _Chain(
            track, self._end(boxes, 0), self._end(boxes, -1), float(boxes.confidence.sum() * period)
        )

    def _end(self, boxes: Boxes, which: int) -> np.ndarray:
        """Time, place, velocity and size at the first or last box, from a line through those near it."""
        boxes = boxes[-_END_BOXES:] if which else boxes[:_END_BOXES]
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
        looks, weights = np.array([c.track.descriptor for c in chains]), np.array([c.weight for c in chains])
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
            chains[before] = self._united(chains[before], chains[after])
        appended = {after for _, after in links}
        self._open = [chain for number, chain in enumerate(chains) if number not in appended]

    def _merge_doubles(self) -> None:
        """Make one of two chains that were never seen apart, such as a body and the same with its tail."""
        chains = sorted(self._open, key=lambda chain: -chain.weight)
        spans = np.array([(chain.head[_TIME], chain.tail[_TIME]) for chain in chains]).reshape(-1, 2)
        ranges = np.array([_range_of(chain.track.boxes) for chain in chains]).reshape(-1, 4)
        gone = np.zeros(len(chains), bool)
        for lighter in range(len(chains) - 1, 0, -1):
            together = (spans[:lighter, 0] <= spans[lighter, 1]) & (spans[:lighter, 1] >= spans[lighter, 0])
            for heavier in np.flatnonzero(together & (shared_areas(ranges[:lighter], ranges[lighter]) > 0)):
                if _never_apart(chains[heavier].track.boxes, chains[lighter].track.boxes):
                    chains[heavier], gone[lighter] = self._united(chains[heavier], chains[lighter]), True
                    spans[heavier] = chains[heavier].head[_TIME], chains[heavier].tail[_TIME]
                    ranges[heavier] = _range_of(chains[heavier].track.boxes)
                    break
        self._open = [chain for chain, merged in zip(chains, gone, strict=True) if not merged]

    def _united(self, first: _Chain, second: _Chain) -> _Chain:
        """Where both have a frame, the box of the one that was seen for longer is kept."""
        main, other = (first, second) if first.weight >= second.weight else (second, first)
        boxes = Boxes.concatenate([main.track.boxes, other.track.boxes])
        share = other.weight / (main.weight + other.weight + 1e-9)
        look = main.track.descriptor + np.float32(share) * (other.track.descriptor - main.track.descriptor)
        signs = main.track.signs + np.float32(share) * (other.track.signs - main.track.signs)
        return self._chain(
            Track(boxes[np.unique(boxes.frame, return_index=True)[1]], look, main.track.thumbnail, signs)
        )


def _sure_parts(fragment: Track) -> list[Track]:
    """The fragment without its weak ends, on which it may have wandered off its object."""
    sure = np.flatnonzero(fragment.boxes.confidence >= SURE)
    return [replace(fragment, boxes=fragment.boxes[sure[0] : sure[-1] + 1])] if len(sure) else []


def _range_of(boxes: Boxes) -> np.ndarray:
    """The one box that holds them all."""
    return np.concatenate([boxes.xyxy[:, :2].min(0), boxes.xyxy[:, 2:].max(0)])


def _never_apart(heavier: Boxes, lighter: Boxes) -> bool:
    """Whether `lighter` lies on `heavier`, or on the way across its gaps, for as long as both last."""
    during = lighter[(lighter.frame >= heavier.frame[0]) & (lighter.frame <= heavier.frame[-1])]
    if not len(during):
        return False
    ours, theirs = during.xyxy, heavier.at(during.frame)
    if np.median(areas(theirs) / areas(ours)) > MOST_LARGER:
        return False
    # One that also lives on its own may only have passed behind, so it must match the whole box.
    nested = len(during) >= NESTED_SHARE * len(lighter)
    compared = np.minimum(areas(ours), areas(theirs)) if nested else np.maximum(areas(ours), areas(theirs))
    return bool(np.mean(shared_areas(ours, theirs) > (INSIDE if nested else MATCH) * compared) >= TOGETHER)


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
    reshape = unlike_shapes(heads[:, _LOG_W] - tails[:, _LOG_W], heads[:, _LOG_H] - tails[:, _LOG_H])
    cost = 3 * np.log1p(miss / spread / 4) + 0.8 * np.log(spread / JITTER**2) + 1.2 * np.log1p(reshape / 0.2)
    cost += LOOK_WEIGHT * np.log1p(unlike) + 2 / (1 + weight / 0.4)
    # Something well seen does not vanish in the middle of the picture while its like appears beside it.
    at_border = np.maximum(tails[:, _BORDER], heads[:, _BORDER])
    cost -= PERMANENCE * (1 - at_border) * np.minimum(weight, 1) * np.exp(-np.abs(gap) / GAPS[0])
    out, back = tails[:, _VX : _VY + 1] / size, heads[:, _VX : _VY + 1] / size
    left = (at_border > 0) & ((gap > BORDER_GAP) | ((out * back).sum(1) < -(TURN_SPEED**2)))
    stayed = ((step**2).sum(1) < 0.5**2) & (weight > 1)
    return np.where(left | ((gap > GAPS[0] + REACH * weight) & ~stayed), 0, np.maximum(GATE - cost, 0))
