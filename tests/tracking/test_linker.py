import numpy as np
import pytest

from wherewhat.boxes import Boxes, clipped
from wherewhat.tracking import Fragments, Joiner, Linker, linker
from wherewhat.tracking.looks import LOOK_SIZE


def link(tracker, seconds, *centres, score=0.9, looks=0):
    """Link boxes of 16 x 36, so of size 24."""
    xyxy = np.tile(np.float32(centres).reshape(-1, 2), 2) + np.float32([-8, -18, 8, 18])
    looks = np.full((LOOK_SIZE, len(xyxy)), looks, np.float32).T.copy()
    return tracker.link(xyxy, np.full(len(xyxy), score, np.float32), looks, float(seconds)).tolist()


def test_the_filter_is_a_constant_velocity_kalman_filter():
    random, tracker = np.random.default_rng(0), Linker()
    times = random.uniform(0.03, 0.3, 20).cumsum()
    seen = np.float32(50 + times[:, None] * [20, -6] + random.normal(0, 1, (20, 2)))
    link(tracker, times[0], seen[0])
    mean, covariance = np.array([seen[0], [0, 0]]), np.diag([linker.JITTER**2, linker.FIRST_SPEED**2])
    for index, lapse in enumerate(np.diff(times), 1):
        move = np.array([[1, lapse], [0, 1]])
        wander = linker.AGILITY * np.array([[lapse**3 / 3, lapse**2 / 2], [lapse**2 / 2, lapse]])
        mean, covariance = move @ mean, move @ covariance @ move.T + wander
        if index % 5:
            gain = covariance[:, :1] / (covariance[0, 0] + linker.JITTER**2)
            mean, covariance = mean + gain * (seen[index] - mean[0]), covariance - gain * covariance[0]
            assert link(tracker, times[index], seen[index]) == [1]
        else:
            link(tracker, times[index])
        [state] = tracker._tracks
        assert np.array([state["place"], state["velocity"]]) == pytest.approx(mean, abs=1e-3)
        assert [state[name] for name in ("pp", "pv", "pv", "vv")] == pytest.approx(covariance.ravel())


def test_a_link_gains_less_for_each_way_in_which_a_box_differs():
    tracker = Linker()
    link(tracker, 0, (50, 50))
    xyxy = np.float32([[42, 32, 58, 68], [52, 32, 68, 68], [36, 32, 64, 68], *[[42, 32, 58, 68]] * 2])
    looks = np.zeros((5, LOOK_SIZE), np.float32)
    looks[3] = 1
    arguments = xyxy, np.array([1, 1, 1, 1, 0.6]), looks, 0.1
    [gains] = linker._predict(tracker._tracks.copy(), *arguments)
    assert (gains[1:] < gains[0]).all() and (gains > 0).all()
    assert gains == pytest.approx(
        linker._predict.py_func(tracker._tracks.view(np.recarray), *arguments)[0], rel=1e-5
    )


@pytest.mark.parametrize("fps", [5, 30])
def test_two_alike_keep_their_identities_when_they_cross(fps):
    tracker = Linker()
    for t in np.arange(0, 4, 1 / fps):
        assert link(tracker, t, (20 + 40 * t, 50), (183 - 40 * t, 51)) == [1, 2]


def test_looks_tell_two_apart_who_meet_and_turn_back():
    tracker = Linker()
    for t in np.arange(0, 4, 0.1):
        apart = 25 * abs(t - 2)
        assert link(tracker, t, (100 - apart, 50), (100 + apart, 50), looks=(0, 3)) == [1, 2]


def test_the_order_of_the_boxes_does_not_matter():
    tracker = Linker()
    link(tracker, 0, (20, 50), (60, 50), (100, 50))
    assert link(tracker, 0.1, (101, 50), (21, 50), (61, 50)) == [3, 1, 2]


@pytest.mark.parametrize(("patiences", "identity"), [(0.6, 1), (1.6, 2)])
def test_a_track_waits_only_so_long(patiences, identity):
    tracker, back = Linker(), 1 + patiences * linker.PATIENCE_SECONDS
    for t in np.arange(0, back - 0.05, 0.1):
        link(tracker, t, *[(30 * t, 50)] * int(t <= 1))
    assert link(tracker, back, (30 * back, 50)) == [identity]


def test_a_weak_box_continues_a_track_but_starts_none():
    tracker = Linker()
    link(tracker, 0, (50, 50))
    assert link(tracker, 0.1, (51, 50), (300, 50), score=0.8 * linker.SURE) == [1, -1]


def test_a_weak_box_on_a_sure_one_does_not_carry_a_second_track():
    tracker = Linker()
    link(tracker, 0, (50, 50), (53, 50))
    assert link(tracker, 0.1, (50, 50), (53, 50), score=(0.9, 0.8 * linker.SURE)) == [1, -1]


def test_turning_is_less_of_a_change_than_growing():
    assert (
        linker.unlike_shapes(0.0, 0.0) == 0 < linker.unlike_shapes(0.3, -0.3) < linker.unlike_shapes(0.3, 0.3)
    )


def test_a_far_box_is_another_object():
    tracker = Linker()
    link(tracker, 0, (50, 50))
    assert link(tracker, 0.1, (400, 50)) == [2]


def test_history_gives_age_and_travel():
    tracker = Linker()
    for t in np.linspace(5, 7, 21):
        link(tracker, t, (24 * t, 50), (300, 200), (500, 300), score=(0.8, 0.7, 0.2))
    np.testing.assert_allclose(tracker.history.T, [[2, 2], [2, 0], [0, 0]], atol=0.02)


def test_one_who_comes_in_where_another_just_left_is_not_that_one():
    size, fps = (200, 100), 10
    lefts = [*range(60, -20, -4), *range(-16, 64, 4)]
    linker, fragments = Linker(size), Fragments(size)
    for frame, left in enumerate(lefts):
        xyxy, look = (
            clipped(np.float32([[left, 20, left + 20, 70]]), size),
            np.zeros((1, LOOK_SIZE), np.float32),
        )
        identity = linker.link(xyxy, np.ones(1), look, frame / fps)
        boxes = Boxes(xyxy, 0.99, frame, frame / fps, identity)
        fragments.add(boxes, look, lambda *_: np.zeros((8, 8, 3), np.uint8))
    leaving, entering = Joiner(size).add(fragments.tracks(), np.inf)
    assert (leaving.boxes.frame[0], entering.boxes.frame[-1]) == (0, len(lefts) - 1)
    assert abs(leaving.boxes.frame[-1] - 20) <= 3
