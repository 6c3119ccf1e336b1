"""The scenes mirrored, at half size, and dark with noise; and objects that stop for a minute."""

import subprocess
from collections import Counter
from dataclasses import replace
from functools import partial
from itertools import chain, product

import cv2
import numpy as np
import polars as pl

import wherewhat
from benchmarks.common import PETS, SCENES, Scene, score, side_by_side, table
from wherewhat.boxes import overlaps
from wherewhat.formats import read_mot
from wherewhat.motion import working_size
from wherewhat.synthetic import Car, Route, Walker, street
from wherewhat.video import open_video, write_video

GAIN = 0.35
# ffmpeg's noise of strength 10 has a deviation of about 6 grey levels.
FILTERS = {
    "mirrored": "hflip",
    "half size": "scale=trunc(iw/4)*2:trunc(ih/4)*2:flags=area",
    "dark with noise": f"lutyuv=y=16+(val-16)*{GAIN}:u=128+(val-128)*{GAIN}:v=128+(val-128)*{GAIN},"
    "noise=c0s=10:c1s=6:c2s=6:allf=t",
}
STOP_SECONDS = 60


def altered_ap(scratch, scene, change):
    """AP when both learning and detecting see the altered video."""
    video, file = (scratch / f"{scene.name} {change}{ending}" for ending in (".mp4", ".txt"))
    encoding = ["-threads", "1", "-c:v", "libx264", "-preset", "superfast", "-crf", "21", "-g", "50"]
    line = ["ffmpeg", "-v", "error", "-y", "-i", scene.video, "-vf", FILTERS[change], *encoding, video]
    subprocess.run(line, check=True)
    model = wherewhat.learn(video, frames=scene.training, jobs=1)
    wherewhat.detect(model, video, file, frames=scene.testing, jobs=1)
    video.unlink()
    rows, (width, height) = score.read_rows(file, 7), (scene.facts["width"], scene.facts["height"])
    rows[:, 2:6] = (rows[:, 2:6] - [1, 1, 0, 0]) * np.tile(np.divide((width, height), model.size), 2)
    if change == "mirrored":
        rows[:, 2] = width - rows[:, 2] - rows[:, 4]
    rows[:, 2:4] += 1
    return score.average_precision(*score.judge_scene(scene.folder, rows))


def rendered_stop(video, busy):
    """A walker and a car stop for most of the clip. Returns their boxes, and the frames of the stop."""
    end = 7 + STOP_SECONDS
    stopping = [
        Walker(Route([(0, -9, -4.2), (7, -2, -4.2), (end, -2, -4.2), (end + 8, 10, -4.2)])),
        Car(Route([(3, 20, 1.7), (7, 5, 1.7), (end, 5, 1.7), (end + 5, -16, 1.7)])),
    ]
    scene = street(end + 9, (480, 270), fps=20)
    passing = [actor for actor in scene.actors[1:] if busy and isinstance(actor, Walker)]
    scene = replace(scene, actors=stopping + passing)
    scene.write(video)
    truth = replace(scene, actors=stopping, seconds=10, fps=1).truth()
    return truth.xyxy[truth.frame == 9], range(7 * 20, end * 20)


def held_stop(video, scene, frame):
    """A real scene stands still at `frame`, under fresh noise, with ten seconds on either side."""
    recording, fps = open_video(scene.video), scene.facts["fps"]
    size, random = working_size(recording.width, recording.height), np.random.default_rng(0)
    grain = random.normal(0, 2, (2 * size[1], size[0], 3)).astype(np.float32)
    with write_video(video, size, fps) as writer:
        for each in recording.read(frame - 10 * fps, frame + 10 * fps):
            picture = each.rgb(size)
            for row in random.integers(size[1], size=STOP_SECONDS * fps if each.index == frame else 1):
                writer.add(cv2.add(picture, grain[row : row + size[1]], dtype=cv2.CV_8U))
    truth = score.read_rows(scene.folder / "gt.txt", 9)
    boxes = score.corners(truth[(truth[:, 0] == frame + 1) & (truth[:, 6] > 0)]) - 1
    return np.float32(boxes * size[0] / recording.width), range(10 * fps, (10 + STOP_SECONDS) * fps)


STOPS = {
    "rendered, alone": partial(rendered_stop, busy=False),
    "rendered, with passers-by": partial(rendered_stop, busy=True),
    "pets09-s2l1, held": partial(held_stop, scene=PETS, frame=420),
    "cdnet-highway, held": partial(held_stop, scene=Scene("cdnet-highway"), frame=850),
}


def held_shares(found, stopped, span, least_overlap):
    """For each stopped object, the share of the stop in which one identity covers it."""
    during = found[(found.frame >= span.start) & (found.frame < span.stop) & (found.confidence >= 0.5)]
    shares = []
    for hits in overlaps(stopped, during.xyxy) >= least_overlap:
        sightings = set(zip(during.tracker_id[hits].tolist(), during.frame[hits].tolist(), strict=True))
        shares.append(max(Counter(identity for identity, _ in sightings).values(), default=0) / len(span))
    return " ".join(f"{share:.2f}" for share in shares)


def stop_rows(scratch, name):
    video, folder = scratch / f"{name}.mp4", scratch / name
    stopped, span = STOPS[name](video)
    wherewhat.run(video, folder, jobs=1)
    tracks = pl.read_csv(folder / "tracks.csv")
    corner, sides = tracks["left", "top"].to_numpy(), tracks["width", "height"].to_numpy()
    found = [
        wherewhat.Boxes(np.c_[corner, corner + sides], frame=tracks["frame"], tracker_id=tracks["track"])
    ]
    for job in (wherewhat.track, wherewhat.detect):
        job(next(folder.glob("model*")), video, scratch / f"{name}.txt", jobs=1)
        found.append(read_mot(scratch / f"{name}.txt"))
    found[1] = found[1].replace(confidence=1.0)  # A track's weak and filled boxes count too.
    return [(name, iou, *(held_shares(boxes, stopped, span, iou) for boxes in found)) for iou in (0.3, 0.5)]


def main(scratch):
    cases = zip(*product(SCENES, FILTERS), strict=True)
    figures = np.reshape(side_by_side(partial(altered_ap, scratch), *cases), (len(SCENES), -1))
    rows = [(scene.name, *row) for scene, row in zip(SCENES, figures.tolist(), strict=True)]
    table("AP on altered video", ["Scene", *FILTERS], [*rows, ("mean", *figures.mean(0).tolist())])
    rows = chain.from_iterable(side_by_side(partial(stop_rows, scratch), STOPS))
    header = ["Clip", "IoU", "run", "track", "detect"]
    table("Share of a minute's stop in which each object is held", header, rows)
