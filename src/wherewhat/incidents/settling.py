"""Places that come to look different, and stay so."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from wherewhat.boxes import centres, clipped, from_centres, sizes
from wherewhat.incidents.stills import Still
from wherewhat.motion import Blobs, Scenery
from wherewhat.motion.blobs import LIGHT_TEXTURE, at_least, find_blobs, square
from wherewhat.motion.captions import within_captions
from wherewhat.motion.cues import LIGHT, classify, measure_cues
from wherewhat.motion.light import fit_light, relight
from wherewhat.video import from_jpeg, jpeg, planes_from_rgb, rgb_from_planes

DELAY_SECONDS = 8.5
"""A change counts once it has been at rest this long, which takes three stills."""
GROUND_SECONDS = 120.0
RESTING_SHARE = 0.7
GONE_SHARE = 0.5
JOINING_SHARE = 0.4
"""Regions this near each other, in thicknesses of the scene's objects, are one."""
FAINT = 0.2
UPHEAVAL_SHARE = 0.3
"""If more of the picture than this has changed, it is the light or the camera."""
LEAST_AREA = 20
"""Working pixels."""
_MOST_DRIFT = 3.0
"""Grey levels a still. Any more, and specks of passers-by would become ground, and later be missed."""
_THUMBNAIL_SIDE = 160


@dataclass(eq=False)
class Change:
    """Something came to lie at `xyxy`, or went from there, between `earliest` and `latest`.

    Attributes
    ----------
    appeared : whether the outline belongs to the new look of the place and not to the old.
    area : in working pixels.
    since : when the place took its old look.
    thumbnail : the place with the thing in it.
    """

    appeared: bool
    xyxy: np.ndarray
    area: int
    since: float
    earliest: float
    latest: float
    thumbnail: bytes


class Settling:
    """Takes the stills of one unbroken stretch of time.

    It starts from the first and not from the surveyed scene, which holds whatever lay there most of the time.
    What appears joins the ground only later, so that a bag is still found once its owner steps away from it.
    """

    _ground: np.ndarray
    _look: np.ndarray
    _changed: np.ndarray
    _as_ground: np.ndarray
    _at_rest: np.ndarray

    def __init__(self, scenery: Scenery, first: Still) -> None:
        # The survey takes a place where something lay half the time for a noisy one.
        self._scenery = replace(
            scenery, noise=np.minimum(scenery.noise, np.median(scenery.noise, (1, 2), keepdims=True))
        )
        self._planes = self._decoded(first)
        self._start_afresh(first)

    def add(self, still: Still) -> list[Change]:
        if still.picture:
            self._planes = self._decoded(still)
        elif not self._changed.any() and not self._things:
            self._as_ground.fill(still.end)
            return []
        self._ground, self._changed = self._compared(self._ground)
        if self._changed.mean() > 255 * UPHEAVAL_SHARE:
            self._start_afresh(still)
            return []
        self._look, moved = self._compared(self._look)
        np.copyto(self._look, self._planes, where=moved > 0)
        self._at_rest[moved > 0], self._as_ground[self._changed == 0] = still.start, still.end
        rested = self._at_rest <= still.end - DELAY_SECONDS
        changes = self._departures(rested, still) + self._arrivals(rested, still)
        clear = cv2.dilate(self._changed, square(5)) == 0
        for picture in (self._ground, self._look):
            picture += clear * np.clip((self._planes - picture) / 2, -_MOST_DRIFT, _MOST_DRIFT)
        return changes

    def _decoded(self, still: Still) -> np.ndarray:
        return planes_from_rgb(from_jpeg(still.picture), self._scenery.size)

    def _start_afresh(self, still: Still) -> None:
        shape = self._planes.shape[1:]
        self._ground, self._look = self._planes.astype(np.float32), self._planes.astype(np.float32)
        self._changed = np.zeros(shape, np.uint8)
        self._things: dict[Change, np.ndarray] = {}
        # For each pixel: when its ground was laid, when it last showed that, and when it took its `_look`.
        self._since, self._as_ground, self._at_rest = np.full((3, *shape), still.start)

    def _compared(self, picture: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """`picture` in the present light, and the mask of what differs from it."""
        expected = relight(picture, fit_light(self._planes, picture, self._changed))
        # A grey bag looks like shade, pixel by pixel. Only its texture tells them apart.
        mask = at_least(classify(measure_cues(self._planes, expected), expected, self._scenery), LIGHT)
        return expected, cv2.morphologyEx(mask, cv2.MORPH_OPEN, square(3))

    def _departures(self, rested: np.ndarray, still: Still) -> list[Change]:
        """Of the things that have not joined the ground yet."""
        changes = []
        for thing, pixels in list(self._things.items()):
            back = pixels[rested.flat[pixels] & (self._changed.flat[pixels] == 0)]
            if len(back) > GONE_SHARE * len(pixels):
                earliest, latest = (
                    np.quantile(self._at_rest.flat[back], [0.25, 0.5]).clip(thing.latest).tolist()
                )
                changes.append(
                    replace(thing, appeared=False, since=thing.latest, earliest=earliest, latest=latest)
                )
            elif still.end > thing.latest + GROUND_SECONDS and rested.flat[pixels].mean() >= RESTING_SHARE:
                self._lay_ground(pixels, thing.latest)
            else:
                continue
            del self._things[thing]
        return changes

    def _arrivals(self, rested: np.ndarray, still: Still) -> list[Change]:
        """Of whole regions, so that the resting legs of someone who talks with their hands are no thing."""
        scenery = self._scenery
        joined = cv2.morphologyEx(self._changed, cv2.MORPH_CLOSE, square(JOINING_SHARE * scenery.thickness))
        blobs = find_blobs(joined, self._planes, self._ground)
        blobs.labels[self._changed == 0] = 0
        fresh = rested.copy()
        for pixels in self._things.values():
            fresh.flat[pixels] = False
        area, resting = (
            np.bincount(each, minlength=len(blobs) + 1)[1:]
            for each in (blobs.labels.ravel(), blobs.labels[fresh])
        )
        solid = (blobs.texture < LIGHT_TEXTURE) & (blobs.contrast > FAINT * scenery.contrast)
        solid &= (area >= LEAST_AREA) & ~within_captions(blobs.xyxy, scenery.captions)
        changes = []
        for number in np.flatnonzero(resting > RESTING_SHARE * area).tolist():
            pixels = np.flatnonzero(blobs.labels == number + 1)
            change = self._change(blobs, number, pixels)
            changes += [change] if solid[number] else []
            if solid[number] and change.appeared:
                self._things[change] = pixels
            else:
                self._lay_ground(pixels, change.latest)
        return changes

    def _lay_ground(self, pixels: np.ndarray, since: float) -> None:
        mask = np.zeros_like(self._changed)
        mask.flat[pixels] = 1
        around = cv2.dilate(mask, square(5)) > 0
        np.copyto(self._ground, self._planes, where=around)
        self._since[around], self._changed[around] = since, 0

    def _change(self, blobs: Blobs, number: int, pixels: np.ndarray) -> Change:
        appeared = bool(blobs.outline[number] > 0.5)
        since, latest = (float(np.median(times.flat[pixels])) for times in (self._since, self._at_rest))
        earliest = min(float(np.quantile(self._as_ground.flat[pixels], 0.25)), latest)
        thumbnail = _thumbnail(self._planes if appeared else self._ground, blobs.xyxy[number])
        return Change(appeared, blobs.xyxy[number], len(pixels), since, earliest, latest, thumbnail)


def _thumbnail(planes: np.ndarray, xyxy: np.ndarray) -> bytes:
    around = from_centres(centres(xyxy), np.full(2, 1.5 * sizes(xyxy).max() + 16))
    left, top, right, bottom = clipped(around, planes.shape[:0:-1]).astype(int)
    rgb = rgb_from_planes(planes[:, top:bottom, left:right].astype(np.uint8))
    scale = _THUMBNAIL_SIDE / max(rgb.shape[:2])
    return jpeg(cv2.resize(rgb, None, fx=scale, fy=scale, interpolation=cv2.INTER_CUBIC))
