"""Exports in the programs that read them, and their speed beside a plain OpenCV loop."""

import contextlib
import io
import shutil

import polars as pl

from benchmarks.common import PETS, command, cost_of, table

# The fastest plain way: frames that are not wanted are decoded but not converted.
_OPENCV = """
import cv2, sys
video, folder, wanted = cv2.VideoCapture(sys.argv[1]), sys.argv[2], set(map(int, sys.argv[3:]))
for frame in range(max(wanted) + 1):
    video.grab()
    if frame in wanted:
        cv2.imwrite(f"{folder}/{frame:06}.jpg", video.retrieve()[1])
"""


def main(scratch):
    work = scratch / "exports"
    command("run", PETS.video, "-o", work / "results")
    _speed(work)
    for kind in ("yolo", "coco", "mot"):
        command("export", work / "results", "--format", kind, "-o", _fresh(work / kind))
    with contextlib.redirect_stdout(io.StringIO()):
        rows = [(*row[:1], split, *row[1:]) for split in ("train", "val") for row in _loaded(work, split)]
    table("Exports of pets09-s2l1, as loaded", ["Reader", "Split", "Frames", "Boxes"], sorted(rows))


def _fresh(folder):
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    return folder


def _speed(work):
    rows = []
    for name, options in {"stills": [], "every frame": ["--all-frames"]}.items():
        folder = _fresh(work / "timed")
        ours = command(
            "export", work / "results", "--format", "yolo", "--validation", 0, *options, "-o", folder
        )
        frames = pl.read_csv(folder / "frames.csv")["frame"]
        peer = cost_of("-c", _OPENCV, PETS.video, _fresh(folder), *frames)
        rows.append((f"pets09-s2l1, {name}", len(frames), ours.wall, ours.cpu, peer.wall, peer.cpu))
    header = ["Job", "Pictures", "wherewhat s", "CPU s", "OpenCV s", "CPU s"]
    table("Exporting with labels, beside writing only the same pictures with OpenCV", header, rows)


def _loaded(work, split):
    from pycocotools.coco import COCO
    from supervision import DetectionDataset
    from trackeval.datasets import MotChallenge2DBox

    yolo, coco = work / "yolo", work / "coco"
    annotations = f"{coco}/annotations/instances_{split}.json"
    truth = COCO(annotations)
    yield "pycocotools", len(truth.imgs), len(truth.anns)
    for name, dataset in {
        "YOLO": DetectionDataset.from_yolo(
            f"{yolo}/images/{split}", f"{yolo}/labels/{split}", f"{yolo}/data.yaml"
        ),
        "COCO": DetectionDataset.from_coco(f"{coco}/images/{split}", annotations),
    }.items():
        yield f"supervision, {name}", len(dataset), sum(map(len, dataset.annotations.values()))
    # TrackEval loads ground truth only beside a tracker's results, which may be empty.
    tracker = work / f"wherewhat-{split}/none/data"
    tracker.mkdir(parents=True, exist_ok=True)
    for sequence in (work / f"mot/wherewhat-{split}").iterdir():
        (tracker / f"{sequence.name}.txt").touch()
    places = {"GT_FOLDER": str(work / "mot"), "TRACKERS_FOLDER": str(work)}
    mot = MotChallenge2DBox(places | {"BENCHMARK": "wherewhat", "SPLIT_TO_EVAL": split})
    loaded = [
        mot.get_preprocessed_seq_data(mot.get_raw_seq_data("none", s), "pedestrian") for s in mot.seq_list
    ]
    yield "TrackEval", *(sum(each[key] for each in loaded) for key in ("num_timesteps", "num_gt_dets"))
