"""What the network looks at: windows around the blobs, each scaled for its place, packed in one picture.

So an object costs the same near and far, and an empty scene costs nothing.
"""

import numpy as np

from wherewhat.compiled import kernel
from wherewhat.detection.network.layers import ALIGNMENT

SIDE = 20.0
"""A usual object's box has this side, if it were square, in the network's pixels."""
MARGIN = 5.0
FINEST_STEP = 0.5
LEAST_SHARE = 0.03
"""A region with less than this share of a usual box is not worth a window."""
MOST_PIXELS = 120_000
"""Past this, as in a crowd or a swarm, every window is made coarser, so that no frame takes long."""
LEFT, TOP, STEP, WIDTH, HEIGHT, X, Y = range(7)
"""Columns of a table of windows: its corner in the frame, the frame's pixels to one of its own, its size,
and its corner in the packed picture."""


@kernel
def plan_windows(regions: np.ndarray, usual: np.ndarray) -> tuple[np.ndarray, int, int]:
    """Windows for `regions` (n, 4), at whose feet objects have the `usual` (n, 2) size; and their extent."""
    boxes, count = np.empty((len(regions), 5)), 0
    for i in range(len(regions)):
        left, top, right, bottom = regions[i]
        wide, tall = usual[i]
        if (right - left) * (bottom - top) >= LEAST_SHARE * wide * tall:
            step = max(np.sqrt(wide * tall) / SIDE, FINEST_STEP)
            # A region may be only the head or the legs of an object.
            across = max(0.6 * (wide - (right - left)), 0) + MARGIN * step
            down = max(0.6 * (tall - (bottom - top)), 0) + MARGIN * step
            boxes[count] = left - across, top - down, right + across, bottom + down, step
            count += 1
    return _packed(_merged(boxes[:count]))


@kernel
def _cost(left: float, top: float, right: float, bottom: float, step: float) -> float:
    return (right - left) * (bottom - top) / step**2


@kernel
def _merged(boxes: np.ndarray) -> np.ndarray:
    """Make one of two windows of like scale wherever that is cheaper."""
    alive = np.ones(len(boxes), np.bool_)
    for i in range(len(boxes)):
        for j in range(i):
            a, b = boxes[i], boxes[j]
            if alive[j] and 0.7 < a[4] / b[4] < 1 / 0.7:
                own, other = _cost(a[0], a[1], a[2], a[3], a[4]), _cost(b[0], b[1], b[2], b[3], b[4])
                step = (own * a[4] + other * b[4]) / (own + other)
                both = min(a[0], b[0]), min(a[1], b[1]), max(a[2], b[2]), max(a[3], b[3]), step
                if _cost(*both) < own + other:
                    a[0], a[1], a[2], a[3], a[4] = both
                    alive[j] = False
    return boxes[alive]


@kernel
def _packed(boxes: np.ndarray) -> tuple[np.ndarray, int, int]:
    """Side by side, and below each other as far as the tallest reaches."""
    windows, pixels = np.zeros((len(boxes), 7)), 0.0
    for box in boxes:
        pixels += _cost(box[0], box[1], box[2], box[3], box[4])
    for i in range(len(boxes)):
        windows[i, STEP] = step = boxes[i, 4] * max(np.sqrt(pixels / MOST_PIXELS), 1)
        for axis in range(2):
            length = ALIGNMENT * np.ceil((boxes[i, axis + 2] - boxes[i, axis]) / step / ALIGNMENT - 0.25)
            windows[i, WIDTH + axis] = length = max(length, ALIGNMENT)
            windows[i, LEFT + axis] = (boxes[i, axis] + boxes[i, axis + 2] - length * step) / 2
    height = windows[:, HEIGHT].max() if len(windows) else 0.0
    x = y = width = 0.0
    for i in np.argsort(-windows[:, WIDTH]):
        if y + windows[i, HEIGHT] > height:
            x, y = width, 0.0
        windows[i, X], windows[i, Y] = x, y
        y, width = y + windows[i, HEIGHT], max(width, x + windows[i, WIDTH])
    return windows, int(width), int(height)


@kernel
def fill_windows(picture: np.ndarray, windows: np.ndarray, packed: np.ndarray) -> None:
    """Average `picture` (channels, h, w) into its `windows` in `packed`. Beyond its border it is 0."""
    height, width = picture.shape[1:]
    for window in windows:
        step, across, down = window[STEP], int(window[WIDTH]), int(window[HEIGHT])
        taps = min(max(int(np.ceil(step)), 2), 4)
        columns = np.floor(window[LEFT] + (np.arange(across * taps) + 0.5) * (step / taps)).astype(np.int32)
        first, last = np.searchsorted(columns, 0), np.searchsorted(columns, width)
        if first == last:
            continue
        left, right, share = columns[first], columns[last - 1] + 1, np.float32(1 / taps**2)
        # One more than is summed, which stays 0 and stands for all that lies outside.
        sums, places = np.zeros(right - left + 1, np.float32), (columns - left).astype(np.uint32)
        places[:first] = places[last:] = right - left
        for channel in range(len(picture)):
            for y in range(down):
                sums[:] = 0
                for tap in range(taps):
                    row = int(np.floor(window[TOP] + (y * taps + tap + 0.5) * (step / taps)))
                    if 0 <= row < height:
                        source = picture[channel, row, left:right]
                        for x in range(len(source)):
                            sums[x] += source[x]
                target = packed[channel, int(window[Y]) + y, int(window[X]) :]
                for x in range(across):
                    total = sums[places[x * taps]] + sums[places[x * taps + 1]]
                    for tap in range(2, taps):
                        total += sums[places[x * taps + tap]]
                    target[x] = total * share
