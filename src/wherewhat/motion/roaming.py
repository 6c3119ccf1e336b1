"""What moves before a camera that moves too, and so has no empty scene to compare with."""

from collections.abc import Iterable, Iterator

import cv2
import numpy as np

from wherewhat.motion.blobs import Blobs, find_blobs, square
from wherewhat.motion.flow import camera_flow, optical_flow, pulled_back
from wherewhat.motion.segmenter import Motion

LEAST_STEP = 0.25
"""Flow is not known better than this many working pixels."""
DEVIATIONS = 3.0
"""An object's own flow is this many times the median pixel's..."""
PEAK_SHARE = 0.3
"""...and this share of the fastest region's, since flow smears over its outline."""
PLAIN, PLAIN_SIDE = 4.0, 7
"""Flow counts half where the camera's misses by this many grey levels, over a square of this side."""
MEMORY = 0.75
"""The share of a pixel's belief that it brings along from the frame before."""
COLOUR_MEMORY, COLOUR_WEIGHT = 0.9, 1.5
MINOR = 0.15
"""A region with less than this share of the greatest one's evidence is taken for parallax."""
_LEVELS = (16, 32, 32)


class FlowSegmenter:
    """Segments frames in order by the flow that is left once the camera's own is taken out."""

    def __init__(self, shape: tuple[int, int]) -> None:
        self._belief = np.zeros(shape, np.float32)
        self._weight = 0.0
        self._colours = np.zeros((2, np.prod(_LEVELS)))

    def segment(self, planes: np.ndarray, before: np.ndarray | None, after: np.ndarray | None) -> Motion:
        """Find what moves in `planes` (3, h, w), given the brightness (h, w) of the frames beside it."""
        others = [other for other in (before, after) if other is not None]
        flows = [optical_flow(planes[0], other) for other in others]
        if before is not None:
            self._belief = pulled_back(self._belief, flows[0])
        if flows:
            # What is being covered or uncovered has a false flow in one direction only.
            speed = np.min([self._own_speed(planes[0], *pair) for pair in zip(others, flows, strict=True)], 0)
            usual, peak = np.quantile(speed[::4, ::4], [0.5, 0.99])
            bar = np.float32(max(LEAST_STEP, DEVIATIONS * usual, PEAK_SHARE * peak))
            self._weight = MEMORY * self._weight + 1
            self._belief += (speed**2 / (speed**2 + bar**2) - self._belief) / np.float32(self._weight)
        odds = np.log((self._belief + 0.02) / (1.02 - self._belief)) + COLOUR_WEIGHT * self._by_colour(planes)
        mask = cv2.morphologyEx(
            (cv2.GaussianBlur(odds, (0, 0), 2) > 0).view(np.uint8), cv2.MORPH_CLOSE, square(5)
        )
        # Against a flat picture, a region's contrast is that of its own outline.
        flat = np.zeros(planes.shape, np.float32)
        blobs = self._major(find_blobs(mask, planes, flat))
        return Motion(planes, flat, blobs, blobs.mask())

    def _own_speed(self, luma: np.ndarray, other: np.ndarray, flow: np.ndarray) -> np.ndarray:
        """How far each pixel strays from the camera's flow, where that would not explain it as well."""
        camera = camera_flow(flow, (1 - self._belief) ** 2)
        misses: np.ndarray = cv2.absdiff(luma, pulled_back(other, camera)).astype(np.float32)
        # On a bare road any flow fits, and it is copied from the nearest object.
        misses = cv2.blur(misses, (PLAIN_SIDE, PLAIN_SIDE)) ** 2
        return np.hypot(*np.moveaxis(flow - camera, 2, 0)) * misses / (misses + np.float32(PLAIN**2))

    def _by_colour(self, planes: np.ndarray) -> np.ndarray:
        """Log odds from the colours of what has moved, against those around it. They sharpen outlines."""
        bins = np.ravel_multi_index([p // (256 // n) for p, n in zip(planes, _LEVELS, strict=True)], _LEVELS)
        moving = self._belief > 0.5
        self._colours *= COLOUR_MEMORY
        for counts, pixels in zip(self._colours, (moving, self._belief < 0.3), strict=True):
            counts += np.bincount(bins[pixels], minlength=len(counts))
        inside, outside = self._colours / (self._colours.sum(1, keepdims=True) + 1) + 1e-4
        return np.clip(np.log(inside / outside), -3, 2).astype(np.float32)[bins]

    def _major(self, blobs: Blobs) -> Blobs:
        evidence = np.bincount(blobs.labels.ravel(), self._belief.ravel() ** 2, len(blobs) + 1)[1:]
        return blobs.keep(evidence >= MINOR * evidence.max(initial=0))


def flow_motions(frames: Iterable[np.ndarray]) -> Iterator[Motion]:
    """The motion of each of these working planes. It reads one frame ahead."""
    frames = iter(frames)
    before, now = None, next(frames, None)
    segmenter = FlowSegmenter(now.shape[1:] if now is not None else (0, 0))
    while now is not None:
        after = next(frames, None)
        yield segmenter.segment(now, before, None if after is None else after[0])
        before, now = now[0], after
