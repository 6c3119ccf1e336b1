"""Weighing what the templates found against what moved.

A blob has the better box for an object that stands alone, and the only one for a shape that no
template knows. Templates split blobs that touch and join those that fell apart.
"""

import numpy as np

from wherewhat.box_kernels import is_cut, overlap
from wherewhat.compiled import kernel
from wherewhat.detection.candidates import Candidates
from wherewhat.motion import Blobs
from wherewhat.motion.blobs import SOLID

SAME_BOX = 0.55
LIKELY = 0.5
POSSIBLE = 0.15
MOSTLY = 0.8
AMONG_OTHERS = 0.95
"""However sure a template is, a box that no blob confirms may be off."""
BLOB_TRUST = 0.9
SOLID_DOUBT = 2.5
"""Taken from the log odds of a candidate that would split a solid blob."""
SPARE_ODDS = 0.3
"""Of a further candidate in a blob that one candidate already accounts for."""


def fuse(
    found: Candidates, chance: np.ndarray, blobs: Blobs, blob_chance: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Boxes, their scores, and the part of each score that is owed to a template.

    `chance` and `blob_chance` are the probabilities of candidates and blobs, each judged alone.
    """
    about_blobs = blobs.xyxy, blobs.area, blobs.solidity, blobs.labels, blob_chance
    return _fuse((-chance).argsort(kind="stable"), found.xyxy, chance, found.pixels, *about_blobs)


@kernel
def _fuse(
    order: np.ndarray,
    xyxy: np.ndarray,
    chance: np.ndarray,
    pixels: np.ndarray,
    blob_xyxy: np.ndarray,
    area: np.ndarray,
    solidity: np.ndarray,
    labels: np.ndarray,
    blob_chance: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    xyxy, chance = xyxy[order], chance[order]
    held, covered = _count_pixels(xyxy, chance >= POSSIBLE, labels, len(area))
    cut = np.array([is_cut(box, labels.shape[::-1]) for box in blob_xyxy])
    scores = _weigh(xyxy, chance, pixels[order], held, covered, blob_xyxy, area, solidity, cut, blob_chance)
    return np.concatenate((xyxy, blob_xyxy)), scores, np.concatenate((chance, np.zeros(len(area))))


@kernel
def _count_pixels(
    xyxy: np.ndarray, counts: np.ndarray, labels: np.ndarray, blobs: int
) -> tuple[np.ndarray, np.ndarray]:
    """Each blob's pixels in each box (boxes, blobs), and in any of the boxes that `counts` (blobs,)."""
    held, covered = np.zeros((len(xyxy), blobs + 1), np.int32), np.zeros(blobs + 1, np.int32)
    taken = np.zeros(labels.shape, np.bool_)
    for i, box in enumerate(xyxy):
        for y in range(np.uint64(box[1] + 0.5), np.uint64(box[3] + 0.5)):
            for x in range(np.uint64(box[0] + 0.5), np.uint64(box[2] + 0.5)):
                if labels[y, x]:
                    held[i, labels[y, x]] += 1
                    if counts[i] and not taken[y, x]:
                        taken[y, x] = True
                        covered[labels[y, x]] += 1
    return held[:, 1:], covered[1:]


@kernel
def _ramp(value: float, low: float, high: float) -> float:
    return min(max((value - low) / (high - low), 0.0), 1.0)


@kernel
def _with_odds(chance: float, factor: float) -> float:
    return chance * factor / (chance * factor + 1 - chance)


@kernel
def _weigh(
    xyxy: np.ndarray,
    chance: np.ndarray,
    pixels: np.ndarray,
    held: np.ndarray,
    covered: np.ndarray,
    blob_xyxy: np.ndarray,
    area: np.ndarray,
    solidity: np.ndarray,
    cut: np.ndarray,
    blob_chance: np.ndarray,
) -> np.ndarray:
    """Scores of the candidates, then of the blobs. A candidate that is a blob moves towards it."""
    scores = np.concatenate((chance, BLOB_TRUST * blob_chance))
    hosts = np.array([held[i].argmax() if len(area) else -1 for i in range(len(xyxy))], np.int64)
    for b, blob in enumerate(blob_xyxy):
        members = np.flatnonzero(hosts == b)
        # A solid blob is one object, unless the templates are very sure of several.
        odds = np.exp(-SOLID_DOUBT * _ramp(solidity[b], SOLID - 0.03, SOLID + 0.05))
        second = _with_odds(chance[members[1]], odds) if len(members) > 1 else 0.0
        own = len(xyxy) + b
        if len(members):
            best = members[0]
            box, shared = xyxy[best], overlap(xyxy[best], blob)
            alone = held[best, b] > MOSTLY * held[best].sum()
            whole = _ramp(area[b] / pixels[best], 0.55, 0.85)
            # Something in front of an object shortens one side. Both short means a smaller object,
            # and of one that the border cuts, a template can only guess how much is in view.
            smaller = (blob[2:] - blob[:2] < MOSTLY * (box[2:] - box[:2])).all()
            if alone and (smaller or cut[b]):
                whole = max(whole, _ramp(blob_chance[b], 0.1, 0.5))
            same = shared >= SAME_BOX or (held[best, b] > MOSTLY * area[b] and whole > 0.5)
            if same and (second < LIKELY or shared > MOSTLY):
                # A blob that reaches further may have caught a shadow. One that stops far short is right.
                shrink = 1.0 if cut[b] else 1 - 0.7 * _ramp(shared, 0.45, 0.7)
                for side in range(4):
                    inwards = (blob[side] > box[side]) == (side < 2)
                    box[side] += (shrink if inwards else 0.4) * whole * alone * (blob[side] - box[side])
                for other in members[1:]:
                    scores[other] = AMONG_OTHERS * _with_odds(chance[other], odds * SPARE_ODDS)
                scores[best], scores[own] = 1 - (1 - chance[best]) * (1 - scores[own] * (1 - second)), 0
                continue
        explained = _ramp(covered[b] / area[b], 0.3, 0.7)
        doubt = explained * second
        for i in range(len(xyxy)):
            holds_it = held[i, b] > 0.6 * area[b]
            if hosts[i] == b:
                scores[i] = (
                    AMONG_OTHERS * (0.3 + 0.7 * explained) * _with_odds(chance[i], 1.0 if holds_it else odds)
                )
            if holds_it:
                doubt = max(doubt, chance[i])
        scores[own] *= 1 - doubt
    return scores
