"""CPU time of `detect` beside its peers. Whole processes are timed, start-up included; best of two."""

import time

import wherewhat
from benchmarks.common import FOOTAGE, PETS, Scene, command, cost_of, table
from benchmarks.footage import looped


def best(measure, *arguments):
    return min(measure(*arguments).cpu for _ in range(2))


def library(model, video):
    list(model.detect(wherewhat.open_video(video, frames=slice(20))))
    start = time.process_time()
    for _ in model.detect(video):
        pass
    return time.process_time() - start


def main(scratch):
    videos = {
        "pets09-s2l1": (PETS.video, PETS.video),
        "pets09-s2l1, five times over": (PETS.video, looped(PETS.video, scratch / "long.mp4", 5)),
        **{name: (Scene(name).video,) * 2 for name in ("cdnet-highway", "mot16-09")},
        "junction": (FOOTAGE / "junction.mp4",) * 2,
    }
    rows, learning = [], []
    for name, (training, video) in videos.items():
        model = scratch / "model"
        if training == video:
            cost = command("learn", training, "-o", model)
            learning.append((name, f"{cost.wall:.0f}", f"{cost.cpu:.0f}", f"{cost.memory:.0f}"))
        recording = wherewhat.open_video(video)
        frames = len(recording.span)
        seconds = [
            best(command, "detect", model, video, "-o", scratch / "boxes.txt", "--jobs", 1),
            library(wherewhat.load_model(model), video),
            *(best(cost_of, "-m", "benchmarks.peers", peer, video) for peer in ("mog2", "decode")),
        ]
        size = f"{recording.width}x{recording.height}"
        rows.append((name, size, frames, *(f"{1000 * each / frames:.2f}" for each in seconds)))
    header = ["Video", "Size", "Frames", "`detect`", "`model.detect`", "OpenCV and MOG2", "Decoding alone"]
    table("CPU milliseconds a frame", header, rows)
    table("Learning", ["Video", "Seconds", "CPU seconds", "Megabytes"], learning)
