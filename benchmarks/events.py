"""Searching a large store, and cutting clips beside the ffmpeg command line."""

import resource
import shutil
import subprocess
import time
from datetime import datetime, timedelta

import numpy as np

import wherewhat
from benchmarks.common import PETS, command, table
from wherewhat.boxes import Boxes, Track
from wherewhat.store import create_store
from wherewhat.video import jpeg

TRACKS, BOXES_EACH, FILES = 100_000, 10, 100
REGION = 600, 330, 720, 420
LEAD_IN, LEAD_OUT = 3, 2


def crowded(folder, tracks=TRACKS):
    """Hour after hour of objects that each cross a part of the picture."""
    random, picture = np.random.default_rng(0), jpeg(np.zeros((8, 8, 3), np.uint8))
    steps = np.arange(BOXES_EACH)
    with create_store(folder) as store:
        for hour in range(FILES):
            file = store.add_file(f"{hour}.mp4", 768, 576, 10)
            store.set_clock(file, datetime(2024, 5, 1) + timedelta(hours=hour))
            store.add_observed(file, 0, 3600)
            store.finish_file(file, "complete", 3600, 36000)
            for first in np.sort(random.integers(0, 35000, tracks // FILES)):
                corners = random.uniform(0, 500, 2) + steps[:, None] * (20, 0)
                boxes = Boxes(np.hstack([corners, corners + 60]), 0.9, first + steps, (first + steps) / 10)
                store.add_track(file, Track(boxes, np.zeros(2), picture))
    return folder


def filters(scratch):
    folder, rows = crowded(scratch / "crowded"), []
    for name, *options in (
        ("none",),
        ("a region", "--region", ",".join(map(str, REGION))),
        (
            "a region and one hour",
            "--region",
            "0,0,300,0,0,300",
            "--from",
            "3 May 9:00",
            "--to",
            "3 May 10:00",
        ),
    ):
        cost = command("events", folder, "-o", scratch / "found", *options)
        events = len((scratch / "found" / "events.csv").read_text().splitlines()) - 1
        rows.append((name, f"{events:,}", f"{cost.wall:.1f}", f"{cost.cpu:.1f}", f"{cost.memory:.0f}"))
    title = f"`events` on {TRACKS:,} tracks with {TRACKS * BOXES_EACH:,} boxes"
    table(title, ["Filter", "Events", "Seconds", "CPU seconds", "Megabytes"], rows)


def clips(scratch):
    out, found = scratch / "out", scratch / "clips"
    wherewhat.run(PETS.video, out)

    def row(name, wall, cpu, folder):
        megabytes = sum(clip.stat().st_size for clip in folder.glob("*.mp4")) / 1e6
        return name, f"{wall:.1f}", f"{cpu:.1f}", f"{megabytes:.0f}"

    rows = []
    for name, *options in (("`events`",), ("`events --boxes`", "--boxes")):
        cost = command("events", out, "-o", found, "--region", ",".join(map(str, REGION)), *options)
        rows.append(row(name, cost.wall, cost.cpu, found / "clips"))
    spans = wherewhat.find_events(out, region=REGION, clips=0).events.select("start", "end").rows()
    peers = {
        "ffmpeg, its defaults": [],
        "ffmpeg, the same encoder settings": ["-preset", "ultrafast", "-qp", 22],
    }
    for name, options in peers.items() if shutil.which("ffmpeg") else ():
        began, cpu = time.perf_counter(), children_cpu()
        for number, (start, end) in enumerate(spans):
            stretch = "-ss", max(0, start - LEAD_IN), "-to", end + LEAD_OUT, "-i", PETS.video
            line = "ffmpeg", "-nostdin", "-v", "error", "-y", *stretch, "-c:v", "libx264", *options
            subprocess.run([*map(str, line), scratch / f"{number}.mp4"], check=True)
        rows.append(row(name, time.perf_counter() - began, children_cpu() - cpu, scratch))
    table(f"{len(spans)} clips of {PETS.name}", ["Cut by", "Seconds", "CPU seconds", "Megabytes"], rows)


def children_cpu():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def main(scratch):
    filters(scratch)
    clips(scratch)
