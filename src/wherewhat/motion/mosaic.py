"""The parts of a frame that stir, set side by side in one small picture, so that the rest costs nothing."""

import numpy as np

from wherewhat.compiled import kernel
from wherewhat.motion.cues import COLOUR, INTENSITY

CELL = 4
LEAST_HITS = 2
"""A cell stirs if this many pixels in its even rows reach the least level at which a cue can fire."""
MARGIN = 6
"""Around such cells: room for an object's faint rim, and for the filters."""
MOST_WINDOWS, MOST_SHARE = 48, 0.6
"""Past these, cutting costs more than it saves."""
LEFT, TOP, RIGHT, BOTTOM, X, Y = range(6)
"""Columns of a table of windows: a box in the frame, which may hang over, and its corner in the mosaic."""


class Mosaic:
    """Windows around what differs from `expected` (uint8) by the cues' `floors`, or else the whole frame.

    Attributes
    ----------
    is_empty, is_whole : whether nothing stirs, or too much.
    """

    def __init__(self, planes: np.ndarray, expected: np.ndarray, floors: np.ndarray) -> None:
        self._frame = planes.shape[1:]
        self._windows, self._shape = _arrange(_enclose(_stirring_cells(planes, expected, floors)))
        self.is_empty = not len(self._windows)
        self.is_whole = (
            len(self._windows) > MOST_WINDOWS or self._shape[0] * self._shape[1] > MOST_SHARE * planes[0].size
        )

    def cut(self, layers: np.ndarray) -> np.ndarray:
        """The mosaic of `layers` (c, h, w). Beyond the frame its border goes on; between windows is 0."""
        return layers if self.is_whole else _cut(layers, self._windows, self._shape)

    def paste(self, plane: np.ndarray) -> np.ndarray:
        """A `plane` of the mosaic back in the frame, with 0 outside the windows."""
        return plane if self.is_whole else _paste(plane, self._windows, self._frame)


@kernel
def _stirring_cells(planes: np.ndarray, expected: np.ndarray, floors: np.ndarray) -> np.ndarray:
    height, width = planes.shape[1:]
    cells = np.empty((-(-height // CELL), -(-width // CELL)), np.bool_)
    hits = np.zeros(cells.shape[1] * CELL, np.int32)
    # Half a level is what rounding `expected` may hide.
    least_luma, least_colour = np.float32(floors[INTENSITY] - 0.5), np.float32((floors[COLOUR] - 0.7) ** 2)
    for row in range(len(cells)):
        hits[:] = 0
        for y in range(row * CELL, min((row + 1) * CELL, height), 2):
            for x in range(width):
                luma = np.float32(planes[0, y, x]) - np.float32(expected[0, y, x])
                blue = np.float32(planes[1, y, x]) - np.float32(expected[1, y, x])
                red = np.float32(planes[2, y, x]) - np.float32(expected[2, y, x])
                hits[x] += (abs(luma) > least_luma) | (blue * blue + red * red > least_colour)
        for column in range(cells.shape[1]):
            total = 0
            for x in range(CELL):
                total += hits[column * CELL + x]
            cells[row, column] = total >= LEAST_HITS
    return cells


@kernel
def _enclose(cells: np.ndarray) -> np.ndarray:
    """Windows that hold every cell with its margin, and do not overlap. It stops at one too many."""
    windows, count = np.zeros((MOST_WINDOWS + 1, 6), np.int64), 0
    for row in range(cells.shape[0]):
        for column in range(cells.shape[1]):
            if not cells[row, column] or count > MOST_WINDOWS:
                continue
            left, top = column * CELL - MARGIN, row * CELL - MARGIN
            right, bottom = left + CELL + 2 * MARGIN, top + CELL + 2 * MARGIN
            i = count - 1
            while i >= 0:
                across = windows[i, LEFT] < right and left < windows[i, RIGHT]
                if across and windows[i, TOP] < bottom and top < windows[i, BOTTOM]:
                    left, top = min(left, windows[i, LEFT]), min(top, windows[i, TOP])
                    right, bottom = max(right, windows[i, RIGHT]), max(bottom, windows[i, BOTTOM])
                    count -= 1
                    for side in range(4):
                        windows[i, side] = windows[count, side]
                    i = count  # Having grown, it may reach those already passed.
                i -= 1
            windows[count, LEFT], windows[count, TOP] = left, top
            windows[count, RIGHT], windows[count, BOTTOM] = right, bottom
            count += 1
    return windows[:count]


@kernel
def _arrange(windows: np.ndarray) -> tuple[np.ndarray, tuple[int, int]]:
    """Stack the windows in columns as tall as the tallest, widest first. Also gives the mosaic's shape."""
    height = width = y = x = 0
    for window in windows:
        height = max(height, window[BOTTOM] - window[TOP])
    placed = np.zeros(len(windows), np.bool_)
    for _ in range(len(windows)):
        best, widest, fits = 0, -1, False
        for i, window in enumerate(windows):
            room = y + window[BOTTOM] - window[TOP] <= height
            if not placed[i] and (room, window[RIGHT] - window[LEFT]) > (fits, widest):
                best, widest, fits = i, window[RIGHT] - window[LEFT], room
        if not fits:
            x, y = width, 0
        windows[best, X], windows[best, Y], placed[best] = x, y, True
        width, y = max(width, x + widest), y + windows[best, BOTTOM] - windows[best, TOP]
    return windows, (height, width)


@kernel
def _cut(layers: np.ndarray, windows: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    height, width = layers.shape[1:]
    mosaic = np.zeros((len(layers), *shape), layers.dtype)
    for layer in range(len(layers)):
        for left, top, right, bottom, x, y in windows:
            first, last = max(left, 0), min(right, width)
            source, target = np.uint64(first), np.uint64(x + first - left)
            for down in range(bottom - top):
                row = min(max(top + down, 0), height - 1)
                for k in range(np.uint64(last - first)):
                    mosaic[layer, y + down, target + k] = layers[layer, row, source + k]
                for across in range(first - left):
                    mosaic[layer, y + down, x + across] = layers[layer, row, 0]
                for across in range(last - left, right - left):
                    mosaic[layer, y + down, x + across] = layers[layer, row, width - 1]
    return mosaic


@kernel
def _paste(plane: np.ndarray, windows: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    frame = np.zeros(shape, plane.dtype)
    for left, top, right, bottom, x, y in windows:
        first, last = max(left, 0), min(right, shape[1])
        source, target = np.uint64(x + first - left), np.uint64(first)
        for row in range(max(top, 0), min(bottom, shape[0])):
            for k in range(np.uint64(last - first)):
                frame[row, target + k] = plane[y + row - top, source + k]
    return frame
