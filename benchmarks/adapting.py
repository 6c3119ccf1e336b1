"""Learning on without forgetting: a model of walkers by day meets cars, or the night, in rendered scenes."""

from dataclasses import replace
from functools import partial

import numpy as np

import wherewhat
from benchmarks.common import score, side_by_side, table
from wherewhat.boxes import Boxes, sizes
from wherewhat.synthetic import Car, Walker, street
from wherewhat.video import write_video

SECONDS, SIZE, FPS = 50, (400, 224), 8
TRAINING, TESTING = slice(0, 30 * FPS), slice(30 * FPS, None)
OLD = "walkers by day"
SIGHTS = {OLD: (Walker, 1.0, 0), "cars by day": (Car, 1.0, 1), "walkers by night": (Walker, 0.25, 2)}
"""Who passes, in how much light, and the seed of their routes."""


def render(scratch, name):
    """Write the recording, and return its true boxes."""
    kind, light, seed = SIGHTS[name]
    scene = street(SECONDS, SIZE, FPS, seed)
    scene = replace(scene, actors=[actor for actor in scene.actors if isinstance(actor, kind)], seed=0)
    random = np.random.default_rng(seed)
    with write_video(scratch / f"{name}.mp4", SIZE, FPS) as video:
        for picture in scene.frames():
            grain = random.normal(0, 4 * (1 - light), (*SIZE[::-1], 1))
            video.add((picture * light + grain).clip(0, 255).astype(np.uint8))
    return scene.truth()


def average_precision(model, video, truth):
    found = Boxes.concatenate(model.detect(wherewhat.open_video(video, frames=TESTING)))
    rows = np.c_[found.frame, found.frame, found.xyxy[:, :2], sizes(found.xyxy), found.confidence]
    verdicts, total = [], 0
    for frame in range(SECONDS * FPS)[TESTING]:
        true = truth.xyxy[truth.frame == frame]
        counted = sizes(true).min(1) >= 4  # Not the first sliver of something that enters.
        verdicts += score.judge_frame(rows[found.frame == frame], true, counted, merged=False)
        total += counted.sum()
    return score.average_precision(verdicts, total)


def meet(scratch, truths, new):
    before = wherewhat.load_model(scratch / "old.model")
    learn = partial(
        wherewhat.learn, scratch / f"{new}.mp4", frames=TRAINING, settings=before.settings, jobs=1
    )
    models = {"before": before, "adapted": learn(start_from=before), "learned on the new alone": learn()}
    return [
        (new, name, *(average_precision(model, scratch / f"{s}.mp4", truths[s]) for s in (OLD, new)))
        for name, model in models.items()
    ]


def main(scratch, settings=None):
    truths = dict(zip(SIGHTS, side_by_side(partial(render, scratch), SIGHTS), strict=True))
    old = wherewhat.learn(scratch / f"{OLD}.mp4", scratch / "old.model", frames=TRAINING, settings=settings)
    results = side_by_side(partial(meet, scratch, truths), [name for name in SIGHTS if name != OLD])
    table(
        f"Adapting a {old.settings.method} of {OLD}, with a memory of {len(old.memory.packed) / 1e6:.1f} MB",
        ["New", "Model", "AP on the old", "AP on the new"],
        [row for rows in results for row in rows],
    )
