"""From classified pixels to regions, and the test that tells a region from a ghost."""

from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from wherewhat.compiled import kernel
from wherewhat.motion.cues import BLACK, COLOUR, INTENSITY, LIGHT, OBJECT, SEAM, SHADE, SHADE_EDGE
from wherewhat.motion.scenery import Scenery

LEAST_AREA = 12
GHOST_OUTLINE = 0.3
"""A region is a ghost if the frame holds less than this share of the step along its outline."""
LIGHT_TEXTURE = 0.7
"""A region is only lit or shaded if its texture is this much like the empty scene's."""
SOLID = 0.88
"""A region that fills this much of its convex hull is seldom more than one object."""
HALO = 0.4
"""An outer pixel that differs less than this share of the strongest one near it is only blur."""
THIN = 7.0
"""Objects thinner than this, in working pixels, would not survive the removal of specks."""
LIGHT_REACH, SHADE_REACH, GRAINY_REACH = 0.15, 0.4, 0.55
"""What could be light or shade is part of an object where it fills a gap this wide, in thicknesses."""


@dataclass
class Blobs:
    """Connected regions. Region i has the value i + 1 in `labels`.

    Attributes
    ----------
    labels : (h, w) uint16.
    xyxy : (n, 4) float32 boxes.
    area : (n,) pixels.
    outline : (n,) share of the outline's step that is in the frame: 1 an object, 0 a ghost.
    contrast : (n,) mean size of that step in grey levels.
    texture : (n,) likeness of the gradients inside to the empty scene's, -1..1.
    solidity : (n,) share of its convex hull that it fills. A vehicle's is near 1, a group's is not.
    """

    labels: np.ndarray
    xyxy: np.ndarray
    area: np.ndarray
    outline: np.ndarray
    contrast: np.ndarray
    texture: np.ndarray
    solidity: np.ndarray

    def __len__(self) -> int:
        return len(self.xyxy)

    def keep(self, wanted: np.ndarray) -> "Blobs":
        """Erase the other regions from `labels`, in place, and return those that are left."""
        if np.count_nonzero(wanted) == len(wanted):
            return self
        _renumber(self.labels, self.xyxy, np.cumsum(wanted) * wanted)
        columns = (self.xyxy, self.area, self.outline, self.contrast, self.texture, self.solidity)
        return Blobs(self.labels, *(column[wanted] for column in columns))

    def salience(self, scenery: Scenery) -> np.ndarray:
        """A rank in 0..1 by size and contrast, near 0.5 for the least that may be an object."""
        mass = self.area * self.contrast
        return mass / (mass + 0.05 * scenery.thickness**2 * scenery.contrast)

    def mask(self) -> np.ndarray:
        """(h, w) uint8, 255 on every region."""
        return at_least(self.labels, 1)


def at_least(values: np.ndarray, least: int) -> np.ndarray:
    """A uint8 mask, 255 where `values` reach `least`."""
    return cv2.compare(values, least, cv2.CMP_GE)  # type: ignore[call-overload]


@lru_cache
def square(side: float) -> np.ndarray:
    """A structuring element of the odd size nearest to `side`, at least 3."""
    return np.ones((max(int(side) | 1, 3),) * 2, np.uint8)


def object_mask(classes: np.ndarray, scenery: Scenery) -> np.ndarray:
    """Pixels of objects, (h, w) uint8 0/255, without shadows, specks or holes."""
    mask = at_least(classes, OBJECT)
    if scenery.shadow < 1:
        # A hard shadow has an edge around it but none inside; a shadow-coloured object has both.
        doubtful, reach = at_least(classes, SHADE), SHADE_REACH
        rim = square(min(scenery.thickness / 4.5, 7 if scenery.blur else 5))
        mask |= at_least(classes, SHADE_EDGE) & cv2.erode(doubtful, rim)
        mask = cv2.medianBlur(mask, 3)
        if scenery.blur:  # Grain hides an object's fainter parts, so its gaps need not have changed.
            doubtful, reach = cv2.dilate(at_least(classes, SEAM), square(7)), GRAINY_REACH
    else:
        doubtful, reach = at_least(classes, LIGHT), LIGHT_REACH
        mask |= cv2.morphologyEx(mask, cv2.MORPH_CLOSE, square(3)) & at_least(classes, SEAM)
    mask |= cv2.morphologyEx(mask, cv2.MORPH_CLOSE, square(scenery.thickness * reach)) & doubtful
    thin = scenery.thickness <= THIN + 4 * scenery.blur  # Smoothing makes them seem thicker.
    return mask if thin else cv2.morphologyEx(mask, cv2.MORPH_OPEN, square(3))


def without_halo(mask: np.ndarray, cues: np.ndarray) -> np.ndarray:
    """`mask` without the rim that blur spreads around an object which stands out strongly."""
    rim = cv2.findNonZero(mask - cv2.erode(mask, square(5)))
    if rim is not None:
        _trim(mask, rim.reshape(-1, 2), cues[INTENSITY], cues[COLOUR], HALO)
    return mask


@kernel
def _trim(mask: np.ndarray, rim: np.ndarray, intensity: np.ndarray, colour: np.ndarray, share: float) -> None:
    height, width = mask.shape
    for x, y in rim:
        peak = np.float32(0)
        for row in range(max(y - 2, 0), min(y + 3, height)):
            for column in range(max(x - 2, 0), min(x + 3, width)):
                peak = max(peak, intensity[row, column] ** 2 + colour[row, column])
        if intensity[y, x] ** 2 + colour[y, x] < share**2 * peak:
            mask[y, x] = 0


def find_blobs(mask: np.ndarray, planes: np.ndarray, expected: np.ndarray) -> Blobs:
    """The regions of `mask` that are large enough, with their holes filled."""
    labels = np.zeros(mask.shape, np.uint16)
    boxes, solidity = [], []
    for contour in cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        left, top, width, height = cv2.boundingRect(contour)
        if width * height >= LEAST_AREA:
            boxes.append((left, top, left + width, top + height))
            solidity.append((cv2.contourArea(contour) + 1) / (cv2.contourArea(cv2.convexHull(contour)) + 1))
            cv2.drawContours(labels, [contour], 0, (len(boxes),), cv2.FILLED)
    xyxy = np.array(boxes, np.float32).reshape(-1, 4)
    area, outline, contrast, texture = _measure(labels, xyxy, planes, expected)
    blobs = Blobs(labels, xyxy, area, outline, contrast, texture, np.array(solidity, np.float32))
    return blobs.keep(blobs.area >= LEAST_AREA)


@kernel
def _measure(labels: np.ndarray, xyxy: np.ndarray, planes: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """Area, outline share, contrast and texture of each region, (4, n)."""
    height, width = labels.shape
    measures = np.zeros((4, len(xyxy)), np.float32)
    for blob in range(len(xyxy)):
        area, owned, steps, count = 0, 0.0, 0.0, 0
        alike, energy = 0.0, 1.0
        left, right = int(xyxy[blob, 0]), int(xyxy[blob, 2])
        for y in range(int(xyxy[blob, 1]), int(xyxy[blob, 3])):
            if 0 < y < height - 1:
                shared, both = _row_texture(
                    labels, blob + 1, planes, expected, y, max(left, 1), min(right, width - 1)
                )
                alike, energy = alike + float(shared), energy + float(both)
            up, down = np.uint64(max(y - 1, 0)), np.uint64(min(y + 1, height - 1))
            for x in range(left, right):
                here = np.uint64(x)
                if labels[y, here] != blob + 1:
                    continue
                area += 1
                before, after = np.uint64(max(x - 1, 0)), np.uint64(min(x + 1, width - 1))
                if labels[up, here] and labels[down, here] and labels[y, before] and labels[y, after]:
                    continue
                for dy, dx in ((0, 1), (0, -1), (1, 0), (-1, 0)):
                    out_y, out_x = y + 2 * dy, x + 2 * dx
                    if not (0 <= out_y < height and 0 <= out_x < width) or labels[y + dy, x + dx]:
                        continue
                    in_y, in_x = min(max(y - dy, 0), height - 1), min(max(x - dx, 0), width - 1)
                    if labels[in_y, in_x] != blob + 1:
                        in_y, in_x = y, x
                    along, length = 0.0, 1e-3
                    for c in range(3):
                        now = np.float32(planes[c, in_y, in_x]) - np.float32(planes[c, out_y, out_x])
                        step = now - (expected[c, in_y, in_x] - expected[c, out_y, out_x])
                        along += now * step
                        length += step * step
                    owned += min(max(along / length, 0.0), 1.0) * np.sqrt(length)
                    steps += np.sqrt(length)
                    count += 1
        measures[0, blob] = area
        measures[1, blob] = owned / steps if count else 1.0
        measures[2, blob] = steps / max(count, 1)
        measures[3, blob] = alike / energy
    return measures


@kernel
def _row_texture(
    labels: np.ndarray, number: int, planes: np.ndarray, expected: np.ndarray, y: int, left: int, right: int
) -> tuple[np.float32, np.float32]:
    """Along a region's row: twice the product of the gradients now and before, and their squares."""
    alike = energy = zero = np.float32(0)
    black, one, two = np.float32(BLACK), np.uint64(1), np.uint64(2)
    for k in range(np.uint64(max(right - left, 0))):
        x = np.uint64(left - 1) + k
        ratio = (np.float32(planes[0, y, x + one]) + black) / (expected[0, y, x + one] + black)
        across = np.float32(planes[0, y, x + two]) - np.float32(planes[0, y, x])
        down = np.float32(planes[0, y + 1, x + one]) - np.float32(planes[0, y - 1, x + one])
        old_across = ratio * (expected[0, y, x + two] - expected[0, y, x])
        old_down = ratio * (expected[0, y + 1, x + one] - expected[0, y - 1, x + one])
        inside = np.float32(1) if labels[y, x + one] == number else zero
        alike += inside * (across * old_across + down * old_down)
        energy += inside * (across * across + down * down + old_across * old_across + old_down * old_down)
    return alike + alike, energy


@kernel
def _renumber(labels: np.ndarray, xyxy: np.ndarray, numbers: np.ndarray) -> None:
    # Numbers only fall, so working upwards never meets a region that was already renumbered.
    for blob in range(len(xyxy)):
        if numbers[blob] != blob + 1:
            for y in range(int(xyxy[blob, 1]), int(xyxy[blob, 3])):
                for x in range(int(xyxy[blob, 0]), int(xyxy[blob, 2])):
                    if labels[y, x] == blob + 1:
                        labels[y, x] = numbers[blob]
