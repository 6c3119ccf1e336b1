"""The space in which tracks are compared. A step of 1 is about what sets two kinds apart."""

import numpy as np

from wherewhat.classes.traits import ASPECT, EDGES, PACE, PLACES, SCORE, TRAVEL

_STEPS = {ASPECT: 0.55, PACE: 2.0, TRAVEL: 3.0, SCORE: 0.8}
_SIZE_STEP, _EDGES_STEP = 0.6, 0.65
_MOST_FITTED = 500
_SLOPES = np.stack(np.meshgrid(np.linspace(-1.5, 1.5, 13), np.linspace(0, 8, 41)), -1).reshape(-1, 2)
_SLOPE_COSTS = 0.3, 0.02
"""With little evidence the ground is flat on, and above all does not lean sideways."""
_OTHER_TRACK_WEIGHT = 0.25
_LEAST_SCALE = 0.2
_BLOCK = 2048


def evenly(rows: np.ndarray, most: int) -> np.ndarray:
    """At most `most` of the rows, from first to last."""
    return rows[np.linspace(0, len(rows) - 1, min(most, len(rows))).astype(int)]


def fit_perspective(traits: np.ndarray) -> np.ndarray:
    """(x, y, a, b): a thing with its foot at (x + dx, y + dy) looks 1 + a dx + b dy times its size at x, y.

    The evidence is how each track grows as it comes nearer, and how tracks of like shape differ in size.
    A plain fit of size to place would explain away the lorries of a lorry lane.
    """
    traits = evenly(traits, _MOST_FITTED)
    far, midway, near = np.moveaxis(traits[:, PLACES].reshape(-1, 3, 3), 1, 0)
    origin = np.median(midway[:, :2], axis=0)
    by_shape = midway[np.argsort(traits[:, ASPECT], kind="stable")]
    first, second = np.concatenate([far, by_shape[:-1]]), np.concatenate([near, by_shape[1:]])
    growth = _log_scale(second, origin, _SLOPES) - _log_scale(first, origin, _SLOPES)
    misses = np.abs(growth.T - (second - first)[:, 2])
    weights = np.repeat([1, _OTHER_TRACK_WEIGHT], [len(far), len(far) - 1])
    cost = np.minimum(misses, 0.5) @ weights + np.abs(_SLOPES) @ _SLOPE_COSTS
    return np.concatenate([origin, _SLOPES[cost.argmin()]]).astype(np.float32)


def _log_scale(places: np.ndarray, origin: np.ndarray, slopes: np.ndarray) -> np.ndarray:
    return np.log(np.maximum(1 + (places[:, :2] - origin) @ slopes.T, _LEAST_SCALE))


def points_of(traits: np.ndarray, perspective: np.ndarray) -> np.ndarray:
    """Each track's point, (n, d). Motion that is not known is NaN."""
    midway = traits[:, PLACES][:, 3:6]
    size = midway[:, 2] - _log_scale(midway, perspective[:2], perspective[2:])
    plain = traits[:, list(_STEPS)] / list(_STEPS.values())
    return np.column_stack([size / _SIZE_STEP, plain, traits[:, EDGES] / _EDGES_STEP])


def nearest(points: np.ndarray, examples: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each point's nearest example and its distance, by what is known of both. With none it is infinite."""
    which, distance = np.zeros(len(points), int), np.full(len(points), np.inf)
    known, examples = ~np.isnan(examples), np.nan_to_num(examples)
    terms = np.hstack([known, -2 * examples, examples**2]).T
    for start in range(0, len(points) if len(examples) else 0, _BLOCK):
        block = slice(start, start + _BLOCK)
        values = np.nan_to_num(points[block])
        squares = np.hstack([values**2, values, ~np.isnan(points[block])]) @ terms
        which[block], distance[block] = squares.argmin(1), np.sqrt(squares.min(1).clip(0))
    return which, distance
