import sqlite3
from contextlib import closing
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wherewhat.boxes import Boxes, Track
from wherewhat.errors import OutputError, StoreError
from wherewhat.store import create_store, open_store


def track(count, first=0):
    rng = np.random.default_rng(count)
    frame = first + np.arange(count)
    boxes = Boxes(rng.random((count, 4)), rng.random(count), frame, frame / 10, 99, rng.random(count) < 0.8)
    return Track(boxes, rng.random(5, np.float32), b"jpeg %d" % count)


def test_everything_written_is_read_back(tmp_path):
    folder, written = tmp_path / "100% odd?#", track(11, first=20)
    with create_store(folder) as writer:
        file = writer.add_file("a.mp4", np.int64(64), 48, Fraction(25, 2))
        assert writer.add_track(file, written) == 1
        writer.add_change(file, np.float32(1.5), "light")
        writer.finish_file(file, "complete", 4.0, np.int64(50), ["é", "two"])
        writer.finish_file(writer.add_file("b\udcff.mp4"), "unreadable", 0, 0, ["b\udcff.mp4: empty"])
        writer.add_file("never finished", 64, 48, 10)
        writer.set_info("model", "replaced")
        writer.set_info("model", {"examples": np.int64(3)})
    with open_store(folder) as store:
        assert store.files().drop("camera", "clock").rows() == [
            (1, "a.mp4", 64, 48, 12.5, "complete", 4.0, 50, ["é", "two"]),
            (2, r"b\udcff.mp4", None, None, None, "unreadable", 0.0, 0, [r"b\udcff.mp4: empty"]),
            (3, "never finished", 64, 48, 10.0, "partial", 0.0, 0, []),
        ]
        assert store.tracks().rows() == [
            (1, 1, "object", 20, 30, 2.0, 3.0, written.boxes.confidence.mean(), 1)
        ]
        assert list(store.boxes()) == [(1, written.boxes.replace(tracker_id=1))]
        assert store.changes().rows() == [(1, 1.5, "light")]
        assert store.thumbnail(np.int64(1)) == written.thumbnail
        assert np.array_equal(store.descriptor(1), written.descriptor)
        assert (store.info("model"), store.info("message")) == ({"examples": 3}, None)
        with pytest.raises(StoreError, match="no track 2"):
            store.thumbnail(2)


def test_batches_are_bounded_and_keep_files_apart(tmp_path):
    tracks = [(2, track(5)), (1, track(50_000)), (2, track(7)), (1, track(3))]
    with create_store(tmp_path) as writer:
        writer.add_file("a")
        writer.add_file("b")
        numbered = [(file, t.boxes.replace(tracker_id=writer.add_track(file, t))) for file, t in tracks]
    with open_store(tmp_path) as store:
        batches = list(store.boxes(batch=1000))
        assert max(len(boxes) for _, boxes in batches) < 10_000
        for file in (1, 2):
            expected = Boxes.concatenate(boxes for owner, boxes in numbered if owner == file)
            assert Boxes.concatenate(boxes for owner, boxes in batches if owner == file) == expected
            assert Boxes.concatenate(boxes for _, boxes in store.boxes(file)) == expected


@settings(derandomize=True, deadline=None, max_examples=30)
@given(st.lists(st.tuples(st.integers(0, 20), st.integers(1, 5)), max_size=8))
def test_observed_intervals_merge_into_their_union(tmp_path_factory, intervals):
    folder = tmp_path_factory.mktemp("store")
    with create_store(folder) as writer:
        writer.add_observed(writer.add_file("other"), 0, 30)
        file = writer.add_file("a")
        for start, length in intervals:
            writer.add_observed(file, start, start + length)
    covered = np.zeros(30, int)
    for start, length in intervals:
        covered[start : start + length] = 1
    union = np.flatnonzero(np.diff(covered, prepend=0)).reshape(-1, 2)
    with open_store(folder) as store:
        assert store.observed().rows() == [(1, 0, 30), *((file, *pair) for pair in union)]


def test_the_background_is_the_one_in_force_at_that_time(tmp_path):
    with create_store(tmp_path) as writer:
        file, bare = writer.add_file("a"), writer.add_file("b")
        writer.add_background(file, 600, 60, b"dusk")
        writer.add_background(file, 50, 5, b"day")
    with open_store(tmp_path) as store:
        assert [store.background(file, t) for t in (0, 59, 60, 999)] == [b"day", b"day", b"dusk", b"dusk"]
        assert store.background(bare, 0) is None


def test_a_failed_run_leaves_the_earlier_store(tmp_path):
    with create_store(tmp_path) as writer:
        writer.add_file("earlier")
    with pytest.raises(ValueError, match="status"), create_store(tmp_path) as writer:
        writer.finish_file(writer.add_file("later"), "done", 1, 1)
    assert [path.name for path in tmp_path.iterdir()] == ["store.sqlite"]
    with open_store(tmp_path) as store:
        assert store.files()["name"].to_list() == ["earlier"]


def test_a_full_disk_is_an_output_error(tmp_path):
    with pytest.raises(OutputError, match="full"), create_store(tmp_path) as writer:
        writer._connection.execute("PRAGMA max_page_count = 20")
        writer.add_track(writer.add_file("a"), track(50_000))
    assert not any(tmp_path.iterdir())


def make_newer(path):
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("PRAGMA user_version = 99")


def flip_a_box(path):
    content = bytearray(path.read_bytes())
    content[content.index(track(500).boxes.xyxy[0].tobytes())] ^= 1
    path.write_bytes(content)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda path: path.unlink(), "holds no store.sqlite"),
        (lambda path: path.write_bytes(b""), "not a wherewhat store"),
        (lambda path: path.write_bytes(b"text" * 99), "damaged"),
        (lambda path: path.write_bytes(path.read_bytes()[:20_000]), "damaged"),
        (flip_a_box, "boxes of track 1"),
        (make_newer, "version 99"),
    ],
)
def test_a_bad_store_is_told_its_cause(tmp_path, spoil, cause):
    with create_store(tmp_path) as writer:
        writer.add_track(writer.add_file("a"), track(500))
    spoil(tmp_path / "store.sqlite")
    with pytest.raises(StoreError, match=cause), open_store(tmp_path) as store:
        list(store.boxes())
