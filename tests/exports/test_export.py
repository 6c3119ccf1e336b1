"""Exports as other programs read them. A picture's own pixels say which boxes it must have."""

import json
import shutil
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import polars as pl
import pytest
import yaml
from exports.numbered import FRAMES, HIDDEN, VISITS, number_in, record, scanned, squares_in

import wherewhat
from wherewhat.errors import NothingMovesError, OutputError, VideoError
from wherewhat.formats.label_files import read_labels
from wherewhat.pipeline import exporting

FORMATS = ("yolo", "coco", "cvat", "mot")
SPLITS = ("train", "val")


def assert_on_own_frame(image, xyxy):
    np.testing.assert_allclose(
        sorted(np.reshape(xyxy, (-1, 4)).tolist()), sorted(squares_in(number_in(image))), atol=0.01
    )


def frames_of(folder, split=""):
    return (
        pl.read_csv(folder / "frames.csv")
        .filter(pl.col("image").str.contains(f"{split}/"))["frame"]
        .to_list()
    )


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("split", SPLITS)
@pytest.mark.parametrize("kind", ["yolo", "coco"])
def test_supervision_finds_each_label_on_its_own_frame(sets, kind, split):
    datasets, root = pytest.importorskip("supervision").DetectionDataset, sets[kind]
    if kind == "yolo":
        paths = f"images/{split}", f"labels/{split}", "data.yaml"
    else:
        paths = f"images/{split}", f"annotations/instances_{split}.json"
    dataset = getattr(datasets, f"from_{kind}")(*(str(root / path) for path in paths))
    assert dataset.classes == ["cat", "dog"]
    assert len(dataset) == len(frames_of(root, split)) > 2
    for image, _, detections in dataset:
        assert_on_own_frame(image, detections.xyxy)
        assert detections.class_id.tolist() == (detections.xyxy[:, 1].round() == 38).tolist()


def test_pycocotools_scores_the_boxes_against_themselves(sets):
    coco, scoring = pytest.importorskip("pycocotools.coco"), pytest.importorskip("pycocotools.cocoeval")
    truth = coco.COCO(sets["coco"] / "annotations/instances_train.json")
    for image in truth.imgs.values():
        boxes = [np.cumsum(np.reshape(a["bbox"], (2, 2)), 0) for a in truth.imgToAnns[image["id"]]]
        assert_on_own_frame(sets["coco"] / "images/train" / image["file_name"], boxes)
    found = truth.loadRes([annotation | {"score": 1} for annotation in truth.anns.values()])
    evaluation = scoring.COCOeval(truth, found, "bbox")
    evaluation.evaluate(), evaluation.accumulate(), evaluation.summarize()
    assert evaluation.stats[0] == pytest.approx(1)


@pytest.mark.parametrize("split", SPLITS)
def test_trackeval_finds_each_label_on_its_own_frame(sets, split, tmp_path):
    datasets, root = pytest.importorskip("trackeval").datasets, sets["mot"]
    (sequence,) = (root / f"wherewhat-{split}").iterdir()
    (own := tmp_path / f"wherewhat-{split}/own/data").mkdir(parents=True)
    rows = (sequence / "gt/gt.txt").read_text().splitlines()
    (own / f"{sequence.name}.txt").write_text("".join(row.rsplit(",", 2)[0] + "\n" for row in rows))
    places = {"GT_FOLDER": str(root), "TRACKERS_FOLDER": str(tmp_path)}
    dataset = datasets.MotChallenge2DBox(places | {"BENCHMARK": "wherewhat", "SPLIT_TO_EVAL": split})
    raw = dataset.get_raw_seq_data("own", sequence.name)
    for image, boxes in zip(sorted(sequence.glob("img1/*")), raw["gt_dets"], strict=True):
        assert_on_own_frame(image, np.c_[boxes[:, :2], boxes[:, :2] + boxes[:, 2:]] - 1)
    assert dataset.get_preprocessed_seq_data(raw, "pedestrian")["num_gt_dets"] > 20


def test_cvat_tracks_keep_their_frame_numbers_and_end_outside(sets):
    occluded = []
    for file in sets["cvat"].glob("*/*/annotations.xml"):
        root = ElementTree.parse(file).getroot()
        start, stop = (int(root.findtext(f"meta/task/{end}_frame")) for end in ("start", "stop"))
        assert (root.findtext("version"), root.findtext("meta/task/size")) == ("1.1", str(stop - start + 1))
        assert all(track[-1].get("outside") == "1" for track in root.iter("track"))
        for frame in range(start, stop + 1):
            shown = root.findall(f"track/box[@frame='{frame}'][@outside='0']")
            image = file.parent / f"images/frame_{frame:06}.jpg"
            assert number_in(image) == frame
            assert_on_own_frame(
                image, [[float(b.get(k)) for k in ("xtl", "ytl", "xbr", "ybr")] for b in shown]
            )
        occluded += [int(box.get("frame")) for box in root.findall("track/box[@occluded='1']")]
    assert occluded == [HIDDEN]


@pytest.mark.parametrize("kind", FORMATS)
def test_no_track_and_no_neighbour_is_in_both_splits(sets, kind):
    train, val = (frames_of(sets[kind], split) for split in SPLITS)
    assert min(val) - max(train) >= 19
    assert all(bool(set(visit) & set(train)) != bool(set(visit) & set(val)) for visit in VISITS)
    assert "Model-labelled" in (sets[kind] / "README.txt").read_text()


def test_stills_are_thinned_and_a_few_are_empty(sets):
    frames = frames_of(sets["yolo"])
    assert np.diff(frames).min() >= 4
    assert 1 <= sum(not squares_in(frame) for frame in frames) <= 0.15 * len(frames)


@pytest.mark.parametrize("kind", FORMATS)
def test_a_part_of_a_recording_keeps_its_numbers(numbered_video, kind, tmp_path):
    results = scanned(tmp_path / "results", [numbered_video], frames=slice(33, -140))
    wherewhat.export(results, kind, tmp_path / "set", all_frames=True, validation=0)
    index = pl.read_csv(tmp_path / "set/frames.csv")
    assert [number_in(tmp_path / "set" / image) for image in index["image"]] == list(range(33, 60))
    assert index["frame"].to_list() == list(range(33, 60))


@pytest.mark.parametrize(("kind", "most"), [("yolo", 10), ("mot", 60), ("cvat", 1)])
def test_a_limit_holds(numbered_results, kind, most, tmp_path):
    done = wherewhat.export(numbered_results, kind, tmp_path / "set", max_frames=most)
    assert most / 2 < len(list(tmp_path.rglob("*.jpg"))) == done.frames.total() <= most
    assert most == 1 or done.frames["train"] > done.frames["val"] > 0


def test_cores_change_nothing(sets, numbered_results, tmp_path):
    assert contents(wherewhat.export(numbered_results, "coco", tmp_path, jobs=3).folder) == contents(
        sets["coco"]
    )


@pytest.mark.parametrize("kind", FORMATS)
def test_odd_and_clashing_names_stay_text(numbered_video, kind, shell):
    name, labels = "=<b>a & 'é'\"%: [x].mp4", ('=1+1 <i>"x"</i>', "no", "a: [b, 'c'] #é", None)
    videos = [Path(folder, name) for folder in "ab"]
    for video in videos:
        video.parent.mkdir()
        shutil.copy(numbered_video, video)
    scanned("results", [str(video) for video in videos], labels, frames=slice(28, 130), cameras=[1, 2])
    assert shell(f"export results --format {kind} -o set --validation 0").status == 0
    index = pl.read_csv("set/frames.csv")
    assert index["image"].n_unique() == len(index) == len(list(Path("set").rglob("*.jpg")))
    assert index["file"].n_unique() == 2
    assert {label for sheet in read_labels("set") for label in sheet.classes} == set(labels[:3])
    if kind == "yolo":
        assert set(yaml.safe_load(Path("set/data.yaml").read_text())["names"].values()) == set(labels[:3])


def test_rejected_tracks_are_left_out(numbered_video, tmp_path):
    scanned(tmp_path / "results", [numbered_video], ("cat", "cat", None, "cat"))
    wherewhat.export(tmp_path / "results", "coco", tmp_path / "set", validation=0)
    document = json.loads((tmp_path / "set/annotations/instances_train.json").read_text())
    assert {row["attributes"]["track_id"] for row in document["annotations"]} == {1, 2, 4}
    assert set(frames_of(tmp_path / "set")) & set(VISITS[2])
    scanned(tmp_path / "none", [numbered_video], [None] * 4)
    with pytest.raises(NothingMovesError, match="no tracks"):
        wherewhat.export(tmp_path / "none", "coco", tmp_path / "other")


def test_corrected_labels_are_never_replaced(sets, numbered_results, shell):
    before = contents(Path(shutil.copytree(sets["yolo"], "set")))
    for output in ("set", "set/data.yaml"):
        outcome = shell(f"export {numbered_results} --format yolo -o {output}")
        assert outcome.status == 1
        assert "Give a new folder" in outcome.err
    assert contents(Path("set")) == before


@pytest.mark.parametrize("exists", [False, True])
def test_a_full_disk_leaves_nothing(numbered_results, tmp_path, monkeypatch, exists):
    def full(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(exporting, "write_csv", full)
    with pytest.raises(OutputError, match="No space"):
        wherewhat.export(numbered_results, "yolo", tmp_path if exists else tmp_path / "set")
    assert not list(tmp_path.iterdir())


def test_a_lost_recording_is_named_and_can_be_pointed_to(numbered_video, shell):
    shutil.copy(numbered_video, "a.mp4")
    scanned("results", ["a.mp4", record(Path("b.mp4"), shade=90)])
    Path("b.mp4").unlink()
    outcome = shell("export results --format mot -o some --validation 0")
    assert (outcome.status, frames_of(Path("some"))) == (3, list(range(FRAMES)))
    assert "b.mp4 (unreadable): is no longer there" in outcome.err
    Path("moved").mkdir()
    Path("a.mp4").rename("moved/a.mp4")
    with pytest.raises(VideoError, match="--recordings"):
        wherewhat.export("results", "yolo", "none")
    assert wherewhat.export("results", "yolo", "found", recordings="moved").frames.total()


@pytest.mark.parametrize(
    "wrong", ["--format voc", "--validation 1", "--max-frames 0", "--max-frames 9 --all-frames"]
)
def test_wrong_calls(numbered_results, shell, wrong):
    assert shell(f"export {numbered_results} -o set --format yolo {wrong}").status == 2
    assert not Path("set").exists()
