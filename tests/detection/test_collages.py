"""Cut-outs, collages, and what a model learns from them about groups and vehicles."""

import numpy as np
import pytest
from motion.stage import FPS, filmed, ground, painted, passer, surveyed

from wherewhat.boxes import areas, intersections
from wherewhat.detection import Settings
from wherewhat.detection.learning import watch
from wherewhat.detection.learning.collages import collage, cut_out
from wherewhat.detection.learning.examples import telling_labels
from wherewhat.detection.learning.shapes import initial_components
from wherewhat.detection.prior import usual_areas


@pytest.fixture(scope="module")
def stage():
    frames = filmed(painted(ground(), passer(3 * index)) for index in range(30))
    scenery, random = surveyed(frames), np.random.default_rng(0)
    snapshots = watch(((n, n / FPS, planes) for n, planes in enumerate(frames)), scenery)
    components = initial_components(telling_labels(snapshots, scenery.size, random), Settings(), random)
    return snapshots[10], cut_out(snapshots, scenery, components), scenery, random


def test_a_collage_of_nothing_is_the_frame_without_its_objects(stage):
    assert len(stage[0].blobs) == 1
    lesson = collage(*stage, groups=0)
    assert len(lesson.labels) == len(lesson.blobs) == lesson.picture[2].max() == 0


def test_a_collage_holds_objects_that_touch_and_a_box_for_all_that_moves(stage):
    touching = 0
    for _ in range(20):
        lesson = collage(*stage, groups=1)
        boxed = np.zeros(lesson.picture.shape[1:], bool)
        for left, top, right, bottom in np.concatenate([lesson.labels, lesson.unknown]).astype(int):
            boxed[max(top - 1, 0) : bottom + 1, max(left - 1, 0) : right + 1] = True
        assert boxed[lesson.picture[2] > 0].all()
        touching += (intersections(lesson.labels, lesson.labels).sum(1) > areas(lesson.labels)).any()
    assert touching >= 5


def test_usual_areas_match_their_plain_form():
    xyxy = np.random.default_rng(0).uniform(0, 200, (30, 4)).astype(np.float32)
    priors = np.float32([[5, 0.02, 0.3, 0.1, 15, 50], [9, 0, 0.4, 0.1, 20, 70]])
    feet = np.c_[np.ones(30), xyxy[:, ::2].mean(1), xyxy[:, 3]]
    height, width = (feet @ priors[:, :3].T).clip(priors[:, 4], priors[:, 5]).T
    found = usual_areas(xyxy, priors, np.float32([[2, 6], [8, 4]]))
    np.testing.assert_allclose(found, np.c_[height**2 / 3, width**2 / 2], rtol=1e-5)


def test_a_car_among_walkers_is_not_split_into_walkers(street_model, street_scene, street_video):
    truth = street_scene.truth()
    cars = truth[(truth.xyxy[:, 2] - truth.xyxy[:, 0] > 60)]
    found = list(street_model.detect(street_video, min_score=0.5))
    extra = []
    for frame, car in zip(cars.frame, cars.xyxy, strict=True):
        ours, true = found[frame].xyxy, truth.xyxy[truth.frame == frame]
        within = [(intersections(car[None], xyxy)[0] > 0.6 * areas(xyxy)).sum() for xyxy in (ours, true)]
        extra.append(within[0] > within[1])
    assert len(extra) > 20
    assert np.mean(extra) < 0.1
