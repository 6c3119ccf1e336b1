"""Learned models at work."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

import wherewhat
from wherewhat import Settings, load_model, open_video
from wherewhat.boxes import Boxes, overlaps, touches_border
from wherewhat.detection.evidence import evidence_picture
from wherewhat.detection.model import KIND, VERSION
from wherewhat.detection.places import REGION
from wherewhat.detection.search import PLACE, Pyramid
from wherewhat.errors import ModelError, NothingMovesError, UsageError
from wherewhat.motion import Segmenter
from wherewhat.store import load_arrays, save_arrays
from wherewhat.synthetic import Route, Scene, Walker, street


def verdicts(found, truth):
    """For each box, best first, whether it is the first to overlap a true one by half."""
    right, free = [], np.ones(len(truth), bool)
    for row in np.argsort(-found.confidence, kind="stable"):
        rivals = np.flatnonzero(free & (truth.frame == found.frame[row]))
        overlap = overlaps(found.xyxy[[row]], truth.xyxy[rivals])[0]
        right.append(overlap.max(initial=0) >= 0.5)
        if right[-1]:
            free[rivals[overlap.argmax()]] = False
    return np.array(right, bool)


def average_precision(found, truth):
    right = verdicts(found, truth)
    return (right.cumsum() / np.arange(1, len(right) + 1))[right].sum() / len(truth)


def f_score(found, truth):
    sure = found[found.confidence >= 0.5]
    return 2 * verdicts(sure, truth).sum() / (len(sure) + len(truth))


def looped(model, pictures, fps):
    detector = model.detector()
    return Boxes.concatenate(detector(rgb, index / fps) for index, rgb in enumerate(pictures))


@pytest.fixture(scope="module")
def truth(street_scene):
    return street_scene.truth()


@pytest.fixture(scope="module")
def found(street_model, street_video):
    return list(street_model.detect(street_video))


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    """A scene with one walker at a time, and its video."""
    routes = [Route([(4 * n, -7 * way, -4.5), (4 * n + 3.9, 5 * way, -4.5)]) for n, way in enumerate((1, -1))]
    scene = Scene([Walker(route) for route in routes], seconds=8, size=(192, 108), fps=8)
    path = tmp_path_factory.mktemp("tiny") / "tiny.mp4"
    scene.write(path)
    return scene, path


def test_the_street_is_detected_well_and_scores_mean_what_they_say(found, truth):
    boxes = Boxes.concatenate(found)
    assert average_precision(boxes, truth) > 0.65
    assert f_score(boxes, truth) > 0.72


def test_detection_is_no_worse_than_the_blobs_it_learned_from(found, truth, street_model, street_video):
    scenery, blobs = street_model.scenery, []
    segmenter = Segmenter(scenery)
    for frame in open_video(street_video).read():
        each = segmenter.segment(frame.planes(scenery.size), frame.seconds).blobs
        blobs.append(Boxes(each.xyxy, each.salience(scenery), frame.index))
    assert average_precision(Boxes.concatenate(found), truth) > average_precision(
        Boxes.concatenate(blobs), truth
    )


def test_every_frame_has_its_boxes_best_first_and_in_the_picture(found, street_scene):
    assert len(found) == street_scene.frame_count
    for index, boxes in enumerate(found):
        assert (boxes.frame == index).all() and np.allclose(boxes.seconds, index / street_scene.fps)
        assert (np.diff(np.r_[1, boxes.confidence, 0.05]) <= 0).all()
        assert not touches_border(boxes.xyxy, street_scene.size, margin=-1e-3).any()


def test_the_walker_who_waits_at_the_kerb_stays_detected(found, truth):
    # After these seconds, others pass in front and behind.
    waiting = truth[(truth.tracker_id == 1) & (truth.seconds > 7) & (truth.seconds < 11)]
    boxes = Boxes.concatenate(found)
    assert verdicts(boxes[boxes.confidence >= 0.5], waiting).sum() > 0.9 * len(waiting)


def test_later_frames_change_nothing(found, street_model, street_video):
    assert list(street_model.detect(open_video(street_video, frames=slice(0, 45)))) == found[:45]


def test_detection_needs_no_earlier_frames(street_model, street_video, truth):
    boxes = Boxes.concatenate(street_model.detect(open_video(street_video, frames=slice(100, 130))))
    assert f_score(boxes, truth[(truth.frame >= 100) & (truth.frame < 130)]) > 0.75


def test_a_saved_model_gives_identical_boxes(found, street_model, street_model_file, street_video):
    loaded = load_model(street_model_file)
    assert loaded.digest() == street_model.digest()
    assert list(loaded.detect(street_video)) == found


@pytest.mark.parametrize("zoom", [1, 2])
def test_a_callers_loop_finds_new_traffic_at_any_resolution(street_model, street_scene, zoom):
    scene = replace(street_scene, actors=street(seed=5).actors, seconds=5)
    boxes = looped(
        street_model, (cv2.resize(rgb, None, fx=zoom, fy=zoom) for rgb in scene.frames()), scene.fps
    )
    assert boxes.confidence.min() >= 0.5
    assert f_score(boxes.replace(xyxy=boxes.xyxy / zoom), scene.truth()) > 0.7


def test_an_empty_street_with_swinging_exposure_has_no_objects(street_model, street_scene):
    scene = replace(street_scene, actors=(), fps=2, exposure_swing=0.25)
    assert len(looped(street_model, scene.frames(), scene.fps)) == 0


@pytest.mark.parametrize(
    ("picture", "error"),
    [
        (np.zeros((180, 320), np.uint8), UsageError),
        (np.zeros((180, 320, 4), np.uint8), UsageError),
        (np.zeros((180, 320, 3), np.float32), UsageError),
        (np.zeros((0, 0, 3), np.uint8), UsageError),
        (np.zeros((240, 320, 3), np.uint8), ModelError),
    ],
)
def test_a_wrong_picture_is_refused(street_model, picture, error):
    with pytest.raises(error):
        street_model.detector()(picture, 0)


@pytest.mark.parametrize(
    ("name", "spoil"),
    [
        ("component.0.weights", lambda weights: weights[:-1]),
        ("component.0.weights", lambda weights: weights * np.nan),
        ("component.0.rows", lambda rows: np.asarray(rows + 1)),
        ("component.0.extent", np.negative),
        ("component.0.regression", lambda table: table[:, :3]),
        ("component.0.sizes", None),
        ("scenery.noise", lambda noise: noise[:, 1:]),
        ("scenery.picture", lambda picture: picture[0]),
        ("scenery.captions", lambda _: np.ones((2, 3), np.float32)),
        ("candidate_weights", lambda weights: weights[1:]),
        ("blob_weights", lambda weights: weights[1:]),
    ],
)
def test_a_model_whose_parts_do_not_fit_is_refused(street_model_file, tmp_path, name, spoil):
    arrays, facts, _ = load_arrays(street_model_file, KIND, VERSION)
    original = arrays.pop(name)
    save_arrays(
        tmp_path / "odd.model", KIND, VERSION, arrays | ({name: spoil(original)} if spoil else {}), facts
    )
    with pytest.raises(ModelError, match=r"odd\.model: its parts do not fit"):
        load_model(tmp_path / "odd.model")


def test_learned_springs_are_positive(street_model):
    assert all((component.split(component.weights)[2] > 0).all() for component in street_model.components)


def test_walkers_and_cars_each_get_a_component_with_a_portrait(street_model):
    portraits = street_model.portraits()
    # A walker's label takes in its shadow, which makes it about 0.7.
    assert min(each.aspect for each in portraits) < 0.8 and max(each.aspect for each in portraits) > 1.4
    assert all(each.pictures["Edges"].any() and each.count and each.examples for each in portraits)


@pytest.mark.parametrize("block", [2, 3])
def test_coarse_to_fine_finds_nearly_the_best_and_never_more(street_model, street_video, block):
    scenery, templates, losses = street_model.scenery, street_model.finder, []
    for frame in open_video(street_video).sample(12):
        motion = Segmenter(scenery).segment(frame.planes(scenery.size), 0)
        picture = evidence_picture(motion.planes, motion.expected, motion.mask, scenery.contrast)
        pyramid = Pyramid(templates, picture, templates.places(picture, motion.blobs.xyxy)[0])
        best = np.full((2, len(motion.blobs)), -np.inf, np.float32)
        for row, (poses, scores) in zip(best, map(pyramid.search, (1, block)), strict=True):
            np.maximum.at(row, pyramid.places[poses[:, PLACE], REGION], scores)
        losses += list(np.subtract(*best[:, best[0] > 0]))
    assert len(losses) > 20 and min(losses) >= 0
    assert np.mean(losses) < 0.1


def test_the_papers_plain_form_learns_and_detects(tiny):
    scene, video = tiny
    model = wherewhat.learn(
        video, settings=replace(Settings.paper(), latent_rounds=1, mining_rounds=1), jobs=1
    )
    assert not any(len(component.regression) for component in model.components)
    assert average_precision(Boxes.concatenate(model.detect(video)), scene.truth()) > 0.6


def test_true_boxes_can_stand_in_for_motion_and_the_number_of_cores_does_not_matter(tiny):
    scene, video = tiny
    quick = Settings(latent_rounds=0, mining_rounds=1, collages=False)
    one, two = (wherewhat.learn(video, labels=scene.truth(), settings=quick, jobs=jobs) for jobs in (1, 2))
    assert one.digest() == two.digest()
    assert average_precision(Boxes.concatenate(one.detect(video)), scene.truth()) > 0.8


def test_no_detector_is_invented_where_only_light_and_clock_change(tmp_path):
    Scene(seconds=8, size=(320, 180), fps=5, exposure_swing=0.2, clock=True).write(tmp_path / "still.mp4")
    with pytest.raises(NothingMovesError, match="nothing moves"):
        wherewhat.learn(tmp_path / "still.mp4", jobs=1)
