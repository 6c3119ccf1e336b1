import numpy as np
import pytest

from wherewhat.boxes import Boxes, Track
from wherewhat.store import grow_store, open_store


def boxes(frames, score):
    return Boxes([[0, 0, 4, 4]] * len(frames), score, frames, np.divide(frames, 10))


def test_readers_see_what_is_committed_and_a_track_can_go_on(tmp_path):
    with grow_store(tmp_path) as store:
        file = store.add_file("camera", 8, 8, 10)
        track = store.add_track(file, Track(boxes([0, 1, 2], 1.0), np.zeros(2), b"jpeg"))
        store.commit()
        store.extend_track(file, track, boxes([3], 0.6))
        with open_store(tmp_path) as meanwhile:
            assert meanwhile.tracks()["last_frame"].to_list() == [2]
        store.commit()
        store.add_file("never committed")
    with open_store(tmp_path) as later:
        assert later.tracks().select("last_frame", "end", "score").row(0) == pytest.approx((3, 0.3, 0.9))
        assert next(later.boxes())[1].frame.tolist() == [0, 1, 2, 3] and len(later.files()) == 1
    assert [path.name for path in tmp_path.iterdir()] == ["store.sqlite"]
