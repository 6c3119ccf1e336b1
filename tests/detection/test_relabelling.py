from types import SimpleNamespace

import numpy as np

from wherewhat import Boxes, Settings
from wherewhat.detection.learning import Snapshot
from wherewhat.detection.learning.examples import OBJECT, WHOLE
from wherewhat.detection.learning.relabelling import relabel
from wherewhat.motion.blobs import find_blobs
from wherewhat.pipeline.relearning import improved

ALONE, PAIR, HEAD = [10, 10, 20, 40], [40, 10, 60, 40], [80, 10, 88, 18]
FIRST, SECOND, BODY, HIDDEN = [40, 10, 50, 40], [50, 10, 60, 40], [79, 10, 89, 40], [110, 10, 120, 40]


def test_tracks_split_merged_blobs_complete_pieces_and_set_the_hidden_aside():
    mask, planes = np.zeros((50, 160), np.uint8), np.zeros((3, 50, 160), np.uint8)
    for left, top, right, bottom in (ALONE, PAIR, HEAD):
        mask[top:bottom, left:right] = 255
    blobs = find_blobs(mask, planes, planes.astype(np.float32))
    snapshot = Snapshot(0, planes, planes, blobs, np.full(3, WHOLE), blobs.xyxy)
    tracked = Boxes([ALONE, FIRST, SECOND, BODY, HIDDEN], 0.9, observed=[True, True, False, True, False])
    stray = [140, 10, 150, 40]
    relabel(snapshot, tracked, np.float32([ALONE, stray]))
    assert snapshot.labels.tolist() == [ALONE] and snapshot.inferred.tolist() == [FIRST, SECOND, BODY]
    assert snapshot.unsure.tolist() == [HIDDEN, stray]


def rounds(*inferred, unsteady=5):
    """Each round's snapshot has ten labels and that many inferred ones."""
    standing = np.full(unsteady, OBJECT)
    made = [[SimpleNamespace(labels=[0] * 10, inferred=[0] * n, standing=standing)] for n in (0, *inferred)]
    waiting = iter(made[1:])
    return made.index(improved(made[0], Settings(label_rounds=3), lambda *_: None, lambda _: next(waiting)))


def test_rounds_go_on_only_while_they_help():
    assert rounds(5, 10, 20) == 3
    assert rounds(5, 6, 20) == 1
    assert rounds(5, unsteady=0) == 0
