"""Initialisation (section 3.1 of the paper): how many components, of what shape, facing which way."""

import numpy as np
from scipy.ndimage import gaussian_filter1d, maximum_filter1d

from wherewhat.boxes import areas, sizes
from wherewhat.detection.component import Component
from wherewhat.detection.prior import REACHED_SHARE, fit_sizes, long_side
from wherewhat.detection.settings import Settings

LEAST_SHARE = 0.1
MOST_COMPONENTS = 4
REACH = 0.3
"""A box belongs to a peak whose log aspect ratio is within this of its own."""
SMOOTHING = 0.12
SMALLEST_CELL = 4.0
FEWEST_CELLS, MOST_CELLS = 14, 24
_BIN = 0.025


def aspect_peaks(xyxy: np.ndarray, count: int | None = None) -> np.ndarray:
    """Log aspect ratios of the components, commonest first.

    They are the peaks of the smoothed histogram that gather enough boxes or, given a `count`,
    the middles of that many equal shares of the boxes.
    """
    aspects = _log_aspects(xyxy)
    if count is not None:
        return np.quantile(aspects, (np.arange(count) + 0.5) / count)
    edges = np.arange(-3.5, 3.5, _BIN)
    density = gaussian_filter1d(np.histogram(aspects.clip(-3, 3), edges)[0].astype(float), SMOOTHING / _BIN)
    highest_around = maximum_filter1d(density, 2 * round(REACH / _BIN) - 1)
    found = np.flatnonzero((density == highest_around) & (density > np.roll(density, 1)))
    peaks = edges[found[np.argsort(-density[found])]] + _BIN / 2
    shares = np.bincount(_nearest(aspects, peaks) + 1, minlength=len(peaks) + 1)[1:] / len(aspects)
    return peaks[shares >= min(LEAST_SHARE, shares.max())][:MOST_COMPONENTS]


def initial_components(xyxy: np.ndarray, settings: Settings, random: np.random.Generator) -> list[Component]:
    """Blank templates for these boxes, each small enough to reach 90% of its own."""
    peaks, aspects = aspect_peaks(xyxy, settings.components), _log_aspects(xyxy)
    components = []
    for peak in peaks:
        distance = np.abs(aspects - peak)
        own = xyxy[distance <= max(REACH, distance.min())]
        cells = np.clip(
            np.quantile(areas(own), 1 - REACHED_SHARE) / SMALLEST_CELL**2, FEWEST_CELLS, MOST_CELLS
        )
        extent = np.sqrt(cells * np.exp([peak, -peak])).astype(np.float32)
        columns, rows = (max(round(side), 1) + 1 for side in extent.tolist())
        prior = fit_sizes(own, sizes(own)[:, long_side(extent)], settings.size_prior, random)
        blank = np.zeros(Component.length(rows, columns), np.float32)
        components.append(Component(rows, columns, extent, prior, blank, np.zeros((0, 4), np.float32)))
    return components


def face_one_way(features: np.ndarray, mirror_order: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Mirror rows of `features` in place while that lowers their variance; return which were."""
    total, mirrored = features.sum(0, dtype=np.float64), np.zeros(len(features), bool)
    changed = True
    while changed:
        changed = False
        for row in random.permutation(len(features)):
            # Mirroring keeps a row's length, so the variance falls just when the sum grows longer.
            turn = features[row, mirror_order].astype(np.float64) - features[row]
            if turn @ (total - features[row]) > 1e-6:
                features[row] = features[row, mirror_order]
                total += turn
                mirrored[row], changed = not mirrored[row], True
    return mirrored


def _log_aspects(xyxy: np.ndarray) -> np.ndarray:
    width, height = sizes(xyxy).T
    return np.log(width / height)


def _nearest(aspects: np.ndarray, peaks: np.ndarray) -> np.ndarray:
    distance = np.abs(aspects[:, None] - peaks)
    return np.where(distance.min(1) <= REACH, distance.argmin(1), -1)
