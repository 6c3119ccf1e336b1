"""Pictures to learn from: real frames, emptied frames, and collages whose boxes are known exactly."""

from dataclasses import dataclass

import cv2
import numpy as np

from wherewhat.boxes import areas, clipped, intersections, overlaps, sizes, touches_border
from wherewhat.detection.component import Component
from wherewhat.detection.evidence import evidence_picture
from wherewhat.detection.learning.examples import NOISE, Snapshot
from wherewhat.detection.prior import long_side, surprise, usual_areas
from wherewhat.motion import Scenery
from wherewhat.motion.blobs import SOLID, find_blobs, object_mask, square, without_halo
from wherewhat.motion.cues import classify, measure_cues

LEAST_VISIBLE = 0.4
FIT = 0.33
DEV = 2.0
OCCLUDE = 0.25
LARGE = 1.6


@dataclass
class Lesson:
    """An evidence picture with its boxes.

    Attributes
    ----------
    blobs : where it differs from the empty scene.
    labels : objects.
    unknown : regions that may hold objects, and so give no negatives.
    """

    picture: np.ndarray
    blobs: np.ndarray
    labels: np.ndarray
    unknown: np.ndarray

    @property
    def size(self) -> tuple[int, int]:
        return self.picture.shape[2], self.picture.shape[1]


@dataclass
class Cutout:
    planes: np.ndarray
    mask: np.ndarray
    xyxy: np.ndarray
    component: int
    prior: np.ndarray


def matching_component(xyxy: np.ndarray, components: list[Component]) -> np.ndarray:
    """For each box, the component whose shape and size prior it fits best, or -1."""
    misfit = np.full((len(xyxy), len(components) + 1), 1.0)
    size = sizes(xyxy)
    for number, c in enumerate(components, 1):
        shape = np.abs(np.log(size[:, 0] / size[:, 1] * c.extent[1] / c.extent[0])) / FIT
        measured = size[:, long_side(c.extent)]
        off = [surprise(c.sizes, (b[0] + b[2]) / 2, b[3], s) for b, s in zip(xyxy, measured, strict=True)]
        misfit[:, number] = np.maximum(shape, np.abs(off) / DEV)
    return misfit.argmin(1) - 1


def _usable(snapshot: Snapshot, components: list[Component]) -> tuple[np.ndarray, np.ndarray]:
    """Which labels can be trusted to be one object, and the component that each matches, or -1.

    A large solid blob of no known shape, a van among walkers, is trusted too. It gives no positive,
    but teaches the templates not to find several of their own kind in it.
    """
    labels, blobs = snapshot.labels, snapshot.blobs
    matches = matching_component(labels, components)
    solid = (overlaps(labels, blobs.xyxy[blobs.solidity > SOLID]) > 0.7).any(1)
    usual = usual_areas(
        labels, np.array([c.sizes for c in components]), np.array([c.extent for c in components])
    )
    return (matches >= 0) | (solid & (areas(labels) > LARGE * usual.min(1))), matches


def real_lesson(snapshot: Snapshot, scenery: Scenery, components: list[Component]) -> Lesson:
    """The frame as it is. Whatever moved without giving a usable label is unknown."""
    labels, blobs = snapshot.labels, snapshot.blobs.xyxy
    usable, cut = _usable(snapshot, components)[0], touches_border(labels, scenery.size)
    expected = snapshot.expected.astype(np.float32)
    picture = evidence_picture(snapshot.planes, expected, snapshot.mask, scenery.contrast)
    unknown = blobs[overlaps(blobs, labels[usable & ~cut]).max(1, initial=0) < 0.7]
    return Lesson(picture, blobs, labels[usable | cut], unknown)


def cut_out(snapshots: list[Snapshot], scenery: Scenery, components: list[Component]) -> list[Cutout]:
    """The labelled objects that stand alone and whole."""
    cutouts = []
    for snapshot in snapshots:
        labels, (usable, matches) = snapshot.labels, _usable(snapshot, components)
        usable &= (intersections(labels, labels).sum(1) < 1.05 * areas(labels)) & ~touches_border(
            labels, scenery.size
        )
        for box, match in zip(labels[usable], matches[usable], strict=True):
            left, top, right, bottom = box.round().astype(int)
            numbers = snapshot.blobs.labels[top:bottom, left:right]
            counts = np.bincount(numbers.ravel(), minlength=2)[1:]
            if counts.max() > 0.1 * numbers.size:
                planes = np.dstack(list(snapshot.planes[:, top:bottom, left:right]))
                mask = (numbers == counts.argmax() + 1).view(np.uint8)
                cutouts.append(Cutout(planes, mask, box, int(match), components[max(match, 0)].sizes))
    return cutouts


def collage(
    snapshot: Snapshot, cutouts: list[Cutout], scenery: Scenery, random: np.random.Generator, groups: int
) -> Lesson:
    """The frame emptied of its objects, then given `groups` of cut-outs that touch and hide each other."""
    lasting = np.append(False, snapshot.standing > NOISE)[snapshot.blobs.labels].view(np.uint8)
    for left, top, right, bottom in np.maximum(snapshot.labels, 0).astype(int):
        lasting[top:bottom, left:right] = 1
    empty = np.where(
        cv2.dilate(lasting, square(0.3 * scenery.thickness + 4)), snapshot.expected, snapshot.planes
    )
    canvas, owners = empty.copy(), np.zeros(empty.shape[1:], np.int32)
    placed = [each for _ in range(groups) for each in _group(cutouts, scenery.size, random)]
    placed.sort(key=lambda each: each[1][3])
    pixels = [_paste(canvas, owners, n, *each, random) for n, each in enumerate(placed, 1)]
    boxes = np.array([box for _, box in placed], np.float32).reshape(-1, 4)
    for box in boxes[random.random(len(boxes)) < OCCLUDE]:
        window = _obstacle(box, random)
        canvas[:, *window], owners[window] = empty[:, *window], 0
    visible = np.bincount(owners.ravel(), minlength=len(boxes) + 1)[1:] >= LEAST_VISIBLE * np.array(pixels)
    expected = snapshot.expected.astype(np.float32)
    cues = measure_cues(canvas, expected)
    blobs = find_blobs(
        without_halo(object_mask(classify(cues, expected, scenery), scenery), cues), canvas, expected
    )
    boxes = clipped(boxes, scenery.size)
    picture = evidence_picture(canvas, expected, blobs.mask(), scenery.contrast)
    return Lesson(picture, blobs.xyxy, boxes[visible], boxes[~visible & (areas(boxes) > 0)])


def _group(
    cutouts: list[Cutout], size: tuple[int, int], random: np.random.Generator
) -> list[tuple[Cutout, np.ndarray]]:
    """One to four cut-outs around the place where the first was seen, each sized for where it stands."""
    first = cutouts[random.integers(len(cutouts))]
    foot = np.array([(first.xyxy[0] + first.xyxy[2]) / 2, first.xyxy[3]]) + random.normal(0, 0.15, 2) * sizes(
        first.xyxy
    )
    if random.random() < 0.12:
        foot[0] = random.choice([0, size[0]]) + random.normal(0, 0.2) * sizes(first.xyxy)[0]
    group = []
    for member in range(random.choice([1, 2, 2, 3, 4])):
        # Of a few, the one that needs the least resizing.
        tried = [first] if member == 0 else [cutouts[i] for i in random.integers(len(cutouts), size=4)]
        scales = [_scale_at(cutout, foot) for cutout in tried]
        best = int(np.abs(np.log(scales)).argmin())
        extent = np.maximum(
            sizes(tried[best].xyxy) * np.clip(scales[best], 0.4, 2) * random.uniform(0.94, 1.06), 2
        ).round()
        corner = (foot - extent * [0.5, 1]).round()
        group.append((tried[best], np.concatenate([corner, corner + extent])))
        angle = random.uniform(0, 2 * np.pi)
        reach = np.minimum(extent, extent.min() * 1.5)
        foot = foot + random.uniform(0.45, 1.1) * reach * [np.cos(angle), np.sin(angle)]
    return group


def _scale_at(cutout: Cutout, foot: np.ndarray) -> float:
    prior, (left, _, right, bottom) = cutout.prior, cutout.xyxy
    there, here = (max(prior[:3] @ [1, x, y], prior[4]) for x, y in (foot, ((left + right) / 2, bottom)))
    return float(there / here)


def _paste(
    canvas: np.ndarray,
    owners: np.ndarray,
    number: int,
    cutout: Cutout,
    box: np.ndarray,
    random: np.random.Generator,
) -> int:
    """Paste and return how many pixels the whole cut-out has."""
    left, top, right, bottom = box.astype(int)
    step = random.choice([-1, 1])
    planes = cv2.resize(cutout.planes, (right - left, bottom - top))[:, ::step]
    mask = cv2.resize(cutout.mask, (right - left, bottom - top))[:, ::step] > 0
    rows, columns = np.nonzero(mask)
    inside = (
        (rows + top >= 0)
        & (rows + top < owners.shape[0])
        & (columns + left >= 0)
        & (columns + left < owners.shape[1])
    )
    rows, columns = rows[inside], columns[inside]
    canvas[:, rows + top, columns + left] = planes[rows, columns].T
    owners[rows + top, columns + left] = number
    return max(len(inside), 1)


def _obstacle(box: np.ndarray, random: np.random.Generator) -> tuple[slice, slice]:
    """A band across the box, as a post, a sign or a coat the colour of the wall would hide."""
    window, axis = box.copy(), random.integers(2)
    length = sizes(box)[axis]
    window[axis] += random.uniform(-0.1, 0.9) * length
    window[axis + 2] = window[axis] + random.uniform(0.1, 0.4) * length
    left, top, right, bottom = np.maximum(window, 0).astype(int)
    return slice(top, bottom), slice(left, right)
