"""Deciding whether a joined track is an object, then filling its gaps and steadying its boxes."""

from dataclasses import replace

import numpy as np
from scipy.ndimage import median_filter
from scipy.special import logit

from wherewhat.boxes import Boxes, Track, areas, centres, shared_areas, sizes
from wherewhat.tracking.linker import SURE

LEAST_SECONDS = 0.25
LEAST_EVIDENCE = 0.7
"""Log odds times seconds: a quarter of a second at a score of 0.95, or two seconds at 0.6."""
LEAST_TRAVEL = 0.5
"""In widths of the object, or heights where that is less."""
NEEDED_SCORES = (LEAST_TRAVEL, 1.5, 2.5), (0.85, 0.6, 0.35)
"""By travel: the less far something goes, the more it must look like an object."""
CLEAR_SHARE = 0.83
"""A box is a clear view if it has this share of its track's better scores."""
SMOOTHING_SECONDS = 0.3
_LEAST_SIDE = 12


def travel(xyxy: np.ndarray) -> float:
    """How far boxes in order of time went, in widths. One that only swells or shrinks keeps a side."""
    smooth = median_filter(xyxy, (3, 1), mode="nearest")
    reach = np.minimum(np.ptp(smooth[:, :2], axis=0), np.ptp(smooth[:, 2:], axis=0))
    return float(np.hypot(*reach) / max(np.median(sizes(xyxy), axis=0).min(), _LEAST_SIDE))


def has_travelled(xyxy: np.ndarray) -> bool:
    return travel(xyxy) >= LEAST_TRAVEL


def finished(track: Track) -> Track | None:
    """The track with a box in every frame, or None if it is too brief or too doubtful to be an object."""
    sure = np.flatnonzero(track.boxes.confidence >= SURE)
    if len(sure) < 2:
        return None
    boxes = track.boxes[sure[0] : sure[-1] + 1]
    period = np.ptp(boxes.seconds) / np.ptp(boxes.frame)
    if len(sure) * period < LEAST_SECONDS or len(boxes) < 0.25 * (np.ptp(boxes.frame) + 1):
        return None
    needed = float(np.interp(travel(boxes.xyxy), *NEEDED_SCORES))
    # Going far is evidence too: what a track needs less than even odds, each sure sighting counts more.
    odds = logit(np.minimum(track.boxes.confidence[sure], 0.99)) - min(logit(needed), 0)
    if boxes.confidence.mean() < needed or odds.sum() * period < LEAST_EVIDENCE:
        return None
    return replace(track, boxes=_filled(_without_glimpses(boxes), period))


def _without_glimpses(boxes: Boxes) -> Boxes:
    """Drop unusually weak boxes that lie where the others expect the object: they show a part of it."""
    clear = boxes.confidence >= CLEAR_SHARE * np.quantile(boxes.confidence, 0.75)
    clear[[0, -1]] = True
    expected = boxes[clear].at(boxes.frame)
    return boxes[clear | (shared_areas(boxes.xyxy, expected) < 0.5 * areas(boxes.xyxy))]


def _filled(boxes: Boxes, period: float) -> Boxes:
    frames = np.arange(boxes.frame[0], boxes.frame[-1] + 1)
    observed = np.isin(frames, boxes.frame)
    confidence, seconds = (
        np.interp(frames, boxes.frame, column) for column in (boxes.confidence, boxes.seconds)
    )
    xyxy = _steadied(boxes.at(frames), int(SMOOTHING_SECONDS / period))
    return Boxes(xyxy, confidence, frames, seconds, observed=observed)


def _steadied(xyxy: np.ndarray, reach: int) -> np.ndarray:
    """A median takes out a box that jumps for a moment, and leaves steady or sudden motion as it is."""
    median = median_filter(xyxy, (2 * reach + 1, 1), mode="nearest")
    # It also cuts the tip off a sharp turn, and so slows down. There a box stays if its speed can reach it.
    steps = np.hypot(*np.gradient(centres(median), axis=0).T)
    speed = median_filter(steps, 6 * reach + 1, mode="nearest")
    near = np.abs(xyxy - median).max(1) <= (reach / 2 + 1) * speed
    return np.where((near & (steps < 0.9 * speed))[:, None], xyxy, median)
