"""Initialisation: components, their sizes, and which way the examples face."""

import numpy as np
import pytest
from detection.plain import random_component

from wherewhat.boxes import areas
from wherewhat.detection import Settings
from wherewhat.detection.learning import shapes
from wherewhat.detection.learning.shapes import aspect_peaks, face_one_way, initial_components
from wherewhat.detection.prior import fit_sizes


@pytest.fixture
def random():
    return np.random.default_rng(0)


def standing_at(feet, width, height):
    return np.float32(np.c_[feet[:, 0] - width / 2, feet[:, 1] - height, feet[:, 0] + width / 2, feet[:, 1]])


def cluster(random, count, aspect, side=30):
    side = side * random.lognormal(0, 0.15, count)
    stretch = np.sqrt(aspect * random.lognormal(0, 0.08, count))
    return standing_at(random.uniform(100, 300, (count, 2)), side * stretch, side / stretch)


def test_two_shapes_are_found_commonest_first_and_a_small_cluster_is_dropped(random):
    xyxy = np.concatenate([cluster(random, *each) for each in ((300, 0.4), (670, 2), (30, 6))])
    assert np.exp(aspect_peaks(xyxy)) == pytest.approx([2, 0.4], rel=0.06)


@pytest.mark.parametrize("aspect", [0.3, 1, 4])
def test_one_shape_is_one_component_even_from_one_box(random, aspect):
    for xyxy in (cluster(random, 200, aspect), np.float32([[0, 0, 10 * aspect, 10]])):
        assert np.exp(aspect_peaks(xyxy)) == pytest.approx([aspect], rel=0.06)


@pytest.mark.parametrize("count", [1, 2, 5])
def test_the_number_of_components_can_be_given(random, count):
    xyxy = np.concatenate([cluster(random, 100, 0.4), cluster(random, 100, 2)])
    components = initial_components(xyxy, Settings(components=count), random)
    assert len(components) == count
    assert all(component.is_sound() for component in components)


def test_a_template_has_its_boxes_shape_and_reaches_nine_tenths_of_them(random):
    xyxy = cluster(random, 1000, 0.5)
    # Small enough that the boxes decide, and not the limits on the number of cells.
    middling = (shapes.FEWEST_CELLS + shapes.MOST_CELLS) / 2 * shapes.SMALLEST_CELL**2
    xyxy *= np.sqrt(middling / np.quantile(areas(xyxy), 0.12))
    [component] = initial_components(xyxy, Settings(), random)
    assert component.extent[0] / component.extent[1] == pytest.approx(0.5, rel=0.06)
    reached = areas(xyxy) >= component.extent.prod() * shapes.SMALLEST_CELL**2
    assert reached.mean() == pytest.approx(0.9, abs=0.005)


def test_facing_one_way_recovers_the_flips_and_lowers_the_variance(random):
    order = random_component(2, 2).mirror_order()
    features = np.float32(random.random(len(order)) + random.normal(0, 0.5, (60, len(order))))
    flipped = random.random(60) < 0.5
    features[flipped] = features[flipped][:, order]
    before = features.copy()
    turned = face_one_way(features, order, random)
    assert np.array_equal(turned, flipped) or np.array_equal(turned, ~flipped)
    assert np.array_equal(features, np.where(turned[:, None], before[:, order], before))
    assert features.var(0).sum() < 0.9 * before.var(0).sum()


def test_symmetric_examples_are_left_as_they_are(random):
    order = random_component(2, 2).mirror_order()
    features = np.float32(random.random((10, len(order))))
    assert not face_one_way(features + features[:, order], order, random).any()


@pytest.mark.parametrize("plane", [(8, 0, 0.2), (10, 0.03, 0.15), (30, 0, 0)])
def test_the_size_prior_recovers_a_plane_among_outliers(random, plane):
    feet = random.uniform((0, 60), (400, 300), (600, 2))
    design = np.c_[np.ones(600), feet]
    heights = design @ plane * random.lognormal(0, 0.04, 600)
    heights[:180] *= random.choice([0.4, 0.55, 1.8], 180)
    prior = fit_sizes(standing_at(feet, 0.4 * heights, heights), heights, True, random)
    np.testing.assert_allclose(design @ prior[:3], design @ plane, 0.08)
    assert prior[3] < 0.15
    assert prior[4] < heights[180:].min() and heights[180:].max() < prior[5]


def test_a_single_path_does_not_tilt_the_prior(random):
    feet = np.c_[np.linspace(0, 400, 200), random.normal(150, 0.3, 200)]
    heights = random.normal(40, 1, 200)
    prior = fit_sizes(standing_at(feet, 16, heights), heights, True, random)
    assert prior[:3] @ [1, 200, 250] == pytest.approx(40, rel=0.2)


def test_without_the_prior_every_place_is_alike(random):
    xyxy = cluster(random, 100, 1)
    assert fit_sizes(xyxy, xyxy[:, 3] - xyxy[:, 1], False, random)[1:4].tolist() == [0, 0, np.inf]
