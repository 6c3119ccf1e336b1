"""Detection and masks: learn on the frames before each scene's `test_from`, and score the rest."""

from functools import partial
from itertools import pairwise

import av
import numpy as np

import wherewhat
from benchmarks import trust
from benchmarks.common import SCENES, Scene, score, side_by_side, table

SCORE_BANDS = [0.05, 0.2, 0.5, 0.8, 0.95, 1.0]


def detect(scratch, scene, name="default", training=None, **learning):
    kept = trust.model_file(scratch, scene) if name == "default" else None
    model = wherewhat.learn(scene.video, kept, frames=training or scene.training, jobs=1, **learning)
    file = scratch / f"{scene.name} {name}.txt"
    wherewhat.detect(model, scene.video, file, frames=scene.testing, jobs=1)
    return scene.judge(file)


def blobs(scratch, scene):
    file = scratch / f"{scene.name} blobs.txt"
    wherewhat.find_motion(scene.video, file, jobs=1)
    return score.average_precision(*scene.judge(file))


def mask_f(scratch, scene):
    """CDnet's F-measure over all labelled frames: shadow counts as background, unknown is left out."""
    file = scratch / f"{scene.name}.mkv"
    wherewhat.find_motion(scene.video, file, jobs=1)
    hits = errors = 0
    with av.open(file) as ours, av.open(scene.folder / "masks.mkv") as theirs:
        for pair in zip(ours.decode(video=0), theirs.decode(video=0), strict=True):
            found, truth = (frame.to_ndarray(format="gray") for frame in pair)
            hits += ((found > 0) & (truth == 255)).sum()
            errors += ((found > 0) & (truth <= 50)).sum() + ((found == 0) & (truth == 255)).sum()
    return float(2 * hits / (2 * hits + errors))


def main(scratch):
    judged = side_by_side(partial(detect, scratch), SCENES)
    figures = np.c_[
        [(score.average_precision(*each), score.f1(*each)) for each in judged],
        side_by_side(partial(blobs, scratch), SCENES),
    ]
    rows = [(scene.name, *row) for scene, row in zip(SCENES, figures.tolist(), strict=True)]
    header = ["Scene", "AP", "F1 at 0.5", "AP of our motion blobs"]
    table("Detection", header, [*rows, ("mean", *figures.mean(0).tolist())])
    trust.tables(scratch, figures[:, 0].tolist())

    scores, correct = np.concatenate([verdicts for verdicts, _ in judged]).T
    band = np.digitize(scores, SCORE_BANDS[1:-1])
    rows = [
        (f"{low} to {high}", int((band == n).sum()), scores[band == n].mean(), correct[band == n].mean())
        for n, (low, high) in enumerate(pairwise(SCORE_BANDS))
    ]
    table("Calibration, all scenes together", ["Scores", "Boxes", "Mean score", "Share correct"], rows)

    masked = [Scene("cdnet-highway"), Scene("cdnet-office"), Scene("cdnet-canoe")]
    measures = side_by_side(partial(mask_f, scratch), masked)
    table("Masks", ["Scene", "F"], [(scene.name, f) for scene, f in zip(masked, measures, strict=True)])
