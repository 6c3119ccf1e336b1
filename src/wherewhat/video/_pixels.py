"""Conversions between pictures held as arrays.

Planes are uint8 (3, height, width): Y, Cb and Cr as in JPEG, that is BT.601 at full range.
A size is always (width, height).
"""

from typing import NamedTuple

import cv2
import numpy as np
from av.video.plane import VideoPlane

from wherewhat.errors import UsageError

Size = tuple[int, int]

MAX_SIDE = 16_384


class Yuv(NamedTuple):
    """A picture as H.264 holds it: Y with even sides, then Cb and Cr at half of them, in studio range."""

    planes: list[np.ndarray]
    bt709: bool = False


def yuv_from_rgb(rgb: np.ndarray) -> Yuv:
    """An odd side is padded by repeating the last row or column."""
    rgb = with_even_sides(rgb)
    height, width = rgb.shape[:2]
    packed = cv2.cvtColor(rgb, cv2.COLOR_RGB2YUV_I420)
    return Yuv([packed[:height], *packed[height:].reshape(2, height // 2, width // 2)])


def plane_array(plane: VideoPlane) -> np.ndarray:
    """The memory of an 8-bit plane itself, as (height, width)."""
    return np.ndarray((plane.height, plane.width), np.uint8, memoryview(plane), strides=(plane.line_size, 1))


def with_even_sides(image: np.ndarray) -> np.ndarray:
    """A copy, with its last row or column repeated where a side is odd."""
    return cv2.copyMakeBorder(image, 0, image.shape[0] % 2, 0, image.shape[1] % 2, cv2.BORDER_REPLICATE)


def checked_size(size: Size) -> Size:
    width, height = map(int, size)
    if not (0 < width <= MAX_SIDE and 0 < height <= MAX_SIDE):
        raise UsageError(f"size is {width}x{height}. Give a width and a height from 1 to {MAX_SIDE}.")
    return width, height


def resized(image: np.ndarray, size: Size) -> np.ndarray:
    """The image at `size`, averaged where it shrinks. The image itself if it has that size."""
    # OpenCV's area filter is slow except at a factor of two. So halve while that is exact, and end with
    # a linear step, which misses no pixel at a factor below two.
    while (now := image.shape[1::-1]) != size:
        width, height = (n // 2 if n % 2 == 0 and n >= 2 * s else n for n, s in zip(now, size, strict=True))
        if (width, height) != now:
            image = cv2.resize(image, (width, height), interpolation=cv2.INTER_LINEAR)
        else:
            far = width >= 2 * size[0] or height >= 2 * size[1]
            image = cv2.resize(image, size, interpolation=cv2.INTER_AREA if far else cv2.INTER_LINEAR)
    return image


def planes_from_rgb(rgb: np.ndarray, size: Size) -> np.ndarray:
    """Planes at `size` of a uint8 (height, width, 3) picture."""
    if rgb.dtype != np.uint8 or rgb.ndim != 3 or rgb.shape[2] != 3 or not rgb.size:
        raise UsageError(f"rgb is {rgb.dtype} of shape {rgb.shape}. Give uint8 of shape (height, width, 3).")
    luma, red, blue = cv2.split(cv2.cvtColor(resized(rgb, checked_size(size)), cv2.COLOR_RGB2YCrCb))
    return np.stack([luma, blue, red])


def rgb_from_planes(planes: np.ndarray) -> np.ndarray:
    """The uint8 (height, width, 3) picture that the planes hold."""
    luma, blue, red = planes
    return cv2.cvtColor(cv2.merge([luma, red, blue]), cv2.COLOR_YCrCb2RGB)


def jpeg(rgb: np.ndarray, quality: int = 85) -> bytes:
    """The picture as a JPEG file."""
    bgr = cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR)
    return cv2.imencode(".jpg", bgr, [cv2.IMWRITE_JPEG_QUALITY, quality])[1].tobytes()


def from_jpeg(encoded: bytes) -> np.ndarray:
    """The uint8 (height, width, 3) RGB picture in a JPEG file."""
    bgr = cv2.imdecode(np.frombuffer(encoded, np.uint8), cv2.IMREAD_COLOR) if encoded else None
    if bgr is None:
        raise UsageError(f"These {len(encoded)} bytes are not a JPEG picture.")
    return cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB)
