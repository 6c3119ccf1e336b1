"""Following the camera's exposure and white balance."""

import numpy as np

from wherewhat.compiled import kernel

_GRID_POINTS = 1500


def fit_light(planes: np.ndarray, picture: np.ndarray, hidden: np.ndarray) -> np.ndarray:
    """Gain and offset of each channel, (3, 2), that turn `picture` into `planes`.

    Pixels set in `hidden` (h, w) are left out, unless they are nearly all there is.
    """
    step = max(int((hidden.size / _GRID_POINTS) ** 0.5), 1)
    grid = np.s_[..., step // 2 :: step, step // 2 :: step]
    free = hidden[grid] == 0
    if free.mean() < 0.3:
        free[:] = True
    return _fit_lines(picture[grid][:, free].copy(), planes[grid][:, free].astype(np.float32, order="C"))


@kernel
def _fit_lines(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """Reweighted least squares from a median start, so that objects do not pull the line."""
    lines = np.empty((3, 2), np.float32)
    count = before.shape[1]
    exposure = np.median((after[0] + 4) / (before[0] + 4))
    for channel in range(3):
        x, y = before[channel], after[channel]
        gain = exposure
        offset = np.median(y - gain * x) if channel else 0.0
        # A flat scene says nothing about the slope, so it leans towards the change of exposure.
        stiffness = 16.0 if channel == 0 else 1.0
        spread = 1.0 + np.median(np.abs(y - gain * x - offset))
        for _ in range(4):
            total, sum_x, sum_y, sum_xx, sum_xy = 1e-6, 0.0, 0.0, 0.0, 0.0
            for i in range(count):
                miss = (y[i] - gain * x[i] - offset) / (3 * spread)
                weight = 1 / (1 + miss * miss) ** 2 * (y[i] < 253)
                total += weight
                sum_x += weight * x[i]
                sum_y += weight * y[i]
                sum_xx += weight * x[i] * x[i]
                sum_xy += weight * x[i] * y[i]
            mean_x, mean_y = sum_x / total, sum_y / total
            covariance = sum_xy / total - mean_x * mean_y
            gain = (covariance + stiffness * exposure) / (sum_xx / total - mean_x * mean_x + stiffness)
            offset = mean_y - gain * mean_x
        lines[channel, 0], lines[channel, 1] = gain, offset
    return lines


def relight(picture: np.ndarray, light: np.ndarray, out: np.ndarray | None = None) -> np.ndarray:
    """`picture` as the camera would now show it, (3, h, w) float32."""
    out = np.empty_like(picture) if out is None else out
    _relight(picture.reshape(3, -1), light, out.reshape(3, -1))
    return out


@kernel
def _relight(picture: np.ndarray, light: np.ndarray, out: np.ndarray) -> None:
    for channel in range(3):
        gain, offset = light[channel]
        source, target = picture[channel], out[channel]
        for i in range(len(source)):
            target[i] = min(max(source[i] * gain + offset, np.float32(0)), np.float32(255))
