import pickle
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from wherewhat import load_model
from wherewhat.detection.learning import Snapshot, rehearsal
from wherewhat.detection.learning.rehearsal import recalled, remembered
from wherewhat.detection.memory import Memory
from wherewhat.errors import ModelError
from wherewhat.motion import Blobs

SIZE = 8, 8


def blank(frame, complete=False):
    planes, none = np.zeros((3, *SIZE), np.uint8), np.zeros((0, 4), np.float32)
    blobs = Blobs(np.zeros(SIZE, np.uint16), none, *np.zeros((5, 0), np.float32))
    return Snapshot(frame, planes, planes, blobs, np.zeros(0, int), none, complete=complete)


def shares(generations):
    """How many frames are kept of each of these lists of snapshots, whose `frame` is the list's number."""
    memory = Memory()
    for snapshots in generations:
        memory = remembered(memory, snapshots, 0)
    assert memory.generations == len(generations)
    return Counter(snapshot.frame for snapshot in recalled(memory, SIZE))


def test_generations_share_the_room_equally_whatever_their_length():
    kept = shares([[blank(n)] * length for n, length in enumerate([240, 40, 4, 100])])
    assert kept == {0: 32, 1: 32, 2: 4, 3: 32}


def test_old_generations_keep_their_chance_and_a_users_verdicts_stay(monkeypatch):
    monkeypatch.setattr(rehearsal, "REMEMBERED", 43)
    kept = shares([[blank(0, complete=True)] * 3] + [[blank(n)] * 2 for n in range(1, 200)])
    assert kept.pop(0) == 3 and set(kept.values()) == {1} and len(kept) == 40
    assert 12 <= sum(n < 100 for n in kept) <= 28


def test_frames_come_back_with_their_labels_and_nearly_their_pixels(street_model):
    size = street_model.scenery.size
    frames = recalled(street_model.memory, size)[:3]
    frames[0].planes[0, 20:60, 30:90] = 250
    for given, back in zip(frames, recalled(remembered(Memory(), frames, 0), size), strict=True):
        assert len(back.labels) and np.array_equal(given.labels, back.labels)
        assert np.array_equal(given.blobs.labels, back.blobs.labels)
        assert np.abs(given.planes.astype(int) - back.planes).mean() < 1
    with pytest.raises(ModelError, match="memory is damaged"):
        recalled(street_model.memory, SIZE)


def test_the_file_holds_the_memory_and_workers_do_not_get_it(street_model, street_model_file):
    assert load_model(street_model_file).memory.frames() == street_model.memory.frames() != []
    bare = replace(street_model, memory=Memory())
    assert len(pickle.dumps(street_model)) == len(pickle.dumps(bare))
    assert street_model.digest() == bare.digest()
