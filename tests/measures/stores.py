"""Stores made straight from paths, with no video."""

import numpy as np

from wherewhat.boxes import Boxes, Track
from wherewhat.store import create_store

SIZE = 400, 300
FPS = 10


def walk(*waypoints, size=20, jitter=0.0, seed=0, label="object", score=0.9):
    """A track of square boxes whose centre goes through (seconds, x, y), cut by the picture's border."""
    times, xs, ys = np.array(waypoints, float).T
    frames = np.arange(round(times[0] * FPS), round(times[-1] * FPS) + 1)
    centres = np.stack([np.interp(frames / FPS, times, side) for side in (xs, ys)], 1)
    centres += np.random.default_rng(seed).uniform(-jitter, jitter, centres.shape)
    xyxy = np.hstack([centres - size / 2, centres + size / 2]).clip(0, SIZE * 2)
    return label, Boxes(xyxy, score, frames, frames / FPS)


def recording(*tracks, name="a.mp4", seconds=60, observed=None, clock=None, camera=1, size=SIZE):
    return locals()


def write_store(folder, *recordings):
    """A track that outlasts its recording goes on in the next ones."""
    with create_store(folder) as store:
        for each in recordings:
            file = store.add_file(each["name"], *each["size"], FPS, each["camera"])
            store.set_clock(file, each["clock"])
            for interval in each["observed"] or [(0, each["seconds"])]:
                store.add_observed(file, *interval)
            status = "partial" if each["observed"] else "complete"
            store.finish_file(file, status, each["seconds"], round(each["seconds"] * FPS))
        for file, each in enumerate(recordings, 1):
            for label, boxes in each["tracks"]:
                (_, _, first), *later = _pieces(boxes, file, recordings)
                store.add_track(file, Track(first, np.zeros(1), b"jpeg"), later, label=label)
    return folder


def _pieces(boxes, first_file, recordings):
    lag = 0
    for file, each in enumerate(recordings[first_file - 1 :], first_file):
        own = boxes.replace(frame=boxes.frame - round(lag * FPS), seconds=boxes.seconds - lag)
        if len(own := own[(own.frame >= 0) & (own.frame < each["seconds"] * FPS)]):
            yield file, lag, own
        lag += each["seconds"]
