"""Choosing where to look: root positions near given regions, at the sizes that the prior allows."""

import numpy as np

from wherewhat.compiled import kernel
from wherewhat.detection.prior import surprise

REGION, LEVEL, COMPONENT, ROW, COLUMN = range(5)
"""Columns of a table of places. Row and column are those of the window's first root cell."""

DEVIATIONS = 2.3
FINEST_CELL = 2.0
LEAST_INSIDE = 0.35
"""The share of a box that must lie in the picture."""


@kernel
def find_places(
    regions: np.ndarray,
    windows: np.ndarray,
    extents: np.ndarray,
    measured: np.ndarray,
    priors: np.ndarray,
    levels_per_octave: int,
    covered: np.ndarray,
    least_fill: float,
) -> tuple[np.ndarray, np.ndarray]:
    """Places (n, 5) whose box is centred in one of `regions` (r, 4), and those boxes (n, 4).

    For each component, `windows` holds rows and columns, `extents` the box in cells and `measured`
    the side in cells that `priors` speaks of. `covered` is the integral image of the motion mask,
    of which a box must hold `least_fill`. Places come in order of region, level and component.
    """
    height, width = covered.shape[0] - 1, covered.shape[1] - 1
    lowest = np.floor(np.log2(np.maximum(priors[:, 4] / measured, FINEST_CELL)) * levels_per_octave)
    highest = np.ceil(np.log2(priors[:, 5] / measured) * levels_per_octave)
    slack = 0.5 * np.log(2) / levels_per_octave
    # Numba cannot make an array of an empty list, so each starts with a row that is dropped.
    places, boxes = [(0, 0, 0, 0, 0)], [(0.0, 0.0, 0.0, 0.0)]
    for region in range(len(regions)):
        left, top, right, bottom = regions[region]
        for level in range(int(lowest.min()), int(highest.max()) + 1):
            cell = 2 ** (level / levels_per_octave)
            for component in range(len(windows)):
                if not lowest[component] <= level <= highest[component]:
                    continue
                rows, columns = windows[component]
                wide, tall = extents[component, 0] * cell / 2, extents[component, 1] * cell / 2
                prior = priors[component]
                allowed = max(DEVIATIONS, 1.01 * slack / prior[3])
                for row in _centred(top, bottom, height, tall, cell, rows):
                    y = (row + rows / 2) * cell
                    y0, y1 = int(max(y - tall, 0)), int(min(y + tall + 1, height))
                    for column in _centred(left, right, width, wide, cell, columns):
                        x = (column + columns / 2) * cell
                        x0, x1 = int(max(x - wide, 0)), int(min(x + wide + 1, width))
                        inside = max(x1 - x0, 0) * max(y1 - y0, 0)
                        if inside < LEAST_INSIDE * 4 * wide * tall:
                            continue
                        fill = covered[y1, x1] - covered[y0, x1] - covered[y1, x0] + covered[y0, x0]
                        if fill < 255 * least_fill * inside:
                            continue
                        if abs(surprise(prior, x, y + tall, measured[component] * cell)) <= allowed:
                            places.append((region, level, component, row, column))
                            boxes.append((x - wide, y - tall, x + wide, y + tall))
    return np.array(places)[1:], np.array(boxes)[1:].astype(np.float32)


@kernel
def _centred(low: float, high: float, limit: int, half: float, cell: float, cells: int) -> range:
    """First cells of the windows centred from `low` to `high`, less what would only hang over."""
    margin = min(0.5 * half, max((high - low) / 2 - cell, 0))
    low = -0.3 * half if low <= 1 else low + margin
    high = limit + 0.3 * half if high >= limit - 1 else high - margin
    return range(int(np.ceil(low / cell - cells / 2)), int(np.floor(high / cell - cells / 2)) + 1)
