import numpy as np
import pytest

import wherewhat
from wherewhat.boxes import Boxes
from wherewhat.pipeline.live import following
from wherewhat.pipeline.live.following import Follower


def follow(model, frames):
    """Each part, with the time at which it was given."""
    follower = Follower(model, model.size)
    return [
        (frame.seconds if frame else np.inf, part)
        for frame in [*frames, None]
        for part in follower.see(frame)
    ]


def rows(given):
    boxes = Boxes.concatenate(part.track.boxes for _, part in given)
    return list(zip(boxes.tracker_id.tolist(), boxes.frame.tolist(), strict=True))


def test_cutting_tracks_into_parts_keeps_their_numbers(street_model, street_video, monkeypatch):
    frames = list(wherewhat.open_video(street_video).read())
    whole = follow(street_model, frames)
    monkeypatch.setattr(following, "PART_SECONDS", 3)
    cut = follow(street_model, frames)
    assert len(cut) > len(whole) > 2
    assert len(set(rows(cut))) == len(rows(cut)) == pytest.approx(len(rows(whole)), rel=0.1)
    assert max(rows(cut))[0] == pytest.approx(max(rows(whole))[0], abs=1)


class Standing:
    """In place of a detector: an object walks in and stays, with a score too low for one that never moved."""

    looks = np.zeros((1, 4), np.float32)

    def __init__(self, *_):
        pass

    def see(self, frame):
        left = min(20 * frame.seconds, 100) + 10
        return Boxes([[left, 50, left + 20, 100]], 0.7, frame.index, frame.seconds, 1)

    def signs(self):
        return None


def test_a_long_stay_is_one_track_and_is_not_held(street_model, street_video, monkeypatch):
    monkeypatch.setattr(following, "Detector", Standing)
    first = next(wherewhat.open_video(street_video).read())
    numbers = range(0, 15_000, 10)  # Ten minutes, with nine frames in ten dropped.
    given = follow(street_model, (first.moved(number, number / 25) for number in numbers))
    assert rows(given) == [(1, number) for number in numbers]
    assert all(when - part.track.boxes.seconds[0] < 35 for when, part in given[:-1]) and len(given) > 15
