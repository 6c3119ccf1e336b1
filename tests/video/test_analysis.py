"""The quick ways in which analysis reads pictures."""

import cv2
import numpy as np
import pytest

from wherewhat.motion import Unit, survey
from wherewhat.video import open_video
from wherewhat.video._frame import _colour_matrix
from wherewhat.video._kernels import any_block_differs, mix

SIZE = (64, 48)


@pytest.mark.parametrize("studio_range", [False, True])
@pytest.mark.parametrize("bt709", [False, True])
def test_mixing_matches_its_plain_form(studio_range, bt709):
    planes, matrix = (
        np.random.default_rng(0).integers(0, 256, (3, 9, 43), np.uint8),
        _colour_matrix(studio_range, bt709),
    )
    plain = (np.tensordot(matrix[:, :3], planes, 1) + matrix[:, 3:, None]).clip(0, 255)
    np.testing.assert_allclose(mix(*planes, matrix), plain, atol=0.501)


@pytest.mark.parametrize("side", [1, 2, 4])
def test_any_change_of_two_blocks_by_two_is_seen(side):
    earlier = np.full((10 * side, 12 * side), 100, np.uint8)
    for y, x in np.ndindex(8, 9):
        for step in (-11, 10, 11):
            now = earlier.copy()
            now[y * side : (y + 2) * side, x * side : (x + 2) * side] = 100 + step
            assert any_block_differs(now, earlier, side, 2 * side, 10.0) == (step != 10)


@pytest.mark.parametrize(
    ("colour", "differs"), [(None, False), ((150, 150, 150), True), ((170, 80, 110), True)], ids=str
)
def test_a_frame_differs_by_a_small_thing_and_not_by_grain(films, colour, differs):
    random = np.random.default_rng(0)
    pictures = np.uint8(110 + random.normal(0, 2, (2, 96, 128, 1))).repeat(3, 3)
    if colour:
        pictures[1, 50:54, 70:74] = colour
    source = iter(pictures)
    first, second = open_video(
        films.write("a.mkv", range(2), codec="ffv1", alter=lambda _: next(source))
    ).read()
    assert second.differs(first, SIZE, 9, 9) is differs


def test_a_unit_has_the_same_frames_with_a_spare_core_and_they_are_near_the_true_ones(films):
    recording = open_video(films.write("a.mp4"))
    true = np.stack([frame.planes(SIZE) for frame in recording.read()])
    scenery, found = survey(true[::5]), []
    for spare_core in (False, True):
        _, reading, frames = Unit(recording, 0, 60, spare_core).open(scenery, look_ahead=False)
        found.append(np.stack([frame.planes(SIZE) for frame in frames]))
        assert reading.status == "complete"
    assert np.array_equal(*found)
    assert cv2.absdiff(found[0].ravel(), true.ravel()).mean() < 0.2
