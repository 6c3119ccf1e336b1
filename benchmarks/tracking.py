"""Tracking: identities by TrackEval, and `run` with no options on all the unlabelled footage."""

import contextlib
import io
import shutil

import trackeval

import wherewhat
from benchmarks.common import FOOTAGE, PETS, Scene, command, table


def track_eval(scratch, scene, benchmark):
    """MOTA, IDF1 and identity switches on the whole scene, learned from the whole scene without labels."""
    root = scratch / scene.name
    (root / "truth" / "scene" / "gt").mkdir(parents=True)
    shutil.copyfile(scene.folder / "gt.txt", root / "truth" / "scene" / "gt" / "gt.txt")
    wherewhat.track(wherewhat.learn(scene.video), scene.video, root / "found" / "ours" / "data" / "scene.txt")
    layout = {
        "GT_FOLDER": str(root / "truth"),
        "TRACKERS_FOLDER": str(root / "found"),
        "SKIP_SPLIT_FOL": True,
    }
    with contextlib.redirect_stdout(io.StringIO()):
        dataset = trackeval.datasets.MotChallenge2DBox(
            layout | {"BENCHMARK": benchmark, "SEQ_INFO": {"scene": scene.facts["frames"]}}
        )
        data = dataset.get_preprocessed_seq_data(dataset.get_raw_seq_data("ours", "scene"), "pedestrian")
        clear = trackeval.metrics.CLEAR().eval_sequence(data)
        identity = trackeval.metrics.Identity().eval_sequence(data)
    return scene.name, float(clear["MOTA"]), float(identity["IDF1"]), int(clear["IDSW"])


def run_footage(scratch, video):
    cost = command("run", video, "-o", scratch / video.stem)
    with wherewhat.open_store(scratch / video.stem) as store:
        tracks, (file,), changes = store.tracks(), store.files().to_dicts(), store.changes()
    longest = (tracks["last_frame"] - tracks["first_frame"] + 1).max() or 0
    seconds = f"{file['seconds']:.0f}", f"{cost.wall:.0f}"
    return video.name, *seconds, len(tracks), f"{longest / file['frames']:.1%}", len(changes)


def main(scratch):
    rows = [track_eval(scratch, PETS, "MOT15"), track_eval(scratch, Scene("mot16-09"), "MOT16")]
    table("Tracking", ["Scene", "MOTA", "IDF1", "Switches"], rows)
    videos = sorted(path for path in FOOTAGE.iterdir() if path.suffix != ".csv")
    header = ["Clip", "Length, s", "`run`, s", "Tracks", "Longest covers", "Changes of light or camera"]
    table("Unlabelled footage", header, [run_footage(scratch, video) for video in videos])
