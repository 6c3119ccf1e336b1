import json
import os
import signal
import time
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from pipeline.clips import QUICK, clip, pictures_of, python, table, truncated

import wherewhat
from wherewhat.boxes import overlaps
from wherewhat.formats import read_mot, write_boxes
from wherewhat.pipeline import demonstration, learning, running
from wherewhat.synthetic import street


@pytest.fixture
def quick_learning(monkeypatch):
    for module in (learning, running):
        monkeypatch.setattr(module, "Settings", lambda: QUICK)


@pytest.fixture
def truth(street_scene):
    """The true boxes of a.mp4."""
    boxes = street_scene.truth()
    boxes = boxes[(boxes.frame >= 40) & (boxes.frame < 80)]
    return boxes.replace(frame=boxes.frame - 40)


def share_on(boxes, truth):
    """The share of boxes that lie on a true one."""
    return ((overlaps(boxes.xyxy, truth.xyxy) > 0.3) & (boxes.frame[:, None] == truth.frame)).any(1).mean()


def test_demo(command, quick_learning, monkeypatch):
    monkeypatch.setattr(demonstration, "street", lambda: street(5, (320, 180), 10))
    outcome = command("demo -o out")
    assert outcome.status == 0 and f"{len(table(Path('out'), 'events'))} tracks in 5.0 s" in outcome.out
    assert "Component 1" in Path("out/report.html").read_text(encoding="utf-8")
    assert wherewhat.probe("out/overlays/1-wherewhat-demo.mp4").frames == 50


def test_probe(command):
    found = json.loads(command("probe a.mp4 --json").out)
    assert [found[key] for key in ("frames", "width", "height", "status")] == [40, 320, 180, "complete"]


def test_motion_as_masks_and_as_boxes(command, truth):
    assert command("motion a.mp4 -o masks.mkv").status == command("motion a.mp4 -o blobs.txt").status == 0
    masks, blobs = pictures_of(Path("masks.mkv").absolute())[..., 0], read_mot("blobs.txt")
    assert masks.shape == (40, 180, 320) and set(np.unique(masks)) == {0, 255} and masks.mean() < 60
    assert share_on(blobs, truth) > 0.5
    for frame, (left, top, right, bottom) in zip(blobs.frame, blobs.xyxy.round().astype(int), strict=True):
        assert masks[frame, top:bottom, left:right].any()


def test_learning_from_labels_finds_what_was_labelled(command, quick_learning, truth):
    write_boxes("gt.txt", [("a.mp4", truth)])
    assert command("learn a.mp4 --labels gt.txt -o given").status == command("learn a.mp4 -o own").status == 0
    assert Path("given").read_bytes() != Path("own").read_bytes()
    assert command("detect given a.mp4 -o b.txt --min-score 0.5").status == 0
    assert share_on(read_mot("b.txt"), truth) > 0.7


@pytest.mark.parametrize("verb", ["detect", "track"])
def test_only_mot_files_count_from_one(command, verb):
    for name in ("b.csv", "b.txt"):
        assert command(f"{verb} m a.mp4 --frames 10:30 -o {name}").status == 0
    ours, mot = table(Path(), "b"), pl.read_csv("b.txt", has_header=False).to_numpy()
    assert 10 <= ours["frame"].min() < ours["frame"].max() == 29
    np.testing.assert_allclose(mot[:, [0, 2, 3]] - 1, ours.select("frame", "left", "top"), atol=1e-6)
    assert mot[:, 1].min() == {"detect": -1, "track": 1}[verb]


@pytest.mark.parametrize(
    "line", ["run in --model m -o out", "detect m in -o b.csv", "motion in -o b.csv", "learn in -o new"]
)
def test_bad_files_are_named_and_the_rest_complete(command, quick_learning, short_video, line):
    truncated(clip(Path("in/cut.mp4"), pictures_of(short_video)))
    Path("in/junk.mp4").write_text("junk")
    Path("a.mp4").rename("in/whole.mp4")
    outcome = command(f"{line} --jobs 1")
    assert outcome.status == 3
    assert {line.partition(":")[0] for line in outcome.err.splitlines()} == {
        "in/cut.mp4 (partial)",
        "in/junk.mp4 (unreadable)",
    }
    if line.startswith("run"):
        assert table(Path("out"), "files").rows()[1:] == [
            ("in/whole.mp4", "complete", 4),
            ("in/junk.mp4", "unreadable", 0),
        ]


def test_ctrl_c_is_quiet(street_video, street_model_file, tmp_path):
    for number in range(6):
        (tmp_path / f"{number}.mp4").write_bytes(street_video.read_bytes())
    arguments = "run", tmp_path, "--model", street_model_file, "-o", tmp_path, "--jobs", 2
    with python(
        "-m", "wherewhat", *arguments, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    ) as running:
        while running.poll() is None and not any(tmp_path.glob(".wherewhat/*.step")):
            time.sleep(0.02)
        os.killpg(running.pid, signal.SIGINT)
        said = [line for line in running.communicate()[1].splitlines() if not line.endswith("%")]
    assert (running.returncode, said) == (130, ["Interrupted."])
