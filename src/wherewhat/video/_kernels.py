"""What the analysis of every frame needs compiled. Jobs that only show pictures never load this."""

import numpy as np

from wherewhat.compiled import kernel


@kernel
def mix(luma: np.ndarray, blue: np.ndarray, red: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """Planes (3, h, w) uint8 from an affine `matrix` (3, 4) of three planes that are contiguous."""
    planes = np.empty((3, *luma.shape), np.uint8)
    sources = luma.ravel(), blue.ravel(), red.ravel()
    for channel in range(3):
        own, out = sources[channel], planes[channel].ravel()
        of_luma, of_blue, of_red, offset = matrix[channel]
        gain, offset = matrix[channel, channel], offset + np.float32(0.5)
        if abs(of_luma) + abs(of_blue) + abs(of_red) == abs(gain):
            for i in range(len(out)):
                out[i] = _byte(gain * np.float32(own[i]) + offset)
        else:
            y, b, r = sources
            for i in range(len(out)):
                colour = of_blue * np.float32(b[i]) + of_red * np.float32(r[i])
                out[i] = _byte(of_luma * np.float32(y[i]) + colour + offset)
    return planes


@kernel
def _byte(value: np.float32) -> np.int32:
    return np.int32(min(max(value, np.float32(0)), np.float32(255)))


@kernel
def _greatest_step(now: np.ndarray, earlier: np.ndarray) -> np.uint8:
    """Of a whole row, which takes less time than picking pixels from it."""
    most = np.uint8(0)
    for x in range(len(now)):
        most = max(most, np.uint8(max(now[x], earlier[x]) - min(now[x], earlier[x])))
    return most


@kernel
def any_block_differs(now: np.ndarray, earlier: np.ndarray, side: int, step: int, level: float) -> bool:
    """Whether the mean of a block of `side` x `side` pixels differs by more than `level`.

    Blocks lie `step` apart, staggered from row to row. Only those whose middle pixel differs are summed.
    """
    height, width = now.shape
    least, half = int(level), side // 2
    for row, y in enumerate(range(0, height - side + 1, step)):
        middle = np.uint64(y + half)
        if _greatest_step(now[middle], earlier[middle]) <= least:
            continue
        for x in range(row % 2 * (step // 2), width - side + 1, step):
            at = np.uint64(x + half)
            if abs(np.int32(now[middle, at]) - np.int32(earlier[middle, at])) > least:
                total = np.int64(0)
                for down in range(y, y + side):
                    for across in range(x, x + side):
                        total += np.int32(now[down, across]) - np.int32(earlier[down, across])
                if abs(total) > level * side * side:
                    return True
    return False
