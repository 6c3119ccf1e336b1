"""A camera that pans over a wide picture, in which a textured block goes its own way."""

import cv2
import numpy as np
import pytest

import wherewhat
from wherewhat.boxes import overlaps
from wherewhat.errors import VideoError
from wherewhat.formats import read_mot
from wherewhat.motion import camera_moves, flow_motions, optical_flow
from wherewhat.motion.flow import camera_flow
from wherewhat.video import open_video, planes_from_rgb, write_video

SIZE, FRAMES = (160, 96), 24


def texture(height, width, seed):
    grain = cv2.GaussianBlur(np.random.default_rng(seed).normal(0, 1, (height, width)), (0, 0), 1.5)
    return np.clip(128 + 220 * grain, 0, 255).astype(np.uint8)


WORLD, BLOCK = texture(96, 260, 0), texture(30, 30, 1)


def box(index):
    return np.array([40 + index, 10 + 2 * index, 70 + index, 40 + 2 * index])


def picture(index, pan):
    rgb = cv2.cvtColor(WORLD[:, pan : pan + SIZE[0]], cv2.COLOR_GRAY2RGB)
    left, top, right, bottom = box(index)
    rgb[top:bottom, left:right] = BLOCK[..., None] * np.array([1, 0.5, 0.3])
    return rgb


def filmed(path, pans):
    with write_video(path, SIZE, 12) as video:
        for index, pan in enumerate(pans):
            video.add(picture(index, pan))
    return path


@pytest.fixture(scope="module")
def panning(tmp_path_factory):
    return filmed(tmp_path_factory.mktemp("panning") / "pan.mp4", range(0, 3 * FRAMES, 3))


@pytest.mark.parametrize("height", [96, 9])
def test_flow_leads_from_the_first_picture_to_the_second(height):
    flow = optical_flow(WORLD[:height, 2:162], WORLD[:height, :160])
    assert flow.shape == (height, 160, 2)
    assert np.median(flow, (0, 1)) == pytest.approx([2, 0], abs=0.2)


def test_a_large_object_does_not_bend_the_cameras_flow():
    zoom = np.dstack(np.meshgrid(np.linspace(-2, 4, 160), np.linspace(-2, 2, 96))).astype(np.float32)
    flow = zoom.copy()
    flow[20:80, 50:110] += 5
    assert np.abs(camera_flow(flow, np.ones((96, 160), np.float32)) - zoom).max() < 0.1


@pytest.mark.parametrize("count", [0, 1, 5])
def test_a_pan_alone_gives_no_region(count):
    views = (cv2.cvtColor(WORLD[:, 3 * n : 3 * n + 160], cv2.COLOR_GRAY2RGB) for n in range(count))
    motions = flow_motions(planes_from_rgb(view, SIZE) for view in views)
    assert [len(motion.blobs) for motion in motions] == [0] * count


@pytest.mark.parametrize("pans", [[0] * FRAMES, [0, 1, 3] * 8, [0] * 12 + [60] * 12], ids=str)
def test_a_camera_that_shakes_or_is_knocked_once_is_fixed(tmp_path, pans):
    assert not camera_moves(open_video(filmed(tmp_path / "fixed.mp4", pans)))


def test_a_river_that_fills_most_of_the_view_is_no_pan(tmp_path):
    with write_video(tmp_path / "river.mp4", SIZE, 10) as video:
        for index in range(FRAMES):
            grey = WORLD[:, 3 * index :][:, : SIZE[0]].copy()
            grey[:20] = 20 + WORLD[:20, : SIZE[0]] // 8
            video.add(np.dstack([grey] * 3))
    assert not camera_moves(open_video(tmp_path / "river.mp4"))


def test_motion_notices_the_pan_and_finds_the_block(panning, tmp_path):
    (result,) = wherewhat.find_motion(panning, tmp_path / "blobs.txt", jobs=1)
    found = read_mot(tmp_path / "blobs.txt")
    assert (result.status, "optical flow" in result.notes[0]) == ("complete", True)
    assert found.frame.tolist() == list(range(FRAMES))
    assert overlaps(found.xyxy, np.float32([box(n) for n in range(FRAMES)])).diagonal().min() > 0.6


@pytest.mark.parametrize("job", [wherewhat.learn, wherewhat.run])
def test_learning_says_that_the_camera_moves(panning, tmp_path, job):
    with pytest.raises(VideoError, match=r"pan\.mp4: The camera moves.*wherewhat motion"):
        job(panning, tmp_path / "result", jobs=1)
    assert not (tmp_path / "result").exists()
