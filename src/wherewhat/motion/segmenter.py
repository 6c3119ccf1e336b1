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
from wherewhat.motion.light import fit_light, light_error, relight, rounded
from wherewhat.motion.mosaic import Mosaic
from wherewhat.motion.scenery import Scenery
from wherewhat.video import Frame

UPDATE_SECONDS, UPDATE_FRAMES, LATEST_UPDATE_SECONDS = 0.2, 4, 0.5
"""The background learns after both this time and this many frames, or after the latest time."""
NOISE_UPDATE_SECONDS = 1.0
LONGEST_REST_SECONDS = 1.0
UNCHANGED_SHARE = 0.8
"""A frame is unchanged if no pixel has moved by this share of the least level at which a cue can fire."""
LIGHT_DRIFT = 0.5
"""Between updates, the light is fitted anew only if the frame drifts this many grey levels."""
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
    planes = scenery.smoothed(planes)
    light = fit_light(planes, scenery.picture, np.zeros(planes.shape[1:], np.uint8))
    expected = relight(scenery.picture, light)
    classes = cue.classify(cue.measure_cues(planes, expected), expected, scenery, light[0, 0])
    return float((classes == cue.OBJECT).mean())


@kernel
def _unexplained_share(
    area: np.ndarray,
    outline: np.ndarray,
    texture: np.ndarray,
    contrast: np.ndarray,
    pixels: int,
    usual: float,
) -> float:
    """The share of the picture that has changed, less what is plainly someone close to the lens."""
    changed = crisp = 0.0
    for i in range(len(area)):
        changed += area[i] / pixels
        if outline[i] > 0.7 and texture[i] < 0.2 and contrast[i] > 0.4 * usual:
            crisp += area[i] / pixels
    return changed if changed > TOTAL_SHARE else changed - crisp


class Segmenter:
    """Segments the frames of one recording, in order."""

    def __init__(self, scenery: Scenery) -> None:
        self.surveyed = scenery
        self.scenery = replace(scenery, picture=scenery.picture.copy(), noise=scenery.noise.copy())
        shape = scenery.picture.shape[1:]
        self._camera = Camera(scenery.picture)
        self._expected = scenery.picture.copy()
        self._light: np.ndarray | None = None
        self._light_error, self._rounded = np.zeros(3), rounded(self._expected)
        self._mask = np.zeros(shape, np.uint8)
        self._still = np.zeros(shape, np.float32)
        self._earlier: np.ndarray | None = None
        self._updated = self._noise_updated = -np.inf
        self._frames_since = 0
        self._floors = cue.thresholds(scenery)
        self._last_frame: Frame | None = None
        self._is_resting = False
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
        planes = scenery.smoothed(planes)
        light, expected = self._follow_light(planes), self._expected
        if self._camera.is_astray(planes, expected):
            self._camera.locate(planes, expected)
        planes = self._camera.steady(planes, expected)
        classes, mask = self._compare(planes, light[0, 0])
        blobs = find_blobs(mask, planes, expected)
        covered = blobs.mask()
        real = (blobs.outline >= GHOST_OUTLINE) & (blobs.texture < LIGHT_TEXTURE)
        if len(scenery.captions):
            real &= ~within_captions(blobs.xyxy, scenery.captions)
        lit = self._changes.light_stepped(planes, self._mask)
        if self._upset_since is None:
            self._held = held  # No boxes are found during an upheaval, so those from before it are kept.
        measures = blobs.area, blobs.outline, blobs.texture, blobs.contrast
        upset = self._is_upset(_unexplained_share(*measures, mask.size, scenery.contrast), lit, seconds)
        if upset:
            real[:] = False
            lit |= self._start_afresh(planes, seconds)
        found, blobs = len(blobs), blobs.keep(real)
        self._mask = covered if len(blobs) == found else blobs.mask()
        self._frames_since, self._is_resting = self._frames_since + 1, not len(blobs)
        wait = UPDATE_SECONDS if self._frames_since >= UPDATE_FRAMES else LATEST_UPDATE_SECONDS
        if seconds - self._updated >= wait and not upset:
            self._update(planes, light, classes, covered, seconds, held)
        change = self._changes.note(lit, self._camera.place, seconds)
        return Motion(planes, expected, blobs, self._mask, self._camera.shift, change)

    def is_unchanged(self, frame: Frame) -> bool:
        """Whether the last motion still holds for this frame. If not, it is taken to be segmented next."""
        last = self._last_frame
        if last and frame.seconds - last.seconds < LONGEST_REST_SECONDS and self._may_rest:
            luma, _, colour, _ = (UNCHANGED_SHARE * self._floors).tolist()
            if not frame.differs(last, self.scenery.size, luma, colour):
                self._is_resting = True
                return True
        self._last_frame = frame
        return False

    @property
    def _may_rest(self) -> bool:
        """While things move, only the frame after each update is worth testing."""
        return self._upset_since is None and (self._is_resting or not self._frames_since)

    def _follow_light(self, planes: np.ndarray) -> np.ndarray:
        """The light on the picture, with `_expected` brought up to date."""
        picture, expected = self.scenery.picture, self._expected
        if self._light is None or max(abs(light_error(planes, expected) - self._light_error)) > LIGHT_DRIFT:
            self._light = fit_light(planes, picture, self._mask)
            self._floors = cue.thresholds(self.scenery, self._light[0, 0])
            self._light_error = light_error(planes, relight(picture, self._light, expected))
            self._rounded = rounded(expected)
        return self._light

    def _compare(self, planes: np.ndarray, exposure: float) -> tuple[np.ndarray, np.ndarray]:
        """What each pixel shows, and the mask of objects. Only the parts that stir are looked into."""
        scenery, expected = self.scenery, self._expected
        mosaic = Mosaic(planes, self._rounded, self._floors)
        if mosaic.is_empty:
            return np.zeros_like(self._mask), np.zeros_like(self._mask)
        unrest = cue.measure_unrest(planes[cue.SPARSE] - expected[cue.SPARSE], scenery.noise)
        scenery, expected = replace(scenery, noise=mosaic.cut(scenery.noise)), mosaic.cut(expected)
        cues = cue.measure_cues(mosaic.cut(planes), expected)
        classes = cue.classify(cues, expected, scenery, exposure, unrest)
        return mosaic.paste(classes), mosaic.paste(without_halo(object_mask(classes, scenery), cues))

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
        if misfit(planes, replace(self.surveyed, blur=0.0)) < min(FITTING_SHARE, self._most_share):
            scenery.picture[:] = self.surveyed.picture
        else:
            free = _paint(np.zeros_like(self._mask), self._held, 1) == 0
            scenery.picture[:] = np.where(free, planes, self._expected)
        self._upset_since = self._earlier = self._light = None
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
        for role, mask in ((_GHOST, covered & ~self._mask), (_COVERED, self._mask)):
            if cv2.hasNonZero(mask):
                np.maximum(roles, np.minimum(cv2.dilate(mask, square(5)), role), out=roles)
        _paint(roles, held, _HELD)
        scenery, expected = self.scenery, self._expected
        if self._earlier is None:
            self._noise_updated = seconds
        else:
            elapsed, floor = min(seconds - self._updated, 2.0), cue.thresholds(scenery)[cue.INTENSITY] ** 2
            state = scenery.picture, scenery.noise, self._still
            _learn(planes, self._earlier, expected, roles, light, floor, elapsed, *state)
            self._light = None
        if (elapsed := seconds - self._noise_updated) >= NOISE_UPDATE_SECONDS:
            _learn_noise(cue.measure_cues(planes, expected), roles, min(elapsed, 2.0), scenery.noise)
            self._noise_updated = seconds
        self._earlier, self._updated, self._frames_since = planes, seconds, 0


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
    roles: np.ndarray,
    light: np.ndarray,
    floor: float,
    elapsed: float,
    picture: np.ndarray,
    noise: np.ndarray,
    still: np.ndarray,
) -> None:
    """Move the picture towards the frame, each pixel at the rate that its role allows."""
    height, width = roles.shape
    zero, step = np.float32(0), np.float32(elapsed)
    picture_rate = np.float32(elapsed / PICTURE_SECONDS)
    rates = np.empty(width, np.float32)
    for y in range(height):
        role, rest = roles[y], still[y]
        for x in range(width):
            # The temporal cue: how long this pixel has differed from the scene without changing.
            change = np.float32(planes[0, y, x]) - np.float32(earlier[0, y, x])
            quiet = change * change < max(np.float32(16) * noise[0, y, x], floor)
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


@kernel
def _learn_noise(cues: np.ndarray, roles: np.ndarray, elapsed: float, noise: np.ndarray) -> None:
    """Move the noise of the clear pixels towards their cues' squares."""
    zero, rate = np.float32(0), np.float32(elapsed / NOISE_SECONDS)
    for c in range(4):
        values, usual, role = cues[c].ravel(), noise[c].ravel(), roles.ravel()
        for i in range(len(role)):
            value = values[i] * values[i] if c < 2 else values[i]
            value = min(value, np.float32(NOISE_CLIP) * usual[i] + np.float32(1))
            usual[i] += (rate if role[i] == _CLEAR else zero) * (value - usual[i])
