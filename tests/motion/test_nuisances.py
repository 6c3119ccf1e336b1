"""What must not be taken for an object, and must not hide one."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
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
    shows,
    surveyed,
)

from wherewhat.boxes import overlaps
from wherewhat.motion import Segmenter, survey
from wherewhat.synthetic import Scene
from wherewhat.video import open_video, planes_from_rgb

FRAMES = range(60)


@pytest.fixture(scope="module")
def plain():
    return [painted(ground(), passer(index)) for index in FRAMES]


@pytest.fixture(scope="module")
def scenery(plain):
    return surveyed(filmed(plain))


def changes(motions):
    return [(index, motion.change) for index, motion in enumerate(motions) if motion.change]


def shifted(picture, across, down):
    move = np.float32([[1, 0, across], [0, 1, down]])
    return np.stack(
        [cv2.warpAffine(p, move, (WIDTH, HEIGHT), borderMode=cv2.BORDER_REFLECT) for p in picture]
    )


def rendered(scene):
    return np.stack([planes_from_rgb(rgb, scene.size) for rgb in scene.frames()])


def test_a_scene_that_is_never_empty_is_right_from_its_first_frame(plain, scenery):
    motions = segmented(filmed(plain), scenery)
    assert frames_without_just_the_passer(motions) == changes(motions) == []


def test_someone_standing_for_most_of_the_clip_is_seen_throughout_and_leaves_no_ghost(plain):
    standing = [[(50, 50, 68, 84)] * (index < 48) for index in FRAMES]
    motions = segmented(filmed(painted(plain[index], *standing[index]) for index in FRAMES))
    assert [i for i in FRAMES if not shows(motions[i], passer(i), *standing[i])] == []


@pytest.mark.parametrize("ratio", [0.75, 0.4, 1.2], ids=["soft shadow", "hard shadow", "highlight"])
def test_light_beside_an_object_is_not_part_of_it(ratio):
    beside = [lit(ground(), ratio, passer(index) + np.array([0, 24, 10, 22])) for index in FRAMES]
    motions = segmented(filmed(painted(beside[index], passer(index)) for index in FRAMES))
    assert len(frames_without_just_the_passer(motions)) <= 3


def test_a_dark_grey_object_is_not_a_hard_shadow():
    frames = filmed(painted(ground(), passer(index), colour=(54, 123, 131)) for index in FRAMES)
    assert frames_without_just_the_passer(segmented(frames)) == []


def test_ripples_are_ignored_and_what_crosses_them_is_not():
    random, pictures = np.random.default_rng(0), []
    for index in FRAMES:
        water = ground()
        water[0, :44] += random.normal(0, 14, (22, WIDTH // 2)).repeat(2, 0).repeat(2, 1)
        pictures.append(painted(water, passer(index)))
    assert len(frames_without_just_the_passer(segmented(filmed(pictures)))) <= 3


def test_exposure_swings_are_followed(plain):
    frames = filmed(lit(plain[index], 1 + 0.35 * np.sin(index / 8)) for index in FRAMES)
    assert frames_without_just_the_passer(segmented(frames)) == []


def test_a_burnt_in_clock_gives_no_blobs():
    frames = rendered(Scene(seconds=80, size=(480, 270), fps=0.3, clock=True))
    # Among thin objects, strokes cannot be dismissed as specks.
    scenery = replace(survey(frames), thickness=3)
    assert not any(len(motion.blobs) for motion in segmented(frames, scenery, fps=1))
    unaware = replace(scenery, captions=scenery.captions[:0])
    assert any(len(motion.blobs) for motion in segmented(frames, unaware, fps=1))


def infrared(picture):
    """No colour, and surfaces reflect differently."""
    grey = np.full_like(picture, 128)
    grey[0] = 1.6 * (picture[0] - 135) + 150
    return grey


@pytest.mark.parametrize(
    "switched",
    [
        lambda box: lit(painted(ground(), box), 0.5),
        lambda box: lit(painted(ground(), box), 1.4),
        lambda box: infrared(painted(ground(), box)),
        lambda box: infrared(painted(0.2 * elsewhere() + 125, box)),
    ],
    ids=["darker", "brighter", "infrared", "infrared with other textures"],
)
def test_a_sudden_switch_is_one_change_and_no_object(plain, scenery, switched):
    pictures = plain[:20] + [switched(passer(index)) for index in FRAMES[20:]]
    motions = segmented(filmed(pictures), scenery)
    [(when, kind)] = changes(motions)
    assert kind == "light" and 20 <= when < 32
    assert max(motion.mask.mean() / 255 for motion in motions) < 0.1
    assert [index for index in frames_without_just_the_passer(motions) if index >= 45] == []


@pytest.mark.parametrize(
    "path",
    [np.random.default_rng(0).uniform(-2, 2, (60, 2)), np.linspace((0, 0), (4, -3), 60)],
    ids=["shaking", "drifting"],
)
def test_a_moving_camera_is_steadied_and_boxes_stay_in_the_frames_own_pixels(plain, path):
    motions = segmented(filmed(shifted(picture, *move) for picture, move in zip(plain, path, strict=True)))
    boxes = [passer(index) + np.tile(path[index], 2) for index in FRAMES]
    assert sum(shows(*each) for each in zip(motions, boxes, strict=True)) >= 57
    rows, columns = np.nonzero(motions[-1].unsteadied_mask())
    assert (columns.mean() + 0.5, rows.mean() + 0.5) == pytest.approx(boxes[-1].reshape(2, 2).mean(0), abs=1)


def test_a_knock_to_the_camera_is_noted_once(plain, scenery):
    motions = segmented(filmed(plain[:20] + [shifted(picture, 4, 2) for picture in plain[20:]]), scenery)
    assert [kind for _, kind in changes(motions)] == ["camera"]


def test_blobs_on_the_street_are_its_walkers_and_cars(street_scene):
    scene = replace(street_scene, fps=3, exposure_swing=0.15)
    truth, motions = scene.truth(), segmented(rendered(scene), fps=3)
    tables = [overlaps(m.blobs.xyxy, truth.xyxy[truth.frame == index]) for index, m in enumerate(motions)]
    assert np.concatenate([table.max(0, initial=0) > 0.5 for table in tables]).mean() > 0.6
    on_something = np.concatenate([table.max(1, initial=0) > 0 for table in tables])
    assert np.average(on_something, weights=np.concatenate([m.blobs.area for m in motions])) > 0.97


def test_masks_on_a_real_road_agree_with_the_published_ones(shared):
    folder, part, size = shared / "data" / "scenes" / "cdnet-highway", slice(700, 900), (320, 240)
    video = open_video(folder / "video.mp4", frames=part)
    segmenter = Segmenter(survey(np.stack([frame.planes(size) for frame in video.sample(32)])))
    both = total = 0
    for frame, label in zip(video.read(), open_video(folder / "masks.mkv", frames=part).read(), strict=True):
        truth = label.planes(size)[0]
        ours = (segmenter.segment(frame.planes(size), frame.seconds).mask > 0) & ~np.isin(truth, (85, 170))
        both += (ours & (truth == 255)).sum()
        total += ours.sum() + (truth == 255).sum()
    assert 2 * both / total > 0.85
