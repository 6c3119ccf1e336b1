"""Dropping a component that is only several objects side by side.

People who walk together make blobs as steady as any, and so a peak of their own in the histogram
of aspect ratios. The paper keeps it, and then reports every such group as one object.
"""

import numpy as np

from wherewhat.boxes import areas, intersections
from wherewhat.detection.candidates import FRESH, MARGIN, find_candidates
from wherewhat.detection.component import Component
from wherewhat.detection.learning.lessons import Lesson, matching_component
from wherewhat.detection.search import Templates

GROUP_SHARE = 0.35
MEMBER_MARGIN = -0.5
LEAST_BULK = 1.3
"""A blob with no more pixels than this many objects is one of them turned, like a fish seen lengthwise."""


def is_group(component: Component, single: Templates, lessons: list[Lesson]) -> bool:
    """Whether `single` finds two or more objects in many of the blobs that `component` would learn from."""
    verdicts = []
    for lesson in lessons:
        own = lesson.blobs[matching_component(lesson.blobs, [component]) == 0]
        if len(own):
            found = find_candidates(single, lesson.picture, own)
            members = found.xyxy[
                (found.evidence[:, MARGIN] > MEMBER_MARGIN) & (found.evidence[:, FRESH] > 0.5)
            ]
            several = (intersections(own, members) > 0.7 * areas(members)).sum(1) >= 2
            verdicts += list(several & (_bulk(own, lesson, single) > LEAST_BULK))
    return bool(verdicts) and bool(np.mean(verdicts) > GROUP_SHARE)


def _bulk(xyxy: np.ndarray, lesson: Lesson, single: Templates) -> np.ndarray:
    """The moving pixels in each box, over those of one object at its place."""
    pixels = [np.count_nonzero(lesson.picture[2, y0:y1, x0:x1]) for x0, y0, x1, y1 in xyxy.astype(int)]
    return pixels / (single.components[0].fill * single.usual_areas(xyxy)[:, 0])
