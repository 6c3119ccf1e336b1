"""From labelled snapshots to a model."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import replace

import numpy as np

from wherewhat.detection.component import Component
from wherewhat.detection.finder import Finder
from wherewhat.detection.learning.calibration import (
    CANDIDATE_WEIGHTS,
    fit_blob_weights,
    fit_candidate_weights,
)
from wherewhat.detection.learning.collages import collage, cut_out
from wherewhat.detection.learning.crops import example_crops
from wherewhat.detection.learning.examples import Snapshot, telling_labels
from wherewhat.detection.learning.groups import is_group
from wherewhat.detection.learning.habits import usual_habits
from wherewhat.detection.learning.lessons import Lesson, matching_component, real_lesson
from wherewhat.detection.learning.regression import fit_regression
from wherewhat.detection.learning.schooling import teach
from wherewhat.detection.learning.shapes import initial_components
from wherewhat.detection.learning.training import Mapper, train
from wherewhat.detection.model import Model
from wherewhat.detection.network.running import Network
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
    start: list[np.ndarray] | None = None,
) -> Model:
    """Learn the detector of a scene whose recordings are `size` = (width, height) as displayed.

    A network goes on from the weights `start`, if there are any.
    """
    random = np.random.default_rng(settings.seed)
    components = initial_components(telling_labels(snapshots, scenery.size, random), settings, random)
    if len(components) > 1 and settings.collages and settings.components is None:
        components = _without_groups(components, snapshots, scenery, settings, random, mapper)
    lessons, make_collage = _material(components, snapshots, scenery, settings)
    layers: list[np.ndarray] = []
    if settings.method == "network":
        pupil = Network(components, settings, start or [])
        layers = teach(pupil, lessons, make_collage, random, mapper, progress)
        finder: Finder = Network(components, settings, layers)
        candidate_weights = CANDIDATE_WEIGHTS  # Its own odds. A fit on collages only makes it too sure.
        matches = matching_component(np.concatenate([lesson.labels for lesson in lessons]), components)
        counts = np.bincount(matches + 1, minlength=len(components) + 1)[1:].tolist()
    else:
        lessons += [make_collage(random) for _ in range(COLLAGES if settings.collages else COLLAGES // 10)]
        held_out = lessons[HELD_OUT - 1 :: HELD_OUT]
        del lessons[HELD_OUT - 1 :: HELD_OUT]
        counts = train(components, lessons, settings, random, mapper, progress)
        if settings.box_regression:
            fit_regression(Templates(components, settings), lessons, mapper)
        finder = Templates(components, settings)
        candidate_weights = fit_candidate_weights(finder, held_out, mapper)
    weights = candidate_weights, fit_blob_weights(snapshots, finder, scenery, mapper)
    scenery = replace(scenery, habits=usual_habits(snapshots, scenery))
    return Model(
        size, scenery, components, *weights, settings, example_crops(snapshots, components), counts, layers
    )


def _material(
    components: list[Component], snapshots: list[Snapshot], scenery: Scenery, settings: Settings
) -> tuple[list[Lesson], Callable[[np.random.Generator], Lesson]]:
    """Real frames, and what makes a collage; without cut-outs that is an empty frame, as in the paper."""
    cutouts = cut_out(snapshots, scenery, components)
    for number, component in enumerate(components):
        component.fill = float(np.median([c.mask.mean() for c in cutouts if c.component == number] or [0.5]))
    groups = GROUPS_PER_COLLAGE if cutouts and settings.collages else 0

    def make_collage(random: np.random.Generator) -> Lesson:
        ground = snapshots[random.integers(len(snapshots))]
        return collage(ground, cutouts, scenery, random, groups, hard=settings.method == "network")

    return [real_lesson(snapshot, scenery, components) for snapshot in snapshots], make_collage


def _without_groups(
    components: list[Component],
    snapshots: list[Snapshot],
    scenery: Scenery,
    settings: Settings,
    random: np.random.Generator,
    mapper: Mapper,
) -> list[Component]:
    """Learn the commonest component roughly, and drop those that it shows to be groups of itself."""
    first, rough, few = (
        [deepcopy(components[0])],
        replace(settings, method="latent-svm", latent_rounds=0),
        snapshots[::2],
    )
    lessons, make_collage = _material(first, few, scenery, rough)
    lessons += [make_collage(random) for _ in range(COLLAGES // 5)]
    train(first, lessons, rough, random, mapper, silent)
    single = Templates(first, rough)
    return components[:1] + [c for c in components[1:] if not is_group(c, single, lessons[: len(few)])]
