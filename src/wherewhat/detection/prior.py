"""The size that an object has at each place, which a fixed camera keeps."""

import numpy as np

from wherewhat.compiled import kernel

REACHED_SHARE = 0.9
"""Templates, and without a prior the smallest size searched, reach this share of the labels."""
_TRIALS = 300
_CLOSE = 0.12
_DEEPEST = 0.3
_LEAST_SPREAD, _MOST_SPREAD = 0.08, 0.3


def fit_sizes(xyxy: np.ndarray, size: np.ndarray, by_place: bool, random: np.random.Generator) -> np.ndarray:
    """Return (a, b, c, spread, least, most): the `size` at foot point x, y is a + b x + c y.

    That is exact for objects of one size on flat ground. `spread` is the deviation of log size
    about it, and `least` and `most` bound the sizes that are searched at all.
    """
    least, most = np.quantile(size, [0.02, 0.98]) * [0.75, 1.5]
    least = max(least, _DEEPEST * np.median(size))
    if not by_place:
        return np.array(
            [np.median(size), 0, 0, np.inf, np.quantile(size, 1 - REACHED_SHARE), most], np.float32
        )
    design = np.c_[np.ones(len(xyxy)), (xyxy[:, 0] + xyxy[:, 2]) / 2, xyxy[:, 3]].astype(np.float64)

    def misses(plane: np.ndarray) -> np.ndarray:
        return np.log(np.maximum(design @ plane, least) / size)

    def fitted(rows: np.ndarray, weights: np.ndarray) -> np.ndarray:
        # Slopes are damped, the sideways one most, so a single path does not tilt the plane.
        weighted = design[rows] * (weights / size[rows] ** 2)[:, None]
        damping = np.diag([1e-9, 0.3, 0.003]) * weights.sum()
        return np.linalg.solve(weighted.T @ design[rows] + damping, weighted.T @ size[rows])

    trials = [fitted(random.integers(len(size), size=3), np.ones(3)) for _ in range(_TRIALS)]
    plane = min(trials, key=lambda plane: np.minimum(misses(plane) ** 2, (2 * _CLOSE) ** 2).sum())
    for _ in range(5):
        plane = fitted(np.arange(len(size)), 1 / (1 + (misses(plane) / _CLOSE) ** 2) ** 2)
    spread = np.clip(1.48 * np.median(np.abs(misses(plane))), _LEAST_SPREAD, _MOST_SPREAD)
    fitting = size[np.abs(misses(plane)) <= max(2.5 * spread, np.abs(misses(plane)).min())]
    return np.array([*plane, spread, 0.6 * np.quantile(fitting, 0.05), 2 * fitting.max()], np.float32)


@kernel
def surprise(sizes: np.ndarray, x: float, bottom: float, size: float) -> float:
    """How many deviations `size` lies above the prior at that foot point."""
    return np.log(size / max(sizes[0] + sizes[1] * x + sizes[2] * bottom, sizes[4])) / sizes[3]


@kernel
def usual_areas(xyxy: np.ndarray, priors: np.ndarray, extents: np.ndarray) -> np.ndarray:
    """The area that each component's box would have at the foot of each box, (boxes, components)."""
    usual = np.empty((len(xyxy), len(priors)))
    for i, box in enumerate(xyxy):
        for c, prior in enumerate(priors):
            side = min(
                max(prior[0] + prior[1] * (box[0] + box[2]) / 2 + prior[2] * box[3], prior[4]), prior[5]
            )
            usual[i, c] = (side / extents[c, long_side(extents[c])]) ** 2 * extents[c, 0] * extents[c, 1]
    return usual


@kernel
def long_side(extent: np.ndarray) -> int:
    """Which side, 0 for width, measures a component's size. Strides and crowding alter it least."""
    return int(extent[1] >= 0.8 * extent[0])
