"""How solid the thing in a box looks, beside an insect at the lens, a streak of rain or a patch of light."""

import numpy as np

from wherewhat.compiled import kernel
from wherewhat.motion.cues import BLACK

STRENGTH, FOCUS, CRISPNESS, DETAIL, BULK, GLOW, TRANSPARENCY = range(7)
"""Logs of: its difference from the empty scene; its steepest slopes and its sharpest bends, as shares of
that; how often its brightness rises and falls; its thickness as a share of its box. Then whether it only
brightens, 0..1, and how well its fine texture agrees with the ground's, -1..1."""
TRAITS = 7

BURNT_OUT = 245
"""Clipping at white gives even a blur a steep rim, so pixels beside it say nothing of focus."""
RIPPLE = 3.0
"""This many times the edge cue's noise is the ground's own unrest, and no edge of an object."""
_MARGIN = 3


@kernel
def measure_traits(
    luma: np.ndarray, ground: np.ndarray, edge_noise: np.ndarray, mask: np.ndarray, xyxy: np.ndarray
) -> np.ndarray:
    """(n, TRAITS) of the moving pixels in each box. All pictures are (h, w); `ground` is the empty scene."""
    height, width = mask.shape
    traits = np.zeros((len(xyxy), TRAITS), np.float32)
    for box in range(len(xyxy)):
        left, top = max(int(xyxy[box, 0]) - _MARGIN, 1), max(int(xyxy[box, 1]) - _MARGIN, 1)
        right = max(min(int(xyxy[box, 2]) + _MARGIN, width - 1), left)
        bottom = max(min(int(xyxy[box, 3]) + _MARGIN, height - 1), top)
        # Cubes over squares make a mean in which the greatest values count most.
        cubes, squares = np.zeros(3), np.ones(3)
        row_peaks, column_peaks = np.zeros(bottom - top), np.zeros(right - left)
        area = rim = swings = brighter = changed = alike = 0.0
        new_texture = old_texture = 1e-3
        for y in range(top, bottom):
            for x in range(left, right):
                if not (mask[y, x] or mask[y - 1, x] or mask[y + 1, x] or mask[y, x - 1] or mask[y, x + 1]):
                    continue
                now, across, down, bend_across, bend_down, brightest = _surface(luma, y, x)
                was, old_across, old_down, old_bend_across, old_bend_down, _ = _surface(ground, y, x)
                ratio = (now + BLACK) / (was + BLACK)
                unrest = RIPPLE * edge_noise[y, x] * min(ratio, 1.0) ** 2
                across, down = _own(across, down, old_across, old_down, ratio, unrest)
                swings += abs(across) + abs(down)
                if brightest < BURNT_OUT:
                    _add(cubes, squares, FOCUS, across, down)
                    first, second = _own(
                        bend_across, bend_down, old_bend_across, old_bend_down, ratio, unrest
                    )
                    _add(cubes, squares, CRISPNESS, first, second)
                if not mask[y, x]:
                    rim += 1
                    continue
                step = abs(now - was)
                _add(cubes, squares, STRENGTH, step, 0.0)
                area, brighter, changed = area + 1, brighter + now - was, changed + step
                row_peaks[y - top] = max(row_peaks[y - top], step)
                column_peaks[x - left] = max(column_peaks[x - left], step)
                new, old = bend_across**2 + bend_down**2, old_bend_across**2 + old_bend_down**2
                weight = 1 / (new + old + 16)
                alike += weight * (bend_across * old_bend_across + bend_down * old_bend_down)
                new_texture, old_texture = new_texture + weight * new, old_texture + weight * old
        for trait in range(3):
            traits[box, trait] = np.log(cubes[trait] / squares[trait] + 0.3)
        traits[box, FOCUS : CRISPNESS + 1] -= traits[box, STRENGTH]
        # A single hump rises and falls once in each row and column, which makes this ratio 1.
        traits[box, DETAIL] = np.log(swings / (4 * (row_peaks.sum() + column_peaks.sum()) + 1) + 0.1)
        side = np.sqrt((xyxy[box, 2] - xyxy[box, 0]) * (xyxy[box, 3] - xyxy[box, 1])) + 1
        traits[box, BULK] = np.log(min(4 * area / (rim + 1) / side, 1.0) + 0.05)
        traits[box, GLOW] = max(10 * brighter / (changed + 1e-3) - 9, 0)
        traits[box, TRANSPARENCY] = alike / np.sqrt(new_texture * old_texture)
    return traits


@kernel
def _surface(picture: np.ndarray, y: int, x: int) -> tuple[float, float, float, float, float, float]:
    """A pixel, its slope and its bend both across and down, and its brightest neighbour."""
    middle, left, right = (
        np.float64(picture[y, x]),
        np.float64(picture[y, x - 1]),
        np.float64(picture[y, x + 1]),
    )
    above, below = np.float64(picture[y - 1, x]), np.float64(picture[y + 1, x])
    bends = left + right - 2 * middle, above + below - 2 * middle
    return middle, right - left, below - above, bends[0], bends[1], max(middle, left, right, above, below)


@kernel
def _own(
    across: float, down: float, old_across: float, old_down: float, ratio: float, unrest: float
) -> tuple[float, float]:
    """What is left of a slope or bend without the ground's, however that is dimmed, lit or rippling."""
    through = (across * old_across + down * old_down) / (old_across**2 + old_down**2 + 1e-3)
    through = min(max(through, 0.0), max(ratio, 1.0))
    across, down = across - through * old_across, down - through * old_down
    share = np.sqrt(max(1 - unrest / (across**2 + down**2 + 1e-6), 0.0))
    return share * across, share * down


@kernel
def _add(cubes: np.ndarray, squares: np.ndarray, trait: int, across: float, down: float) -> None:
    square = across**2 + down**2
    squares[trait] += square
    cubes[trait] += square * np.sqrt(square)
