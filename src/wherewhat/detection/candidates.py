"""From a finder's proposals to distinct candidate boxes, each with the evidence for it."""

from dataclasses import dataclass

import numpy as np

from wherewhat.boxes import areas, clipped
from wherewhat.compiled import kernel
from wherewhat.detection.finder import Finder
from wherewhat.detection.prior import surprise

SAME_OBJECT = 0.5
PAPER_SAME_OBJECT = 0.3
MARGIN, SURPRISE, FILL, FRESH, CROWDED = range(5)
"""The evidence: the finder's margin; squared deviations from the size prior; share of the box that moves;
share of that which no better box holds; greatest overlap with a better box."""


Proposals = tuple[np.ndarray, np.ndarray, np.ndarray]
"""What `Finder.propose` gives."""


@dataclass
class Candidates:
    """Boxes (n, 4), best first, their `evidence` (n, 5), and the `pixels` of a whole object there."""

    xyxy: np.ndarray
    evidence: np.ndarray
    pixels: np.ndarray


def find_candidates(finder: Finder, picture: np.ndarray, blobs: np.ndarray) -> Candidates:
    """Search an evidence picture around its `blobs` and suppress all but the best box of each object."""
    return distinct(finder, finder.propose(picture, blobs), picture[2])


def distinct(finder: Finder, proposals: Proposals, mask: np.ndarray) -> Candidates:
    """The best box of each object, with the evidence that the motion `mask` gives for it."""
    boxes, scores, chosen = proposals
    if not len(boxes):
        return Candidates(np.zeros((0, 4), np.float32), np.zeros((0, 5), np.float32), np.zeros(0))
    same = SAME_OBJECT if finder.settings.fusion else PAPER_SAME_OBJECT
    shapes = finder.priors[chosen], finder.sides[chosen]
    xyxy, evidence, rows = _suppress(boxes, clipped(boxes, mask.shape[::-1]), scores, *shapes, mask, same)
    usual = finder.usual_areas(xyxy)[np.arange(len(rows)), chosen[rows]]
    return Candidates(xyxy, evidence, np.minimum(areas(xyxy), usual) * finder.fills[chosen[rows]])


@kernel
def overlap(a: np.ndarray, b: np.ndarray) -> float:
    shared = max(min(a[2], b[2]) - max(a[0], b[0]), 0) * max(min(a[3], b[3]) - max(a[1], b[1]), 0)
    return shared / ((a[2] - a[0]) * (a[3] - a[1]) + (b[2] - b[0]) * (b[3] - b[1]) - shared + 1e-9)


@kernel
def _suppress(
    whole: np.ndarray,
    boxes: np.ndarray,
    scores: np.ndarray,
    priors: np.ndarray,
    sides: np.ndarray,
    mask: np.ndarray,
    same: float,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    rows = np.empty(len(boxes), np.int64)
    kept, evidence = np.empty_like(boxes), np.zeros((len(boxes), 5), np.float32)
    gone, unclaimed, count = np.zeros(len(boxes), np.bool_), mask.copy(), 0
    for i in range(len(boxes)):
        if gone[i] or boxes[i, 2] - boxes[i, 0] < 1 or boxes[i, 3] - boxes[i, 1] < 1:
            continue
        # Near-identical poses vote on the box, which steadies it from frame to frame.
        box, votes = kept[count], 0.0
        box[:] = 0
        for j in range(i, len(boxes)):
            shared = 1.0 if j == i else overlap(boxes[i], boxes[j])
            if not gone[j] and shared > 0.6:
                weight = np.exp(3 * (scores[j] - scores[i]))
                votes += weight
                for k in range(4):
                    box[k] += weight * boxes[j, k]
            gone[j] |= shared > same
        box /= votes
        moving = fresh = 0
        left, top, right, bottom = int(box[0] + 0.5), int(box[1] + 0.5), int(box[2] + 0.5), int(box[3] + 0.5)
        for y in range(top, bottom):
            row, free = mask[y, left:right], unclaimed[y, left:right]
            for x in range(len(row)):
                moving += row[x]
                fresh += free[x]
            free[:] = 0
        size = whole[i, 2 + sides[i]] - whole[i, sides[i]]
        evidence[count, MARGIN] = scores[i]
        evidence[count, SURPRISE] = min(
            surprise(priors[i], (whole[i, 0] + whole[i, 2]) / 2, whole[i, 3], size) ** 2 / 4, 4
        )
        evidence[count, FILL] = moving / 255 / max((right - left) * (bottom - top), 1)
        evidence[count, FRESH] = fresh / max(moving, 1)
        for other in range(count):
            evidence[count, CROWDED] = max(evidence[count, CROWDED], overlap(box, kept[other]))
        rows[count] = i
        count += 1
    return kept[:count], evidence[:count], rows[:count]
