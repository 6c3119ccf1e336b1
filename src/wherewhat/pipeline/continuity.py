"""Whether one recording carries on from another."""

import cv2
import numpy as np

from wherewhat.pipeline.catalogue import Entry
from wherewhat.pipeline.clock import seconds_between

CLOCK_SLACK = 1.5
"""File names give whole seconds, so recordings this near in time follow each other."""
_CHANGED_LEVELS = 12
_STRAY_PIXELS = 4
_STRAY_SHARE = 0.35
_NEARBY = np.ones((7, 7), np.uint8)


def pause_between(earlier: Entry, later: Entry) -> float | None:
    """Seconds from the end of one to the start of the other, or None if their clocks cannot tell."""
    apart = seconds_between(earlier.clock, later.clock)
    return None if apart is None else apart + later.start - earlier.start - earlier.seconds


def follows_by_clock(earlier: Entry, later: Entry) -> bool | None:
    """Whether `later` starts as `earlier` ends, or None if their clocks cannot tell."""
    pause = pause_between(earlier, later)
    return None if pause is None else earlier.clock != later.clock and abs(pause) <= CLOCK_SLACK


def follows_by_pictures(pictures: np.ndarray) -> bool:
    """Whether the last two small pictures of one file and the first two of the next look like one shot.

    No more may change across the cut than on either side of it, and only where both sides move too.
    """
    changed = np.abs(np.diff(pictures.astype(np.int16), axis=0)) > _CHANGED_LEVELS
    before, across, after = changed.sum((1, 2))
    moving_before, moving_after = (cv2.dilate(side.view(np.uint8), _NEARBY) > 0 for side in changed[::2])
    stray = (changed[1] & ~(moving_before & moving_after)).sum()
    return bool(
        across <= 2 * max(before, after) + _STRAY_PIXELS and stray <= _STRAY_SHARE * across + _STRAY_PIXELS
    )
