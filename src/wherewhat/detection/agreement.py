"""Tallies of how far motion, the finder and the tracks agree. They add up over frames, units and files."""

import cv2
import numpy as np

from wherewhat.boxes import Boxes, overlaps
from wherewhat.motion import Motion
from wherewhat.tracking import SURE

_SAME_BOX = 0.5


def frame_agreement(motion: Motion, sure: np.ndarray, support: np.ndarray) -> dict[str, int]:
    """Of one frame's `sure` boxes, (n, 4) in working pixels. `support` is how sure the finder was of each."""
    if not len(motion.blobs) and not len(sure):
        return {}
    unboxed = motion.mask.copy()
    for left, top, right, bottom in np.maximum(sure + 0.5, 0).astype(int).tolist():
        unboxed[top:bottom, left:right] = 0
    moving, known = cv2.countNonZero(motion.mask), support >= SURE
    return {
        "busy frames": 1,
        "shifted frames": int(motion.shift is not None),
        "moving pixels": moving,
        "boxed pixels": moving - cv2.countNonZero(unboxed),
        "sure boxes": len(sure),
        "known boxes": int(known.sum()),
        "agreed boxes": int((overlaps(sure[known], motion.blobs.xyxy) >= _SAME_BOX).any(1).sum()),
    }


def track_agreement(boxes: Boxes) -> dict[str, int]:
    """Of a finished track, or a part of one."""
    return {
        "tracked sure boxes": int((boxes.observed & (boxes.confidence >= SURE)).sum()),
        "track boxes": len(boxes),
        "seen track boxes": int(boxes.observed.sum()),
    }
