import numpy as np
import pytest

from wherewhat.boxes import Boxes
from wherewhat.report import write_overlay
from wherewhat.report.drawing import track_colour
from wherewhat.video import open_video, write_video


@pytest.fixture
def black(tmp_path):
    with write_video(tmp_path / "black.mp4", (160, 120), 10) as video:
        for _ in range(8):
            video.add(np.zeros((120, 160, 3), np.uint8))
    return tmp_path / "black.mp4"


def overlay(path, boxes, frames=None):
    write_overlay(path.with_name("overlay.mp4"), open_video(path, frames=frames), boxes)
    return [frame.rgb() for frame in open_video(path.with_name("overlay.mp4")).read()]


def test_each_box_is_on_its_own_frame_of_a_selection(black):
    boxes = Boxes([[40, 0, 90, 90]] * 3, frame=[6, 0, 3], tracker_id=[-1, 1, 2])
    marked = [picture.max() > 80 for picture in overlay(black, boxes, slice(2, None))]
    assert marked == [False, True, False, False, True, False]


def test_a_track_has_its_colour_and_leaves_a_trail(black):
    boxes = Boxes([[10, 50, 30, 90], [110, 50, 130, 90]], frame=[0, 1], tracker_id=11)
    first, second, *_ = overlay(black, boxes)
    assert first[68:73, 70].max() < 30 and second[68:73, 70].max() > 80
    tag = second[42:49, 112:124].reshape(-1, 3)
    np.testing.assert_allclose(np.percentile(tag, 75, axis=0), track_colour(11), atol=40)
