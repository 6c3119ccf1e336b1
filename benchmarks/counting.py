"""Counting: crossings against the truth, distances on rendered scenes, and `count` beside LineZone."""

import json
import time
from itertools import pairwise

import numpy as np
import polars as pl

import wherewhat
from benchmarks.common import PETS, Scene, command, table
from wherewhat import synthetic
from wherewhat.boxes import Boxes, Track
from wherewhat.report import write_report
from wherewhat.store import create_store
from wherewhat.synthetic import Car, Route, Walker, street

PETS_LINES = {f"x = {x}": [[x, 0], [x, 576]] for x in (384, 100, 200, 300, 450, 500, 600, 700)}
PETS_LINES |= {f"y = {y}": [[0, y], [768, y]] for y in (220, 280, 350, 450)}
PETS_LINES |= {"slanted": [[200, 100], [600, 500]], "short": [[560, 150], [600, 300]]}
JUNCTION = {
    "lines": {"west": [[400, 0], [400, 720]], "east": [[900, 0], [900, 720]]},
    "zones": {"middle": [[500, 200], [800, 200], [850, 500], [450, 500]]},
    "calibration": {
        "unit": "m",
        "pixels": [[0, 720], [1280, 720], [1000, 100], [280, 100]],
        "ground": [[0, 0], [20, 0], [20, 40], [0, 40]],
    },
}


def true_crossings(truth, line):
    """Left and right: every step of a true box's foot that cuts the segment. There is no dead band."""
    (x0, y0), (x1, y1) = line
    found = [0, 0]
    for rows in truth.rows_by_track():
        feet = [((left + right) / 2, bottom) for left, _, right, bottom in truth.xyxy[rows].tolist()]
        for (ax, ay), (bx, by) in pairwise(feet):
            was, now = ((x1 - x0) * (y - y0) > (y1 - y0) * (x - x0) for x, y in ((ax, ay), (bx, by)))
            first, second = ((bx - ax) * (y - ay) - (by - ay) * (x - ax) for x, y in line)
            found[now] += was != now and first * second <= 0
    return found


def compared(folder, lines, truth):
    crossings = wherewhat.count(folder, {"lines": lines}).tables["crossings"]
    for name, line in lines.items():
        ours = [len(crossings.filter(line=name, direction=side)) for side in ("left", "right")]
        true = true_crossings(truth, line)
        yield name, *true, *ours, int(np.abs(np.subtract(ours, true)).max())


def truth_of(scene):
    rows = np.loadtxt(scene.folder / "gt.txt", delimiter=",")
    rows = rows[np.lexsort((rows[:, 0], rows[:, 1]))]
    corners = rows[:, 2:4] - 1
    return Boxes(np.hstack([corners, corners + rows[:, 4:6]]), frame=rows[:, 0] - 1, tracker_id=rows[:, 1])


def larvae(folder, truth):
    """Four identities in every frame: how many of their positions lie in a true box."""
    wherewhat.count(folder, {"arenas": {"dish": {"animals": 4}}})
    for (kind,), rows in (
        pl.read_csv(folder / "positions.csv").sort("position").group_by("position", maintain_order=True)
    ):
        points = rows.select("x", "y").to_numpy()[:, None]
        within = ((points >= truth.xyxy[:, :2]) & (points <= truth.xyxy[:, 2:])).all(2)
        on_a_larva = (within & (rows["frame"].to_numpy()[:, None] == truth.frame)).any(1)
        yield kind, len(rows), f"{on_a_larva.mean():.1%}"


def rendered(scratch, name, scene):
    scene.write(scratch / f"{name}.mp4")
    return wherewhat.run(scratch / f"{name}.mp4", scratch / name).folder


def rendered_crossings(scratch):
    lines = {f"x = {x}": [[x, 0], [x, 360]] for x in (40, 120, 220, 320, 420, 520, 600)}
    for seed in (0, 1):
        scene = street(seconds=40, seed=seed)
        rows = list(compared(rendered(scratch, f"street{seed}", scene), lines, scene.truth()))
        true, ours = (np.array([row[first : first + 2] for row in rows]) for first in (1, 3))
        yield f"street, seed {seed}", true.size, true.sum(), ours.sum(), np.abs(ours - true).sum()


def rendered_distances(scratch):
    """Actors come one after another, so that the order of the tracks tells who is who."""
    routes = {
        "walks along": [(1, -6, -4), (11, 7, -4)],
        "walks, waits 10 s, walks on": [(13, 7, 4), (18, 1, 4), (28, 1, 4), (33, -6, 4)],
        "walks across": [(35, -5, -5), (45, 5, 5)],
        "walks a zigzag": [(47, -6, -4), (52, -2, 1), (57, 2, -4), (62, 6, 1)],
        "drives": [(64, -5, 1.5), (67, 7, 1.5)],
    }
    actors = [(Car if name == "drives" else Walker)(Route(points)) for name, points in routes.items()]
    scene = synthetic.Scene(actors, seconds=70)
    ground = np.array([(-5, -4, 0), (5, -4, 0), (5, 4, 0), (-5, 4, 0)])
    calibration = {"unit": "m", "pixels": scene.camera.project(ground)[0], "ground": ground[:, :2]}
    with create_store(scratch / "true boxes") as store:
        file, truth = store.add_file("truth", *scene.size, scene.fps), scene.truth()
        for rows in truth.rows_by_track():
            store.add_track(file, Track(truth[rows], np.zeros(1), b""))
    found, from_truth = (
        wherewhat.count(folder, {"calibration": calibration}).tables["distances"]
        for folder in (rendered(scratch, "routes", scene), scratch / "true boxes")
    )
    for name, actor, ideal in zip(routes, actors, from_truth["distance_m"], strict=True):
        route = actor.route
        own = found.filter(found["start"].is_between(route.start - 1, route.end))
        true = route.distance(route.end)
        errors = (f"{metres / true - 1:+.1%}" for metres in (own["distance_m"].sum(), ideal))
        yield name, len(own), f"{true:.2f}", *errors, f"{own['seconds_immobile'].sum():.1f}"


def traffic(folder, tracks, length):
    """Write a store of jittering boxes that cross the picture, 20 at a time. Return the earliest."""
    rng, steps, early = np.random.default_rng(0), np.arange(length), []
    with create_store(folder) as store:
        file = store.add_file("junction.mp4", 1280, 720, 25)
        for number in range(tracks):
            start, end = rng.uniform((50, 150), (300, 650)), rng.uniform((1000, 150), (1230, 650))
            centres = np.linspace(*(start, end)[:: rng.choice((1, -1))], length) + rng.normal(
                0, 1, (length, 2)
            )
            frames = number * length // 20 + steps
            boxes = Boxes(np.hstack([centres - 25, centres + 25]), 0.9, frames, frames / 25, number + 1)
            store.add_track(file, Track(boxes, np.zeros(1), b""))
            early += [boxes] * int(frames[0] < 1000)
        store.add_observed(file, 0, (frames[-1] + 1) / 25)
        store.finish_file(file, "complete", (frames[-1] + 1) / 25, frames[-1] + 1)
    return Boxes.concatenate(early)


def line_zone_seconds(boxes):
    """CPU seconds a row for supervision to count the same lines and the zone, with these boxes in memory."""
    import supervision as sv

    lines = [sv.LineZone(*(sv.Point(*end) for end in line)) for line in JUNCTION["lines"].values()]
    counters = [*lines, sv.PolygonZone(np.array(JUNCTION["zones"]["middle"]))]
    frames = [boxes[boxes.frame == frame] for frame in np.unique(boxes.frame)]
    frames = [
        sv.Detections(each.xyxy, class_id=0 * each.frame, tracker_id=each.tracker_id) for each in frames
    ]
    began = time.process_time()
    for detections in frames:
        for counter in counters:
            counter.trigger(detections)
    return (time.process_time() - began) / len(boxes)


def speeds(scratch):
    (layout := scratch / "layout.json").write_text(json.dumps(JUNCTION))
    for tracks, length in ((5_000, 200), (100_000, 10), (100_000, 100)):
        folder = scratch / f"traffic-{tracks}-{length}"
        peer = line_zone_seconds(traffic(folder, tracks, length)) * tracks * length
        began = time.process_time()
        write_report(folder)
        report = time.process_time() - began
        cost = command("count", folder, "--layout", layout)
        counted = (folder / "crossings.csv").read_text().count("\n") - 1
        figures = (f"{value:.1f}" for value in (cost.wall, cost.cpu, peer, report))
        yield (
            f"{tracks * length:,}",
            f"{tracks:,}",
            f"{counted:,} of {2 * tracks:,}",
            *figures,
            round(cost.memory),
        )


def main(scratch):
    header = ["Line", "True left", "True right", "Left", "Right", "Larger error"]
    folder = wherewhat.run(PETS.video, scratch / "pets").folder
    table("Crossings in pets09-s2l1", header, compared(folder, PETS_LINES, truth_of(PETS)))
    fish = Scene("zebrafish-01")
    rows = larvae(wherewhat.run(fish.video, scratch / "fish").folder, truth_of(fish))
    table("Four larvae in zebrafish-01", ["Positions", "Number", "In a true box"], rows)
    header = ["Scene", "Lines and directions", "True", "Counted", "Sum of errors"]
    table("Crossings in rendered scenes", header, rendered_crossings(scratch))
    header = ["Actor", "Tracks", "True, m", "Error", "Error from true boxes", "Immobile, s"]
    table("Distances in a rendered scene", header, rendered_distances(scratch))
    header = ["Rows", "Tracks", "Crossings", "`count`, s", "Its CPU, s", "supervision, CPU s (scaled up)"]
    table("Counting two lines and a zone", [*header, "Whole report, CPU s", "`count`, MB"], speeds(scratch))
