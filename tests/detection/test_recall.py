"""Which blobs are searched again, and what the others keep."""

from types import SimpleNamespace

import numpy as np
import pytest

from wherewhat.detection import Settings
from wherewhat.detection.recall import OTHER_SECONDS, PLAIN_SECONDS, Recall

BLOB, STEP, FPS = np.float32([[20, 10, 32, 42]]), np.float32([2, 1, 2, 1]), 25


def searches(frames, margin=1.0, rival=-0.9):
    """How many blobs are searched in each frame. The proposals must be what searching all would give."""
    counts = []

    def plain(blobs):
        boxes = np.concatenate([blobs + np.float32([0, 0, 1, 1]), blobs + np.float32([7, 0, 7, 0])])
        return boxes, np.float32([margin, rival]).repeat(len(blobs)), np.arange(2).repeat(len(blobs))

    def propose(picture, blobs):
        counts[-1] = len(blobs)
        return plain(blobs)

    recall = Recall(SimpleNamespace(settings=Settings(), propose=propose))
    for number, blobs in enumerate(frames):
        counts.append(0)
        found = recall.propose(lambda: None, blobs, number / FPS)
        np.testing.assert_allclose(sorted(np.c_[found].tolist()), sorted(np.c_[plain(blobs)].tolist()))
    return counts


@pytest.mark.parametrize(
    ("margins", "seconds"),
    [((1.0, -0.9), PLAIN_SECONDS), ((0.2, -0.9), OTHER_SECONDS), ((1.0, 0.1), OTHER_SECONDS)],
    ids=["plain", "doubtful", "a group"],
)
def test_proposals_move_with_their_blob_for_a_while(margins, seconds):
    counts = searches([BLOB + number * STEP for number in range(40)], *margins)
    assert np.diff(np.flatnonzero(counts)) == pytest.approx(seconds * FPS, abs=1.01)


def test_a_blob_that_is_new_or_has_changed_shape_is_searched_at_once():
    other, wider = BLOB + 50, BLOB + np.float32([0, 0, 6, 0])
    frames = [BLOB, BLOB, np.r_[other, BLOB], np.r_[wider, other], other, np.r_[other, BLOB]]
    assert searches(frames) == [1, 0, 1, 1, 0, 1]
