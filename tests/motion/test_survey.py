import importlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from motion.stage import (
    HEIGHT,
    WIDTH,
    elsewhere,
    filmed,
    frames_without_just_the_passer,
    ground,
    lit,
    painted,
    passer,
    segmented,
    surveyed,
)

from wherewhat.motion import FITTING_SHARE, misfit, survey, working_size
from wherewhat.motion.scenery import WORKING_PIXELS

# The package's function `survey` hides its module.
surveying = importlib.import_module("wherewhat.motion.survey")
STANDING = (50, 50, 68, 84)


def worst_error(scenery):
    return np.abs(scenery.picture - ground()).max()


@pytest.mark.parametrize("count", [1, 2, 17])
def test_the_mode_is_the_mean_of_the_tightest_run(count):
    samples = np.random.default_rng(0).integers(0, 256, (count, 3, 6, 7), np.uint8)
    span, found = int(surveying._MODE_SHARE * count), surveying._commonest(samples)
    for y, x in np.ndindex(6, 7):
        luma = samples[:, 0, y, x]
        ordered = sorted(luma.tolist())
        runs = zip(ordered, ordered[span:], strict=False)
        low, high = min(runs, key=lambda run: (run[1] - run[0] + 2) / (run[0] + 10))
        assert found[:, y, x] == pytest.approx(samples[(luma >= low) & (luma <= high), :, y, x].mean(0))


def test_the_ground_is_found_where_passers_cover_it_most_of_the_time():
    random = np.random.default_rng(0)
    colours = np.c_[random.uniform(10, 90, 40), random.uniform(60, 200, (40, 2))]
    pictures = [painted(ground(), passer(3 * index)) for index in range(40)]
    for index in random.permutation(40)[:22]:
        pictures[index] = painted(pictures[index], STANDING, colour=colours[index])
    assert worst_error(survey(filmed(pictures))) < 8


@pytest.mark.parametrize("there", [range(26), range(6, 32)], ids=["leaves", "arrives"])
def test_someone_who_stands_for_most_of_the_time_is_not_scenery(there):
    pictures = [painted(ground(), passer(3 * index), *[STANDING] * (index in there)) for index in range(32)]
    assert worst_error(survey(filmed(pictures))) < 10


def test_noise_contrast_and_thickness_are_those_of_the_scene():
    scenery = surveyed(filmed(painted(ground(), passer(index)) for index in range(60)))
    assert np.sqrt(np.median(scenery.noise[0])) == pytest.approx(1.5, rel=0.25)
    assert scenery.thickness == pytest.approx(14, abs=3)
    assert scenery.contrast == pytest.approx(85, rel=0.25)
    assert (scenery.shadow, len(scenery.captions)) == (1, 0)


def test_noise_does_not_inflate_the_colours_of_a_drab_scene():
    drab = ground()
    drab[1:] = 128 + 0.3 * (drab[1:] - 128)
    scenery = survey(filmed([drab] * 32, colour_noise=1.5))
    assert scenery.picture[1].std() == pytest.approx(drab[1].std(), rel=0.25)


def test_a_scenery_fits_its_scene_in_any_light_and_no_other():
    scenery = survey(filmed([ground()] * 8))
    dim, other = filmed([lit(ground(), 0.6), elsewhere()])
    assert misfit(dim, scenery) < 0.01
    assert misfit(other, scenery) > FITTING_SHARE


@pytest.mark.parametrize(("count", "level"), [(1, 90), (5, 0), (5, 255)])
def test_blank_frames_give_a_blank_scenery(count, level):
    scenery = survey(np.full((count, 3, HEIGHT, WIDTH), level, np.uint8))
    np.testing.assert_allclose(scenery.picture, level, atol=1)
    assert np.isfinite(scenery.noise).all()


@given(st.integers(100, 8000), st.integers(100, 8000))
def test_the_working_size_is_bounded_and_keeps_the_shape(width, height):
    across, down = working_size(width, height)
    assert min(width * height, WORKING_PIXELS / 5) <= across * down <= WORKING_PIXELS
    assert across / down == pytest.approx(width / height, rel=0.05)


def test_the_ground_is_found_though_the_encoder_repeats_one_frame_for_most_of_the_time():
    frames = filmed(painted(ground(), passer(9 * index, top=50)) for index in range(14))
    assert worst_error(survey(frames[[*range(7), *[7] * 50, *range(8, 14)]])) < 8


def test_a_stop_is_undone_where_traffic_never_leaves_the_ground_bare_twice_running():
    colours = np.c_[np.random.default_rng(0).uniform(10, 90, 16), np.full((16, 2), 128)]
    busy = [painted(ground(), *[STANDING] * (index % 2), colour=colours[index]) for index in range(15)]
    assert worst_error(survey(filmed([*busy, *[painted(ground(), STANDING, colour=(220, 90, 90))] * 40]))) < 8


def test_only_grainy_video_is_smoothed_and_its_faint_objects_are_then_whole():
    clean = filmed(painted(ground(), passer(index), colour=(70, 116, 136)) for index in range(60))
    grain = np.random.default_rng(0).normal(0, 6, clean.shape)
    dark = np.uint8(np.clip([lit(np.float32(planes), 0.35) for planes in clean] + grain, 0, 255))
    assert surveyed(dark).blur > surveyed(clean).blur == 0
    assert len(frames_without_just_the_passer(segmented(dark))) <= 0.1 * len(dark)
