"""Lessons whose boxes are known exactly: cut-outs of single objects, pasted beside and over each other.

Motion gives no label for objects that touch, which are just those that a template is needed for.
"""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from wherewhat.boxes import areas, centres, clipped, intersections, sizes, touches_border
from wherewhat.detection.component import Component
from wherewhat.detection.evidence import evidence_picture
from wherewhat.detection.learning.examples import NOISE, Snapshot
from wherewhat.detection.learning.hardships import across_border, add_clutter, disguised, shade, stretched
from wherewhat.detection.learning.lessons import Lesson, usable_labels
from wherewhat.motion import Scenery
from wherewhat.motion.blobs import find_blobs, object_mask, square, without_halo
from wherewhat.motion.cues import classify, measure_cues

LEAST_VISIBLE = 0.4
OBSTRUCTED_SHARE = 0.25
AT_BORDER_SHARE = 0.12
CLUTTER_SHARE, STOPPED_SHARE, SHADED_SHARE = 0.2, 0.15, 0.15


@dataclass
class Cutout:
    """An object's (h, w, 3) `planes` and `mask`, where it was, its `component` or -1, and a size `prior`."""

    planes: np.ndarray
    mask: np.ndarray
    xyxy: np.ndarray
    component: int
    prior: np.ndarray


def cut_out(snapshots: list[Snapshot], scenery: Scenery, components: list[Component]) -> list[Cutout]:
    """The labelled objects that stand alone and whole."""
    cutouts = []
    for snapshot in snapshots:
        labels, (usable, matches) = snapshot.labels, usable_labels(snapshot, components)
        alone = intersections(labels, labels).sum(1) < 1.05 * areas(labels)
        usable &= alone & ~touches_border(labels, scenery.size)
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
    snapshot: Snapshot,
    cutouts: list[Cutout],
    scenery: Scenery,
    random: np.random.Generator,
    groups: int,
    hard: bool = False,
) -> Lesson:
    """The frame emptied of its objects, then given `groups` of cut-outs that touch and hide each other.

    A `hard` one also has clutter and changing light, and its objects are disguised.
    """
    lasting = np.append(False, snapshot.standing > NOISE)[snapshot.blobs.labels].view(np.uint8)
    for left, top, right, bottom in np.maximum(np.r_[snapshot.labels, snapshot.unsure], 0).astype(int):
        lasting[top:bottom, left:right] = 1
    empty = np.where(
        cv2.dilate(lasting, square(0.3 * scenery.thickness + 4)), snapshot.expected, snapshot.planes
    )
    canvas, owners = empty.copy(), np.zeros(empty.shape[1:], np.int32)
    placed = [each for _ in range(groups) for each in _group(cutouts, scenery.size, random, hard)]
    placed = (
        [(replace(c, planes=disguised(c.planes, random)), stretched(box, random)) for c, box in placed]
        if hard
        else placed
    )
    placed.sort(key=lambda each: each[1][3])
    ground = snapshot.expected.copy()
    for _, box in placed if hard else ():
        if random.random() < CLUTTER_SHARE:
            add_clutter(canvas, box, random)
    pixels = [_paste(canvas, owners, n, *each, random) for n, each in enumerate(placed, 1)]
    boxes = np.array([box for _, box in placed], np.float32).reshape(-1, 4)
    for box in boxes[random.random(len(boxes)) < OBSTRUCTED_SHARE]:
        window = _obstacle(box, random)
        canvas[:, *window], owners[window] = empty[:, *window], 0
    visible = np.bincount(owners.ravel(), minlength=len(boxes) + 1)[1:] >= LEAST_VISIBLE * np.array(pixels)
    if hard and random.random() < STOPPED_SHARE and placed:
        # As if one had stood there so long that the empty scene holds it.
        np.copyto(ground, canvas, where=owners == random.integers(len(placed)) + 1)
    if hard and random.random() < SHADED_SHARE:
        shade(canvas, random)
    expected = ground.astype(np.float32)
    cues = measure_cues(canvas, expected)
    blobs = find_blobs(
        without_halo(object_mask(classify(cues, expected, scenery), scenery), cues), canvas, expected
    )
    boxes = clipped(boxes, scenery.size)
    picture = evidence_picture(canvas, expected, blobs.mask(), scenery.contrast)
    return Lesson(picture, blobs.xyxy, boxes[visible], boxes[~visible & (areas(boxes) > 0)])


def _group(
    cutouts: list[Cutout], size: tuple[int, int], random: np.random.Generator, hard: bool
) -> list[tuple[Cutout, np.ndarray]]:
    """One to four cut-outs around the place where the first was seen, each sized for where it stands."""
    first = cutouts[random.integers(len(cutouts))]
    foot = _foot(first.xyxy) + random.normal(0, 0.15, 2) * sizes(first.xyxy)
    if hard and random.random() < 2 * AT_BORDER_SHARE:
        foot = across_border(first.xyxy, size, random)
    elif random.random() < AT_BORDER_SHARE:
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


def _foot(box: np.ndarray) -> np.ndarray:
    return np.array([centres(box)[0], box[3]])


def _scale_at(cutout: Cutout, foot: np.ndarray) -> float:
    there, here = (
        max(cutout.prior[:3] @ [1, *place], cutout.prior[4]) for place in (foot, _foot(cutout.xyxy))
    )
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
    pixels, corner = np.argwhere(mask), np.array([top, left])
    inside = ((pixels + corner >= 0) & (pixels + corner < owners.shape)).all(1)
    rows, columns = pixels[inside].T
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
