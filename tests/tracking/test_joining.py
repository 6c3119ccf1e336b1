"""Both passes together, from boxes to finished tracks."""

from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wherewhat.boxes import Boxes, Track, centres
from wherewhat.tracking import Fragments, Joiner, Linker, has_travelled
from wherewhat.tracking.looks import LOOK_SIZE
from wherewhat.video import from_jpeg

SIZE, FPS = (640, 360), 10


def walk(frames, start=50, speed=3, row=100, score=0.9):
    """Boxes of 16 x 36 whose left side is at `start` in frame 0."""
    frames = np.array(frames)
    left, top = start + speed * frames, np.full(len(frames), row)
    return Boxes(np.c_[left, top, left + 16, top + 36], score, frames, frames / FPS)


def fragment(boxes, look=0):
    return Track(boxes, np.full(LOOK_SIZE, look, np.float32), b"")


def joined(*fragments):
    joiner = Joiner(SIZE)
    return joiner.add(list(fragments), 0) + joiner.close()


def tracked(*objects):
    """Tracks of objects that look alike."""
    boxes, linker, fragments = Boxes.concatenate(objects), Linker(), Fragments(SIZE)
    for frame in range(boxes.frame.max() + 1):
        now = boxes[boxes.frame == frame]
        looks = np.zeros((len(now), LOOK_SIZE), np.float32)
        now = now.replace(tracker_id=linker.link(now.xyxy, now.confidence, looks, frame / FPS))
        fragments.add(now, looks, lambda *_: np.zeros((8, 8, 3), np.uint8))
    return joined(*fragments.tracks())


def test_an_occlusion_is_bridged_and_the_filled_boxes_are_marked():
    seen = [*range(40), *range(65, 100)]
    [track] = tracked(walk(seen))
    assert track.boxes.frame.tolist() == list(range(100))
    assert track.boxes.frame[track.boxes.observed].tolist() == seen
    np.testing.assert_allclose(track.boxes.xyxy, walk(range(100)).xyxy, atol=0.01)
    np.testing.assert_allclose(track.boxes.seconds, np.arange(100) / FPS)


def test_two_who_cross_out_of_sight_go_on_their_own_ways():
    seen = [*range(40), *range(60, 100)]
    tracks = tracked(walk(seen), walk(seen, start=350, speed=-3, row=102))
    assert sorted(track.boxes.xyxy[[0, -1], 0].tolist() for track in tracks) == [[50, 347], [350, 53]]


@pytest.mark.parametrize("seen", [range(30, 200), [*range(30, 90), *range(140, 200)]], ids=["seen", "lost"])
def test_a_long_stop_keeps_the_identity(seen):
    [track] = tracked(walk(range(30)), walk(seen, 140, speed=0), walk(range(200, 230), start=140 - 600))
    assert len(track.boxes) == 230
    assert (track.boxes.xyxy[35:195, 0] == 140).all()


@pytest.mark.parametrize(
    "boxes",
    [
        pytest.param(walk([4]), id="one frame"),
        pytest.param(walk([4, 5]), id="two frames"),
        pytest.param(walk(range(0, 90, 8)), id="now and then"),
        pytest.param(walk(range(50), score=0.3), id="never sure"),
        pytest.param(walk(range(50), speed=0, score=0.6), id="doubtful and going nowhere"),
    ],
)
def test_flicker_is_dropped(boxes):
    assert joined(fragment(boxes)) == []


def test_a_sure_object_need_not_move():
    assert len(joined(fragment(walk(range(50), speed=0, score=0.99)))) == 1


def test_looks_decide_between_equally_likely_continuations():
    above, below = (walk(range(45, 80), row=row) for row in (82, 118))
    for look, row in ((0, 82), (3, 118)):
        tracks = joined(fragment(walk(range(30)), look), fragment(above, 0), fragment(below, 3))
        assert (tracks[0].boxes.frame[0], tracks[0].boxes.xyxy[-1, 1]) == (0, row)


def test_what_is_far_off_or_there_at_the_same_time_is_not_joined():
    assert len(joined(fragment(walk(range(30))), fragment(walk(range(33, 60), start=400, row=300)))) == 2
    assert len(joined(fragment(walk(range(50))), fragment(walk(range(20, 70), row=130)))) == 2


@pytest.mark.parametrize(("left", "count"), [(0, 2), (100, 1)], ids=["at the border", "inside"])
def test_what_left_by_the_border_comes_back_as_new(left, count):
    before, after = (walk(frames, left, speed=0, score=0.99) for frames in (range(30), range(60, 90)))
    assert len(joined(fragment(before), fragment(after))) == count


def test_two_boxes_that_are_never_apart_are_one_object():
    [track] = joined(fragment(walk(range(60))), fragment(walk(range(15, 45), row=103)))
    assert track.boxes == walk(range(60))


def test_a_box_that_jumps_for_a_moment_is_steadied():
    boxes = walk(range(30))
    boxes.xyxy[15] += 25
    [track] = joined(fragment(boxes))
    assert np.abs(track.boxes.xyxy - walk(range(30)).xyxy).max() <= 3


@given(st.sets(st.integers(1, 14), max_size=6), st.integers(0, 3))
def test_however_a_walk_is_cut_into_units_it_is_one_track(cuts, overlap):
    edges, joiner, tracks = [0, *sorted(10 * cut for cut in cuts), 150], Joiner(SIZE), []
    for start, stop in pairwise(edges):
        tracks += joiner.add([fragment(walk(range(max(start - overlap, 0), stop)))], stop / FPS)
    [track] = tracks + joiner.close()
    assert track.boxes == walk(range(150))


def test_a_track_is_given_back_once_nothing_can_extend_it():
    joiner = Joiner(SIZE, longest_gap=5)
    assert joiner.add([fragment(walk(range(10, 40)))], until=8) == []
    assert joiner.oldest_open_frame() == 10
    assert len(joiner.add([], until=10)) == 1
    assert (joiner.oldest_open_frame(), joiner.close()) == (np.inf, [])


def test_swelling_and_a_single_jump_are_not_travel():
    swelling, jumping = (walk(range(20), speed=0).xyxy for _ in range(2))
    swelling[:, 2] += 4 * np.arange(20)
    jumping[9] += 60
    assert not has_travelled(swelling) and not has_travelled(jumping)
    assert has_travelled(walk(range(20)).xyxy)


def test_the_thumbnail_is_a_view_that_the_border_does_not_cut():
    boxes, fragments = walk(range(3), start=0, speed=100).replace(tracker_id=1), Fragments((216, 360))

    def crop(box, _):
        return np.full((8, 8, 3), centres(box)[0], np.uint8)

    for row in range(3):
        fragments.add(boxes[row], np.zeros((1, LOOK_SIZE)), crop)
    [track] = fragments.tracks()
    assert from_jpeg(track.thumbnail).mean() == pytest.approx(108, abs=3)
