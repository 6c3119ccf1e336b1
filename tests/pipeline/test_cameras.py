import numpy as np
import pytest
from pipeline.clips import clip, elsewhere

from wherewhat.pipeline.cameras import by_camera
from wherewhat.pipeline.catalogue import catalogue
from wherewhat.pipeline.inputs import find_inputs
from wherewhat.pipeline.workers import Workers
from wherewhat.progress import silent


def noisy(pictures):
    return (pictures + np.random.default_rng(0).normal(0, 3, pictures.shape)).clip(0, 255).astype(np.uint8)


def crowded(pictures):
    rng, pictures = np.random.default_rng(0), pictures.copy()
    for picture in pictures:
        for left, top in rng.integers((300, 130), size=(25, 2)):
            picture[top : top + 50, left : left + 20] = rng.integers(255)
    return pictures


LOOKS = {
    "day": lambda pictures: pictures,
    "dark": lambda pictures: noisy(pictures * 0.15),
    "infrared": lambda pictures: 255 - pictures[..., [1, 1, 1]],
    "crowd": crowded,
    "nudged": lambda pictures: np.roll(pictures, 3, axis=2),
    "smaller": lambda pictures: pictures[:, ::2, ::2],
    "blank": lambda pictures: noisy(pictures * 0.0 + 20),
    "other": elsewhere,
}


@pytest.fixture
def cameras(pictures, tmp_path):
    """Write files of 2 s by name and look, and give each camera's as their places in that list."""

    def group(files):
        for place, (name, look) in enumerate(files.items()):
            clip(tmp_path / name, LOOKS[look](pictures[30 * place :][:20]))
        with Workers(1) as workers:
            groups = by_camera(catalogue(find_inputs(tmp_path), workers, silent))
        places = {tmp_path / name: place for place, name in enumerate(files)}
        return sorted([places[entry.source.path] for entry in camera] for camera in groups)

    return group


@pytest.mark.parametrize("look", [look for look in LOOKS if look != "other"])
def test_one_camera_is_not_split_by_its_look(cameras, look):
    assert cameras({"a.mp4": look, "b.mp4": "day"}) == [[0, 1]]


def test_cameras_of_one_size_and_name_are_told_apart(cameras):
    assert cameras({"1.mp4": "day", "2.mp4": "other", "3.mp4": "dark", "4.mp4": "other"}) == [[0, 2], [1, 3]]


def test_a_blank_file_goes_with_those_named_like_it(cameras):
    assert cameras({"door1.mp4": "other", "yard1.mp4": "blank", "yard2.mp4": "day"}) == [[0], [1, 2]]


def test_channels_are_cameras_even_if_they_look_alike(cameras):
    assert cameras({"ch1_a.mp4": "day", "ch2_a.mp4": "day"}) == [[0], [1]]


def test_a_counter_is_no_channel(cameras):
    assert cameras({"cam_001.mp4": "day", "cam_002.mp4": "day"}) == [[0, 1]]


@pytest.mark.parametrize(("second", "expected"), [("02", [[0, 1]]), ("30", [[0], [1]])])
def test_an_unbroken_series_outweighs_the_picture(cameras, second, expected):
    assert cameras({"a_20240501_120000.mp4": "day", f"a_20240501_1200{second}.mp4": "other"}) == expected


def test_names_that_two_cameras_share_prove_nothing(cameras):
    looks = {"00_a": "day", "00_b": "other", "02_a": "day", "02_b": "other"}
    assert cameras({f"20240501_1200{end}.mp4": look for end, look in looks.items()}) == [[0, 2], [1, 3]]
