"""CPU time of `detect` beside its peers. Whole processes are timed, start-up included."""

import time
from importlib.util import find_spec

import wherewhat
from benchmarks import peers
from benchmarks.common import PETS, Scene, command, cost_of, table
from benchmarks.footage import looped, quiet_yard
from wherewhat.detection.settings import METHODS

DEFAULT = wherewhat.Settings().method
MOG2, DECODING, YOLO = "OpenCV's decoding and MOG2", "Decoding alone", "YOLO11n in ONNX Runtime"
OURS = f"`detect`, {DEFAULT}"


def library(model, video, frames):
    model = wherewhat.load_model(model)
    list(model.detect(wherewhat.open_video(video, frames=slice(20))))
    start = time.process_time()
    count = sum(1 for _ in model.detect(wherewhat.open_video(video, frames=slice(frames))))
    return (time.process_time() - start) / count


def compare(scratch, title, clip, times, models):
    """Print the table for `clip`, played so many `times` over, and return its seconds a frame."""
    video = looped(clip, scratch / "long.mp4", times)
    recording, once = wherewhat.open_video(video), len(wherewhat.open_video(clip).span)
    frames, seconds = len(recording.span), {}
    for method, model in models.items():
        detect = "detect", model, video, "-o", scratch / "boxes.txt", "--jobs", 1
        command(*detect, "--frames", "0:20")  # So that no kernel is left to compile.
        seconds[f"`detect`, {method}"] = command(*detect).cpu / frames
    seconds[f"`model.detect`, {DEFAULT}"] = library(models[DEFAULT], video, once)
    # At 1080p MOG2 is so slow that its start-up is lost in one playing.
    shorter, count = (clip, once) if recording.height > 720 else (video, frames)
    seconds[MOG2] = cost_of("-m", "benchmarks.peers", "mog2", shorter).cpu / count
    seconds[DECODING] = cost_of("-m", "benchmarks.peers", "decode", video).cpu / frames
    if find_spec("dlib"):
        seconds["dlib's HOG detector"] = peers.seconds_a_frame(peers.dlib_hog(), video)
    else:
        print("dlib is not installed, so it is left out.")
    seconds[YOLO] = peers.seconds_a_frame(peers.yolo(recording.width, recording.height), video)
    rows = [
        (name, f"{1000 * each:.2f}", f"{1 / each / recording.fps:.1f}", f"{each / seconds[OURS]:.2f}")
        for name, each in seconds.items()
    ]
    table(
        f"{title}: {recording.width}x{recording.height}, {recording.fps:g} fps, {frames:,} frames",
        ["Work", "CPU ms a frame", "Hours of video per CPU hour", "Times ours"],
        rows,
    )
    return seconds


def learned(scratch, video):
    """A model of the default method that is only timed, so a short training will do."""
    wherewhat.learn(video, settings=wherewhat.Settings(steps=600, label_rounds=0)).save(scratch / "model")
    return {DEFAULT: scratch / "model"}


def main(scratch):
    models, learning = {method: scratch / method for method in METHODS}, []
    for method, model in models.items():
        cost = command("learn", PETS.video, "-o", model, "--method", method)
        learning.append((method, f"{cost.wall:.0f}", f"{cost.cpu:.0f}", f"{cost.memory:.0f}"))
    table("Learning on pets09-s2l1", ["Method", "Seconds", "CPU seconds", "Megabytes"], learning)
    busy = compare(scratch, "pets09-s2l1", PETS.video, 5, models)
    yard = quiet_yard(PETS.video, scratch / "yard.mp4")
    quiet = compare(scratch, "A quiet view", yard, 15, learned(scratch, yard))
    road = Scene("cdnet-highway").video
    compare(scratch, "cdnet-highway", road, 2, learned(scratch, road))
    rows = [
        ("Share of MOG2's time, pets09-s2l1", f"{busy[OURS] / busy[MOG2]:.2f}"),
        ("Times faster than YOLO11n, pets09-s2l1", f"{busy[YOLO] / busy[OURS]:.1f}"),
        ("Times decoding alone, the quiet view", f"{quiet[OURS] / quiet[DECODING]:.2f}"),
    ]
    table("`detect` at its defaults", ["Measure", "Value"], rows)
