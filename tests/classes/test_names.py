"""The names file and the command, on a store of made-up tracks."""

from pathlib import Path

import numpy as np
import polars as pl
import pytest
from classes.kinds import SIZE, track_of

import wherewhat
from wherewhat.pipeline.labelling import describe_tracks, group_new_tracks
from wherewhat.pipeline.names_file import NamesError, applied_names, read_names, write_names
from wherewhat.store import create_store, open_store

KINDS = ["person"] * 4 + ["car"] * 3 + ["speck"] * 2


@pytest.fixture
def folder(tmp_path):
    """Two cameras with the same traffic: groups 1 to 3, and 4 to 6."""
    random = np.random.default_rng(0)
    with create_store(tmp_path / "out") as writer:
        for camera in (1, 2):
            file = writer.add_file(f"{camera}.mp4", *SIZE, 10, camera)
            for kind in KINDS:
                writer.add_track(file, track_of(kind, random, (300, 350)))
            writer.add_observed(file, 0, 2)
            writer.finish_file(file, "complete", 2, 20)
        describe_tracks(writer)
        group_new_tracks(writer)
        writer.set_info("scan", "bcdfgh")
    return tmp_path / "out"


def labels_in(folder, table="tracks"):
    return dict(pl.read_csv(folder / f"{table}.csv")["track", "label"].rows())


def read(folder, content):
    (file := folder / "mine.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    with open_store(folder) as store:
        return read_names(file, store)


def test_names_keep_to_their_camera_and_removing_them_undoes_all(folder):
    wherewhat.name_tracks(folder, groups={})
    before = (folder / "tracks.csv").read_bytes()
    for _ in range(2):
        naming = wherewhat.name_tracks(
            folder, groups={1: "person", 3: "Reject"}, tracks={2: "guard", 5: "car"}
        )
        assert (naming.labels, naming.rejected) == ({"object": 9, "car": 3, "person": 3, "guard": 1}, 2)
    assert labels_in(folder) == labels_in(folder, "events")
    assert list(labels_in(folder).items())[:8] == [
        *enumerate(["person", "guard", *KINDS[2:7]], 1),
        (10, "object"),
    ]
    with open_store(folder) as store:
        assert store.tracks(rejected=True)["track"].to_list() == [8, 9]
        assert [set(boxes.tracker_id) for _, boxes in store.boxes(rejected=True)] == [{8, 9}]
    wherewhat.name_tracks(folder, groups={})
    assert (folder / "tracks.csv").read_bytes() == before


def test_a_track_can_be_rejected_alone(folder):
    assert wherewhat.name_tracks(folder, tracks={1: "reject"}, alone=[1]).rejected == 1
    assert wherewhat.name_tracks(folder, tracks={1: "reject"}).rejected == 4


def test_labels_stay_text_and_survive_the_round_trip(folder):
    formula, markup = '=SUM(1,"2")', "<img src=x onerror=alert(1)>"
    wherewhat.name_tracks(folder, groups={1: formula, 2: markup}, tracks={8: "-"}, alone=[8])
    assert {f"'{formula}", markup, "'-"} < set(labels_in(folder).values())
    page = (folder / "report.html").read_text()
    assert "<img src=x" not in page and "&lt;img src=x" in page and "Group 6" in page
    with open_store(folder) as store:
        write_names(folder / "names.csv", store, applied_names(store))
        assert read_names(folder / "names.csv", store) == applied_names(store)
    assert ",\"'=SUM" in (folder / "names.csv").read_text()


@pytest.mark.parametrize(
    "content",
    [
        "\ufeffGroup;Track;Label\r\n1;;café\r\n;;\r\n;5;REJECT\r\n",
        "Names, Monday\n\nlabel\tnote\ttrack\tgroup\ncafé\tx\t\t1.0\nrejected\t\t#5\n\t\t\t2\n",
        'sep=,\ngroup, track, label, scan\n1, , "cafe\u0301 ", BCDFGH\n1,,Café\n,5,reject',
    ],
)
def test_a_file_as_people_save_it(folder, content):
    assert read(folder, content) == [("group", 1, "café", True), ("track", 5, "reject", True)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("group,label\n\n1,a\n7,b", "mine.csv, line 4: there is no group 7. The groups are 1 to 6"),
        ("track,label\n0,a", "line 2: there is no track 0"),
        ("track,label\n1.5,a", "line 2: '1.5' is not the number"),
        ("group,track,label\n1,2,a", "line 2: needs a number"),
        ("group,label\n1,a\n1,b", "line 3: group 1 is already named 'a'"),
        ("group,label\n1,car, red", "line 2: has more cells"),
        ('group,label\n1,"car\n2,bus\n', "line 2: a label is one line"),
        ("group,label,spread\n1,a,maybe", "line 2: spread is 'maybe'"),
        ("group,label,scan\n1,a,zzzzzz", "line 2: was written for another scan"),
        ("group,track,label,scan\n1,,,zzzzzz\n,2,a,", "line 3: was written for another scan"),
        ("group,label,label\n1,a,b", "line 1: has two columns"),
        ("1,car", "has no header row with 'label'"),
        ("group,label\n1,é".encode("cp1252"), "is not UTF-8"),
    ],
)
def test_a_fault_is_named_with_its_place(folder, content, message):
    with pytest.raises(wherewhat.WherewhatError, match=message):
        read(folder, content)


def test_a_faulty_call_changes_nothing(folder, shell):
    wherewhat.name_tracks(folder, groups={1: "person"})
    Path("bad.csv").write_text("group,label\n2,car\n9,bus\n")
    outcome = shell("name out --names bad.csv")
    assert outcome.status == 1 and outcome.err.startswith("bad.csv, line 3") and outcome.err.count("\n") == 1
    assert shell("name typo").status == 1 and not Path("typo").exists()
    with pytest.raises(NamesError, match="another scan"):
        wherewhat.name_tracks(folder, groups={2: "car"}, scan="zzzzzz")
    with pytest.raises(wherewhat.UsageError):
        wherewhat.name_tracks(folder, groups={"2": "car"})
    with open_store(folder) as store:
        assert set(store.labels().values()) == {"person"}
