"""The network on the scenes and frames of `accuracy`, which measures the default."""

from functools import partial

import numpy as np

from benchmarks.accuracy import detect
from benchmarks.common import SCENES, score, side_by_side, table
from wherewhat import Settings


def main(scratch):
    judged = side_by_side(partial(detect, scratch, name="network", settings=Settings("network")), SCENES)
    figures = np.array([(score.average_precision(*each), score.f1(*each)) for each in judged])
    rows = [(scene.name, *row) for scene, row in zip(SCENES, figures.tolist(), strict=True)]
    table("The network", ["Scene", "AP", "F1 at 0.5"], [*rows, ("mean", *figures.mean(0).tolist())])
