from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from measures.stores import recording, walk

GATE = {"lines": {"gate": [[200, 50], [200, 250]]}}


def directions(found):
    return found["crossings"]["direction"].to_list()


def test_direction_is_the_side_reached_as_seen_from_the_first_point(measured):
    east = walk((0, 101, 150), (10, 301, 150))
    lines = {"down": [[200, 50], [200, 250]], "up": [[250, 250], [250, 50]]}
    crossings = measured({"lines": lines}, east)["crossings"]
    assert crossings.columns == ["file", "frame", "seconds", "clock", "track", "label", "line", "direction"]
    assert crossings.rows() == [
        ("a.mp4", 50, 5.0, None, 1, "object", "down", "left"),
        ("a.mp4", 75, 7.5, None, 1, "object", "up", "right"),
    ]


def test_only_the_segment_counts(measured):
    around = walk((0, 100, 20), (5, 300, 20), (10, 300, 150), (15, 100, 150))
    assert directions(measured(GATE, around)) == ["right"]


def test_a_queue_on_the_line_counts_once_and_a_jittering_post_never(measured):
    queued = walk((0, 100, 150), (5, 200, 150), (50, 200, 150), (55, 300, 150), jitter=4)
    post = walk((0, 200, 100), (59, 200, 100), jitter=4)
    assert measured(GATE, queued, post)["crossings"]["track"].to_list() == [1]


@pytest.mark.parametrize("lost_at", [198, 202])
@pytest.mark.parametrize("found_at", [198, 202])
def test_a_track_that_breaks_on_the_line_counts_once(measured, lost_at, found_at):
    before, after = walk((0, 100, 150), (5, lost_at, 150)), walk((40, found_at, 150), (45, 300, 150))
    assert directions(measured(GATE, before, after)) == ["left"]


def test_going_in_and_coming_out_at_a_door_are_two(measured):
    going, coming = walk((0, 100, 150), (5, 203, 150)), walk((9, 203, 150), (15, 100, 150))
    assert directions(measured(GATE, going, coming)) == ["left", "right"]


def test_a_line_near_the_border_is_crossed_by_a_cut_box(measured):
    leaving = walk((0, 300, 150), (5, 405, 150), size=40)
    assert directions(measured({"lines": {"exit": [[396, 0], [396, 300]]}}, leaving)) == ["left"]


def test_a_line_to_the_border_catches_a_foot_below_it(measured):
    layout = {"lines": {"gate": [[200, 0], [200, 299]]}, "point": "foot"}
    assert directions(measured(layout, walk((0, 50, 200), (3, 100, 295), (9, 300, 295), size=40))) == ["left"]


@pytest.mark.parametrize("batch", [7, 1 << 17])
def test_a_track_is_followed_over_files_and_batches(measured, monkeypatch, batch):
    monkeypatch.setattr("wherewhat.measures.paths._BATCH", batch)
    long = walk((0, 100, 150), (9.9, 194, 150), (10, 206, 150), (20, 300, 150), (29, 101, 150))
    short = walk((1, 300, 100), (3, 101, 100))
    files = [recording(long, short, seconds=10), *(recording(name=name, seconds=10) for name in "bc")]
    found = measured(GATE | {"zones": {"east": [[200, 0], [400, 0], [400, 300], [200, 300]]}}, *files)
    assert found["crossings"].select("file", "frame", "track", "direction").rows() == [
        ("a.mp4", 21, 2, "right"),
        ("b", 0, 1, "left"),
        ("c", 46, 1, "right"),
    ]
    assert found["visits"].filter(track=1).select("file", "start", "end").rows() == [("b", 0, 14.6)]


@settings(max_examples=15)
@given(st.lists(st.lists(st.sampled_from([120, 170, 197, 203, 230]), min_size=1, max_size=8), max_size=3))
def test_crossings_are_the_changes_of_side_beyond_the_band(measured, stops):
    routes = [[100, *route, 300] for route in stops]
    found = measured(GATE, *(walk(*((t, x, 150) for t, x in enumerate(route))) for route in routes))
    for track, route in enumerate(routes, 1):
        sides = ["left" if x > 200 else "right" for x in route if abs(x - 200) > 5]
        expected = [now for was, now in pairwise(sides) if was != now]
        assert found["crossings"].filter(track=track)["direction"].to_list() == expected
    assert found["counts"].filter(kind="line")["count"].sum() == len(found["crossings"])


def test_a_recording_of_another_size_is_scaled_to_the_layout(measured):
    small = recording(walk((0, 60, 70), (9, 140, 70), size=10), name="small", size=(200, 150))
    assert directions(measured(GATE | {"size": [400, 300]}, recording(), small)) == ["left"]


BAY = {"zones": {"bay": [[150, 100], [250, 100], [250, 200], [150, 200]]}}


def test_a_visit_has_its_entry_exit_and_dwell(measured):
    twice = walk((0, 101, 150), (10, 301, 150), (20, 101, 150))
    visits = measured(BAY, twice)["visits"]
    assert visits.select("start", "end", "dwell").rows() == [(2.5, 7.5, 5), (12.6, 17.6, 5)]


def test_the_edge_does_not_flicker_and_a_graze_is_no_visit(measured):
    on_edge = walk((0, 100, 150), (5, 150, 150), (50, 150, 150), (55, 100, 150), jitter=3)
    graze = walk((0, 100, 150), (2, 152, 150), (4, 100, 150))
    assert measured(BAY, on_edge, graze)["visits"]["track"].to_list() == [1]


def test_a_zone_narrower_than_the_band_is_visited(measured):
    strip = {"zones": {"strip": [[197, 0], [203, 0], [203, 300], [197, 300]]}}
    assert len(measured(strip, walk((0, 100, 150), (10, 300, 150), size=60))["visits"]) == 1


def test_zones_that_share_the_picture_share_the_time_observed(measured):
    halves = {name: [[x, 0], [x + 200, 0], [x + 200, 300], [x, 300]] for name, x in (("a", 0), ("b", 200))}
    rng = np.random.default_rng(1)
    roaming = walk(*((t, *rng.uniform(20, 280, 2)) for t in range(0, 51, 5)))
    gap = recording((roaming[0], roaming[1][(roaming[1].seconds < 20) | (roaming[1].seconds >= 30)]))
    found = measured({"zones": halves}, gap | {"observed": [(0, 20), (30, 60)]})
    assert found["visits"]["dwell"].sum() == pytest.approx(40.1)


def test_movements_go_from_the_first_place_to_the_last(measured):
    lines = {"west": [[80, 0], [80, 300]], "east": [[320, 0], [320, 300]], "north": [[0, 40], [400, 40]]}
    through = walk((0, 21, 150), (9, 381, 150))
    turning = walk((10, 380, 150), (15, 200, 150), (20, 200, 15))
    parking, idle = walk((20, 20, 150), (25, 200, 150)), walk((30, 20, 250), (35, 120, 250))
    found = measured(BAY | {"lines": lines}, through, turning, parking, idle)
    assert found["movements"].select("track", "origin", "destination").rows() == [
        (1, "west", "east"),
        (2, "east", "north"),
        (3, "west", "bay"),
    ]
    assert found["movements"]["travel"][0] == pytest.approx(6)
