from itertools import pairwise

import numpy as np
import pytest
from detection.plain import cells, random_picture
from scipy.ndimage import map_coordinates

from wherewhat.detection import hog
from wherewhat.detection.evidence import evidence_picture, octaves
from wherewhat.detection.hog import CHANNELS, HOG_CHANNELS, MIRRORED, OUTSIDE, SAMPLES


def pooled(values, side):
    rows, columns = values.shape[:2]
    return values.reshape(rows // side, side, columns // side, side, -1).mean((1, 3))


def plain_samples(picture, left, top, step, rows, columns, shrink=1):
    y, x = (np.mgrid[-1 : rows + 1, -1 : columns + 1] + 0.5) * step + np.reshape([top, left], (2, 1, 1))
    at = [y / shrink - 0.5, x / shrink - 0.5]
    return np.float32([map_coordinates(np.float64(plane), at, order=1, mode="nearest") for plane in picture])


def plain_sums(patch):
    luma, strength, mask = np.float64(patch)

    def change(plane, down, across):
        return (np.roll(plane, (-down, -across), (0, 1)) - np.roll(plane, (down, across), (0, 1)))[1:-1, 1:-1]

    gradient = change(luma, 0, 1) + 1j * change(luma, 1, 0)
    bins_away = np.abs((np.angle(gradient)[..., None] * 9 / np.pi - np.arange(18) + 9) % 18 - 9)
    votes = np.abs(gradient)[..., None] * np.maximum(1 - bins_away, 0)
    edges = [np.abs(change(strength, *way)) for way in ((0, 1), (1, 0), (1, 1), (1, -1))]
    motion = np.dstack([0 * edges[0], mask[1:-1, 1:-1], strength[1:-1, 1:-1], *edges])
    return np.dstack([SAMPLES**2 * pooled(votes, SAMPLES), 0.6 / 255 * pooled(motion, SAMPLES)])


def plain_normalised(sums):
    """Felzenszwalb's projection of the 4 x 27 normalised values of each inner cell."""
    unsigned = sums[..., :9] + sums[..., 9:18]
    out = np.zeros((sums.shape[0] - 2, sums.shape[1] - 2, CHANNELS))
    for y, x in np.ndindex(out.shape[:2]):
        blocks = [(unsigned[y + i : y + i + 2, x + j : x + j + 2] ** 2).sum() for i, j in np.ndindex(2, 2)]
        own = np.r_[sums[y + 1, x + 1, :18], unsigned[y + 1, x + 1]]
        table = np.minimum(own / np.sqrt(np.c_[blocks] + (2 * SAMPLES**2) ** 2), 0.2)
        out[y, x] = np.r_[table.sum(0) / 2, table[:, :18].sum(1) / np.sqrt(18), sums[y + 1, x + 1, 18:]]
    return out


def test_evidence_is_brightness_a_saturating_difference_and_the_mask():
    planes, expected, mask = random_picture(), np.float32(random_picture(seed=1)), random_picture(seed=2)[2]
    square = np.tensordot([1, 4, 4], (planes - expected) ** 2, 1)
    plain = [planes[0], 255 * square / (square + (0.4 * 70) ** 2), mask]
    np.testing.assert_allclose(evidence_picture(planes, expected, mask, 70), plain, atol=1.001)


@pytest.mark.parametrize("shape", [(64, 96), (37, 51), (8, 8)])
def test_each_octave_is_the_mean_of_four_pixels(shape):
    pictures = octaves(random_picture(*shape))
    for larger, half in pairwise(pictures):
        even = larger[:, : 2 * half.shape[1], : 2 * half.shape[2]].transpose(1, 2, 0)
        np.testing.assert_allclose(half, pooled(even, 2).transpose(2, 0, 1), atol=0.51)


@pytest.mark.parametrize(("step", "octave"), [(0.4, 0), (1.3, 0), (2.2, 1), (4.5, 2), (30.0, 3)])
@pytest.mark.parametrize("corner", [(10.3, 7.7), (-9.0, -4.5), (88.2, 59.1), (-200.0, 300.0)])
def test_resampling_is_bilinear_from_the_fitting_octave(step, octave, corner):
    pictures = octaves(random_picture())
    plain = plain_samples(pictures[octave], *corner, step, 9, 12, 2**octave)
    np.testing.assert_allclose(hog._resample(pictures, *corner, step, 9, 12), plain, atol=0.01)


def test_directions_are_close_to_the_arctangent():
    angles = np.linspace(0, 2 * np.pi, 721)
    found = [hog._direction(np.float32(7 * np.cos(angle)), np.float32(7 * np.sin(angle))) for angle in angles]
    assert np.abs((found - angles * 9 / np.pi + 9) % 18 - 9).max() < 0.01
    assert 0 <= hog._direction(np.float32(0), np.float32(0)) <= 18


def test_cell_sums_match_their_plain_form():
    patch = np.float32(random_picture(4 * SAMPLES + 2, 7 * SAMPLES + 2))
    found, plain = hog._sum_cells(patch, True), plain_sums(patch)
    np.testing.assert_allclose(found[..., :18], plain[..., :18], atol=0.005 * plain.max())
    np.testing.assert_allclose(found[..., 18:], plain[..., 18:], atol=1e-5)


@pytest.mark.parametrize("strength", [0.5, 100])
def test_normalisation_matches_its_plain_form(strength):
    sums = np.float32(np.random.default_rng(0).exponential(strength, (5, 6, 25)))
    out = np.zeros((5, 6, CHANNELS), np.float32)
    hog._normalise(sums, out)
    np.testing.assert_allclose(out[1:-1, 1:-1], plain_normalised(sums), 1e-4)


def test_both_resolutions_match_the_plain_steps_together():
    picture, cell = random_picture(), 2.3 * SAMPLES
    patch = plain_samples(picture, 2 * cell, cell, cell / 2 / SAMPLES, 12 * SAMPLES, 14 * SAMPLES)
    root, fine = cells(picture, cell, 2, 3, 4, 5)
    np.testing.assert_allclose(fine, plain_normalised(plain_sums(patch)), atol=0.01)
    np.testing.assert_allclose(root, plain_normalised(pooled(plain_sums(patch), 2)), atol=0.01)


@pytest.mark.parametrize("cell", [3, 6, 12, 24])
def test_mirroring_the_picture_permutes_the_features(cell):
    picture, window = random_picture(), (cell, -1, -1, 64 // cell + 2, 96 // cell + 2)
    for ours, mirrored in zip(
        cells(picture, *window), cells(picture[..., ::-1].copy(), *window), strict=True
    ):
        np.testing.assert_allclose(mirrored, ours[:, ::-1, MIRRORED], atol=1e-3, equal_nan=False)


@pytest.mark.parametrize("cell", [2.3, 5.28, 13.9])
def test_features_do_not_depend_on_their_tile(cell):
    root, fine = cells(random_picture(), cell, -2, -1, 9, 10)
    small_root, small_fine = cells(random_picture(), cell, 1, 3, 3, 4)
    np.testing.assert_allclose(small_root, root[3:6, 4:8], atol=1e-4, equal_nan=False)
    np.testing.assert_allclose(small_fine, fine[6:14, 8:18], atol=1e-4, equal_nan=False)


def test_beyond_the_border_only_the_outside_channel_is_set():
    beyond, cut, inside = cells(random_picture(width=100), 8, 2, 11, 1, 3)[0][0, ::-1]
    assert np.flatnonzero(beyond).tolist() == [OUTSIDE]
    assert (cut[OUTSIDE], inside[OUTSIDE]) == (beyond[OUTSIDE] / 2, 0)


def test_without_motion_features_only_hog_is_left():
    full, alone = (cells(random_picture(), 6, 2, 2, 4, 4, motion)[0] for motion in (True, False))
    np.testing.assert_allclose(alone[..., :HOG_CHANNELS], full[..., :HOG_CHANNELS], atol=1e-5)
    assert full[..., HOG_CHANNELS:].any() and not alone[..., HOG_CHANNELS:].any()
