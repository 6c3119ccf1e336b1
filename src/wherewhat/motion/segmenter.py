"""The background through time: it follows the light and freezes under objects."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from wherewhat.boxes import clipped
from wherewhat.compiled import kernel
from wherewhat.motion import cues as cue
from wherewhat.motion.blobs import (
    GHOST_OUTLINE,
    LIGHT_TEXTURE,
    Blobs,
    find_blobs,
    object_mask,
    square,
    without_halo,
)
from wherewhat.motion.camera import Camera, move_points
from wherewhat.motion.captions import within_captions
from wherewhat.motion.changes import ChangeLog
from wherewhat.motion.cues import NOISE_CLIP
from wherewhat.motion.light import fit_light, relight
from wherewhat.motion.scenery import Scenery

UPDATE_SECONDS = 0.2
PICTURE_SECONDS = 5.0
NOISE_SECONDS = 20.0
ABSORB_SECONDS = 90.0
"""What lies unchanged this long becomes background, unless it is held."""
SUDDEN_SHARE, TOTAL_SHARE = 0.3, 0.7
"""No object covers this much more of the picture than a moment ago, or this much at all."""
LIT_SHARE = 0.01
"""Nor this much more in the very frame in which the light changes."""
FITTING_SHARE = 0.15
"""A scenery fits a frame if less than this share of it looks like objects."""
UPHEAVAL_SECONDS = 0.6


@dataclass
class Motion:
    """What moves in one frame, in working pixels and as seen from the surveyed position.

    Attributes
    ----------
    planes, expected : (3, h, w) the frame and the empty scene; the next frame overwrites the latter.
    mask : (h, w) uint8, 255 on the blobs.
    shift : (2, 3) the map from these pixels to the frame's own, or None if the camera is in place.
    change : "light" or "camera" if the whole scene has just changed.
    """

    planes: np.ndarray
    expected: np.ndarray
    blobs: Blobs
    mask: np.ndarray
    shift: np.ndarray | None = None
    change: str | None = None

    def displayed(self, xyxy: np.ndarray, size: tuple[int, int]) -> np.ndarray:
        """Boxes in these pixels, as boxes in the frame at its displayed `size`."""
        xyxy = xyxy if self.shift is None else move_points(xyxy, self.shift)
        scale = size[0] / self.mask.shape[1], size[1] / self.mask.shape[0]
        return clipped(xyxy * np.array(scale * 2, np.float32), size)

    def unsteadied_mask(self) -> np.ndarray:
        """The mask in the frame's own working pixels."""
        if self.shift is None:
            return self.mask
        return cv2.warpAffine(self.mask, self.shift, self.mask.shape[::-1], flags=cv2.INTER_NEAREST)


def misfit(planes: np.ndarray, scenery: Scenery) -> float:
    """The share of a frame that looks like objects against this scenery."""
    light = fit_light(planes, scenery.picture, np.zeros(planes.shape[1:], np.uint8))
    expected = relight(scenery.picture, light)
    classes = cue.classify(cue.measure_cues(planes, expected), expected, scenery, light[0, 0])
    return float((classes == cue.OBJECT).mean())


def _unexplained_share(blobs: Blobs, scenery: Scenery) -> float:
    """The share of the picture that has changed, less what is plainly someone close to the lens."""
    shares = blobs.area / blobs.labels.size
    crisp = (blobs.outline > 0.7) & (blobs.texture < 0.2) & (blobs.contrast > 0.4 * scenery.contrast)
    return float(shares.sum() if shares.sum() > TOTAL_SHARE else shares[~crisp].sum())


class Segmenter:
    """Segments the frames of one recording, in order."""

    def __init__(self, scenery: Scenery) -> None:
        self.surveyed = scenery
        self.scenery = replace(scenery, picture=scenery.picture.copy(), noise=scenery.noise.copy())
        shape = scenery.picture.shape[1:]
        self._camera = Camera(scenery.picture)
        self._expected = scenery.picture.copy()
        self._cues = np.zeros((4, *shape), np.float32)
        self._mask = np.zeros(shape, np.uint8)
        self._still = np.zeros(shape, np.float32)
        self._earlier: np.ndarray | None = None
        self._updated = -np.inf
        self._share: float | None = None
        self._upset_since: float | None = None
        self._most_share = TOTAL_SHARE
        self._held: np.ndarray | None = None
        self._changes = ChangeLog()

    def segment(self, planes: np.ndarray, seconds: float, held: np.ndarray | None = None) -> Motion:
        """Find what moves in `planes` (3, h, w), then learn from the rest of it.

        The background is frozen inside the `held` boxes (n, 4), however long they stay.
        """
        scenery = self.scenery
        light = fit_light(planes, scenery.picture, self._mask)
        expected = relight(scenery.picture, light, self._expected)
        if self._camera.is_astray(planes, expected):
            self._camera.locate(planes, expected)
        planes = self._camera.steady(planes, expected)
        cues = cue.measure_cues(planes, expected, self._cues)
        classes = cue.classify(cues, expected, scenery, light[0, 0])
        blobs = find_blobs(without_halo(object_mask(classes, scenery), cues), planes, expected)
        covered = blobs.mask()
        real = (blobs.outline >= GHOST_OUTLINE) & (blobs.texture < LIGHT_TEXTURE)
        real &= ~within_captions(blobs.xyxy, scenery.captions)
        lit = self._changes.light_stepped(planes, self._mask)
        if self._upset_since is None:
            self._held = held  # No boxes are found during an upheaval, so those from before it are kept.
        upset = self._is_upset(_unexplained_share(blobs, scenery), lit, seconds)
        if upset:
            real[:] = False
            lit |= self._start_afresh(planes, seconds)
        blobs = blobs.keep(real)
        self._mask = covered if real.all() else blobs.mask()
        if seconds - self._updated >= UPDATE_SECONDS and not upset:
            self._update(planes, light, classes, covered, seconds, held)
        change = self._changes.note(lit, self._camera.place, seconds)
        return Motion(planes, expected, blobs, self._mask, self._camera.shift, change)

    def _is_upset(self, share: float, lit: bool, seconds: float) -> bool:
        """Whether so much has appeared at once that it cannot be objects."""
        if self._upset_since is None:
            self._most_share = TOTAL_SHARE
            if self._share is not None:
                self._most_share = min(self._share + (LIT_SHARE if lit else SUDDEN_SHARE), TOTAL_SHARE)
        if share <= self._most_share:
            self._share, self._upset_since = share, None
        elif self._upset_since is None:
            self._upset_since = seconds
        return self._upset_since is not None

    def _start_afresh(self, planes: np.ndarray, seconds: float) -> bool:
        """Once an upheaval has lasted, take the surveyed scene if it fits again, else this frame."""
        if self._upset_since is None or (
            seconds - self._upset_since < UPHEAVAL_SECONDS and self._share is not None
        ):
            return False
        scenery = self.scenery
        if misfit(planes, self.surveyed) < min(FITTING_SHARE, self._most_share):
            scenery.picture[:] = self.surveyed.picture
        else:
            free = _paint(np.zeros_like(self._mask), self._held, 1) == 0
            scenery.picture[:] = np.where(free, planes, self._expected)
        self._upset_since = self._earlier = None
        was_watching, self._share = self._share is not None, self._share or 0.0
        return was_watching

    def _update(
        self,
        planes: np.ndarray,
        light: np.ndarray,
        classes: np.ndarray,
        covered: np.ndarray,
        seconds: float,
        held: np.ndarray | None,
    ) -> None:
        changed = (classes >= cue.LIGHT).view(np.uint8)  # _CHANGED or _CLEAR
        roles = cv2.morphologyEx(changed, cv2.MORPH_OPEN, square(3))
        roles[cv2.dilate(covered & ~self._mask, square(5)) > 0] = _GHOST
        roles[cv2.dilate(self._mask, square(5)) > 0] = _COVERED
        _paint(roles, held, _HELD)
        if self._earlier is not None:
            elapsed = min(seconds - self._updated, 2.0)
            floors = cue.thresholds(self.scenery) ** 2
            state = self.scenery.picture, self.scenery.noise, self._still
            _learn(planes, self._earlier, self._expected, self._cues, roles, light, floors, elapsed, *state)
        self._earlier, self._updated = planes, seconds


_CLEAR, _CHANGED, _GHOST, _COVERED, _HELD = range(5)


def _paint(canvas: np.ndarray, xyxy: np.ndarray | None, value: int) -> np.ndarray:
    for left, top, right, bottom in () if xyxy is None else np.maximum(xyxy, 0).astype(int):
        canvas[top : bottom + 1, left : right + 1] = value
    return canvas


@kernel
def _learn(
    planes: np.ndarray,
    earlier: np.ndarray,
    expected: np.ndarray,
    cues: np.ndarray,
    roles: np.ndarray,
    light: np.ndarray,
    floors: np.ndarray,
    elapsed: float,
    picture: np.ndarray,
    noise: np.ndarray,
    still: np.ndarray,
) -> None:
    """Move picture and noise towards the frame, each pixel at the rate that its role allows."""
    height, width = roles.shape
    zero, step = np.float32(0), np.float32(elapsed)
    picture_rate, noise_rate = np.float32(elapsed / PICTURE_SECONDS), np.float32(elapsed / NOISE_SECONDS)
    rates = np.empty(width, np.float32)
    for y in range(height):
        role, rest = roles[y], still[y]
        for x in range(width):
            # The temporal cue: how long this pixel has differed from the scene without changing.
            change = np.float32(planes[0, y, x]) - np.float32(earlier[0, y, x])
            quiet = change * change < max(np.float32(16) * noise[0, y, x], floors[0])
            rest[x] = rest[x] + step if quiet and role[x] != _CLEAR else zero
            patience = np.float32(ABSORB_SECONDS) if role[x] == _COVERED else np.float32(0.5)
            rate = picture_rate if role[x] == _CLEAR else zero
            if rest[x] > patience and role[x] != _HELD:
                rate = picture_rate if role[x] == _CHANGED else np.float32(1)
            rates[x] = rate
        for c in range(3):
            undo = np.float32(1) / max(light[c, 0], np.float32(0.25))
            for x in range(width):
                picture[c, y, x] += rates[x] * undo * (np.float32(planes[c, y, x]) - expected[c, y, x])
        for c in range(4):
            for x in range(width):
                value = cues[c, y, x] * cues[c, y, x] if c < 2 else cues[c, y, x]
                value = min(value, np.float32(NOISE_CLIP) * noise[c, y, x] + np.float32(1))
                noise[c, y, x] += (noise_rate if role[x] == _CLEAR else zero) * (value - noise[c, y, x])
