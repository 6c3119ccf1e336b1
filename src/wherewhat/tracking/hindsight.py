"""Correcting a frame's boxes by the past of their tracks. No later frame has a say."""

import numpy as np

from wherewhat.box_kernels import is_cut, overlap
from wherewhat.compiled import kernel
from wherewhat.tracking.finishing import LEAST_TRAVEL
from wherewhat.tracking.linker import Linker

MEMORY_SECONDS = 0.6
MOST_ODDS = 5.0
PAST_SHARE = 0.5
"""Of a box's log odds. Objects do not flicker, and false boxes do."""
STRIDING = 0.7
"""Widths a second."""
UPRIGHT, FULL_STRIDE, MOST_REGROWTH, STEADY_HEIGHT = 0.7, 0.15, 0.35, 0.1
"""Log ratios. A box between two strides is widened to a full one, above its mean, while it stays upright."""

# Taken from the log odds.
OPTIMISM = 0.5
"""They were fitted on collages, which are cleaner than real frames."""
CUT, MOST_WHEN_CUT = 1.0, 3.0
"""At the border, where a sliver has no telling shape."""
UNPROVEN, LINGER_SECONDS = 3.0, 1.0
"""For a blob that the finder does not know, once it has lingered without travelling."""
HIDDEN, HIDDEN_PER_SECOND = 2.5, 3.0

PROVEN_TRAVEL = 2.0
SAME_BOX = 0.6


class Hindsight(Linker):
    """A linker that also corrects the boxes which it has just linked. `size` is the picture's."""

    _size: tuple[int, int]

    def revised(
        self, xyxy: np.ndarray, scores: np.ndarray, support: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Better boxes and scores. `support` is how sure the finder was of each box."""
        return _revise(self._tracks, self._owners, xyxy, scores, support, self._seconds, *self._size)

    def hidden(self, seen: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Boxes, scores and identities of the tracks that got no box, unless they would lie on one `seen`."""
        return _hidden(self._tracks, seen, self._seconds, *self._size)


@kernel
def _hidden(
    tracks: np.ndarray, seen: np.ndarray, seconds: float, width: int, height: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    xyxy, scores = np.empty((len(tracks), 4), np.float32), np.empty(len(tracks))
    identities, count = np.empty(len(tracks), np.int64), 0
    for track in tracks:
        box = xyxy[count]
        for axis in range(2):
            half = np.exp(track.usual[axis]) / 2
            box[axis], box[axis + 2] = track.place[axis] - half, track.place[axis] + half
        apart = track.recalled < seconds and not is_cut(box, (width, height))
        for other in seen:
            apart = apart and overlap(box, other) < SAME_BOX
        if apart:
            doubt = HIDDEN_PER_SECOND * (seconds - track.recalled)
            doubt += HIDDEN + 2 * max(1 - track.travel / PROVEN_TRAVEL, 0)
            scores[count] = 1 / (1 + np.exp(doubt - min(track.odds, HIDDEN + 0.5)))
            identities[count] = track.identity
            count += 1
    return xyxy[:count], scores[:count], identities[:count]


@kernel
def _revise(
    tracks: np.ndarray,
    owners: np.ndarray,
    xyxy: np.ndarray,
    scores: np.ndarray,
    support: np.ndarray,
    seconds: float,
    width: int,
    height: int,
) -> tuple[np.ndarray, np.ndarray]:
    boxes, revised = xyxy.copy(), np.empty(len(xyxy))
    for j in range(len(xyxy)):
        box, score = boxes[j], min(scores[j], 0.9999)
        cut = is_cut(box, (width, height))
        odds = np.log(score / (1 - score))
        if owners[j] >= 0:
            track, present = tracks[owners[j]], min(odds, MOST_ODDS)
            rate = 1.0 if track.hits == 1 else 1 - np.exp((track.recalled - seconds) / MEMORY_SECONDS)
            odds += PAST_SHARE * (track.odds - present)
            track.odds += (0.5 if track.hits == 1 else rate) * (present - track.odds)
            track.recalled = seconds
            idle = min((seconds - track.born) / LINGER_SECONDS, 1) * max(1 - track.travel / LEAST_TRAVEL, 0)
            odds -= UNPROVEN * (1 - support[j]) * idle
            wide, tall = np.log(box[2] - box[0] + 0.1), np.log(box[3] - box[1] + 0.1)
            track.usual[0] += rate * (wide - track.usual[0])
            track.usual[1] += rate * (tall - track.usual[1])
            # Unless its height changes too, as when it turns or sinks behind something.
            strides = abs(track.velocity[0]) > STRIDING * (box[2] - box[0])
            if strides and not cut and abs(track.usual[1] - tall) < STEADY_HEIGHT:
                short = max(min(min(track.usual[0] + FULL_STRIDE, tall - UPRIGHT) - wide, MOST_REGROWTH), 0)
                growth = (box[2] - box[0]) * (np.exp(short) - 1) / 2
                box[0], box[2] = box[0] - growth, box[2] + growth
        revised[j] = 1 / (1 + np.exp(OPTIMISM - (min(odds - CUT, MOST_WHEN_CUT) if cut else odds)))
    return boxes, revised
