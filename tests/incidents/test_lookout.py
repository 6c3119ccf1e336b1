"""A dark figure of 20 by 50 pixels walks over textured ground, and may leave a thing at x = 100."""

import cv2
import numpy as np
import pytest

from wherewhat import Boxes
from wherewhat.incidents import Lookout, Stills
from wherewhat.motion import survey

GROUND = np.full((3, 100, 200), 128, np.uint8)
GROUND[0] = cv2.GaussianBlur(np.random.default_rng(0).uniform(60, 250, (100, 200)), (0, 0), 2)
SCENERY = survey(GROUND[None])
BAG, FALLEN = (96, 70, 108, 84), (99, 75, 114, 85)
FPS = 5


def walker(*waypoints):
    """From (seconds, x)."""
    times, places = zip(*waypoints, strict=True)
    seconds = np.arange(times[0] * FPS, times[-1] * FPS) / FPS
    x = np.interp(seconds, times, places)
    return Boxes(np.c_[x - 10, 0 * x + 30, x + 10, 0 * x + 80], seconds=seconds)


def visit(seconds, stay=2):
    return walker((seconds - 4, 10), (seconds, 95), (seconds + stay, 95), (seconds + stay + 4, 190))


def incidents(walkers, things, length=60, light=lambda seconds: 1, every=None):
    """`things` are (box, start, end). With `every`, they are reviewed that often, as on a stream."""
    lookout, stills, found = Lookout(SCENERY), Stills(SCENERY.captions), {}
    waiting = dict(enumerate(walkers, 1))
    for seconds in np.arange(length * FPS) / FPS:
        planes = GROUND.copy()
        shown = [(box, 40) for box, start, end in things if start <= seconds < end]
        shown += [(box, 15) for each in walkers for box in each.xyxy[each.seconds == seconds]]
        for box, grey in shown:
            left, top, right, bottom = map(int, box)
            planes[0, top:bottom, left:right] = grey
        planes[0] = planes[0] * light(seconds)
        for still in stills.add(planes, seconds):
            lookout.see(still)
        if every and seconds % every == 0:
            for number in [number for number, each in waiting.items() if each.seconds[-1] < seconds]:
                lookout.meet(number, waiting.pop(number))
            found |= lookout.review(min([seconds, *(each.seconds[0] for each in waiting.values())]))
    for number, each in waiting.items():
        lookout.meet(number, each)
    return list((found | lookout.review(np.inf)).values())


def told(found):
    return [(each.kind, each.track) for each in found]


@pytest.mark.parametrize("every", [None, 2])
def test_a_bag_is_left_by_one_and_taken_by_another(every):
    left, taken = found = incidents([visit(10), visit(20, 0), visit(40)], [(BAG, 11, 41)], every=every)
    assert told(found) == [("left", 1), ("taken", 3)]
    assert (left.start, left.end, taken.start) == pytest.approx((11, 41, 41), abs=3)
    assert left.xyxy == pytest.approx(BAG, abs=2) and taken.end == taken.start


def test_what_lay_there_from_the_start_can_be_taken():
    assert told(incidents([visit(20)], [(BAG, 0, 21)])) == [("taken", 1)]


def test_what_has_joined_the_ground_is_still_the_same_bag():
    left, taken = incidents([visit(10), visit(160)], [(BAG, 11, 161)], 180)
    assert (left.end, taken.start) == pytest.approx((161, 161), abs=3)


def test_a_bag_that_falls_over_is_one_incident():
    (left,) = incidents([visit(10)], [(BAG, 11, 30), (FALLEN, 30, 99)])
    assert left.kind == "left" and left.end > 55


def test_a_bag_counts_only_once_its_owner_goes_without_it():
    assert incidents([visit(10, 30)], [(BAG, 11, 40)]) == []
    assert told(incidents([visit(10, 25)], [(BAG, 11, 99)])) == [("left", 1)]


def test_someone_who_stands_or_parks_was_left_by_nobody():
    assert incidents([visit(10, 30), visit(11, 1), visit(39, 1)], []) == []
    assert incidents([walker((0, 95), (20, 95), (24, 190)), visit(19, 1)], []) == []


def test_a_friend_who_stands_by_for_longer_is_not_blamed():
    friend = walker((2, 10), (6, 82), (15, 82), (19, 10))
    assert told(incidents([friend, visit(10)], [(BAG, 11, 99)])) == [("left", 2)]


def test_a_change_that_nobody_made_is_no_incident():
    assert incidents([visit(40)], [(BAG, 11, 99)]) == []


def test_a_light_switch_is_no_incident_and_hides_none():
    def dimmed(seconds):
        return 0.5 if seconds > 11 else 1

    assert incidents([visit(10)], [], light=dimmed) == []
    assert told(incidents([visit(30)], [(BAG, 31, 99)], light=dimmed)) == [("left", 1)]
