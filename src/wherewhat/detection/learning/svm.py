"""The convex step: a linear SVM by stochastic gradient descent (Pegasos)."""

import numpy as np

from wherewhat.compiled import kernel
from wherewhat.detection.component import SPRINGS

LEAST_STIFFNESS = 0.02
_STEPS = 60_000


def fit_svm(
    positives: np.ndarray, negatives: np.ndarray, start: np.ndarray, cost: float, random: np.random.Generator
) -> np.ndarray:
    """Weights that minimise |w|^2 / 2 + `cost` times the summed hinge loss, with springs kept stiff."""
    count = len(positives) + len(negatives)
    order = np.concatenate([random.permutation(count) for _ in range(min(-(-_STEPS // count), 200))])
    return _descend(positives, negatives, order, start.copy(), 1 / (cost * count))


@kernel
def _descend(
    positives: np.ndarray, negatives: np.ndarray, order: np.ndarray, weights: np.ndarray, decay: float
) -> np.ndarray:
    """Pegasos steps, averaged over the second half. The weights are `scale` times the array."""
    # Starting late on the schedule keeps the first steps from throwing away a warm start.
    delay = 300 / decay
    scale, average, averaged = 1.0, np.zeros_like(weights), 0
    for step, example in enumerate(order):
        sign = 1 if example < len(positives) else -1
        features = positives[example] if sign > 0 else negatives[example - len(positives)]
        score = np.float32(0)
        for k in range(len(weights)):
            score += weights[k] * features[k]
        rate = 1 / (decay * (step + delay + 2))
        violated = sign * scale * score < 1
        scale *= 1 - rate * decay
        if violated:
            push = np.float32(sign * rate / scale)
            for k in range(len(weights)):
                weights[k] += push * features[k]
        for k in range(len(weights) - SPRINGS - 1, len(weights) - 1):
            weights[k] = max(weights[k], LEAST_STIFFNESS / scale)
        if 2 * step >= len(order) and (len(order) - 1 - step) % 32 == 0:
            average += np.float32(scale) * weights
            averaged += 1
    return average / np.float32(averaged)
