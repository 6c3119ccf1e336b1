"""How an object looks, in a few numbers that tell it from its neighbours."""

import numpy as np

from wherewhat.compiled import kernel

BANDS = 5
LOOK_SIZE = 3 * BANDS


@kernel
def describe(planes: np.ndarray, mask: np.ndarray, xyxy: np.ndarray) -> np.ndarray:
    """Mean brightness and colour of each box's moving pixels, band by band: (n, LOOK_SIZE).

    The units make the root mean square difference between two views of one object about 1.
    """
    height, width = mask.shape
    looks = np.zeros((len(xyxy), BANDS, 3), np.float32)
    across, down = 8, 4
    for box in range(len(xyxy)):
        left, top, right, bottom = xyxy[box]
        for band in range(BANDS):
            total, look = 0.0, looks[box, band]
            for row in range(band * down, (band + 1) * down):
                y = min(max(int(top + (row + 0.5) / (BANDS * down) * (bottom - top)), 0), height - 1)
                for column in range(across):
                    along = (column + 0.5) / across
                    x = min(max(int(left + along * (right - left)), 0), width - 1)
                    # The sides of a box are the likeliest to show a neighbour.
                    weight = along * (1 - along) * (1.0 if mask[y, x] else 0.02)
                    total += weight
                    look[0] += weight * np.sqrt(np.float32(planes[0, y, x])) / 1.2
                    look[1] += weight * (planes[1, y, x] - 128.0) / 4
                    look[2] += weight * (planes[2, y, x] - 128.0) / 4
            look /= total
    return looks.reshape(-1, LOOK_SIZE)


@kernel
def unlikeness(first: np.ndarray, second: np.ndarray) -> float:
    """Mean square difference of two looks."""
    total = 0.0
    for i in range(len(first)):
        total += (first[i] - second[i]) ** 2
    return total / len(first)
