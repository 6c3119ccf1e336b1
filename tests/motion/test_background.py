"""How the background is kept up to date."""

import numpy as np
import pytest
from motion.stage import filmed, ground, painted, segmented, shows

from wherewhat.motion import Segmenter, segmenter, survey
from wherewhat.motion.cues import NOISE_CLIP
from wherewhat.motion.segmenter import _CHANGED, _CLEAR, _COVERED, _GHOST, ABSORB_SECONDS

BOX = (50, 40, 68, 74)


@pytest.fixture(scope="module")
def empty():
    return survey(filmed([ground()] * 12))


def test_the_update_matches_its_plain_form():
    random, shape, elapsed = np.random.default_rng(0), (20, 33), 0.25
    planes = random.integers(30, 200, (3, *shape), np.uint8)
    earlier = planes + random.integers(0, 12, planes.shape, np.uint8)
    expected, picture = np.float32(random.uniform(0, 255, (2, 3, *shape)))
    cues, noise = np.float32(random.exponential(3, (2, 4, *shape)))
    roles = random.integers(0, 5, shape, np.uint8)
    still = np.float32(random.choice([0, 3, ABSORB_SECONDS], shape))
    light, floors = np.float32([[1.3, 2], [0.1, 0], [0.9, 5]]), np.float32([30, 20, 10, 5])

    clear = roles == _CLEAR
    quiet = (planes[0] - earlier[0].astype(float)) ** 2 < np.maximum(16 * noise[0], floors[0])
    rested = np.where(quiet & ~clear, still + elapsed, 0)
    slow = clear | (roles == _CHANGED) & (rested > 0.5)
    at_once = (roles == _GHOST) & (rested > 0.5) | (roles == _COVERED) & (rested > ABSORB_SECONDS)
    rate = slow * elapsed / segmenter.PICTURE_SECONDS + at_once
    new_picture = picture + rate * (planes - expected) / np.maximum(light[:, :1, None], 0.25)
    squares = np.minimum(np.concatenate([cues[:2] ** 2, cues[2:]]), NOISE_CLIP * noise + 1)
    new_noise = noise + clear * elapsed / segmenter.NOISE_SECONDS * (squares - noise)

    segmenter._learn(planes, earlier, expected, roles, light, floors[0], elapsed, picture, noise, still)
    segmenter._learn_noise(cues, roles, elapsed, noise)
    np.testing.assert_allclose(still, rested)
    np.testing.assert_allclose(picture, new_picture, atol=1e-3)
    np.testing.assert_allclose(noise, new_noise, atol=1e-4)


def test_what_stays_is_absorbed_in_the_end_unless_it_is_held(empty):
    frames = filmed([painted(ground(), BOX)] * int(1.3 * ABSORB_SECONDS))
    free = segmented(frames, empty, fps=1)
    assert shows(free[int(0.9 * ABSORB_SECONDS)], BOX)
    assert shows(free[-1])
    assert all(shows(motion, BOX) for motion in segmented(frames, empty, fps=1, held=np.float32([BOX])))


def test_a_ghost_is_never_reported_and_soon_heals():
    motions = segmented(filmed([ground()] * 25), survey(filmed([painted(ground(), BOX)] * 12)))
    assert all(shows(motion) for motion in motions)
    assert np.abs(motions[-1].expected - ground()).max() < 10


def test_light_that_creeps_over_part_of_the_scene_is_followed(empty):
    slope = np.zeros_like(ground())
    slope[0, :, :40] = np.linspace(1, 0, 40)
    motions = segmented(filmed(ground() + 0.6 * index * slope for index in range(100)), empty, fps=1)
    assert all(shows(motion) for motion in motions)
    assert np.abs(motions[-1].expected - ground() - 60 * slope).max() < 12


def test_segmenting_leaves_the_given_scenery_and_frames_alone(empty):
    frames = filmed([ground() + 3] * 8)
    given = [empty.picture, empty.noise, frames]
    copies, running = [each.copy() for each in given], Segmenter(empty)
    for seconds, planes in enumerate(frames):
        running.segment(planes, seconds)
    assert all(map(np.array_equal, given, copies))
    assert not np.array_equal(running.scenery.picture, empty.picture)
