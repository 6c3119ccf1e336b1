import numpy as np
import pytest

from wherewhat.tracking import Hindsight, hindsight
from wherewhat.tracking.looks import LOOK_SIZE

NOTHING = np.zeros((0, 4), np.float32)


def step(tracker, seconds, xyxy, score=0.95, support=1.0):
    xyxy = np.float32(xyxy).reshape(-1, 4)
    scores = np.full(len(xyxy), score)
    tracker.link(xyxy, scores, np.zeros((len(xyxy), LOOK_SIZE), np.float32), float(seconds))
    return tracker.revised(xyxy, scores, np.full(len(xyxy), support))


def walked(speed=30, **evidence):
    """After two seconds, with the next box due at x = 20 + 2 * speed."""
    tracker = Hindsight((200, 100))
    for t in np.arange(20) / 10:
        _, scores = step(tracker, t, [20 + speed * t, 30, 36 + speed * t, 70], **evidence)
    return tracker, scores[0]


def test_a_steady_past_lifts_a_weak_box_and_a_flicker_counts_for_less():
    tracker, steady = walked()
    assert step(tracker, 2, [80, 30, 96, 70], 0.4)[1][0] > 0.6
    assert step(Hindsight((200, 100)), 0, [80, 30, 96, 70])[1][0] < steady - 0.1


def test_what_lingers_needs_the_finder_to_vouch_for_it():
    assert walked(0, support=0)[1] < 0.5 < min(walked(0)[1], walked(support=0)[1])


def test_only_a_striding_box_is_widened():
    assert np.ptp(step(walked()[0], 2, [82, 30, 94, 70])[0][0, ::2]) > 16
    assert step(walked(0)[0], 2, [22, 30, 34, 70])[0].tolist() == [[22, 30, 34, 70]]


def test_a_car_keeps_its_length():
    tracker = Hindsight((400, 100))
    for t in np.arange(20) / 10:
        xyxy, _ = step(tracker, t, [20 + 80 * t, 30, 80 + 80 * t, 60])
    assert np.ptp(xyxy[0, ::2]) == pytest.approx(60)


def test_a_hidden_object_is_expected_for_a_moment_with_fading_hope():
    tracker, chances = walked()[0], []
    assert not len(tracker.hidden(NOTHING)[0])
    for t in (2, 2.3):
        step(tracker, t, NOTHING)
        (box,), (chance,), (identity,) = tracker.hidden(NOTHING)
        assert box == pytest.approx([20 + 30 * t, 30, 36 + 30 * t, 70], abs=1.5) and identity == 1
        chances.append(chance)
    assert 0.6 > chances[0] > chances[1] > 0.1 and not len(tracker.hidden(box[None])[0])


def test_the_kernel_is_its_plain_version():
    tracks, xyxy = walked()[0]._tracks, np.float32([[82, 30, 94, 70], [0, 5, 9, 40]])
    arguments = np.array([0, -1]), xyxy, np.array([0.7, 0.99]), np.array([0.5, 1]), 2.0, 200, 100
    compiled = hindsight._revise(tracks.copy(), *arguments)
    for ours, plain in zip(
        compiled, hindsight._revise.py_func(tracks.view(np.recarray), *arguments), strict=True
    ):
        assert ours == pytest.approx(plain, rel=1e-5)
