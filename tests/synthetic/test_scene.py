from dataclasses import replace

import numpy as np
import pytest

from wherewhat.boxes import Boxes, intersections
from wherewhat.synthetic import Car, Route, Scene, Walker, street
from wherewhat.video import open_video

SIZE = (320, 180)


@pytest.mark.parametrize("kind", [Walker, Car])
def test_the_true_box_is_tight_around_what_is_drawn(kind, monkeypatch):
    monkeypatch.setattr("wherewhat.synthetic.solids._draw_shadow", lambda *arguments: None)
    route = Route([(0, -4, -3), (2, 0, -3), (4, 1, 2), (6, -4, 3)])
    scene = Scene([kind(route)], seconds=6, size=SIZE, fps=2, noise=0)
    truth = scene.truth()
    assert truth.frame.tolist() == list(range(12)) and np.array_equal(truth.seconds, truth.frame / 2)
    for picture, box in zip(scene.frames(), truth.xyxy, strict=True):
        rows, columns = np.nonzero((picture != scene.background()).any(axis=2))
        drawn = [columns.min(), rows.min(), columns.max() + 1, rows.max() + 1]
        np.testing.assert_allclose(drawn, box, atol=1.5)


def test_a_shadow_darkens_the_ground_outside_the_box():
    scene = Scene([Walker(Route([(0, 0, -4), (1, 0, -4)]))], seconds=1, size=SIZE, fps=1, noise=0)
    beside = np.s_[:, int(scene.truth().xyxy[0, 2]) + 2 :]
    light = scene.frame(0)[beside] / scene.background()[beside].clip(1)
    assert 0.6 < light.min() < 0.8 and light.max() <= 1


def test_actors_exist_only_on_their_routes_and_in_view():
    passing = Walker(Route([(1, 0, 0), (2, 1, 0)]))
    unseen = [Car(Route([(0, 40, 0), (3, 50, 0)])), Car(Route([(0, -9, -30), (3, -5, -22)]))]
    scene = Scene([*unseen, passing], seconds=3, size=SIZE, fps=2, noise=0)
    truth = scene.truth()
    assert (truth.frame.tolist(), set(truth.tracker_id)) == ([2, 3, 4], {3})
    assert np.array_equal(scene.frame(0), scene.background())


def test_an_empty_scene_has_only_the_disturbances_asked_for():
    scene = Scene(size=SIZE, fps=1)
    assert scene.truth() == Boxes()
    assert np.std(scene.frame(1) - scene.frame(0).astype(int)) == pytest.approx(2 * 2**0.5, rel=0.05)
    swinging = replace(scene, exposure_swing=0.2)
    assert swinging.frame(6).mean() / scene.frame(6).mean() == pytest.approx(0.8, abs=0.01)
    ticking = replace(scene, clock=True, noise=0)
    rows = np.nonzero(ticking.frame(0) != ticking.frame(1))[0]
    assert rows.size and rows.max() < 15


def test_the_seed_decides_the_pictures():
    first, again, other = (street(2, SIZE, seed=seed).frame(9) for seed in (0, 0, 1))
    assert np.array_equal(first, again) and not np.array_equal(first, other)


@pytest.mark.parametrize("seed", range(3))
def test_the_street_has_a_stop_and_crossings_and_nobody_pops_up(seed):
    scene = street(fps=3, seed=seed)
    truth = scene.truth()
    assert truth.xyxy.min() >= 0 and (truth.xyxy[:, 2:] <= scene.size).all()
    waiting = truth[(truth.tracker_id == 1) & (truth.seconds > 7.5) & (truth.seconds < 12.5)]
    assert len(waiting) > 12 and not np.ptp(waiting.xyxy, axis=0).any()
    walkers = truth[[isinstance(scene.actors[number - 1], Walker) for number in truth.tracker_id]]
    assert 0 < len(walkers) < len(truth)
    frames = [walkers.xyxy[walkers.frame == index] for index in range(scene.frame_count)]
    assert any(np.triu(intersections(boxes, boxes), 1).any() for boxes in frames)
    for actor in scene.actors:
        for moment in {actor.route.start, actor.route.end} - {0}:
            standing = replace(actor, route=Route([(t, *actor.route.place(moment)) for t in (0, 1)]))
            assert not len(Scene([standing], seconds=1, fps=1).truth())


def test_the_written_video_shows_the_frames(tmp_path):
    scene = street(2, SIZE, fps=4)
    scene.write(tmp_path / "street.mp4")
    for frame, picture in zip(open_video(tmp_path / "street.mp4").read(), scene.frames(), strict=True):
        assert frame.seconds == pytest.approx(frame.index / 4)
        assert np.abs(frame.rgb() - picture.astype(int)).mean() < 6


@pytest.mark.parametrize("waypoints", [[], [(0, 0, 0)], [(1, 0, 0), (1, 2, 0)], [(0, 0), (1, 1)]])
def test_a_bad_route_is_refused(waypoints):
    with pytest.raises(ValueError, match="waypoints"):
        Route(waypoints)
