"""Looking only at what stirs gives what looking at everything gives."""

import numpy as np
import pytest
from motion.stage import HEIGHT, WIDTH, filmed, ground, lit, painted

from wherewhat.boxes import intersections
from wherewhat.motion import Segmenter, cues, mosaic, survey
from wherewhat.motion.blobs import object_mask, without_halo
from wherewhat.motion.mosaic import CELL, MARGIN, Mosaic

FLOORS = np.float32([10.2, 10.2, 8.2, 12])


def test_stirring_cells_match_their_plain_form():
    random = np.random.default_rng(0)
    planes, expected = random.integers(120, 132, (2, 3, 30, 41), np.uint8)
    luma, blue, red = planes - expected.astype(float)
    hits = np.pad((abs(luma) > 9.7) | (np.hypot(blue, red) > 7.5), ((0, 2), (0, 3)))
    plain = hits[::2].reshape(8, 2, 11, 4).sum((1, 3)) >= mosaic.LEAST_HITS
    assert 0 < plain.mean() < 1
    assert np.array_equal(mosaic._stirring_cells(planes, expected, FLOORS), plain)


@pytest.mark.parametrize("seed", range(8))
def test_windows_hold_every_cell_and_overlap_nowhere(seed):
    random = np.random.default_rng(seed)
    cells = random.random((40, 50)) < 0.012
    windows, shape = mosaic._arrange(mosaic._enclose(cells))
    boxes, corners = windows[:, :4], windows[:, 4:]
    placed = np.c_[corners, corners + boxes[:, 2:] - boxes[:, :2]]
    for each in (boxes, placed):
        assert np.count_nonzero(intersections(each, each)) == len(each)
    needed = np.tile(np.argwhere(cells)[:, ::-1], 2) * CELL + [-MARGIN, -MARGIN, CELL + MARGIN, CELL + MARGIN]
    assert (intersections(needed, boxes).max(1) == (CELL + 2 * MARGIN) ** 2).all()

    layers = random.integers(1, 255, (2, 158, 199), np.uint8)
    padded, plain = np.pad(layers, ((0, 0), (20, 20), (20, 20)), "edge"), np.zeros((2, *shape), np.uint8)
    back = np.zeros_like(padded[0])
    for (left, top, right, bottom), (x0, y0, x1, y1) in zip(boxes + 20, placed, strict=True):
        plain[:, y0:y1, x0:x1] = padded[:, top:bottom, left:right]
        back[top:bottom, left:right] = plain[0, y0:y1, x0:x1]
    assert np.array_equal(mosaic._cut(layers, windows, shape), plain)
    assert np.array_equal(mosaic._paste(plain[0], windows, layers.shape[1:]), back[20:-20, 20:-20])


def test_specks_all_over_are_too_many_windows():
    expected = np.full((3, 400, 400), 100, np.uint8)
    planes = expected.copy()
    assert Mosaic(planes, expected, FLOORS).is_empty
    planes[0, ::40, ::40] = planes[0, ::40, 1::40] = 200
    assert Mosaic(planes, expected, FLOORS).cut(planes) is planes


def test_the_mask_is_that_of_the_whole_frame():
    scenery = survey(filmed([ground()] * 12))
    boxes = (0, 10, 9, 34), (60, 40, 72, 64), (WIDTH - 10, HEIGHT - 14, WIDTH, HEIGHT), (100, 8, 104, 12)
    [planes] = filmed([painted(lit(ground(), 0.8, (60, 64, 80, 68)), *boxes)])
    segmenter = Segmenter(scenery)
    motion = segmenter.segment(planes, 0)
    assert not Mosaic(planes, segmenter._rounded, segmenter._floors).is_whole
    measured = cues.measure_cues(planes, motion.expected)
    whole = without_halo(object_mask(cues.classify(measured, motion.expected, scenery), scenery), measured)
    assert len(motion.blobs) == len(boxes)
    assert np.count_nonzero(motion.mask != whole) <= 3
