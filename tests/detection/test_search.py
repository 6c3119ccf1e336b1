from collections import defaultdict
from itertools import product

import numpy as np
import pytest
from detection import plain
from detection.plain import random_component, random_picture

from wherewhat.boxes import centres, from_centres, overlaps, sizes
from wherewhat.detection import Settings, places, search
from wherewhat.detection.component import BIAS_FEATURE
from wherewhat.detection.places import COMPONENT, LEVEL, REGION
from wherewhat.detection.search import MIRROR, MOVES, PLACE, Pyramid, Templates, resting

LEVELS = 3
REGIONS = np.float32([[30, 20, 58, 48], [0, 0, 14, 12]])


@pytest.fixture
def templates():
    return Templates([random_component(5, 3), random_component(3, 4, 1)], Settings(levels_per_octave=LEVELS))


@pytest.fixture
def pyramid(templates):
    picture = random_picture()
    return Pyramid(templates, picture, templates.places(picture, REGIONS)[0])


def window_cells(pyramid, place):
    _, level, component, row, column = pyramid.places[place]
    return plain.cells(
        pyramid.picture, 2 ** (level / LEVELS), row, column, *pyramid.templates.windows[component]
    )


def exhaustive(pyramid):
    """Root score and whole score of every place, as it is and mirrored."""
    table = {}
    for place, number in enumerate(pyramid.places[:, COMPONENT]):
        component, window = pyramid.templates.components[number], window_cells(pyramid, place)
        for mirror, weights in enumerate([component.weights, component.weights[component.mirror_order()]]):
            table[place, mirror] = plain.best_score(component, weights, *window)
    return table


def plain_places(templates, picture, region):
    """Every window of a wide range is tried against each rule in turn."""
    limits, found = np.array(picture.shape[:0:-1]), {}
    for (number, c), level in product(enumerate(templates.components), range(3, 14)):
        cell, size = 2 ** (level / LEVELS), c.extent.max() * 2 ** (level / LEVELS)
        if not c.sizes[4] / 2 ** (1 / LEVELS) < size < c.sizes[5] * 2 ** (1 / LEVELS):
            continue
        half = c.extent * cell / 2
        margin = np.clip(sizes(region) / 2 - cell, 0, half / 2)
        low = np.where(region[:2] <= 1, -0.3 * half, region[:2] + margin)
        high = np.where(region[2:] >= limits - 1, limits + 0.3 * half, region[2:] - margin)
        for row, column in product(
            range(-5, int(limits[1] / cell) + 1), range(-5, int(limits[0] / cell) + 1)
        ):
            middle = np.array([column + c.columns / 2, row + c.rows / 2]) * cell
            if (middle < low).any() or (middle > high).any():
                continue
            box = from_centres(middle, 2 * half)
            left, top, right, bottom = np.maximum(box + np.array([0, 0, 1, 1]), 0).astype(int)
            mask = picture[2, top:bottom, left:right]
            usual = max(c.sizes[:3] @ [1, middle[0], box[3]], c.sizes[4])
            if (
                mask.size >= places.LEAST_INSIDE * 4 * half.prod()
                and mask.mean() >= 255 * search.LEAST_FILL
                and abs(np.log(size / usual)) <= places.DEVIATIONS * c.sizes[3]
            ):
                found[level, number, row, column] = box
    return found


@pytest.mark.parametrize("region", [(30.3, 20.4, 71.2, 50.1), (0, 0, 96, 64), (81.3, 50.2, 96, 64)])
def test_places_match_their_plain_form(region):
    components, picture = [random_component(5, 3), random_component(3, 4)], random_picture()
    components[0].sizes[:3] = 11, 0.03, 0.3
    picture[2, :, :45] = 0
    templates = Templates(components, Settings(levels_per_octave=LEVELS))
    found, boxes = templates.places(picture, np.float32([region]))
    wanted = plain_places(templates, picture, np.float32(region))
    assert [tuple(place) for place in found[:, LEVEL:]] == sorted(wanted) != []
    np.testing.assert_allclose(boxes, [wanted[key] for key in sorted(wanted)], atol=1e-3)


def test_where_nothing_moves_only_a_blind_search_looks(templates):
    still = np.zeros((3, 64, 96), np.uint8)
    nowhere = templates.places(still, REGIONS)[0]
    assert len(nowhere) == len(Pyramid(templates, still, nowhere).search(2)[0]) == 0
    everywhere = Templates(templates.components, Settings(search_everywhere=True))
    boxes = everywhere.search_places(still, REGIONS[:0])[1]
    assert overlaps(np.float32([[3, 5, 15, 29], [70, 45, 88, 57]]), boxes).max(1).min() > 0.6


def test_the_mirror_order_undoes_itself():
    order = random_component(4, 3).mirror_order()
    assert np.array_equal(order[order], np.arange(len(order)))


@pytest.mark.parametrize("stiffness", [0, 0.3, 3, 100])
def test_the_ring_of_parts_is_settled_as_by_brute_force(stiffness):
    random, moves = np.random.default_rng(0), np.zeros(4, np.int64)
    for _ in range(50):
        responses, springs = np.float32(random.normal(size=(4, 9))), np.float32(stiffness * random.random(16))
        best, wanted = plain.best_moves(responses, springs)
        assert search._settle_parts(responses, springs, moves) == pytest.approx(best, abs=1e-4)
        assert np.array_equal(moves, wanted)


def test_a_block_of_one_is_exhaustive_search(pyramid):
    poses, scores = pyramid.search(1)
    found = {(pose[PLACE], pose[MIRROR]): score for pose, score in zip(poses, scores, strict=True)}
    assert found == pytest.approx({key: whole for key, (_, whole) in exhaustive(pyramid).items()}, abs=1e-3)
    assert set(pyramid.places[:, REGION]) == set(pyramid.places[:, COMPONENT]) == {0, 1}


@pytest.mark.parametrize("block", [2, 3])
def test_coarse_to_fine_scores_the_best_root_of_each_block_exactly(pyramid, block):
    blocks = defaultdict(list)
    for (place, mirror), (root, whole) in exhaustive(pyramid).items():
        *tile, row, column = pyramid.places[place]
        blocks[*tile, row // block, column // block].append((root, (place, mirror), whole))
    poses, scores = pyramid.search(block)
    found = {(pose[PLACE], pose[MIRROR]): score for pose, score in zip(poses, scores, strict=True)}
    assert found == pytest.approx(dict(max(rivals)[1:] for rivals in blocks.values()), abs=1e-3)
    assert len(poses) == len(blocks) < len(pyramid.places)


@pytest.mark.parametrize("number", [0, 1])
def test_a_score_is_weights_times_the_extracted_features(pyramid, number):
    poses, scores = pyramid.search(1)
    own, component = (
        pyramid.places[poses[:, PLACE], COMPONENT] == number,
        pyramid.templates.components[number],
    )
    features = pyramid.features(poses[own], number)
    np.testing.assert_allclose(features @ component.weights, scores[own], atol=1e-3)
    assert set(poses[own, MIRROR]) == {0, 1} and len(np.unique(poses[own, MOVES:])) == 9
    for pose, vector in zip(poses[own], features, strict=True):
        wanted = plain.features(*window_cells(pyramid, pose[PLACE]), pose[MOVES:])
        np.testing.assert_allclose(
            vector, wanted[component.mirror_order()] if pose[MIRROR] else wanted, atol=1e-4
        )


def test_a_mirrored_picture_gives_the_mirrored_detection(templates):
    picture, component = random_picture(), templates.components[0]
    component.regression = np.float32(np.random.default_rng(0).normal(0, 0.01, (len(component.weights), 4)))
    # Cells of 8 pixels divide the width, so the grid is its own mirror image.
    grid = np.array([(0, 3 * LEVELS, 0, row, column) for row in range(3) for column in range(-1, 11)])
    results = []
    for each in (picture, picture[..., ::-1].copy()):
        pyramid = Pyramid(templates, each, grid)
        poses, scores = pyramid.search(1)
        best = np.argsort(-scores)[:5]
        results.append((scores[best], poses[best, MIRROR], pyramid.corrected_boxes(poses[best])))
    (scores, mirror, boxes), (other_scores, other_mirror, other_boxes) = results
    np.testing.assert_allclose(other_scores, scores, atol=1e-3)
    assert np.array_equal(other_mirror, 1 - mirror)
    np.testing.assert_allclose(
        other_boxes, [96, 0, 96, 0] + boxes[:, [2, 1, 0, 3]] * [-1, 1, -1, 1], atol=0.01
    )


def test_a_pose_box_moves_with_the_mean_of_its_parts(pyramid):
    boxes, poses = (
        pyramid.templates.places(pyramid.picture, REGIONS)[1],
        resting(np.arange(len(pyramid.places))),
    )
    np.testing.assert_allclose(pyramid.boxes(poses), boxes, atol=1e-3)
    poses[:, MOVES:] = np.random.default_rng(0).integers(9, size=(len(poses), 4))
    shift = plain.MOVES[poses[:, MOVES:]].mean(1) * 2 ** (pyramid.places[:, [LEVEL]] / LEVELS) / 2
    np.testing.assert_allclose(pyramid.boxes(poses), boxes + np.tile(shift, 2), atol=1e-3)


def repacked(pyramid):
    templates = Templates(pyramid.templates.components, pyramid.templates.settings)
    return Pyramid(templates, pyramid.picture, pyramid.places)


def test_corrections_are_features_times_slopes_and_turn_with_the_mirror(pyramid):
    random = np.random.default_rng(0)
    for component in pyramid.templates.components:
        component.regression = random.normal(size=(len(component.weights), 4)).astype(np.float32)
    pyramid = repacked(pyramid)
    poses = pyramid.search(1)[0]
    for number, component in enumerate(pyramid.templates.components):
        own = poses[pyramid.places[poses[:, PLACE], COMPONENT] == number]
        wanted = pyramid.features(own, number) @ component.regression
        wanted[own[:, MIRROR] > 0, 0] *= -1
        assert 0 < own[:, MIRROR].sum() < len(own)
        np.testing.assert_allclose(pyramid.corrections(own), wanted, atol=1e-3)


def test_regression_shifts_and_scales_a_box(pyramid):
    for component in pyramid.templates.components:
        component.regression = np.zeros((len(component.weights), 4), np.float32)
        component.regression[-1] = np.array([0.1, -0.2, np.log(1.2), 0]) / BIAS_FEATURE
    pyramid = repacked(pyramid)
    poses = resting(np.arange(len(pyramid.places)))
    before, after = pyramid.boxes(poses), pyramid.corrected_boxes(poses)
    np.testing.assert_allclose(centres(after), centres(before) + [0.1, -0.2] * sizes(before), atol=1e-3)
    np.testing.assert_allclose(sizes(after), [1.2, 1] * sizes(before), atol=1e-3)
