"""Following the camera's exposure and white balance."""

from functools import cache

import numpy as np

from wherewhat.compiled import kernel

_GRID_POINTS = 800
_MOST_MISS = 6.0


def fit_light(planes: np.ndarray, picture: np.ndarray, hidden: np.ndarray) -> np.ndarray:
    """Gain and offset of each channel, (3, 2), that turn `picture` into `planes`.

    Pixels set in `hidden` (h, w) are left out, unless they are nearly all there is.
    """
    grid = _grid(hidden.shape)
    free = grid[hidden.ravel().take(grid) == 0]
    free = free if len(free) >= 0.3 * len(grid) else grid
    before, after = (
        picture.reshape(3, -1).take(free, 1),
        planes.reshape(3, -1).take(free, 1).astype(np.float32),
    )
    exposure = _middle((after[0] + 4) / (before[0] + 4))
    misses = after - exposure * before
    offsets = _middle(misses) * np.array([0, 1, 1], np.float32)
    return _fit_lines(before, after, float(exposure), offsets, 1 + _middle(np.abs(misses - offsets[:, None])))


def light_error(planes: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """By how much each channel lies above what is `expected`, (3,). Objects have little say in it."""
    return _mean_misses(planes, expected, _grid(planes.shape[1:]))


@kernel
def _mean_misses(planes: np.ndarray, expected: np.ndarray, grid: np.ndarray) -> np.ndarray:
    means = np.zeros(3)
    for channel in range(3):
        now, old = planes[channel].ravel(), expected[channel].ravel()
        for i in grid:
            means[channel] += min(max(now[i] - old[i], -_MOST_MISS), _MOST_MISS) / len(grid)
    return means


@cache
def _grid(shape: tuple[int, int]) -> np.ndarray:
    step = max(int((shape[0] * shape[1] / _GRID_POINTS) ** 0.5), 1)
    return np.arange(shape[0] * shape[1]).reshape(shape)[step // 2 :: step, step // 2 :: step].ravel()


def _middle(values: np.ndarray) -> np.ndarray:
    """The median along the last axis, without the overhead of `np.median`."""
    return np.sort(values)[..., values.shape[-1] // 2]


@kernel
def _fit_lines(
    before: np.ndarray, after: np.ndarray, exposure: float, offsets: np.ndarray, spreads: np.ndarray
) -> np.ndarray:
    """Reweighted least squares from a median start, so that objects do not pull the line."""
    lines = np.empty((3, 2), np.float32)
    for channel in range(3):
        x, y = before[channel], after[channel]
        gain, offset = exposure, float(offsets[channel])
        # A flat scene says nothing about the slope, so it leans towards the change of exposure.
        stiffness = 16.0 if channel == 0 else 1.0
        for _ in range(4):
            total, sum_x, sum_y, sum_xx, sum_xy = 1e-6, 0.0, 0.0, 0.0, 0.0
            for i in range(len(x)):
                miss = (y[i] - gain * x[i] - offset) / (3 * spreads[channel])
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
def rounded(picture: np.ndarray) -> np.ndarray:
    """A relit `picture` as uint8, which is a quarter as much to read."""
    levels = np.empty(picture.shape, np.uint8)
    source, target = picture.ravel(), levels.ravel()
    for i in range(len(source)):
        target[i] = np.int32(source[i] + np.float32(0.5))
    return levels


@kernel
def _relight(picture: np.ndarray, light: np.ndarray, out: np.ndarray) -> None:
    for channel in range(3):
        gain, offset = light[channel]
        source, target = picture[channel], out[channel]
        for i in range(len(source)):
            target[i] = min(max(source[i] * gain + offset, np.float32(0)), np.float32(255))
