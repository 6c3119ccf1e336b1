import csv
import weakref

import numpy as np
import pytest

from wherewhat.boxes import Boxes
from wherewhat.errors import OutputError, UsageError, VideoError
from wherewhat.formats import append_boxes, read_mot, write_boxes

HEADER = "file,frame,seconds,track,label,left,top,width,height,score\n"
PAIR = Boxes([[0, 2.5, 10, 20], [1.126, 1, 3, 4]], [0.5, 0.25], [0, 7], [0, 0.28], [-1, 3])


@pytest.mark.parametrize(
    ("name", "boxes", "expected"),
    [
        ("a.TXT", PAIR, "1,-1,1.0,3.5,10.0,17.5,0.5,-1,-1,-1\n8,3,2.13,2.0,1.87,3.0,0.25,-1,-1,-1\n"),
        (
            "a.Csv",
            PAIR,
            HEADER + "v,0,0.0,,object,0.0,2.5,10.0,17.5,0.5\nv,7,0.28,3,object,1.13,1.0,1.87,3.0,0.25\n",
        ),
        ("a.txt", Boxes(), ""),
        ("a.csv", Boxes(), HEADER),
    ],
)
def test_the_exact_text(tmp_path, name, boxes, expected):
    write_boxes(tmp_path / name, [("v", boxes)])
    assert (tmp_path / name).read_text() == expected


def test_a_long_stream_is_written_whole_without_being_held(tmp_path):
    rng = np.random.default_rng(0)
    corner = rng.uniform(0, 500, (30_000, 2))
    scores = 1 - rng.permutation(30_000) * 2.0**-24  # Neighbouring float32 values.
    boxes = Boxes(np.hstack([corner, corner + 9]), scores, np.arange(30_000) // 50)

    def batches():
        first = boxes[:50]
        reference = weakref.ref(first.xyxy)
        yield "v", first
        del first
        yield from (("v", boxes[start : start + 50]) for start in range(50, len(boxes), 50))
        assert reference() is None

    write_boxes(tmp_path / "a.txt", batches())
    read = read_mot(tmp_path / "a.txt")
    np.testing.assert_allclose(read.xyxy, boxes.xyxy, atol=0.006)
    assert read.replace(xyxy=boxes.xyxy) == boxes


def test_names_stay_text_and_with_their_boxes(tmp_path):
    names = ["=1+1.mp4", "@a", "-b", '<b>"x", y\nz', "门 é", "a=b", "bad\udcff"]
    write_boxes(tmp_path / "a.csv", [(name, PAIR[0]) for name in names])
    with (tmp_path / "a.csv").open(encoding="utf-8", newline="") as file:
        read = [row["file"] for row in csv.DictReader(file)]
    assert read == ["'=1+1.mp4", "'@a", "'-b", *names[3:6], r"bad\udcff"]


def test_an_unknown_ending_is_refused_before_any_work(tmp_path):
    batches = iter([("v", PAIR)])
    with pytest.raises(UsageError, match=r"\.csv"):
        write_boxes(tmp_path / "a.json", batches)
    assert list(batches)


def test_mot_refuses_to_mix_recordings(tmp_path):
    with pytest.raises(UsageError, match="one recording"):
        write_boxes(tmp_path / "a.txt", [("v", PAIR), ("w", PAIR)])


def test_a_failure_midway_keeps_the_earlier_file(tmp_path):
    def batches():
        yield from [("v", PAIR), ("w", PAIR)]
        raise VideoError("gone")

    (tmp_path / "a.csv").write_text("earlier")
    with pytest.raises(VideoError):
        write_boxes(tmp_path / "a.csv", batches())
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


def test_a_full_disk_leaves_whole_rows(tmp_path):
    resource = pytest.importorskip("resource")
    path, boxes = tmp_path / "boxes.csv", Boxes([[1, 2, 3, 4]] * 3)
    write_boxes(path, [])
    append_boxes(path, "camera", boxes)
    whole, limits = path.read_text(), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (len(whole) + 10, limits[1]))
    try:
        with pytest.raises(OutputError):
            append_boxes(path, "camera", boxes)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert path.read_text() == whole and whole.count("\n") == 4
