import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from search.stage import FPS, PICTURE, stored, walk

import wherewhat
from wherewhat import find_events
from wherewhat.boxes import Track
from wherewhat.pipeline.results_folder import sole_writer
from wherewhat.report import write_tables
from wherewhat.store import grow_store

THERE_AND_BACK = np.r_[0:100:2, 100:0:-2]
LAYOUT = {
    "zones": {"Bay": [[55, 20], [90, 20], [90, 90], [55, 90]], "=gate": [[0, 0], [5, 0], [5, 90], [0, 90]]}
}


def rows(found, *columns):
    return found.events.select(columns or ("kind", "track", "start", "end")).rows()


@pytest.fixture
def yard(tmp_path):
    """Files of 10 s at 20:00:00, 20:00:10 and 20:01:00."""
    (tmp_path / "layout.json").write_text(json.dumps(LAYOUT))
    clocks = ("20:00:00", "20:00:10", "20:01:00")
    files = [{"name": f"{n}.mp4", "clock": f"2024-05-01T{clock}"} for n, clock in enumerate(clocks, 1)]
    tracks = [
        (1, walk(range(100), THERE_AND_BACK), {"label": "=<b>van/"}),
        (1, walk(range(90, 100), 70), {"continued": [(2, 10.0, walk(range(30), 70))]}),
        (3, walk(range(10, 20), 110)),
        (3, walk(range(10, 20), 60), {"rejected": True}),
    ]
    incidents = [(1, "left", 4, 18, 1), (3, "taken", 1.5, 9, 4)]
    write_tables(stored(tmp_path / "out", files, tracks, incidents))
    return tmp_path / "out"


def test_with_no_filter_the_table_is_the_folders_own_and_that_is_kept(yard):
    before = (yard / "events.csv").read_text()
    found = find_events(yard)
    assert found.events.drop("clip", "thumbnail").write_csv().replace(",=", ",'=") == (
        pl.read_csv(before.encode()).drop("thumbnail").write_csv()
    )
    assert all((found.folder / name).is_file() for name in found.events["thumbnail"])
    assert (yard / "events.csv").read_text() == before


def test_a_row_says_when_the_box_touched_the_region(yard):
    assert rows(find_events(yard, region=(20, 0, 30, 40))) == [
        ("presence", 1, 0.5, 1.5),
        ("presence", 1, 8.5, 9.5),
    ]
    assert rows(find_events(yard, region=(75, 45, 78, 65))) == [
        ("presence", 1, 3.3, 3.9),
        ("left", 1, 4, 18),
        ("presence", 1, 6.1, 6.7),
        ("presence", 2, 9, 12.9),
        ("taken", None, 1.5, 1.5),
    ]
    assert not rows(find_events(yard, region=[(0, 51), (50, 95), (0, 95)]))


def test_a_brief_absence_does_not_split_a_stay(yard):
    assert rows(find_events(yard, region=(80, 0, 85, 40), labels="=<B>VAN/")) == [("presence", 1, 3.5, 6.5)]


def test_zones_come_from_a_layout_or_from_the_last_count(yard):
    layout = yard.parent / "layout.json"
    assert set(find_events(yard, layout=layout).events["zone"]) == {"Bay", "=gate"}
    wanted = rows(find_events(yard, layout=layout, zones="bay"), "track", "zone")
    assert wanted == [(1, "Bay"), (1, "Bay"), (2, "Bay"), (None, "Bay")]
    wherewhat.count(yard, layout)
    assert rows(find_events(yard, zones="Bay"), "track", "zone") == wanted
    counted = pl.read_csv(yard / "events.csv")["zone"].to_list()
    assert [zone and "Bay" in zone for zone in counted] == [True, True, True, None, True]
    write_tables(yard)
    assert pl.read_csv(yard / "events.csv")["zone"].to_list() == counted


@pytest.mark.parametrize(
    ("filters", "wanted"),
    [
        ({"kinds": ["LEFT", "taken"]}, [("left", 1), ("taken", None)]),
        ({"labels": "object", "kinds": "presence"}, [("presence", 2), ("presence", 3)]),
        ({"min_duration": "7.5"}, [("presence", 1), ("left", 1), ("taken", None)]),
        ({"since": "20:00:12", "until": "1 May 20:01:01"}, [("left", 1), ("presence", 2)]),
        ({"from_offset": 2, "to_offset": "0:03"}, [("presence", 1), ("left", 1), ("presence", 2)]),
        ({"since": "20:00:12", "region": (70, 30, 72, 40), "min_duration": 3.9}, [("presence", 2)]),
    ],
)
def test_filters(yard, filters, wanted):
    assert rows(find_events(yard, **filters), "kind", "track") == wanted


@settings(max_examples=12)
@given(st.lists(st.booleans(), min_size=1, max_size=120), st.integers(0, 119))
def test_stays_are_the_same_wherever_a_file_ends(tmp_path_factory, inside, cut):
    boxes = walk(range(3 * len(inside)), np.where(np.repeat(inside, 3), 50, 0))
    boxes = boxes.replace(seconds=boxes.seconds * 3)
    cut = min(3 * cut + 1, len(boxes) - 1)
    length, rest = 3 * cut / FPS, boxes[cut:]
    continued = [(2, length, rest.replace(frame=rest.frame - cut, seconds=rest.seconds - length))]
    files = [{"seconds": length}, {"seconds": 200, "name": "b"}]
    folder = stored(tmp_path_factory.mktemp("cut"), files, [(1, boxes[:cut], {"continued": continued})])
    found = rows(find_events(folder, region=(45, 0, 55, 90)), "file", "start", "end")
    times = boxes.seconds[np.repeat(inside, 3)]
    stays = np.split(times, np.flatnonzero(np.diff(times) > 2) + 1) if len(times) else []
    np.testing.assert_allclose(
        [np.add(stay, length * (file == "b")) for file, *stay in found],
        [stay[[0, -1]] for stay in stays],
        atol=1e-5,
    )


def test_nothing_found_comes_with_the_time_that_was_not_observed(yard, shell):
    status, out, _ = shell("events out --from 20:00:19 --to 20:00:50")
    assert status == 0 and out.splitlines()[:2] == [
        "Nothing found. 30 s of the 31 s asked for was not observed.",
        "Not observed: camera 1 from 2024-05-01 20:00:20, for 30 s.",
    ]
    assert "30 s of the 31 s" in Path("out/found/1/events.html").read_text()
    assert find_events(yard, until="2024-05-01").unobserved_seconds == 4 * 3600 - 30


def test_faulty_files_are_named_if_they_may_lie_in_the_asked_time(tmp_path, shell):
    files = [
        {"name": "cut.mp4", "clock": "2024-05-01T20:00", "status": "partial", "seen": [(0, 2), (5, 10)]},
        {"clock": "2024-05-01T21:00"},
    ]
    stored(tmp_path / "out", files)
    status, out, _ = shell("events out --from 20:30 --to 20:40")
    assert status == 3 and "1 file could not be searched in full" in out and "cut.mp4 (partial)" in out
    assert shell("events out --from 21:00").status == 0
    assert "3 s of the 12 s asked for" in shell("events out --to-offset 6").out
    stored(tmp_path / "out", [*files, {"name": "undated.mp4"}, {"name": "bad.mp4", "status": "unreadable"}])
    status, out, _ = shell("events out --from 21:00")
    assert status == 3 and "bad.mp4 (unreadable): It is empty." in out and "undated.mp4" in out


def test_cameras_are_searched_apart_and_listed_by_the_clock(tmp_path, shell):
    files = [{"clock": "2024-05-01T20:00:05+02:00"}, {"camera": 2, "name": "b", "clock": "2024-05-01T18:00Z"}]
    folder = stored(tmp_path / "out", files, [(1, walk([0])), (2, walk([0])), (2, walk([90]))])
    assert rows(find_events(folder), "track") == [(2,), (1,), (3,)]
    assert rows(find_events(folder, camera=2, region=(0, 0, 50, 50)), "track") == [(2,), (3,)]
    assert rows(find_events(folder, since="2024-05-01 18:00:04 UTC"), "track") == [(1,), (3,)]
    assert "Give --camera" in shell("events out --region 0,0,50,50").err


def test_a_users_text_stays_text(tmp_path):
    name = '=cmd<img src="x">/../.mp4'
    folder = stored(tmp_path, [{"name": name}], [(1, walk([0]), {"label": name})], [(1, "left", 1, 2, 1)])
    found = find_events(folder, labels=name)
    assert pl.read_csv(found.folder / "events.csv").select("file", "label").row(0) == (f"'{name}",) * 2
    page = (found.folder / "events.html").read_text()
    assert "=cmd&lt;img" in page and "=cmd<img" not in page


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--region 10,10,200,50", "[200, 10] is outside the picture of 128 x 96"),
        ("--region 50,50,20,20", "not a width and a height"),
        ("--region '0,0 50,50 50,0 0,50'", "crosses itself"),
        ("--region 1,2,3", "no box or polygon"),
        ("--region left", "is not pixels"),
        ("--region 0,0,nan,5", "not a usable number"),
        ("--region 0,0,5,5 --zone Bay", "cannot be combined"),
        ("--zone Bay", "were not counted"),
        ("--layout layout.json --zone porch", "no zone 'porch'. Choose from 'Bay', '=gate'"),
        ("--label cat", "no label 'cat'. Choose from '=<b>van/', 'object'"),
        ("--kind stolen", "no kind 'stolen'"),
        ("--camera 2", "has no camera 2"),
        ("--from 01/05/2024", "could be on"),
        ("--from 20:01 --to 20:00", "is not after"),
        ("--from 2024-06-01", "None of the asked time was observed"),
        ("--from 20:00Z", "has no time zone"),
        ("--from-offset 1:00", "past every file's end"),
        ("--lead-in 1h", "from 0 to 120"),
        ("-o out", "events.csv would be lost"),
    ],
)
def test_a_wrong_call_is_named_and_writes_nothing(yard, shell, options, cause):
    status, _, err = shell(f"events out {options}")
    assert (status, err.count("\n")) == (2, 1) and cause in err
    assert not (yard / "found").exists()


def test_a_users_own_table_is_not_overwritten(yard, shell):
    Path("events.csv").write_text("mine")
    assert shell("events out -o .").status == 1 and Path("events.csv").read_text() == "mine"


def test_a_folder_can_be_searched_while_a_stream_writes_to_it(tmp_path):
    with sole_writer(tmp_path), grow_store(tmp_path) as store:
        file = store.add_file("rtsp://gate", 128, 96, FPS)
        store.add_observed(file, 0, 5)
        store.add_track(file, Track(walk([3, 4]), np.zeros(2), PICTURE))
        store.commit()
        found = find_events(tmp_path, region=(0, 0, 50, 50))
    assert rows(found, "track", "clip") == [(1, None)] and not found.clip_faults
