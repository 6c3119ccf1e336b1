import numpy as np
import pytest
from motion.stage import HEIGHT, WIDTH, filmed, ground, lit, painted, window
from scipy import ndimage

from wherewhat.motion import Scenery
from wherewhat.motion.blobs import (
    GHOST_OUTLINE,
    HALO,
    LEAST_AREA,
    LIGHT_TEXTURE,
    find_blobs,
    object_mask,
    without_halo,
)
from wherewhat.motion.cues import BLACK, COLOUR, INTENSITY, LIGHT, OBJECT

BOX = (40, 30, 60, 66)


@pytest.fixture
def clutter():
    """Ragged regions with holes, some on the border and some inside each other's boxes."""
    random = np.random.default_rng(0)
    mask = ndimage.gaussian_filter(random.normal(size=(48, 64)), 1.5) > 0.06
    planes = random.integers(0, 256, (3, *mask.shape), np.uint8)
    return np.uint8(255) * mask, planes, np.float32(0.5 * planes + random.uniform(0, 120, planes.shape))


def plain_outline(labels, number, now, old):
    shares, lengths = [], []
    for point in np.argwhere(labels == number):
        for way in np.array([(0, 1), (1, 0), (0, -1), (-1, 0)]):
            outer, inner = point + 2 * way, np.clip(point - way, 0, np.subtract(labels.shape, 1))
            if (outer >= 0).all() and (outer < labels.shape).all() and not labels[*point + way]:
                inner = inner if labels[*inner] == number else point
                seen = now[:, *inner] - now[:, *outer]
                step = seen - (old[:, *inner] - old[:, *outer])
                shares.append(np.clip(seen @ step / (step @ step), 0, 1))
                lengths.append(np.linalg.norm(step))
    return np.average(shares, weights=lengths), np.mean(lengths)


def plain_texture(inside, now, old):
    inner = np.pad(inside[1:-1, 1:-1], 1)
    new = 2 * np.array(np.gradient(now))[:, inner]
    before = 2 * (np.array(np.gradient(old)) * (now + BLACK) / (old + BLACK))[:, inner]
    return 2 * (new * before).sum() / ((new**2 + before**2).sum() + 1)


def test_blobs_are_the_filled_components_that_are_large_enough(clutter):
    labels, count = ndimage.label(ndimage.binary_fill_holes(clutter[0]), np.ones((3, 3)))
    plain = {
        (columns.start, rows.start, columns.stop, rows.stop, (labels == number).sum())
        for number, (rows, columns) in enumerate(ndimage.find_objects(labels), 1)
        if (labels == number).sum() >= LEAST_AREA
    }
    blobs = find_blobs(*clutter)
    assert 3 < len(plain) < count
    assert {(*box, area) for box, area in zip(blobs.xyxy, blobs.area, strict=True)} == plain


def test_measures_match_their_plain_form(clutter):
    blobs, now, old = find_blobs(*clutter), clutter[1].astype(float), clutter[2].astype(float)
    # Specks have been erased from the labels, and none lies beside a blob.
    plain = [
        (
            *plain_outline(blobs.labels, number, now, old),
            plain_texture(blobs.labels == number, now[0], old[0]),
        )
        for number in range(1, len(blobs) + 1)
    ]
    np.testing.assert_allclose(np.c_[blobs.outline, blobs.contrast, blobs.texture], plain, 1e-3)


@pytest.mark.parametrize("share", [0, 0.3, 0.7, 1])
def test_keeping_renumbers_as_a_lookup_table_would(clutter, share):
    blobs = find_blobs(*clutter)
    wanted = np.random.default_rng(1).random(len(blobs)) < share
    table = np.zeros(len(blobs) + 1, int)
    table[1:][wanted] = np.arange(wanted.sum()) + 1
    plain, kept = table[blobs.labels], blobs.keep(wanted)
    assert np.array_equal(kept.labels, plain)
    assert np.array_equal(kept.xyxy, blobs.xyxy[wanted])
    assert np.array_equal(kept.mask(), 255 * (plain > 0))


@pytest.mark.parametrize(
    ("now", "before", "ghost", "light"),
    [
        pytest.param(painted(ground(), BOX), ground(), False, False, id="object"),
        pytest.param(ground(), painted(ground(), BOX), True, False, id="ghost"),
        pytest.param(lit(ground(), 0.9, BOX), ground(), False, True, id="shade"),
    ],
)
def test_outline_and_texture_tell_objects_from_ghosts_and_light(now, before, ghost, light):
    mask = np.zeros((HEIGHT, WIDTH), np.uint8)
    mask[window(BOX)] = 255
    blobs = find_blobs(mask, filmed([now])[0], before)
    assert (blobs.outline[0] < GHOST_OUTLINE, blobs.texture[0] >= LIGHT_TEXTURE) == (ghost, light)


def test_solidity_is_the_share_of_the_convex_hull():
    mask = np.zeros((HEIGHT, WIDTH), np.uint8)
    mask[5:85, 5:25] = mask[65:85, 5:85] = mask[5:30, 100:120] = 255
    blobs = find_blobs(mask, filmed([ground()])[0], ground())
    assert sorted(blobs.solidity) == pytest.approx([2800 / 4600, 1], abs=0.03)


def test_a_doubtful_band_belongs_to_an_object_only_where_it_fills_a_gap():
    classes, wanted = np.zeros((2, HEIGHT, WIDTH), np.uint8)
    classes[window(BOX)], wanted[window(BOX)] = OBJECT, 255
    classes[45:47, 40:60] = classes[66:80, 40:90] = LIGHT
    classes[5, 5] = OBJECT
    scenery = Scenery(ground(), np.ones((4, HEIGHT, WIDTH), np.float32), thickness=20)
    assert np.array_equal(object_mask(classes, scenery), wanted)


def test_trimming_the_halo_matches_its_plain_form(clutter):
    mask = clutter[0]
    cues = np.random.default_rng(1).exponential(20, (4, *mask.shape)).astype(np.float32)
    square = cues[INTENSITY] ** 2 + cues[COLOUR]
    rim = ndimage.minimum_filter(mask, 5, mode="nearest") == 0
    blur = rim & (square < HALO**2 * ndimage.maximum_filter(square, 5, mode="nearest"))
    assert 0 < (blur & (mask > 0)).sum() < (mask > 0).sum()
    assert np.array_equal(without_halo(mask.copy(), cues), mask * ~blur)
