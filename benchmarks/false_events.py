"""False events: rendered insects, rain, cloud shadows and light switches over real empty footage."""

from dataclasses import dataclass
from functools import partial
from itertools import chain, cycle, islice

import cv2
import numpy as np
import polars as pl

import wherewhat
from benchmarks.common import PETS, SHARED, side_by_side, table
from wherewhat.boxes import overlaps
from wherewhat.formats import read_mot
from wherewhat.synthetic import NUISANCES, troubled
from wherewhat.video import open_video, write_video

FPS, SECONDS = 10, 240
SEED = 7000
"""The rules were chosen on seeds below 1000."""
BUSY_FRAMES = 240
TRIGGER_SHARE, TRIGGER_FRAMES, TRIGGER_QUIET_SECONDS = 0.002, 3, 2
NIGHT, DAY, RAIN, CLOUDS, LIGHTS = NUISANCES


@dataclass(frozen=True)
class Site:
    """A recording, the size at which it is used, its `empty` seconds, and what may trouble it."""

    name: str
    video: str
    size: tuple[int, int]
    empty: tuple[float, float]
    nuisances: tuple[str, ...]


SITES = [
    Site("drive", "footage/night-infrared-clock.mp4", (320, 362), (128, 175), (NIGHT, RAIN, LIGHTS)),
    Site("yard", "carried/aboda-video4/video4.avi", (360, 240), (3.4, 6.7), tuple(NUISANCES)),
    Site("office", "scenes/cdnet-office/video.mp4", (360, 240), (0, 18), (NIGHT, DAY, LIGHTS)),
    Site("river", "scenes/cdnet-canoe/video.mp4", (320, 240), (0, 26), (NIGHT, DAY, RAIN, CLOUDS)),
]


def written(path, pictures, size, fps=FPS):
    with write_video(path, size, fps) as video:
        for picture in pictures:
            video.add(picture)
    return path


def small_copy(site):
    recording = open_video(SHARED / "data" / site.video)
    wanted = set(recording.times.searchsorted(np.arange(0, recording.seconds, 1 / FPS) - 1e-3))
    return [frame.rgb(site.size) for frame in recording.read() if frame.index in wanted]


def empty_footage(site, pictures, nuisance, seconds, seed):
    """The site's empty stretch, back and forth, under one nuisance."""
    empty = pictures[round(FPS * site.empty[0]) : round(FPS * site.empty[1])]
    looped = islice(cycle(chain(empty, empty[-2:0:-1])), FPS * seconds)
    return troubled(looped, FPS, NUISANCES[nuisance](site.size, seconds, seed))


def events(video, model):
    wherewhat.run(video, video.with_suffix(""), model=model, jobs=1)
    return len(pl.read_csv(video.with_suffix("") / "events.csv"))


def triggers(video):
    """A recorder's motion alarm: MOG2 at its defaults, with shadows and specks dropped."""
    subtractor, moving = cv2.createBackgroundSubtractorMOG2(), []
    for frame in open_video(video).read():
        mask = cv2.morphologyEx(subtractor.apply(frame.rgb()), cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))
        moving.append(frame.index >= FPS and (mask == 255).mean() > TRIGGER_SHARE)
    alarms = np.flatnonzero(np.convolve(moving, np.ones(TRIGGER_FRAMES)) == TRIGGER_FRAMES)
    return int((np.diff(alarms, prepend=-np.inf) > TRIGGER_QUIET_SECONDS * FPS).sum())


def false_events(scratch, site):
    """(site, nuisance, our events, MOG2's) for each nuisance, with the model learned on the plain clip."""
    cv2.setNumThreads(1)
    pictures, rows = small_copy(site), []
    model = wherewhat.learn(written(scratch / f"{site.name}.mp4", pictures, site.size), jobs=1)
    for seed, nuisance in enumerate(site.nuisances, SEED + 10 * SITES.index(site)):
        footage = empty_footage(site, pictures, nuisance, SECONDS, seed)
        video = written(scratch / f"{site.name} {nuisance}.mp4", footage, site.size)
        rows.append((site.name, nuisance, events(video, model), triggers(video)))
    return rows


def people_found(scratch):
    """For each nuisance over people who walk: how many are tracked half their time, and their boxes found."""
    model, size, fps = wherewhat.learn(PETS.video, frames=PETS.training, jobs=1), (384, 288), 7
    frames = list(islice(open_video(PETS.video, frames=PETS.testing).read(), BUSY_FRAMES))
    truth, pictures = read_mot(PETS.folder / "gt.txt"), [frame.rgb(size) for frame in frames]
    truth = truth[(truth.frame >= frames[0].index) & (truth.frame <= frames[-1].index)]
    for seed, (name, kind) in enumerate({"none": None, **NUISANCES}.items(), SEED):
        footage = troubled(pictures, fps, kind(size, BUSY_FRAMES / fps, seed)) if kind else pictures
        video, file = written(scratch / f"busy {name}.mp4", footage, size, fps), scratch / f"busy {name}.txt"
        wherewhat.track(model, video, file, jobs=1)
        ours = read_mot(file)
        together = truth.frame[:, None] == ours.frame + frames[0].index
        found = (together & (overlaps(truth.xyxy / 2, ours.xyxy) >= 0.5)).any(1)
        people = [found[rows].mean() >= 0.5 for rows in truth.rows_by_track()]
        yield name, f"{sum(people)} of {len(people)}", float(found.mean())


def main(scratch):
    rows = list(chain(*side_by_side(partial(false_events, scratch), SITES)))
    groups = {name: [row for row in rows if row[1] == name] for name in NUISANCES}
    groups |= {f"all at the {site.name}": [row for row in rows if row[0] == site.name] for site in SITES}
    lines = []
    for name, group in (groups | {"all": rows}).items():
        hours, (ours, theirs) = len(group) * SECONDS / 3600, np.sum([row[2:] for row in group], 0)
        lines.append((name, f"{60 * hours:.0f}", ours, f"{ours / hours:.1f}", f"{theirs / hours:.0f}"))
    header = ["Nuisance", "Minutes", "Events", "An hour", "MOG2 trigger, an hour"]
    table("False events: rendered nuisances over real empty footage", header, lines)
    header = ["Nuisance", "People tracked", "Share of their boxes"]
    table("Real people under the same rendered nuisances, pets09-s2l1", header, list(people_found(scratch)))
