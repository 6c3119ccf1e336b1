"""From the pixels of a rendered street to its identities."""

from collections import Counter

import pytest

import wherewhat
from wherewhat.boxes import overlaps
from wherewhat.formats import read_mot


@pytest.fixture(scope="module")
def together(street_scene, street_model, street_video, tmp_path_factory):
    """In how many frames each (actor, track) share a place, and how many frames each actor has."""
    path = tmp_path_factory.mktemp("tracks") / "tracks.txt"
    wherewhat.track(street_model, street_video, path, jobs=1)
    truth, tracks, pairs = street_scene.truth(), read_mot(path), Counter()
    for frame in range(street_scene.frame_count):
        actors, found = truth[truth.frame == frame], tracks[tracks.frame == frame]
        rows, columns = (overlaps(actors.xyxy, found.xyxy) > 0.3).nonzero()
        pairs.update(zip(actors.tracker_id[rows], found.tracker_id[columns], strict=True))
    return pairs, Counter(truth.tracker_id)


def longest_held(pairs, actor):
    return max((count for (own, _), count in pairs.items() if own == actor), default=0)


def test_actors_keep_one_identity_for_most_of_their_time(together):
    pairs, lives = together
    assert sum(longest_held(pairs, actor) for actor in lives) > 0.8 * lives.total()
    assert len({track for _, track in pairs}) == pytest.approx(len(lives), abs=3)


def test_the_walker_who_waits_and_is_passed_keeps_one_identity(together):
    pairs, lives = together
    assert longest_held(pairs, 1) > 0.75 * lives[1]
