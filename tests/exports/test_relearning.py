"""What a model learns from corrected labels and from a results folder."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from pipeline.clips import QUICK, clip, pictures_of

import wherewhat
from wherewhat.boxes import Boxes, overlaps
from wherewhat.formats import LabelError
from wherewhat.pipeline import adapting
from wherewhat.synthetic.actors import Car

FRAMES = slice(0, 100)


@pytest.fixture(scope="module")
def truth(street_scene):
    """The true boxes, and which are cars."""
    boxes = street_scene.truth()
    boxes = boxes[boxes.frame < FRAMES.stop]
    return boxes, np.array([isinstance(street_scene.actors[n - 1], Car) for n in boxes.tracker_id])


@pytest.fixture(scope="module")
def results(street_video, street_model, tmp_path_factory):
    return wherewhat.run(
        street_video, tmp_path_factory.mktemp("out"), model=street_model, frames=FRAMES, jobs=1
    ).folder


def found_among(boxes, found):
    return ((overlaps(boxes.xyxy, found.xyxy) > 0.5) & (boxes.frame[:, None] == found.frame)).any(1)


def named(results, folder, truth, car, walker):
    """A copy of the results in which each track is named after what it truly is."""
    boxes, is_car = truth
    with wherewhat.open_store(shutil.copytree(results, folder)) as store:
        tracked = Boxes.concatenate(each for _, each in store.boxes())
    cars = set(tracked.tracker_id[found_among(tracked, boxes[is_car])])
    rows = (f",{track},{car if track in cars else walker}\n" for track in set(tracked.tracker_id))
    (folder / "names.csv").write_text("group,track,label\n" + "".join(rows))
    wherewhat.name_tracks(folder)
    return folder


def test_a_rejected_kind_is_detected_less(street_video, street_model, results, truth, tmp_path):
    folder = named(results, tmp_path / "out", truth, "reject", "walker")
    model = wherewhat.learn(street_video, labels=folder, settings=QUICK, jobs=1)
    (boxes, is_car), video = truth, wherewhat.open_video(street_video, frames=FRAMES)
    before, after = (
        found_among(boxes, Boxes.concatenate(m.detect(video, 0.5))) for m in (street_model, model)
    )
    assert before[is_car].mean() > 0.7 > 0.2 > after[is_car].mean()
    assert after[~is_car].mean() > 0.8 * before[~is_car].mean()
    assert "walker" in model.classes.labels


def test_exported_labels_are_what_is_learned(
    street_video, street_model, results, truth, tmp_path, monkeypatch
):
    folder = named(results, tmp_path / "out", truth, "car", "walker")
    wherewhat.export(folder, "yolo", tmp_path / "set", validation=0)
    files = sorted((tmp_path / "set/labels/train").iterdir())
    files[5].write_text("")
    taught = []
    monkeypatch.setattr(
        adapting, "learn_model", lambda snapshots, *_: taught.extend(snapshots) or street_model
    )
    model = wherewhat.learn(street_video, labels=tmp_path / "set", jobs=1)
    counts = {int(file.stem[-6:]): len(file.read_text().splitlines()) for file in files}
    assert {snapshot.frame: len(snapshot.labels) for snapshot in taught} == counts
    assert all(snapshot.complete for snapshot in taught)
    assert len(taught[-1].rejected) > len(taught[-1].labels) == 0
    assert set(model.classes.labels) == {"car", "walker"}


def test_results_of_another_recording_are_refused(numbered_video, results):
    with pytest.raises(LabelError, match=r"holds no results of .*gate\.mp4"):
        wherewhat.learn(numbered_video, labels=results)


def test_the_page_on_training_sets(follow_page, street_video, street_model, monkeypatch):
    monkeypatch.setattr(adapting, "learn_model", lambda *_: street_model)
    Path("videos").mkdir()
    clip(Path("videos/gate.mp4"), pictures_of(street_video)[:50])
    follow_page("training-sets.md")
    assert wherewhat.load_model("corrected.safetensors").size == street_model.size
    assert all(Path(each).exists() for each in ("dataset/data.yaml", "better.safetensors", "final/data.yaml"))
