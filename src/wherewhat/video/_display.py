"""How stored pictures are to be shown: size, orientation and the levels of deep grey."""

from collections.abc import Iterable
from dataclasses import dataclass

import cv2
import numpy as np
from av import VideoFrame

from wherewhat.video._pixels import Size


@dataclass(frozen=True)
class Display:
    """The displayed size, and the transposition followed by flips that turns a stored picture upright."""

    width: int
    height: int
    stored_size: Size
    transposed: bool = False
    flip_x: bool = False
    flip_y: bool = False

    @classmethod
    def of(cls, picture: VideoFrame, pixel_aspect: float = 1.0) -> "Display":
        matrix = picture.side_data.get("DISPLAYMATRIX")
        # A stored point (x, y) is shown at (a x + c y, b x + d y).
        a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist() if matrix else (1, 0, 0, 0, 1)
        stored = picture.width, picture.height
        width, height = max(1, round(picture.width * pixel_aspect)), picture.height
        if abs(b) > abs(a):
            return cls(height, width, stored, True, c < 0, b < 0)
        return cls(width, height, stored, False, a < 0, d < 0)

    def upright(self, plane: np.ndarray) -> np.ndarray:
        if self.transposed:
            plane = cv2.transpose(plane)
        if self.flip_x or self.flip_y:
            plane = cv2.flip(plane, -1 if self.flip_x and self.flip_y else int(self.flip_x))
        return plane

    def stored_part(self, plane: np.ndarray, left: int, top: int, right: int, bottom: int) -> np.ndarray:
        """The part of a stored plane, of any resolution, that covers a box in displayed pixels."""
        across = (self.width - right, self.width - left) if self.flip_x else (left, right)
        down = (self.height - bottom, self.height - top) if self.flip_y else (top, bottom)
        axes = [(*down, self.height), (*across, self.width)]
        rows, columns = (
            slice(start * stored // shown, -(-stop * stored // shown))
            for (start, stop, shown), stored in zip(
                axes[::-1] if self.transposed else axes, plane.shape, strict=True
            )
        )
        return plane[rows, columns]


def is_deep_grey(picture: VideoFrame) -> bool:
    return picture.format.name.startswith("gray") and picture.format.components[0].bits > 8


def deep_grey(picture: VideoFrame) -> np.ndarray:
    return picture.to_ndarray(format="gray16le")


def grey_levels(pictures: Iterable[VideoFrame]) -> tuple[float, float]:
    """The 16-bit values to show as black and white."""
    # Percentiles, because sensors have dead and hot pixels.
    ranges = [np.percentile(deep_grey(picture), [0.05, 99.95]) for picture in pictures]
    low, high = (float(np.min(ranges)), float(np.max(ranges))) if ranges else (0, 65535)
    sensor_white = 2 ** max(8, int(high).bit_length()) - 1
    if high - low > sensor_white / 2:
        return 0, sensor_white
    # A thermal scene fills a narrow band. Leave room for what the sampled pictures did not show.
    room = max((high - low) / 4, 16)
    return max(0, low - room), high + room
