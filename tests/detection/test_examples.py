"""Which blobs become labels."""

import numpy as np
from motion.stage import FPS, filmed, ground, painted, passer, surveyed

from wherewhat.boxes import overlaps
from wherewhat.detection.learning.examples import DOUBTFUL, NOISE, WHOLE, watch

SWAYING, FLASH, SPECK = (20, 60, 34, 80), (90, 60, 104, 80), (60, 70, 65, 75)


def watched(pictures, fps=FPS):
    scenery = surveyed(filmed(painted(ground(), passer(3 * index)) for index in range(30)))
    return watch(((n, n / fps, planes) for n, planes in enumerate(filmed(pictures))), scenery)


def standing_of(snapshot, box):
    return snapshot.standing[overlaps(np.float32([box]), snapshot.blobs.xyxy)[0] > 0.5].item()


def test_only_what_travels_is_a_label():
    snapshots = watched(
        painted(ground(), passer(n), np.add(SWAYING, n % 2), *[FLASH, SPECK] * (n == 12)) for n in range(30)
    )
    assert [standing_of(snapshots[12], box) for box in (passer(12), SWAYING, FLASH, SPECK)] == [
        WHOLE,
        DOUBTFUL,
        DOUBTFUL,
        NOISE,
    ]
    for number, snapshot in enumerate(snapshots):
        assert overlaps(snapshot.labels, passer(number)[None]).item() > 0.9


def test_a_blob_is_no_label_while_it_is_out_of_shape():
    stuck = passer(15) + np.array([0, 20, 0, 14])
    snapshots = watched(painted(ground(), passer(n), *[stuck] * (n == 15)) for n in range(30))
    assert [number for number, snapshot in enumerate(snapshots) if not len(snapshot.labels)] == [15]


def test_an_empty_stretch_gives_nothing():
    assert [len(snapshot.blobs) for snapshot in watched([ground()] * 10)] == [0] * 10


def test_where_frames_are_rare_one_sighting_is_a_label():
    pictures = [painted(ground(), *[FLASH] * (n % 6 == 3)) for n in range(12)]
    assert not any(len(snapshot.labels) for snapshot in watched(pictures))
    assert [len(snapshot.labels) for snapshot in watched(pictures, fps=0.4)] == [0, 0, 0, 1, 0, 0] * 2
