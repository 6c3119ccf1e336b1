"""Coarse-to-fine inference (Pedersoli et al.), and the features behind each of its scores."""

from dataclasses import dataclass

import cv2
import numpy as np

from wherewhat.compiled import kernel
from wherewhat.detection.component import BIAS_FEATURE, NEIGHBOURS, SPRING_FEATURE, SPRINGS, Component
from wherewhat.detection.evidence import octaves
from wherewhat.detection.finder import Finder, best_first
from wherewhat.detection.hog import CHANNELS, fill_cells, octave_for
from wherewhat.detection.places import COLUMN, COMPONENT, LEVEL, REGION, ROW, find_places
from wherewhat.detection.prior import long_side
from wherewhat.detection.settings import Settings

LEAST_FILL = 0.15
MOST_CORRECTION = 0.5
MOST_PLACES = 2500
"""Past this, as when someone fills the view, the smallest sizes go unsearched, so no frame takes long."""
PLACE, MIRROR, MOVES = 0, 1, 2
"""Columns of a table of poses: the place, whether mirrored, and each part's move, 0..8 in reading order."""
AT_REST = 4


class Templates(Finder):
    """Components, packed as the kernels want them. Make a new one when their weights change."""

    def __init__(self, components: list[Component], settings: Settings) -> None:
        super().__init__(components, settings)
        self.windows = np.array([(c.rows, c.columns) for c in components])
        self.measured = np.array([c.extent[long_side(c.extent)] for c in components], np.float32)
        self.least_fill = min(LEAST_FILL, float(self.fills.min()) / 2)
        self.mirror_orders = [c.mirror_order() for c in components]
        self.weights = np.zeros((len(components), 2, max(len(c.weights) for c in components)), np.float32)
        self.regressions = np.zeros((len(components), 2, 4, self.weights.shape[2]), np.float32)
        for number, (component, order) in enumerate(zip(components, self.mirror_orders, strict=True)):
            self.weights[number, :, : len(order)] = component.weights, component.weights[order]
            if len(component.regression):
                mirrored = component.regression[order] * [-1, 1, 1, 1]
                self.regressions[number, :, :, : len(order)] = component.regression.T, mirrored.T

    def propose(self, picture: np.ndarray, regions: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        places = self.search_places(picture, regions)[0]
        if not len(places):
            return regions[:0], np.zeros(0, np.float32), np.zeros(0, int)
        pyramid = Pyramid(self, picture, places)
        poses, scores = pyramid.search(self.settings.block)
        best = best_first(scores)
        poses = poses.take(best, 0)
        return pyramid.corrected_boxes(poses), scores[best], places[:, COMPONENT][poses[:, PLACE]]

    def places(
        self, picture: np.ndarray, regions: np.ndarray, blind: bool = False
    ) -> tuple[np.ndarray, np.ndarray]:
        """Places around `regions`, and their boxes. If `blind`, also where nothing has changed."""
        shapes = self.windows, self.extents, self.measured, self.priors
        covered, least_fill = cv2.integral(picture[2]), 0.0 if blind else self.least_fill
        return find_places(regions, *shapes, self.settings.levels_per_octave, covered, least_fill)

    def search_places(self, picture: np.ndarray, blobs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The places at which a frame with these `blobs` is searched."""
        if self.settings.search_everywhere:
            return self.places(
                picture, np.array([[0, 0, picture.shape[2], picture.shape[1]]], np.float32), blind=True
            )
        places, boxes = self.places(picture, blobs)
        if len(places) > MOST_PLACES:
            coarse = places[:, LEVEL] >= np.sort(places[:, LEVEL])[-MOST_PLACES]
            return places[coarse], boxes[coarse]
        return places, boxes


@dataclass
class Pyramid:
    """Features of one evidence picture, only around `places`: a tile for each region and level."""

    templates: Templates
    picture: np.ndarray
    places: np.ndarray

    def __post_init__(self) -> None:
        settings = self.templates.settings
        self._tile_of, self._tiles = _plan_tiles(self.places, self.templates.windows)
        widest = 2 ** (max(self._tiles[:, _LEVEL].tolist(), default=0) / settings.levels_per_octave)
        pictures = octaves(self.picture, octave_for(1.001 * widest))
        self._cells = _fill_tiles(pictures, self._tiles, settings.levels_per_octave, settings.motion_features)

    def search(self, block: int) -> tuple[np.ndarray, np.ndarray]:
        """Poses (n, 6) and scores (n,): the best root of each block, with its parts placed."""
        shapes = self.templates.windows, self.templates.weights
        return _search(self._cells, self._tiles, self._tile_of, self.places, *shapes, block)

    def features(self, poses: np.ndarray, component: int) -> np.ndarray:
        """For poses of one component, the vectors whose product with its weights is their score."""
        rows, columns = self.templates.windows[component]
        order = self.templates.mirror_orders[component]
        return _extract(self._cells, self._tiles, self._tile_of, self.places, poses, rows, columns, order)

    def corrections(self, poses: np.ndarray) -> np.ndarray:
        """Box regression, (n, 4): each box's move across and down in its sides, and their log growth."""
        shapes = self.templates.windows, self.templates.regressions
        return _regress(self._cells, self._tiles, self._tile_of, self.places, poses, *shapes)

    def corrected_boxes(self, poses: np.ndarray) -> np.ndarray:
        """The poses' boxes after regression."""
        return _corrected(self.boxes(poses), self.corrections(poses))

    def boxes(self, poses: np.ndarray) -> np.ndarray:
        """Each pose's box, (n, 4): that of its root, moved along with its parts."""
        templates = self.templates
        return _boxes(
            self.places, poses, templates.windows, templates.extents, templates.settings.levels_per_octave
        )


def resting(places: np.ndarray) -> np.ndarray:
    """Unmirrored poses at these places with every part on its anchor."""
    poses = np.full((len(places), 6), AT_REST)
    poses[:, PLACE], poses[:, MIRROR] = places, 0
    return poses


_LEVEL, _ROW, _COLUMN, _ROWS, _COLUMNS, _START = range(6)


@kernel
def _plan_tiles(places: np.ndarray, windows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    tile_of, tiles = np.empty(len(places), np.int64), np.zeros((len(places), 6), np.int64)
    count = 0
    for i, place in enumerate(places):
        top, left = place[ROW] - 1, place[COLUMN] - 1
        bottom, right = top + windows[place[COMPONENT], 0] + 2, left + windows[place[COMPONENT], 1] + 2
        if i and place[REGION] == places[i - 1, REGION] and place[LEVEL] == places[i - 1, LEVEL]:
            tile = tiles[count - 1]
            bottom, right = max(bottom, tile[_ROW] + tile[_ROWS]), max(right, tile[_COLUMN] + tile[_COLUMNS])
            top, left = min(top, tile[_ROW]), min(left, tile[_COLUMN])
        else:
            count += 1
        tile = tiles[count - 1]
        tile[_LEVEL], tile[_ROW], tile[_COLUMN] = place[LEVEL], top, left
        tile[_ROWS], tile[_COLUMNS] = bottom - top, right - left
        tile_of[i] = count - 1
    for i in range(1, count):
        tiles[i, _START] = tiles[i - 1, _START] + 5 * tiles[i - 1, _ROWS] * tiles[i - 1, _COLUMNS] * CHANNELS
    return tile_of, tiles[:count]


@kernel
def _fill_tiles(
    pictures: tuple[np.ndarray, ...], tiles: np.ndarray, levels_per_octave: int, motion: bool
) -> np.ndarray:
    cells = np.empty(5 * (tiles[:, _ROWS] * tiles[:, _COLUMNS]).sum() * CHANNELS, np.float32)
    for tile in tiles:
        rows, columns = tile[_ROWS], tile[_COLUMNS]
        start, length = tile[_START], rows * columns * CHANNELS
        coarse = cells[start : start + length].reshape(rows, columns, CHANNELS)
        fine = cells[start + length : start + 5 * length].reshape(2 * rows, 2 * columns, CHANNELS)
        cell = 2 ** (tile[_LEVEL] / levels_per_octave)
        fill_cells(pictures, cell, tile[_ROW], tile[_COLUMN], motion, coarse, fine)
    return cells


@kernel
def _root_at(tile: np.ndarray, place: np.ndarray) -> int:
    """Where a place's first root cell lies among the cells of all tiles."""
    row, column = place[ROW] - tile[_ROW], place[COLUMN] - tile[_COLUMN]
    return tile[_START] + (row * tile[_COLUMNS] + column) * CHANNELS


@kernel
def _part_at(tile: np.ndarray, place: np.ndarray, rows: int, columns: int, part: int, move: int) -> int:
    row = 2 * (place[ROW] - tile[_ROW]) + part // 2 * rows + move // 3 - 1
    column = 2 * (place[COLUMN] - tile[_COLUMN]) + part % 2 * columns + move % 3 - 1
    return tile[_START] + ((tile[_ROWS] + 2 * row) * tile[_COLUMNS] + column) * CHANNELS


@kernel
def _part_weights_at(rows: int, columns: int, part: int) -> int:
    return (rows + part // 2 * 2 * rows + part % 2) * columns * CHANNELS


@kernel
def _respond(
    cells: np.ndarray, at: int, stride: int, weights: np.ndarray, start: int, pitch: int, rows: int, span: int
) -> np.float32:
    """The product of `rows` runs of `span` cells and weights, which lie `stride` and `pitch` apart."""
    total = np.float32(0)
    for row in range(rows):
        # Unsigned indices spare the check for negative ones, which would stop vectorisation.
        a, b = np.uint64(at + row * stride), np.uint64(start + row * pitch)
        for k in range(np.uint64(span)):
            total += cells[a + k] * weights[b + k]
    return total


@kernel
def _respond_nine(
    cells: np.ndarray,
    at: int,
    stride: int,
    weights: np.ndarray,
    start: int,
    rows: int,
    span: int,
    responses: np.ndarray,
) -> None:
    """A part's response at each of its moves, the first of which is `at`. Each weight is read once."""
    a = b = c = d = e = f = g = h = i = np.float32(0)
    one, two, down = np.uint64(CHANNELS), np.uint64(2 * CHANNELS), np.uint64(stride)
    for row in range(rows):
        first, own = np.uint64(at + row * stride), np.uint64(start + row * 2 * span)
        for k in range(np.uint64(span)):
            w, up, mid, low = weights[own + k], first + k, first + down + k, first + down + down + k
            a, b, c = a + w * cells[up], b + w * cells[up + one], c + w * cells[up + two]
            d, e, f = d + w * cells[mid], e + w * cells[mid + one], f + w * cells[mid + two]
            g, h, i = g + w * cells[low], h + w * cells[low + one], i + w * cells[low + two]
    for move, response in enumerate((a, b, c, d, e, f, g, h, i)):
        responses[move] = response


@kernel
def _search(
    cells: np.ndarray,
    tiles: np.ndarray,
    tile_of: np.ndarray,
    places: np.ndarray,
    windows: np.ndarray,
    weights: np.ndarray,
    block: int,
) -> tuple[np.ndarray, np.ndarray]:
    poses, scores = np.empty((2 * len(places), 6), np.int64), np.empty(2 * len(places), np.float32)
    count = first = 0
    slots = np.empty((0, 0), np.int64)
    for i, place in enumerate(places):
        tile, component = tiles[tile_of[i]], place[COMPONENT]
        if i == 0 or tile_of[i] != tile_of[first] or component != places[first, COMPONENT]:
            first, slots = i, np.full((tile[_ROWS] // block + 2, tile[_COLUMNS] // block + 2), -1)
        slot = place[ROW] // block - tile[_ROW] // block, place[COLUMN] // block - tile[_COLUMN] // block
        rows, span = windows[component, 0], windows[component, 1] * CHANNELS
        for mirror in range(2):
            stride = tile[_COLUMNS] * CHANNELS
            score = _respond(
                cells, _root_at(tile, place), stride, weights[component, mirror], 0, span, rows, span
            )
            if slots[slot] < 0 or block == 1:
                slots[slot] = count
                count += 1
            elif score <= scores[slots[slot]]:
                continue
            poses[slots[slot], PLACE], poses[slots[slot], MIRROR], scores[slots[slot]] = i, mirror, score
    responses = np.empty((4, 9), np.float32)
    for i in range(count):
        place, tile = places[poses[i, PLACE]], tiles[tile_of[poses[i, PLACE]]]
        rows, columns = windows[place[COMPONENT]]
        own, span = weights[place[COMPONENT], poses[i, MIRROR]], columns * CHANNELS
        for part in range(4):
            start = _part_weights_at(rows, columns, part)
            at, stride = _part_at(tile, place, rows, columns, part, 0), 2 * tile[_COLUMNS] * CHANNELS
            _respond_nine(cells, at, stride, own, start, rows, span, responses[part])
        springs = own[5 * rows * span :]
        scores[i] += _settle_parts(responses, springs, poses[i, MOVES:]) + BIAS_FEATURE * springs[SPRINGS]
    return poses[:count], scores[:count]


@kernel
def _stretch(first: int, second: int) -> tuple[float, float]:
    """The spring features, across and down, between two moves."""
    return -SPRING_FEATURE * (first % 3 - second % 3) ** 2, -SPRING_FEATURE * (first // 3 - second // 3) ** 2


@kernel
def _settle_parts(responses: np.ndarray, springs: np.ndarray, moves: np.ndarray) -> float:
    """The best joint moves of the ring of four parts. With 0 and 3 fixed, 1 and 2 are independent."""
    links = np.empty((4, 9, 9), np.float32)
    for k in range(4):
        for a in range(9):
            across, down = _stretch(a, AT_REST)
            responses[k, a] += springs[2 * k] * across + springs[2 * k + 1] * down
            for b in range(9):
                across, down = _stretch(a, b)
                links[k, a, b] = springs[8 + 2 * k] * across + springs[9 + 2 * k] * down
    best = -np.inf
    most = responses[1].max() + responses[2].max()
    for first in range(9):
        for last in range(9):
            # Springs only ever cost, so this bounds what the other two can add.
            if responses[0, first] + responses[3, last] + most <= best:
                continue
            right, left, to_right, to_left = -np.inf, -np.inf, 0, 0
            for move in range(9):
                value = responses[1, move] + links[0, first, move] + links[3, last, move]
                if value > right:
                    right, to_right = value, move
                value = responses[2, move] + links[2, first, move] + links[1, last, move]
                if value > left:
                    left, to_left = value, move
            if responses[0, first] + responses[3, last] + right + left > best:
                best = responses[0, first] + responses[3, last] + right + left
                moves[0], moves[1], moves[2], moves[3] = first, to_right, to_left, last
    return best


@kernel
def _extract(
    cells: np.ndarray,
    tiles: np.ndarray,
    tile_of: np.ndarray,
    places: np.ndarray,
    poses: np.ndarray,
    rows: int,
    columns: int,
    mirror_order: np.ndarray,
) -> np.ndarray:
    features = np.empty((len(poses), len(mirror_order)), np.float32)
    spare = np.empty(len(mirror_order), np.float32)
    for i, pose in enumerate(poses):
        vector = spare if pose[MIRROR] else features[i]
        _gather(cells, tiles[tile_of[pose[PLACE]]], places[pose[PLACE]], pose[MOVES:], rows, columns, vector)
        if pose[MIRROR]:
            for k in range(len(spare)):
                features[i, k] = spare[np.uint64(mirror_order[k])]
    return features


@kernel
def _regress(
    cells: np.ndarray,
    tiles: np.ndarray,
    tile_of: np.ndarray,
    places: np.ndarray,
    poses: np.ndarray,
    windows: np.ndarray,
    regressions: np.ndarray,
) -> np.ndarray:
    corrections, vector = np.empty((len(poses), 4), np.float32), np.zeros(regressions.shape[3], np.float32)
    for i, pose in enumerate(poses):
        place = places[pose[PLACE]]
        rows, columns = windows[place[COMPONENT]]
        _gather(cells, tiles[tile_of[pose[PLACE]]], place, pose[MOVES:], rows, columns, vector)
        slopes = regressions[place[COMPONENT], pose[MIRROR]]
        across = down = wider = taller = np.float32(0)
        for k in range(len(vector)):
            across, down = across + slopes[0, k] * vector[k], down + slopes[1, k] * vector[k]
            wider, taller = wider + slopes[2, k] * vector[k], taller + slopes[3, k] * vector[k]
        corrections[i, 0], corrections[i, 1] = across, down
        corrections[i, 2], corrections[i, 3] = wider, taller
    return corrections


@kernel
def _corrected(boxes: np.ndarray, corrections: np.ndarray) -> np.ndarray:
    for i, box in enumerate(boxes):
        for axis in range(2):
            move = min(max(corrections[i, axis], -MOST_CORRECTION), MOST_CORRECTION)
            growth = min(max(corrections[i, axis + 2], -MOST_CORRECTION), MOST_CORRECTION)
            side = box[axis + 2] - box[axis]
            centre, half = box[axis] + (0.5 + move) * side, side * np.exp(growth) / 2
            box[axis], box[axis + 2] = centre - half, centre + half
    return boxes


@kernel
def _gather(
    cells: np.ndarray,
    tile: np.ndarray,
    place: np.ndarray,
    moves: np.ndarray,
    rows: int,
    columns: int,
    out: np.ndarray,
) -> None:
    """Write one pose's features as they lie in the picture, unmirrored."""
    span, stride = columns * CHANNELS, tile[_COLUMNS] * CHANNELS
    _copy(cells, _root_at(tile, place), stride, out, 0, span, rows, span)
    springs = out[5 * rows * span :]
    for k in range(4):
        at = _part_at(tile, place, rows, columns, k, moves[k])
        _copy(cells, at, 2 * stride, out, _part_weights_at(rows, columns, k), 2 * span, rows, span)
        springs[2 * k], springs[2 * k + 1] = _stretch(moves[k], AT_REST)
        springs[8 + 2 * k], springs[9 + 2 * k] = _stretch(moves[NEIGHBOURS[k][0]], moves[NEIGHBOURS[k][1]])
    springs[SPRINGS] = BIAS_FEATURE


@kernel
def _copy(
    cells: np.ndarray, at: int, stride: int, out: np.ndarray, start: int, pitch: int, rows: int, span: int
) -> None:
    for row in range(rows):
        a, b = np.uint64(at + row * stride), np.uint64(start + row * pitch)
        for k in range(np.uint64(span)):
            out[b + k] = cells[a + k]


@kernel
def _boxes(
    places: np.ndarray, poses: np.ndarray, windows: np.ndarray, extents: np.ndarray, levels_per_octave: int
) -> np.ndarray:
    boxes = np.empty((len(poses), 4), np.float32)
    for box, pose in zip(boxes, poses):  # noqa: B905 (Numba has no `strict`)
        place = places[pose[PLACE]]
        cell, component = 2 ** (place[LEVEL] / levels_per_octave), place[COMPONENT]
        x, y = place[COLUMN] + windows[component, 1] / 2, place[ROW] + windows[component, 0] / 2
        for move in pose[MOVES:]:
            x, y = x + (move % 3 - 1) / 8, y + (move // 3 - 1) / 8
        wide, tall = extents[component, 0] / 2, extents[component, 1] / 2
        box[0], box[1], box[2], box[3] = (
            (x - wide) * cell,
            (y - tall) * cell,
            (x + wide) * cell,
            (y + tall) * cell,
        )
    return boxes
