"""From labelled snapshots to a model."""

from copy import deepcopy
from dataclasses import replace

import numpy as np

from wherewhat.detection.component import Component
from wherewhat.detection.learning.calibration import fit_blob_weights, fit_candidate_weights
from wherewhat.detection.learning.collages import collage, cut_out
from wherewhat.detection.learning.crops import example_crops
from wherewhat.detection.learning.examples import Snapshot, telling_labels
from wherewhat.detection.learning.groups import is_group
from wherewhat.detection.learning.habits import usual_habits
from wherewhat.detection.learning.lessons import Lesson, real_lesson
from wherewhat.detection.learning.regression import fit_regression
from wherewhat.detection.learning.shapes import initial_components
from wherewhat.detection.learning.training import Mapper, train
from wherewhat.detection.model import Model
from wherewhat.detection.search import Templates
from wherewhat.detection.settings import Settings
from wherewhat.motion import Scenery
from wherewhat.progress import Progress, silent

COLLAGES = 300
GROUPS_PER_COLLAGE = 3
HELD_OUT = 5
"""Every fifth lesson is kept from training, to calibrate on."""


def learn_model(
    snapshots: list[Snapshot],
    scenery: Scenery,
    size: tuple[int, int],
    settings: Settings,
    mapper: Mapper = map,
    progress: Progress = silent,
) -> Model:
    """Learn the detector of a scene whose recordings are `size` = (width, height) as displayed."""
    random = np.random.default_rng(settings.seed)
    components = initial_components(telling_labels(snapshots, scenery.size, random), settings, random)
    if len(components) > 1 and settings.collages and settings.components is None:
        components = _without_groups(components, snapshots, scenery, settings, random, mapper)
    lessons = _lessons(components, snapshots, scenery, settings, COLLAGES, random)
    held_out = lessons[HELD_OUT - 1 :: HELD_OUT]
    del lessons[HELD_OUT - 1 :: HELD_OUT]
    counts = train(components, lessons, settings, random, mapper, progress)
    if settings.box_regression:
        fit_regression(Templates(components, settings), lessons, mapper)
    templates = Templates(components, settings)
    weights = (
        fit_candidate_weights(templates, held_out, mapper),
        fit_blob_weights(snapshots, templates, scenery, mapper),
    )
    scenery = replace(scenery, habits=usual_habits(snapshots, scenery))
    return Model(size, scenery, components, *weights, settings, example_crops(snapshots, components), counts)


def _lessons(
    components: list[Component],
    snapshots: list[Snapshot],
    scenery: Scenery,
    settings: Settings,
    collages: int,
    random: np.random.Generator,
) -> list[Lesson]:
    """Real frames, then collages; without cut-outs those are the empty frames of the paper."""
    cutouts = cut_out(snapshots, scenery, components)
    for number, component in enumerate(components):
        component.fill = float(np.median([c.mask.mean() for c in cutouts if c.component == number] or [0.5]))
    groups = GROUPS_PER_COLLAGE if cutouts and settings.collages else 0
    grounds = random.choice(len(snapshots), collages if groups else collages // 10)
    pasted = [collage(snapshots[ground], cutouts, scenery, random, groups) for ground in grounds]
    return [real_lesson(snapshot, scenery, components) for snapshot in snapshots] + pasted


def _without_groups(
    components: list[Component],
    snapshots: list[Snapshot],
    scenery: Scenery,
    settings: Settings,
    random: np.random.Generator,
    mapper: Mapper,
) -> list[Component]:
    """Learn the commonest component roughly, and drop those that it shows to be groups of itself."""
    first, rough, few = [deepcopy(components[0])], replace(settings, latent_rounds=0), snapshots[::2]
    lessons = _lessons(first, few, scenery, settings, COLLAGES // 5, random)
    train(first, lessons, rough, random, mapper, silent)
    single = Templates(first, rough)
    return components[:1] + [c for c in components[1:] if not is_group(c, single, lessons[: len(few)])]
