"""Nuisances are told from objects by their traits and their tracks."""

from dataclasses import replace

import numpy as np
import pytest

import wherewhat
from wherewhat.boxes import Boxes, Track, overlaps
from wherewhat.formats import read_mot
from wherewhat.motion.traits import BULK, DETAIL, FOCUS, GLOW, STRENGTH, TRANSPARENCY
from wherewhat.synthetic import NUISANCES, troubled
from wherewhat.tracking import Joiner, pace, signs_of
from wherewhat.tracking.looks import LOOK_SIZE
from wherewhat.tracking.signs import CLUTTER, SIZE, SUPPORT
from wherewhat.video import write_video

PICTURE = 640, 360
HABITS = np.float32([4.5, -0.2, -0.5, 0, -0.5, 0, 0, 0.7])


def passing(speed=0.7, frames=range(20), habits=HABITS, changes=None):
    """A fragment like the usual object but for the `changes` to its signs, at `speed` sizes a second."""
    frames = np.array(frames)
    xyxy = np.float32([40, 100, 60, 120]) + np.outer(2 * speed * frames, [1, 0, 1, 0])
    signs = signs_of(habits[None, :-1], np.ones(1), np.zeros(1), 0, habits)[0]
    for sign, change in (changes or {}).items():
        signs[sign] += change
    return Track(Boxes(xyxy, 0.95, frames, frames / 10, 1), np.zeros(LOOK_SIZE, np.float32), b"", signs)


def kept(*fragments):
    return Joiner(PICTURE).add(list(fragments), np.inf)


@pytest.mark.parametrize(
    "nuisance",
    [
        passing(changes={FOCUS: -0.6}),
        passing(changes={TRANSPARENCY: 0.5}),
        passing(speed=10),
        passing(changes={GLOW: 1, STRENGTH: 1.7}),
        passing(changes={STRENGTH: -1, SUPPORT: -1}),
        passing(2, range(0, 40, 3), changes={GLOW: 1, BULK: -0.5}),
        passing(changes={SUPPORT: -1, CLUTTER: 8}),
        passing(2.5, changes={SIZE: -1, SUPPORT: -1}),
        passing(0, changes={FOCUS: -0.3}),
        passing(changes={GLOW: 1, DETAIL: -0.8}),
    ],
    ids=["blur", "shadow", "dart", "glare", "haze", "rain", "downpour", "fly", "drop", "sun on water"],
)
def test_a_nuisance_makes_no_track(nuisance):
    assert not kept(nuisance)
    assert kept(replace(nuisance, signs=np.zeros(0)))


@pytest.mark.parametrize(
    "thing",
    [
        passing(),
        passing(speed=0),
        passing(changes={CLUTTER: 8}),
        passing(changes={GLOW: 1}),
        passing(changes={SIZE: -0.7, SUPPORT: -1}),
        passing(4, changes={SUPPORT: -1, DETAIL: 0.3}),
        passing(10, habits=np.float32([*HABITS[:-1], 8])),
        passing(habits=HABITS - np.eye(8)[FOCUS]),
        passing(0, range(120), habits=HABITS + np.eye(8)[GLOW], changes={DETAIL: -0.2}),
    ],
    ids=[
        "usual",
        "stopped",
        "in a downpour",
        "pale",
        "dog",
        "car among walkers",
        "where all dart",
        "soft lens",
        "warm and asleep",
    ],
)
def test_an_unusual_object_still_does(thing):
    assert len(kept(thing)) == 1


def test_an_insect_is_not_joined_to_the_object_that_it_meets():
    (track,) = kept(passing(), passing(frames=range(21, 60), changes={FOCUS: -1}))
    assert track.boxes.frame[-1] == 19


def test_pace_is_in_sizes_a_second_and_ignores_one_jump():
    boxes = passing(3).boxes
    boxes.xyxy[0] += 300
    assert pace(boxes) == pytest.approx(3, rel=0.02)


def tracked(model, scene, name, folder):
    nuisance = NUISANCES[name](scene.size, scene.seconds, 3)
    with write_video(folder / "video.mp4", scene.size, scene.fps) as video:
        for picture in troubled(scene.frames(), scene.fps, nuisance):
            video.add(picture)
    wherewhat.track(model, folder / "video.mp4", folder / "tracks.txt", jobs=1)
    return read_mot(folder / "tracks.txt")


@pytest.mark.parametrize("name", NUISANCES)
def test_an_empty_street_stays_empty(name, street_scene, street_model, tmp_path):
    assert not len(tracked(street_model, replace(street_scene, actors=(), seconds=15, fps=8), name, tmp_path))


def test_traffic_is_followed_in_the_rain(street_scene, street_model, tmp_path):
    scene = replace(street_scene, seconds=8)
    truth, found = scene.truth(), tracked(street_model, scene, "rain", tmp_path)
    met = (truth.frame[:, None] == found.frame) & (overlaps(truth.xyxy, found.xyxy) > 0.3)
    assert met.any(1).mean() > 0.7
    assert met.any(0).mean() > 0.9


def test_steadying_keeps_the_tips_of_turns_and_drops_a_jump():
    zigzag = passing(frames=range(80))
    true = zigzag.boxes.xyxy[0] + np.outer(3 * abs(np.arange(80) % 20 - 10), [1, 0, 1, 0])
    zigzag.boxes.xyxy[:] = true
    zigzag.boxes.xyxy[35, 1::2] += 15
    assert kept(zigzag)[0].boxes.xyxy == pytest.approx(true)
