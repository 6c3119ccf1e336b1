"""From a finder's proposals to distinct candidate boxes, each with the evidence for it."""

from dataclasses import dataclass

import numpy as np

from wherewhat.box_kernels import overlap
from wherewhat.boxes import clipped
from wherewhat.compiled import kernel
from wherewhat.detection.finder import Finder
from wherewhat.detection.prior import surprise, usual_areas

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
    shapes = finder.priors, finder.sides, finder.extents, finder.fills
    return Candidates(
        *_suppress(boxes, clipped(boxes, mask.shape[::-1]), scores, chosen, *shapes, mask, same)
    )


@kernel
def _suppress(
    whole: np.ndarray,
    boxes: np.ndarray,
    scores: np.ndarray,
    chosen: np.ndarray,
    priors: np.ndarray,
    sides: np.ndarray,
    extents: np.ndarray,
    fills: np.ndarray,
    mask: np.ndarray,
    same: float,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    pixels = np.empty(len(boxes))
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
        kind = chosen[i]
        size = whole[i, 2 + sides[kind]] - whole[i, sides[kind]]
        evidence[count, MARGIN] = scores[i]
        evidence[count, SURPRISE] = min(
            surprise(priors[kind], (whole[i, 0] + whole[i, 2]) / 2, whole[i, 3], size) ** 2 / 4, 4
        )
        evidence[count, FILL] = moving / 255 / max((right - left) * (bottom - top), 1)
        evidence[count, FRESH] = fresh / max(moving, 1)
        for other in range(count):
            evidence[count, CROWDED] = max(evidence[count, CROWDED], overlap(box, kept[other]))
        usual = usual_areas(kept[count : count + 1], priors, extents)[0, kind]
        pixels[count] = min((box[2] - box[0]) * (box[3] - box[1]), usual) * fills[kind]
        count += 1
    return kept[:count], evidence[:count], pixels[:count]
