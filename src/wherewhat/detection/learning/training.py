"""The latent SVM (section 3.2 of the paper): CCCP between choosing latent values and fitting weights."""

from collections.abc import Callable, Iterable
from functools import partial

import numpy as np

from wherewhat.boxes import areas, clipped, intersections, overlaps
from wherewhat.detection.component import Component
from wherewhat.detection.learning.lessons import Lesson
from wherewhat.detection.learning.shapes import face_one_way
from wherewhat.detection.learning.svm import fit_svm
from wherewhat.detection.places import COMPONENT, REGION
from wherewhat.detection.search import PLACE, Pyramid, Templates, resting
from wherewhat.detection.settings import Settings
from wherewhat.progress import Progress

LEAST_OVERLAP = 0.5
"""A label that no root overlaps this much gives no positive."""
NEGATIVE_OVERLAP = 0.4
MOST_POSITIVES = 2500
MOST_NEGATIVES = 6000
LEAST_POSITIVES = 3

Mapper = Callable[[Callable, Iterable], Iterable]
"""Like the built-in `map`; it may use several threads but must keep the order."""


def train(
    components: list[Component],
    lessons: list[Lesson],
    settings: Settings,
    random: np.random.Generator,
    mapper: Mapper,
    progress: Progress,
) -> list[int]:
    """Fit the components' weights in place. Return how many positives chose each."""
    negatives = [np.zeros((0, len(c.weights)), np.float32) for c in components]
    rounds = settings.latent_rounds + 1
    most = MOST_NEGATIVES // max(len(components), 2)
    quota = max(most // len(lessons), 2)
    for latent_round in range(rounds):
        templates = Templates(components, settings)
        positives = gather(mapper(partial(_positives, templates, latent_round > 0), lessons), MOST_POSITIVES)
        if latent_round == 0:
            for features, order in zip(positives, templates.mirror_orders, strict=True):
                face_one_way(features, order, random)
        # The very first search has no weights to go by, so it only seeds the negatives.
        for mining_round in range(-(latent_round == 0), settings.mining_rounds):
            progress("Learning", latent_round + max(mining_round, 0) / settings.mining_rounds, rounds)
            share = lessons[mining_round % settings.mining_rounds :: settings.mining_rounds]
            mine = partial(_hard_negatives, Templates(components, settings), quota * settings.mining_rounds)
            mined = gather(mapper(mine, share), most)
            fit = partial(_refit, settings.cost, most, int(random.integers(2**31)))
            negatives = list(mapper(fit, zip(components, positives, negatives, mined, strict=True)))
    progress("Learning", rounds, rounds)
    return [len(features) for features in positives]


def _refit(
    cost: float, most: int, seed: int, task: tuple[Component, np.ndarray, np.ndarray, np.ndarray]
) -> np.ndarray:
    """Fit one component, and return the negatives that are worth keeping for its next fit."""
    component, positives, kept, mined = task
    negatives = np.concatenate([kept, mined])
    if len(positives) < LEAST_POSITIVES:
        component.weights = np.zeros_like(component.weights)
        component.weights[-1] = -1  # With nothing to learn from, it must never fire.
        return negatives[:0]
    # Fewer examples each count for more, so that short videos are not underfitted.
    cost *= max(MOST_POSITIVES / 2 / len(positives), 1) ** 0.5
    component.weights = fit_svm(positives, negatives, component.weights, cost, np.random.default_rng(seed))
    scores = negatives @ component.weights
    hardest = np.argsort(-scores, kind="stable")[:most]
    return negatives[hardest[scores[hardest] > -1.1]]


def gather(by_lesson: Iterable[list[np.ndarray]], most: int) -> list[np.ndarray]:
    """Each component's features from all lessons, thinned evenly to at most `most` rows."""
    gathered = [np.concatenate(features) for features in zip(*by_lesson, strict=True)]
    return [f if len(f) <= most else f[np.linspace(0, len(f) - 1, most).astype(int)] for f in gathered]


def by_component(pyramid: Pyramid, poses: np.ndarray) -> list[np.ndarray]:
    chosen = pyramid.places[poses[:, PLACE], COMPONENT]
    return [
        pyramid.features(poses[chosen == number], number)
        for number in range(len(pyramid.templates.components))
    ]


def _positives(templates: Templates, by_score: bool, lesson: Lesson) -> list[np.ndarray]:
    """The concave step (Eq. 7): for each label, the best pose among those that overlap it enough."""
    places, boxes = templates.places(lesson.picture, lesson.labels, blind=True)
    label = places[:, REGION]
    overlap = overlaps(clipped(boxes, lesson.size), lesson.labels)[np.arange(len(places)), label]
    best = np.zeros(len(lesson.labels), np.float32)
    np.maximum.at(best, label, overlap)
    # Where the grid of roots holds nothing that close, the nearest root stands in.
    needed = np.maximum(best, LEAST_OVERLAP)[label]
    allowed = overlap >= (np.minimum(needed, templates.settings.overlap) if by_score else needed)
    pyramid = Pyramid(templates, lesson.picture, places[allowed])
    poses, scores = pyramid.search(1) if by_score else (resting(np.arange(allowed.sum())), overlap[allowed])
    poses = poses[np.argsort(-scores, kind="stable")]
    return by_component(pyramid, poses[np.unique(label[allowed][poses[:, PLACE]], return_index=True)[1]])


def judge_boxes(xyxy: np.ndarray, lesson: Lesson) -> tuple[np.ndarray, np.ndarray]:
    """Each box's overlap with each label, and whether it may lie on an object that has none."""
    xyxy = clipped(xyxy, lesson.size)
    shared = intersections(xyxy, lesson.unknown)
    unknown = (shared > 0.5 * areas(xyxy)[:, None]) | (overlaps(xyxy, lesson.unknown) > 0.25)
    return overlaps(xyxy, lesson.labels), unknown.any(1)


def _hard_negatives(templates: Templates, quota: int, lesson: Lesson) -> list[np.ndarray]:
    """The highest-scoring poses that lie on no object: those that Eq. 6 penalises."""
    places, boxes = templates.search_places(lesson.picture, lesson.blobs)
    overlap, unknown = judge_boxes(boxes, lesson)
    pyramid = Pyramid(
        templates, lesson.picture, places[(overlap.max(1, initial=0) < NEGATIVE_OVERLAP) & ~unknown]
    )
    poses, scores = pyramid.search(max(templates.settings.block, 2))
    wrong = (scores > -1) & (
        judge_boxes(pyramid.boxes(poses), lesson)[0].max(1, initial=0) < NEGATIVE_OVERLAP
    )
    # Shuffled first, so that blank templates draw their negatives from everywhere.
    order = np.random.default_rng(len(poses)).permutation(np.flatnonzero(wrong))
    order = order[np.argsort(-scores[order], kind="stable")]
    component = pyramid.places[poses[order, PLACE], COMPONENT]
    hardest = [order[component == number][:quota] for number in range(len(templates.components))]
    return [pyramid.features(poses[rows], number) for number, rows in enumerate(hardest)]
