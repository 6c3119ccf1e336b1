from dataclasses import replace

import numpy as np
import pytest
from classes.kinds import KINDS, SIZE, track_of, traits_for, traits_from
from hypothesis import given
from hypothesis import strategies as st

from wherewhat.boxes import Boxes
from wherewhat.classes import (
    REJECT,
    Classifier,
    classifier_from,
    group_tracks,
    learn_names,
    spread_names,
    traits_of,
)
from wherewhat.classes.grouping import MOST_GROUPS
from wherewhat.classes.likeness import nearest
from wherewhat.video import jpeg

TRUE = np.repeat(list(KINDS), [20, 15, 6, 4])


@pytest.fixture(scope="module")
def traits():
    return traits_for(TRUE)


def grouped(traits, **options):
    return group_tracks(traits, np.zeros(len(traits), int), **options)


def spread(traits, names, inherited=None):
    named = np.array([names.get(row, "") for row in range(len(traits))], object)
    return spread_names(traits, grouped(traits), named, named != "", inherited)


def test_groups_are_the_kinds_largest_first_though_a_far_lorry_is_as_small_as_a_near_car(traits):
    assert grouped(traits).tolist() == np.repeat([1, 2, 3, 4], [20, 15, 6, 4]).tolist()


@pytest.mark.parametrize("count", [1, 2, 40])
def test_one_kind_is_one_group(count):
    assert set(grouped(traits_for(["car"] * count))) == {1}


def test_a_far_lane_of_lorries_is_not_taken_for_perspective():
    random = np.random.default_rng(0)
    lanes = [("car", (300, 350))] * 15 + [("lorry", (130, 160))] * 10
    assert (
        grouped(traits_from([track_of(k, random, rows) for k, rows in lanes])).tolist() == [1] * 15 + [2] * 10
    )


def test_a_rare_kind_among_many_tracks_gets_its_group(traits):
    many = np.tile(traits[:35], (200, 1))
    many[1234] = traits[-1]
    groups = grouped(many)
    assert groups.min() == 1 and groups.max() == 3 and np.flatnonzero(groups == 3).tolist() == [1234]


def test_groups_are_bounded(traits):
    assert (
        grouped(traits[0] + np.random.default_rng(0).normal(0, 1, (1500, traits.shape[1]))).max()
        <= MOST_GROUPS
    )


def test_later_tracks_leave_earlier_groups_as_they_are(traits):
    earlier = np.zeros(len(traits), int)
    earlier[20:25] = 7
    assert group_tracks(traits, earlier, first=8, least=5).tolist() == [8] * 20 + [7] * 15 + [9] * 6 + [0] * 4


def test_traits_ignore_resolution_mirroring_polarity_and_waiting():
    random = np.random.default_rng(0)
    boxes, picture = track_of("car", random).boxes, random.integers(0, 255, (8, 8, 3), np.uint8)
    picture = picture.repeat(6, 0).repeat(6, 1)
    usual = traits_of([boxes], jpeg(picture), SIZE)
    larger = traits_of([boxes.replace(xyxy=boxes.xyxy * 2)], jpeg(255 - picture[:, ::-1]), (1280, 720))
    assert larger == pytest.approx(usual, abs=0.01)
    waiting = boxes[[11] * 200].replace(seconds=np.arange(200) / 10)
    assert traits_of([boxes, waiting], jpeg(picture), SIZE)[9:] == pytest.approx(usual[9:], abs=0.25)


@given(st.lists(st.tuples(*[st.floats(-50, 700, width=32)] * 4), min_size=2, max_size=5), st.integers(1, 40))
def test_traits_are_finite_for_any_boxes(corners, side):
    boxes = Boxes(corners, seconds=np.arange(len(corners)))
    assert np.isfinite(traits_of([boxes], jpeg(np.zeros((side, 1, 3), np.uint8)), SIZE)).all()


@given(st.integers(0, 99))
def test_nearest_leaves_out_what_is_unknown(seed):
    random = np.random.default_rng(seed)
    points, examples = np.where(random.random((2, 9, 12)) < 0.15, np.nan, random.normal(size=(2, 9, 12)))
    plain = np.sqrt(np.nansum((points[:, None] - examples) ** 2, axis=2))
    which, distance = nearest(points, examples)
    assert (which == plain.argmin(1)).all() and distance == pytest.approx(plain.min(1))


def test_single_names_spread_to_their_kind_and_on_to_new_tracks(traits):
    labels = spread(traits, {0: "person", 20: "car", 44: REJECT})
    wanted = np.repeat(["person", "car", "object", REJECT], [20, 15, 6, 4]).tolist()
    assert labels.tolist() == wanted
    classes = learn_names(traits, labels, np.zeros(len(labels), bool), None)
    assert Classifier.from_plain(classes.to_plain()) == classes
    assert classes.label(traits_for(TRUE, seed=1))[0].tolist() == wanted


def test_new_names_add_to_inherited_ones_and_win_over_them(traits):
    none = np.zeros(len(traits), bool)
    inherited = learn_names(traits, spread(traits, {0: "person", 20: "car"}), none, None)
    later = traits_for(TRUE[20:], seed=1)
    labels = spread(later, dict.fromkeys(range(15), "taxi") | {15: "lorry"}, inherited)
    classes = learn_names(later, labels, none[20:], inherited)
    wanted = np.repeat(["person", "taxi", "lorry", "object"], [20, 15, 6, 4])
    assert (classes.label(traits_for(TRUE, seed=2))[0] == wanted).all()


def test_labelled_single_boxes_name_moving_tracks():
    random = np.random.default_rng(1)
    boxes = [replace(track, boxes=track.boxes[5]) for track in (track_of(kind, random) for kind in TRUE)]
    assert classifier_from(boxes, ["object"] * len(boxes), SIZE) is None
    assert (classifier_from(boxes, TRUE.tolist(), SIZE).label(traits_for(TRUE))[0] == TRUE).all()
