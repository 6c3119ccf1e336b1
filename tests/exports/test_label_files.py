"""Labels coming back: our own exports, and files as annotation tools save them."""

import json
import shutil
from pathlib import Path

import cv2
import numpy as np
import pytest
from exports.numbered import HIDDEN, number_in, picture, record, scanned, squares_in
from exports.test_export import FORMATS, frames_of

import wherewhat
from wherewhat.errors import UsageError
from wherewhat.formats import LabelError
from wherewhat.formats.label_files import read_labels
from wherewhat.pipeline.catalogue import catalogue
from wherewhat.pipeline.guidance import labels_of
from wherewhat.pipeline.inputs import find_inputs
from wherewhat.pipeline.workers import Workers
from wherewhat.progress import silent

BOX = [16, 24, 48, 72]
CORNERS = 'xtl="16" ytl="24" xbr="48" ybr="72"'
YOLO_ROW = "0 0.2 0.5 0.2 0.5\n"


def placed(labels, *videos, numbered_from=None):
    entries = catalogue(find_inputs(videos), Workers(1), silent)
    return list(labels_of(read_labels(labels), entries, numbered_from).values())


def saved(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return folder


def cvat(
    body, meta="<job><mode>interpolation</mode><start_frame>4</start_frame><stop_frame>20</stop_frame></job>"
):
    return f"<annotations><version>1.1</version><meta>{meta}</meta>\n{body}</annotations>"


def coco(*annotations, names=("f_0.png", "f_7.png"), size=(160, 96)):
    images = [
        {"id": n, "file_name": name, "width": size[0], "height": size[1]} for n, name in enumerate(names)
    ]
    rows = [{"image_id": 1, "category_id": 3, "bbox": [16, 24, 32, 48]} | row for row in annotations]
    return json.dumps({"images": images, "annotations": rows, "categories": [{"id": 3, "name": "cat"}]})


@pytest.mark.parametrize("zipped", [False, True])
@pytest.mark.parametrize("kind", FORMATS)
def test_an_export_comes_back_on_its_own_frames(sets, numbered_video, kind, zipped, tmp_path):
    path = shutil.make_archive(tmp_path / "set", "zip", sets[kind]) if zipped else sets[kind]
    (labels,) = placed(path, shutil.copy(numbered_video, tmp_path / "renamed.mp4"))
    assert labels.frames.tolist() == frames_of(sets[kind])
    for frame in labels.frames:
        xyxy = labels.boxes.xyxy[labels.boxes.frame == frame]
        assert sorted(xyxy.round(2).tolist()) == sorted(squares_in(frame))
    assert ((labels.classes == "dog") == (labels.boxes.xyxy[:, 1].round() == 38)).all()
    assert set(labels.classes) == {"cat", "dog"}
    if kind in ("cvat", "mot"):
        assert labels.boxes.frame[~labels.boxes.observed].tolist() == [HIDDEN]


def test_recordings_of_one_name_keep_their_own_labels(numbered_video, tmp_path):
    other = record(tmp_path / "gate.mp4", shade=90)
    folder = wherewhat.export(
        scanned(tmp_path / "a", [numbered_video, other]), "yolo", tmp_path / "set"
    ).folder
    both, (second,) = placed(folder, numbered_video, other), placed(folder, other)
    assert sum(len(labels.frames) for labels in both) == len(frames_of(folder))
    shown = [path for path in folder.rglob("*.jpg") if cv2.imread(path)[-1, -1, 0] > 75]
    assert second.frames.tolist() == sorted(map(number_in, shown))
    with pytest.raises(LabelError, match="are not of"):
        placed(folder, record(tmp_path / "new" / "gate.mp4", shade=30))


def test_one_file_of_an_export_is_enough(sets, numbered_video):
    (truth,), (xml,) = sets["mot"].glob("*-val/*/gt/gt.txt"), sets["cvat"].glob("val/*/*.xml")
    for path, kind in (
        (truth, "mot"),
        (xml, "cvat"),
        (sets["coco"] / "annotations/instances_val.json", "coco"),
    ):
        assert placed(path, numbered_video)[0].frames.tolist() == frames_of(sets[kind], "val")
    (own,) = placed(truth, truth.parents[1] / "img1")
    assert own.frames.tolist() == list(range(len(frames_of(sets["mot"], "val"))))


def test_cvat_keyframes_are_interpolated_until_the_object_is_outside(numbered_video, tmp_path):
    moving = (
        f'<box frame="6" outside="0" {CORNERS}/>'
        '<box frame="10" outside="0" xtl="56" ytl="24" xbr="88" ybr="72"/>'
        '<box frame="12" outside="1" xtl="56" ytl="24" xbr="88" ybr="72"/>'
        f'<box frame="19" outside="0" occluded="1" {CORNERS}><attribute name="a">b</attribute></box>'
    )
    saved(tmp_path, {"a.xml": cvat(f'<track id="0" label="cat">{moving}</track>')})
    (labels,) = placed(tmp_path / "a.xml", numbered_video)
    assert labels.frames.tolist() == list(range(4, 21))
    assert labels.boxes.frame.tolist() == [6, 7, 8, 9, 10, 11, 19, 20]
    assert labels.boxes.xyxy[:, 0].tolist() == [16, 26, 36, 46, 56, 56, 16, 16]
    assert labels.boxes.observed.tolist() == [True] * 6 + [False] * 2


def cvat_images(shape):
    size = 'width="160" height="96"'
    return cvat(
        f'<image id="4" name="frame_000004" {size}/><image id="7" name="frame_000007" {size}>{shape}</image>'
    )


@pytest.mark.parametrize(
    ("files", "empty"),
    [
        ({"a.xml": cvat_images(f'<box label="cat" {CORNERS}/><tag label="day"/>')}, 4),
        ({"a.xml": cvat_images('<box label="cat" xtl="8" ytl="32" xbr="56" ybr="64" rotation="90"/>')}, 4),
        ({"a.xml": cvat_images('<polygon label="cat" points="16,24;48,30;20,72"/>')}, 4),
        ({"a.xml": cvat_images('<ellipse label="cat" cx="32" cy="48" rx="16" ry="24"/>')}, 4),
        ({"a.xml": cvat_images('<mask label="cat" rle="1" left="16" top="24" width="32" height="48"/>')}, 4),
        ({"a.json": "\ufeff" + coco({"image_id": "1", "bbox": ["16", 24, 32.0, 48]}), "notes.json": "{}"}, 0),
        ({"a.json": coco({}, names=("gate_0_jpg.rf.c4e1.jpg", "gate_7_jpg.rf.9a02.jpg"))}, 0),
        ({"a.json": coco({"bbox": [], "segmentation": [[16, 24, 48, 30, 20, 72]]})}, 0),
        (
            {
                "a.json": coco(
                    {"bbox": [32, 48, 64, 96]}, names=("c:\\x\\0.jpg", "c:\\x\\7.jpg"), size=(320, 192)
                )
            },
            0,
        ),
        (
            {
                "obj.names": "cat\r\n",
                "train.txt": "a b",
                "d/frame_000000.txt": "",
                "d/frame_000007.txt": YOLO_ROW,
            },
            0,
        ),
        (
            {"data.yaml": "names: [cat]", "images/0.jpg": "", "labels/7.txt": "0\t.1 .25 .3 .3 .2 .75\r\n\n"},
            0,
        ),
        (
            {
                "gt/gt.txt": "8,1,17,25,32,48,1,2,1",
                "gt/labels.txt": "dog\ncat\n",
                "det/det.txt": "1,1,1,1,5,5",
            },
            None,
        ),
    ],
)
def test_ways_to_save_one_box_in_frame_seven(numbered_video, tmp_path, files, empty):
    (labels,) = placed(saved(tmp_path, files), numbered_video)
    np.testing.assert_allclose(labels.boxes.xyxy, [BOX], atol=1e-3)
    assert (labels.boxes.frame.tolist(), labels.classes.tolist()) == ([7], ["cat"])
    assert labels.frames.tolist() == ([7] if empty is None else [empty, 7])


def test_where_numbers_may_count_from_zero_or_one_the_user_must_say(numbered_video, tmp_path):
    saved(tmp_path, {"out_0007.txt": YOLO_ROW})
    with pytest.raises(UsageError, match="--numbered-from"):
        placed(tmp_path, numbered_video)
    assert [placed(tmp_path, numbered_video, numbered_from=n)[0].frames.item() for n in (0, 1)] == [7, 6]


def test_labels_find_videos_and_images_by_name(numbered_video, tmp_path):
    (tmp_path / "shots").mkdir()
    for frame in range(12):
        cv2.imwrite(tmp_path / "shots" / f"IMG_{500 + 3 * frame}.png", picture(frame, 60))
    other = shutil.copy(numbered_video, tmp_path / "gate 2.mp4")
    names = "gate_3.txt", "gate 2_4.txt", "IMG_515.txt", "yard_9.txt"
    found = placed(
        saved(tmp_path / "set", dict.fromkeys(names, YOLO_ROW)),
        numbered_video,
        other,
        tmp_path / "shots",
        numbered_from=0,
    )
    assert sorted(labels.frames.item() for labels in found) == [3, 4, 5]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (
            {"a.xml": '<!DOCTYPE a [<!ENTITY e "x">]><annotations>&e;</annotations>'},
            "a.xml, line 1: has a DOCTYPE",
        ),
        ({"a.xml": cvat("<track>")}, "a.xml, line 2: is not XML"),
        ({"a.xml": cvat("<a>" * 99 + "</a>" * 99)}, "nested too deeply"),
        ({"a.xml": cvat('<track>\n<box frame="1" xtl="1,5"/></track>')}, "a.xml, line 3: xtl is '1,5'"),
        (
            {"a.xml": cvat(f'<track><box frame="1" {CORNERS}/></track>', "<size>900000000</size>")},
            "over 20,000,000",
        ),
        ({"a.xml": cvat("", "<project><tasks><task/><task/></tasks></project>")}, "each task on its own"),
        ({"a.json": '{\n"images": [}'}, "a.json, line 2: is not JSON"),
        (
            {"a.xml": cvat(f'<track><box frame="1" {CORNERS}/></track>', "<mode>annotation</mode>")},
            "CVAT for images",
        ),
        ({"a.json": "[" * 100_000}, "is not JSON"),
        ({"a.json": coco({}, {"image_id": 9})}, r"annotations\[1\]: image_id is 9"),
        ({"a.json": coco({"bbox": [1, 2, -3, 4]})}, r"annotations\[0\]: the box is -3 by 4"),
        ({"a.json": coco({}, size=(96, 160))}, r"images\[0\]: is for pictures of 96x160"),
        ({"a.json": coco({}, names=("f_0.png", "f_200.png"))}, "frame 200.* has 200 frames"),
        ({"a.json": coco({}, names=("a_0.png", "b_1.png"))}, "different recordings"),
        ({"0.txt": YOLO_ROW + "0 32 48 32 48"}, "0.txt, line 2: .*not pixels"),
        ({"0.txt": "0 0,2 0,5 0,2 0,5"}, "0.txt, line 1: a value is '0,2'"),
        ({"0.txt": "1 .5 .5 .1 .1", "classes.txt": "cat"}, "class 1 has no name.*classes.txt"),
        ({"0.txt": YOLO_ROW, "data.yaml": "names: [a\nb: c: d"}, "data.yaml, line 2: is not YAML"),
        ({"old/0.txt": YOLO_ROW, "new/0.txt": ""}, "labels frame 0, and so does"),
        ({"gt/gt.txt": "9,1,1,1,5,5", "seqinfo.ini": "[Sequence]\nseqLength=8"}, "seqLength is 8"),
        ({"photo.jpg": ""}, "holds no boxes"),
    ],
)
def test_bad_labels_are_named_with_their_place(numbered_video, tmp_path, files, message):
    with pytest.raises(LabelError, match=message):
        placed(saved(tmp_path, files), numbered_video)


@pytest.mark.parametrize("name", ["gone.json", "gone.zip", "gone"])
def test_missing_labels(numbered_video, shell, name):
    outcome = shell(f"learn {numbered_video} --labels {name} -o model")
    assert (outcome.status, Path("model").exists()) == (1, False)
    assert f"{name}: cannot be read" in outcome.err
