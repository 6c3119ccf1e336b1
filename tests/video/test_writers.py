import av
import cv2
import numpy as np
import pytest

from wherewhat.errors import OutputError, UsageError
from wherewhat.video import open_video, write_masks, write_video


def test_a_video_keeps_pictures_and_times_and_pads_odd_sides(films):
    path, times = films.folder / "cam 12:00%d.mp4", [7.0, 7.04, 7.2, 9.0]
    with write_video(path, (127, 95), 25) as video:
        for number, seconds in enumerate(times):
            video.add(films.picture(number)[:95, :127], seconds)
    frames = list(open_video(path).read())
    assert [films.number(frame) for frame in frames] == [0, 1, 2, 3]
    np.testing.assert_allclose([frame.seconds + 7 for frame in frames], times)
    assert np.abs(frames[0].rgb().astype(int) - films.picture(0)).mean() < 4
    with av.open(f"file:{path}") as file:
        decoder = file.streams[0].codec_context
        assert (decoder.name, decoder.format.name) == ("h264", "yuv420p")
    assert path.read_bytes().index(b"moov") < path.read_bytes().index(b"mdat")


@pytest.mark.parametrize("seconds", [None, 1.0])
def test_masks_come_back_exactly_and_one_for_one(tmp_path, seconds):
    path, masks = tmp_path / "masks.mkv", np.random.default_rng(0).random((9, 31, 45)) < 0.3
    with write_masks(path, (45, 31), 29.97) as writer:
        for mask in masks:
            writer.add(mask, seconds)
    with av.open(path) as file:
        assert np.array_equal([frame.to_ndarray(format="gray") for frame in file.decode()], masks * 255)
    assert np.array_equal([frame.planes((45, 31))[0] for frame in open_video(path).read()], masks * 255)
    capture = cv2.VideoCapture(str(path))
    assert np.array_equal([capture.read()[1][..., 0] for _ in masks], masks * 255)


def test_a_failure_leaves_the_earlier_file(tmp_path):
    path = tmp_path / "a.mp4"
    path.write_text("earlier")
    with pytest.raises(UsageError, match="shape"), write_video(path, (16, 16), 25) as video:
        video.add(np.zeros((16, 16, 3), np.uint8))
        video.add(np.zeros((8, 16, 3), np.uint8))
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "earlier")


def test_nothing_to_write_and_nowhere_to_write_are_output_errors(tmp_path):
    with pytest.raises(OutputError, match="no picture"), write_masks(tmp_path / "a.mkv", (8, 8), 25):
        pass
    (tmp_path / "file").touch()
    with pytest.raises(OutputError), write_masks(tmp_path / "file" / "a.mkv", (8, 8), 25) as writer:
        writer.add(np.zeros((8, 8), bool))
