"""Running the network in ONNX Runtime, and reading boxes from its cells."""

from functools import cached_property
from typing import Any

import numpy as np

from wherewhat.boxes import sizes
from wherewhat.compiled import kernel
from wherewhat.detection.component import Component
from wherewhat.detection.finder import Finder, best_first
from wherewhat.detection.network.layers import STRIDE
from wherewhat.detection.network.windows import (
    HEIGHT,
    LEFT,
    SIDE,
    STEP,
    TOP,
    WIDTH,
    X,
    Y,
    fill_windows,
    plan_windows,
)
from wherewhat.detection.settings import Settings

LEAST_LOG_ODDS = -3.0
OFFSET_PIXELS = 8.0
"""The unit in which a cell says where its object's centre lies."""


class Network(Finder):
    """`weights` are each layer's filters (outputs, inputs, side, side) and biases in turn."""

    def __init__(self, components: list[Component], settings: Settings, weights: list[np.ndarray]) -> None:
        super().__init__(components, settings)
        self.weights = weights

    def propose(self, picture: np.ndarray, regions: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        windows, width, height = plan_windows(regions, self.usual_sizes(regions))
        if not len(windows):
            return regions[:0], np.zeros(0, np.float32), np.zeros(0, int)
        packed = np.zeros((1, len(picture), height, width), np.float32)
        fill_windows(picture, windows, packed[0])
        boxes, odds = read_cells(self._session.run(None, {"evidence": packed})[0][0], windows)
        best = best_first(margins := odds / np.float32(-LEAST_LOG_ODDS))
        aspects = np.divide(*sizes(boxes[best]).T)[:, None] / np.divide(*self.extents.T)
        return boxes[best], margins[best], np.abs(np.log(aspects)).argmin(1)

    def usual_sizes(self, xyxy: np.ndarray) -> np.ndarray:
        """The width and height, (n, 2), that the commonest kind of object has at the foot of each box."""
        return np.sqrt(self.usual_areas(xyxy)[:, :1] * (self.extents[0] / self.extents[0, ::-1]))

    @cached_property
    def _session(self) -> Any:
        import onnxruntime

        from wherewhat.detection.network.graph import onnx_bytes

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.enable_mem_pattern = False  # It would keep a plan for every size of picture.
        return onnxruntime.InferenceSession(onnx_bytes(self.weights), options, ["CPUExecutionProvider"])


@kernel
def read_cells(cells: np.ndarray, windows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A box in the frame for each cell that may be an object's centre, and its log odds."""
    found, count = np.empty((cells[0].size, 5), np.float32), 0
    for window in windows:
        step, top, left = window[STEP], int(window[Y]) // STRIDE, int(window[X]) // STRIDE
        # The outermost cells see the neighbouring windows.
        for row in range(1, int(window[HEIGHT]) // STRIDE - 1):
            for column in range(1, int(window[WIDTH]) // STRIDE - 1):
                if cells[0, top + row, left + column] > LEAST_LOG_ODDS:
                    odds, across, down, wide, tall = cells[:, top + row, left + column]
                    x = window[LEFT] + step * ((column + 0.5) * STRIDE + across * OFFSET_PIXELS)
                    y = window[TOP] + step * ((row + 0.5) * STRIDE + down * OFFSET_PIXELS)
                    wide, tall = (
                        step * SIDE * np.exp(min(wide, 3)) / 2,
                        step * SIDE * np.exp(min(tall, 3)) / 2,
                    )
                    found[count] = x - wide, y - tall, x + wide, y + tall, np.float64(odds)
                    count += 1
    return found[:count, :4].copy(), found[:count, 4].copy()
