"""Correcting a template's fixed box from the features under it."""

from functools import partial

import numpy as np
import scipy.linalg

from wherewhat.boxes import centres, sizes
from wherewhat.detection.learning.lessons import Lesson
from wherewhat.detection.learning.training import Mapper, gather, judge_boxes
from wherewhat.detection.places import COMPONENT
from wherewhat.detection.search import MIRROR, PLACE, Pyramid, Templates

POSES_PER_LABEL = 3
MOST_POSES = 3000
RIDGE = 30.0


def fit_regression(templates: Templates, lessons: list[Lesson], mapper: Mapper) -> None:
    """Set each component's `regression`, by ridge regression from the best poses near each label."""
    tables = gather(mapper(partial(_near_labels, templates), lessons), MOST_POSES)
    for component, table in zip(templates.components, tables, strict=True):
        features, targets = table[:, :-4], table[:, -4:]
        if len(table):
            mean, mean_target = features.mean(0), targets.mean(0)
            features = features - mean
            gram = features @ features.T + RIDGE * np.eye(len(table), dtype=np.float32)
            slopes = features.T @ scipy.linalg.solve(gram, targets - mean_target, assume_a="pos")
            slopes[-1] = (mean_target - mean @ slopes) / mean[-1]
            component.regression = np.ascontiguousarray(slopes, np.float32)


def _near_labels(templates: Templates, lesson: Lesson) -> list[np.ndarray]:
    """For each component, rows of features followed by the four corrections that they need."""
    places, boxes = templates.places(lesson.picture, lesson.labels)
    pyramid = Pyramid(
        templates, lesson.picture, places[judge_boxes(boxes, lesson)[0].max(1, initial=0) > 0.35]
    )
    poses, scores = pyramid.search(templates.settings.block)
    poses = poses[np.argsort(-scores, kind="stable")]
    boxes = pyramid.boxes(poses)
    overlap = judge_boxes(boxes, lesson)[0]
    near = (overlap > 0.45) & (overlap == overlap.max(1, initial=0, keepdims=True))
    rows, labels = np.nonzero(near & (near.cumsum(0) <= POSES_PER_LABEL))
    poses, boxes, truth = poses[rows], boxes[rows], lesson.labels[labels]
    # A side that the border cut says nothing of where the object ends.
    limits = np.array(lesson.size)
    truth[:, :2] = np.where(truth[:, :2] <= 1, np.minimum(truth[:, :2], boxes[:, :2]), truth[:, :2])
    truth[:, 2:] = np.where(truth[:, 2:] >= limits - 1, np.maximum(truth[:, 2:], boxes[:, 2:]), truth[:, 2:])
    moves = np.c_[(centres(truth) - centres(boxes)) / sizes(boxes), np.log(sizes(truth) / sizes(boxes))]
    moves[poses[:, MIRROR] > 0, 0] *= -1
    chosen = pyramid.places[poses[:, PLACE], COMPONENT]
    return [
        np.c_[pyramid.features(poses[chosen == number], number), moves[chosen == number]]
        for number in range(len(templates.components))
    ]
