"""The paper's experiments on its plain form, then what each of our additions is worth."""

from dataclasses import replace
from functools import partial

import numpy as np

from benchmarks.accuracy import detect
from benchmarks.common import PETS, Scene, score, side_by_side, table
from wherewhat import Settings

PAPER = replace(Settings.paper(), levels_per_octave=5)  # Its ten take twice as long.
PAPER_SCENES, CROWDED_SCENES = [PETS], [PETS, Scene("mot16-09")]
PAPER_VARIANTS = {
    "the paper's form": {},
    "before the latent rounds": {"settings": replace(PAPER, latent_rounds=0)},
    **{f"overlap {tau}": {"settings": replace(PAPER, overlap=tau)} for tau in (0.3, 0.5, 0.9)},
    **{f"{count} components": {"settings": replace(PAPER, components=count)} for count in (2, 4)},
    "true boxes as labels": {"truth": True},
    "the last half of the training video": {"share": 0.5},
    "the last eighth": {"share": 0.125},
}
ADDITIONS = {
    "default": {},
    "without `label_rounds`": {"settings": Settings(label_rounds=0)},
    **{
        f"without `{name}`": {"settings": replace(Settings(), **{name: False})}
        for name in ("motion_features", "collages", "size_prior", "box_regression", "fusion")
    },
    "without latent rounds": {"settings": Settings(latent_rounds=0)},
}


def average_precision(scratch, base, name, variant, scene):
    stop = scene.training.stop
    training = slice(round(stop * (1 - variant.get("share", 1))), stop)
    labels = scene.folder / "gt.txt" if variant.get("truth") else None
    settings = variant.get("settings", base)
    return score.average_precision(*detect(scratch, scene, name, training, labels=labels, settings=settings))


def grid(scratch, base, variants, scenes):
    tasks = [(name, variant, scene) for name, variant in variants.items() for scene in scenes]
    figures = side_by_side(partial(average_precision, scratch, base), *zip(*tasks, strict=True))
    return zip(variants, np.reshape(figures, (-1, len(scenes))).tolist(), strict=True)


def main(scratch):
    rows = [(name, *row) for name, row in grid(scratch, PAPER, PAPER_VARIANTS, PAPER_SCENES)]
    table("The paper's ablations, AP", ["Variant", *(scene.name for scene in PAPER_SCENES)], rows)
    rows = [(name, *row) for name, row in grid(scratch, Settings(), ADDITIONS, CROWDED_SCENES)]
    table("Our additions, AP", ["Variant", *(scene.name for scene in CROWDED_SCENES)], rows)
