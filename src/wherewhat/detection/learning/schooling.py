"""Teaching the network: many hard collages, cut into patches as they are made."""

from collections.abc import Callable

import numpy as np

from wherewhat.detection.learning.lessons import Lesson
from wherewhat.detection.learning.patches import patches
from wherewhat.detection.learning.training import Mapper
from wherewhat.detection.network.running import Network
from wherewhat.progress import Progress

STEPS, STEPS_PER_LABEL = (1400, 2400), 3
COLLAGES_PER_STEP = 0.3
PATCHES_PER_COLLAGE = 12
REAL_SHARE = 0.3
FOLLOWING_RATE = 0.5
"""Of the learning rate, for a network that already knows the scene."""


def teach(
    network: Network,
    lessons: list[Lesson],
    make_collage: Callable[[np.random.Generator], Lesson],
    random: np.random.Generator,
    mapper: Mapper,
    progress: Progress,
) -> list[np.ndarray]:
    """New weights for `network`, from its own if it has any."""
    from wherewhat.detection.learning.descent import descend, first_weights  # JAX takes a second to load.

    labels = sum(len(lesson.labels) for lesson in lessons)
    steps = network.settings.steps or int(np.clip(STEPS_PER_LABEL * labels, *STEPS))
    collages = round(COLLAGES_PER_STEP * steps)
    of_each_real = -(-round(REAL_SHARE * collages * PATCHES_PER_COLLAGE) // len(lessons))

    def cut(source: Lesson | Callable, own: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        if isinstance(source, Lesson):
            return patches(source, network, own, of_each_real)
        return patches(source(own), network, own, PATCHES_PER_COLLAGE)

    sources = [*lessons, *[make_collage] * collages]
    made = []
    for each in mapper(lambda task: cut(*task), zip(sources, random.spawn(len(sources)), strict=True)):
        made.append(each)
        progress("Making lessons", len(made), len(sources))
    pictures, targets = map(np.concatenate, zip(*made, strict=True))
    start, rate = (network.weights, FOLLOWING_RATE) if network.weights else (first_weights(random), 1.0)
    return descend(start, pictures, targets, steps, rate, random, progress)
