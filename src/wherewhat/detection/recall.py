"""Sparing the search: a blob that has only moved keeps the proposals that it had."""

from collections.abc import Callable

import numpy as np

from wherewhat.box_kernels import overlap
from wherewhat.compiled import kernel
from wherewhat.detection.candidates import SAME_OBJECT, Proposals
from wherewhat.detection.finder import MOST_PROPOSALS, Finder

PLAIN_SECONDS, OTHER_SECONDS = 0.6, 0.09
"""For how long: if the best proposal was plainly the blob itself, and if not, as in a group."""
PLAIN_OVERLAP, PLAIN_MARGIN, RIVAL_MARGIN = 0.7, 0.5, -0.5
"""A plain blob overlaps a proposal of this margin, and holds no other object that reaches the last."""
RESHAPING = 0.1
"""A blob is searched anew once its width or height has changed by this share of its longer side."""
SAME_BLOB = 0.3
"""The least overlap of a blob with itself a frame earlier."""
_WIDTH, _HEIGHT, _UNTIL = 4, 5, 6
"""After a blob's box: its size when it was searched, and until when that search holds."""
_MARGIN, _COMPONENT, _BLOB = 4, 5, 6
"""After a proposal's box."""


class Recall:
    """A finder with a memory of one camera's last frame. Give it frames in order of time."""

    def __init__(self, finder: Finder) -> None:
        self._finder = finder
        self._blobs, self._proposals = np.zeros((2, 0, 7))

    def propose(self, picture: Callable[[], np.ndarray], blobs: np.ndarray, seconds: float) -> Proposals:
        """As the finder's. The evidence `picture` is asked for only if a blob must be searched."""
        if self._finder.settings.search_everywhere:
            return self._finder.propose(picture(), blobs)
        self._blobs, kept, new = _follow(self._blobs, self._proposals, blobs, seconds)
        if len(new):
            found = _assign(*self._finder.propose(picture(), blobs[new]), self._blobs, new, seconds)
            kept = np.concatenate([kept, found])
            kept = kept[np.argsort(-kept[:, _MARGIN], kind="stable")[:MOST_PROPOSALS]]
        self._proposals = kept
        return (
            kept[:, :4].astype(np.float32),
            kept[:, _MARGIN].astype(np.float32),
            kept[:, _COMPONENT].astype(int),
        )


@kernel
def _follow(
    earlier: np.ndarray, proposals: np.ndarray, xyxy: np.ndarray, seconds: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The table of these blobs, the proposals that move on with them, and which blobs need a search."""
    blobs, heirs = np.empty((len(xyxy), 7)), np.full(len(earlier), -1)
    new, count = np.empty(len(xyxy), np.int64), 0
    for b, blob in enumerate(blobs):
        for side in range(4):
            blob[side] = xyxy[b, side]
        width, height = blob[2] - blob[0], blob[3] - blob[1]
        was, most = -1, SAME_BLOB
        for i, other in enumerate(earlier):
            shared = overlap(blob, other)
            if heirs[i] < 0 and shared > most:
                was, most = i, shared
        slack = RESHAPING * max(width, height)
        if (
            was >= 0
            and seconds < earlier[was, _UNTIL]
            and max(abs(width - earlier[was, _WIDTH]), abs(height - earlier[was, _HEIGHT])) <= slack
        ):
            heirs[was] = b
            for column in (_WIDTH, _HEIGHT, _UNTIL):
                blob[column] = earlier[was, column]
        else:
            blob[_WIDTH], blob[_HEIGHT], blob[_UNTIL] = width, height, seconds + OTHER_SECONDS
            new[count] = b
            count += 1
    moved, kept = np.empty_like(proposals), 0
    for proposal in proposals:
        was = int(proposal[_BLOB])
        b = heirs[was]
        if b >= 0:
            for side in range(4):
                low, high = side % 2, side % 2 + 2
                shift = (blobs[b, low] + blobs[b, high] - earlier[was, low] - earlier[was, high]) / 2
                moved[kept, side] = proposal[side] + shift
            moved[kept, _MARGIN], moved[kept, _COMPONENT] = proposal[_MARGIN], proposal[_COMPONENT]
            moved[kept, _BLOB] = b
            kept += 1
    return blobs, moved[:kept], new[:count]


@kernel
def _assign(
    xyxy: np.ndarray,
    margins: np.ndarray,
    components: np.ndarray,
    blobs: np.ndarray,
    searched: np.ndarray,
    seconds: float,
) -> np.ndarray:
    """The table of new proposals, each with the blob that it overlaps most. Plain blobs get more time."""
    proposals, best = np.empty((len(xyxy), 7)), np.full(len(blobs), -1)
    for i, proposal in enumerate(proposals):
        for side in range(4):
            proposal[side] = xyxy[i, side]
        host, most = searched[0], 0.0
        for b in searched:
            shared = overlap(proposal, blobs[b])
            if shared > most:
                host, most = b, shared
        proposal[_MARGIN], proposal[_COMPONENT], proposal[_BLOB] = margins[i], components[i], host
        if best[host] < 0:
            best[host] = i
            if most > PLAIN_OVERLAP and margins[i] > PLAIN_MARGIN:
                blobs[host, _UNTIL] = seconds + PLAIN_SECONDS
        elif margins[i] > RIVAL_MARGIN and overlap(proposal, proposals[best[host]]) < SAME_OBJECT:
            blobs[host, _UNTIL] = seconds + OTHER_SECONDS
    return proposals
