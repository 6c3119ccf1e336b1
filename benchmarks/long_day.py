"""A rendered day and night in one recording: do changes of the scene stay apart from objects?"""

import cv2
import numpy as np

import wherewhat
from benchmarks.common import table
from wherewhat.boxes import Boxes, overlaps
from wherewhat.synthetic import Car, Route, Scene, Walker
from wherewhat.video import write_video

SECONDS, SIZE, FPS = 720, (480, 270), 10
BUMP, SHAKE, SUN, DUSK, INFRARED, LAMP, DAWN = 95, (130, 140), 175, (240, 350), 355, (495, 535), 655


def actors():
    """A walker every 40 s, a car that waits three minutes by day and a walker who waits two by night."""
    walkers = [
        Walker(Route([(start, -11 * way, y), (start + 16, 11 * way, y)]))
        for number, start in enumerate(range(5, SECONDS - 20, 40))
        for way, y in [((1, -4.5), (-1, 4.5), (-1, -5.0))[number % 3]]
    ]
    car = Car(Route([(25, -14, -1.5), (30, -3, -1.5), (210, -3, -1.5), (216, 14, -1.5)]))
    return [*walkers, car, Walker(Route([(385, 11, 1), (392, 2, 1), (512, 2, 1), (522, -11, 1)]))]


def filmed(picture, seconds, random):
    """The picture under the light of that moment, from where the camera then is."""
    y, x = np.mgrid[-1 : 1 : SIZE[1] * 1j, -1 : 1 : SIZE[0] * 1j].astype(np.float32)
    picture, noise = picture.astype(np.float32), 0.0
    if INFRARED <= seconds < DAWN:
        # Infrared reflects unlike visible light, and its lamp fades towards the corners.
        lit = 0.15 + 0.75 * np.exp(-1.5 * (x**2 + y**2))
        lit += (LAMP[0] <= seconds < LAMP[1]) * 0.7 * np.exp(-5 * ((x + 0.6) ** 2 + y**2))
        picture, noise = ((picture @ np.float32([0.8, 0.5, -0.3])) * lit)[..., None], 3.0
    elif seconds < DAWN:
        dark = np.clip((seconds - DUSK[0]) / (DUSK[1] - DUSK[0]), 0, 1)
        sun = 1 + (seconds >= SUN) * (0.2 + 0.15 * x)
        picture, noise = picture * (sun * (1 - 0.75 * dark))[..., None], 3 * dark
    picture = picture + noise * random.standard_normal((*x.shape, 1), np.float32)
    shift = (seconds >= BUMP) * np.array([4, -3]) + (SHAKE[0] <= seconds < SHAKE[1]) * random.normal(
        0, 1.5, 2
    )
    picture = np.broadcast_to(picture.clip(0, 255), (*x.shape, 3)).astype(np.uint8)
    return cv2.warpAffine(picture, np.c_[np.eye(2), shift], SIZE, borderMode=cv2.BORDER_REFLECT)


def film(path, cast):
    scene, random = Scene(cast, SECONDS, SIZE, FPS, clock=False), np.random.default_rng(0)
    with write_video(path, SIZE, FPS) as video:
        for number, picture in enumerate(scene.frames()):
            video.add(filmed(picture, number / FPS, random))
    truth = scene.truth()
    return truth.replace(xyxy=truth.xyxy + (truth.seconds >= BUMP)[:, None] * np.array([4, -3, 4, -3]))


def judge(folder, truth):
    """Actors followed by one track through 80% of their time, tracks on no actor, and changes logged."""
    with wherewhat.open_store(folder) as store:
        found, changes = Boxes.concatenate(boxes for _, boxes in store.boxes()), store.changes()
    together = np.zeros((found.tracker_id.max(initial=0) + 1, truth.tracker_id.max(initial=0) + 1))
    for frame in np.unique(truth.frame):
        ours, true = found[found.frame == frame], truth[truth.frame == frame]
        together[np.ix_(ours.tracker_id, true.tracker_id)] += overlaps(ours.xyxy, true.xyxy) > 0.3
    followed = together.max(0)[1:] >= 0.8 * np.bincount(truth.tracker_id, minlength=1)[1:]
    false = together.sum(1)[1:] < 0.5 * np.bincount(found.tracker_id, minlength=1)[1:]
    logged = "; ".join(
        f"{kind} at {', '.join(f'{seconds:.0f}' for seconds in rows['seconds'])} s"
        for (kind,), rows in sorted(changes.partition_by("kind", as_dict=True).items())
    )
    return f"{followed.sum()} of {len(followed)}", len(false), int(false.sum()), logged


def main(scratch):
    busy, empty = film(scratch / "busy.mp4", actors()), film(scratch / "empty.mp4", [])
    wherewhat.run(scratch / "busy.mp4", scratch / "busy")
    wherewhat.run(scratch / "empty.mp4", scratch / "empty", model=scratch / "busy" / "model.safetensors")
    wherewhat.run(scratch / "empty.mp4", scratch / "unlearned")
    rows = [
        ("with walkers and a car", *judge(scratch / "busy", busy)),
        ("empty, with that model", *judge(scratch / "empty", empty)),
        ("empty, with no model", *judge(scratch / "unlearned", empty)),
    ]
    table("A rendered day and night", ["Recording", "Followed", "Tracks", "False tracks", "Logged"], rows)
