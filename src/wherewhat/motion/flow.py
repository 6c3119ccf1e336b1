"""Dense optical flow, and the part of it that the camera's own motion explains."""

import cv2
import numpy as np

_GRID_POINTS = 1500
_LEAST_SIDE = 32


def optical_flow(luma: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Where each pixel of `luma` (h, w) uint8 lies in `other`: (h, w, 2) float32 steps, across and down."""
    height, width = luma.shape
    # DIS needs room for its patches on a coarser level.
    padding = 0, max(_LEAST_SIDE - height, 0), 0, max(_LEAST_SIDE - width, 0), cv2.BORDER_REPLICATE
    first, second = (cv2.copyMakeBorder(picture, *padding) for picture in (luma, other))
    search = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)
    return search.calc(first, second, None)[:height, :width]  # type: ignore[call-overload]


def pulled_back(other: np.ndarray, flow: np.ndarray) -> np.ndarray:
    """`other` (h, w), moved onto the pixels of the picture from which `flow` starts."""
    height, width = other.shape
    across, down = np.arange(width, dtype=np.float32), np.arange(height, dtype=np.float32)[:, None]
    places = flow[..., 0] + across, flow[..., 1] + down
    return cv2.remap(other, *places, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def camera_flow(flow: np.ndarray, trust: np.ndarray) -> np.ndarray:
    """The quadratic field, (h, w, 2), that most of `flow` follows. `trust` (h, w) weighs its pixels.

    It covers pan, tilt, roll and zoom, and travel past a scene whose depth changes smoothly.
    """
    height, width = trust.shape
    step = max(int((trust.size / _GRID_POINTS) ** 0.5), 1)
    grid = np.s_[step // 2 :: step, step // 2 :: step]
    y, x = np.meshgrid(*(np.linspace(-1, 1, n, dtype=np.float32) for n in (height, width)), indexing="ij")
    terms = np.stack([np.ones_like(x), x, y, x * x, x * y, y * y], -1)
    design, steps, weights = terms[grid].reshape(-1, 6), flow[grid].reshape(-1, 2), trust[grid].ravel() + 1e-3
    fitted = np.quantile(steps, 0.5, 0, weights=weights, method="inverted_cdf")
    # The bends come last, or they would wrap themselves around a large object.
    for count in (3, 3, 3, 3, 6, 6, 6):
        misses = ((steps - fitted) ** 2).sum(1)
        weighted = design[:, :count].T * weights / (1 + misses / (2 * np.median(misses) + 1e-3)) ** 2
        factors = np.linalg.solve(weighted @ design[:, :count] + 1e-6 * np.eye(count), weighted @ steps)
        fitted = design[:, :count] @ factors
    return terms @ factors.astype(np.float32)
