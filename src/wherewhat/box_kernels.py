"""Forms of `boxes.overlaps` and `boxes.touches_border` for single boxes, which kernels can call."""

import numpy as np

from wherewhat.compiled import kernel


@kernel
def overlap(a: np.ndarray, b: np.ndarray) -> float:
    shared = max(min(a[2], b[2]) - max(a[0], b[0]), 0) * max(min(a[3], b[3]) - max(a[1], b[1]), 0)
    return shared / ((a[2] - a[0]) * (a[3] - a[1]) + (b[2] - b[0]) * (b[3] - b[1]) - shared + 1e-9)


@kernel
def is_cut(box: np.ndarray, size: tuple[int, int]) -> bool:
    return min(box[0], box[1], size[0] - box[2], size[1] - box[3]) <= 1
