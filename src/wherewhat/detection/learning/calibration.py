"""Turning evidence into probabilities, for templates' candidates and for motion blobs."""

from functools import partial

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from wherewhat.boxes import areas, intersections
from wherewhat.detection.candidates import MARGIN, find_candidates
from wherewhat.detection.finder import Finder
from wherewhat.detection.learning.examples import NOISE, OBJECT, Snapshot
from wherewhat.detection.learning.lessons import Lesson, real_lesson
from wherewhat.detection.learning.training import Mapper, judge_boxes
from wherewhat.detection.scores import blob_evidence
from wherewhat.motion import Scenery

CANDIDATE_WEIGHTS = np.array([3.0, -0.3, 0.0, 1.0, 0.0, -0.5])
BLOB_WEIGHTS = np.array([1.5, 2.0, 3.0, -2.0, 1.0, 3.5])
"""Where each fit starts, and what it stays near if the video has too few examples of one kind."""
FOUND_ANYWAY, REJECTED = 0.05, 3.0
"""How much an object's blob counts if templates find it too, and how much a rejected blob counts."""


def fit_candidate_weights(finder: Finder, lessons: list[Lesson], mapper: Mapper) -> np.ndarray:
    """Fit on lessons that the finder was not trained on, lest it look surer than it is."""
    table = np.concatenate(list(mapper(partial(_verdicts, finder), lessons)))
    evidence, start = table[:, :-1], CANDIDATE_WEIGHTS.copy()
    if not finder.settings.fusion:
        evidence[:, 1:] = start[1:-1] = 0
    return _fit_logistic(evidence, table[:, -1], start, 0.5)


def fit_blob_weights(
    snapshots: list[Snapshot], finder: Finder, scenery: Scenery, mapper: Mapper
) -> np.ndarray:
    """Fit on what became of the blobs: those that travelled against those that flickered or were rejected.

    What was rejected may be as good a blob as any object, so a blob alone must then count for less.
    How much less follows from how many of the blobs that no template finds are objects.
    """
    evidence = np.concatenate([blob_evidence(s.blobs, finder, scenery) for s in snapshots])
    standing = np.concatenate([s.standing for s in snapshots])
    known = (standing == NOISE) | (standing >= OBJECT)
    counts = np.ones(len(standing))
    if (rejected := np.concatenate([s.rejected_blobs for s in snapshots])).any():
        found = np.concatenate(list(mapper(partial(_found_anyway, finder, scenery), snapshots)))
        counts[found & (standing >= OBJECT)] = FOUND_ANYWAY
        counts[rejected] = REJECTED
    stiffness = 0.03 * np.minimum(counts[known], 1).sum() + 1
    return _fit_logistic(evidence[known], standing[known] >= OBJECT, BLOB_WEIGHTS, stiffness, counts[known])


def _found_anyway(finder: Finder, scenery: Scenery, snapshot: Snapshot) -> np.ndarray:
    blobs = snapshot.blobs.xyxy
    found = find_candidates(finder, real_lesson(snapshot, scenery, finder.components).picture, blobs)
    sure = found.xyxy[found.evidence[:, MARGIN] > 0]
    return intersections(blobs, sure).sum(1) > 0.5 * areas(blobs)


def _verdicts(finder: Finder, lesson: Lesson) -> np.ndarray:
    """Each candidate's evidence, then 1 if it is the first on a label. Unknown ones are left out."""
    found = find_candidates(finder, lesson.picture, lesson.blobs)
    overlap, unknown = judge_boxes(found.xyxy, lesson)
    hits = (overlap >= 0.5) & (overlap == overlap.max(1, initial=0, keepdims=True))
    correct = (hits & (hits.cumsum(0) == 1)).any(1)
    return np.c_[found.evidence, correct][correct | ~unknown]


def _fit_logistic(
    evidence: np.ndarray,
    truth: np.ndarray,
    start: np.ndarray,
    stiffness: float,
    counts: np.ndarray | float = 1.0,
) -> np.ndarray:
    """Logistic regression with a Gaussian prior around `start`, which scikit-learn's cannot take."""
    design = np.c_[evidence, np.ones(len(evidence))].astype(np.float64)

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logits, away = design @ weights, weights - start
        value = (counts * (np.logaddexp(0, logits) - truth * logits)).sum() + stiffness / 2 * away @ away
        return value, design.T @ (counts * (expit(logits) - truth)) + stiffness * away

    return minimize(loss, start, jac=True, method="L-BFGS-B").x
