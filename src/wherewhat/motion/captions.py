"""Finding burnt-in text that changes, such as a clock."""

import cv2
import numpy as np

from wherewhat.boxes import areas, intersections

_STROKE = 45
_TALLEST = 0.1


def find_captions(lumas: np.ndarray) -> np.ndarray:
    """Boxes, (n, 4), of the lines of text that change between `lumas` (samples, h, w).

    A line is a low, wide run of sharp strokes that is always there. It changes if its pixels
    flip while the rows just above and below stay as they were, which no passing object does.
    """
    height = lumas.shape[1]
    across = np.ones((1, max(height // 24, 5) | 1), np.uint8)
    presence = np.zeros(lumas.shape[1:], np.float32)
    for luma in lumas:
        strokes = cv2.morphologyEx(luma, cv2.MORPH_GRADIENT, np.ones((1, 3), np.uint8)) > _STROKE
        presence += cv2.morphologyEx(strokes.view(np.uint8), cv2.MORPH_CLOSE, across)
    always = cv2.morphologyEx(
        (presence > 0.6 * len(lumas)).view(np.uint8), cv2.MORPH_OPEN, np.ones((3, 2 * across.size + 1))
    )
    captions = []
    for left, top, wide, tall, area in cv2.connectedComponentsWithStats(always)[2][1:]:
        if tall > _TALLEST * height or wide < 2.5 * tall or area < 0.5 * wide * tall:
            continue
        box = np.maximum([left - tall, top - 2, left + wide + tall, top + tall + 2], 0)
        first = max(box[1] - 3, 0)
        strip = lumas[:, first : box[3] + 3, box[0] : box[2]].astype(np.int16)
        flips = (np.abs(np.diff(strip, axis=0)) > _STROKE).sum(2)
        inside = flips[:, box[1] - first : box[3] - first].sum(1)
        if ((inside >= 4) & (inside == flips.sum(1))).sum() >= 2:
            captions.append(box)
    return np.array(captions, np.float32).reshape(-1, 4)


def within_captions(xyxy: np.ndarray, captions: np.ndarray) -> np.ndarray:
    """Which of the boxes lie in burnt-in text."""
    return intersections(xyxy, captions).sum(1) >= 0.75 * areas(xyxy)
