"""One decoded picture, converted only when asked."""

import math
from functools import cache

import cv2
import numpy as np
from av import VideoFrame
from av.video.reformatter import ColorRange, Colorspace, VideoReformatter
from numpy.typing import ArrayLike

from wherewhat.video._display import Display, deep_grey, is_deep_grey
from wherewhat.video._pixels import (
    Size,
    Yuv,
    checked_size,
    plane_array,
    planes_from_rgb,
    resized,
    with_even_sides,
)

_PLANAR_8_BIT = {f"yuv{full}{layout}p" for full in ("", "j") for layout in (411, 420, 422, 440, 444)}
# Gain and offset of Y, Cb and Cr from studio range (16..235, 16..240) to full range.
_TO_FULL_RANGE = [(255 / 219, -16 * 255 / 219), *[(255 / 224, 128 - 128 * 255 / 224)] * 2]
_BT709_TO_BT601 = np.array([[1, 0.1016, 0.1961], [0, 0.9899, -0.1107], [0, -0.0725, 0.9834]])
_NO_COLOUR = np.full((1, 1), 128, np.uint8)


class Frame:
    """A picture of a recording. Every conversion gives it as displayed.

    Attributes
    ----------
    index : its number in the whole file, from 0.
    seconds : its time from the start of the file.
    damaged : True from a loss of data to the next key frame, when the picture may be smeared.
    """

    __slots__ = ("_display", "_levels", "_picture", "_stored", "damaged", "index", "seconds")

    def __init__(
        self,
        index: int,
        seconds: float,
        damaged: bool,
        picture: VideoFrame,
        display: Display,
        levels: tuple[float, float],
    ) -> None:
        self.index, self.seconds, self.damaged = index, seconds, damaged
        self._picture, self._display, self._levels = picture, display, levels
        self._stored: tuple[list[np.ndarray], bool, bool] | None = None

    def __repr__(self) -> str:
        return f"Frame(index={self.index}, seconds={self.seconds:.3f}, damaged={self.damaged})"

    def moved(self, frames: int, seconds: float) -> "Frame":
        """The same picture, so much later."""
        return Frame(
            self.index + frames,
            self.seconds + seconds,
            self.damaged,
            self._picture,
            self._display,
            self._levels,
        )

    def planes(self, size: Size) -> np.ndarray:
        """Full-range Y, Cb and Cr at `size` = (width, height), as contiguous uint8 (3, height, width)."""
        from wherewhat.video._kernels import mix

        luma, blue, red = map(np.ascontiguousarray, self._scaled(checked_size(size)))
        return mix(luma, blue, red, self._colours())

    def differs(self, earlier: "Frame", size: Size, luma: float, colour: float) -> bool:
        """Whether a pixel of `planes(size)` has changed by more than these levels since the `earlier` frame.

        Far quicker than `planes`: it tries a quarter of those pixels in the decoder's own picture, so
        that nothing of two by two is missed, and stops at the first.
        """
        from wherewhat.video._kernels import any_block_differs

        (stored, *kind), (before, *earlier_kind) = self._as_stored(), earlier._as_stored()
        gains = self._colours().diagonal().tolist()
        for now, old, level, gain in zip(stored, before, (luma, colour, colour), gains, strict=True):
            if now.shape != old.shape or kind != earlier_kind:
                return True
            scale = math.sqrt(now.size / (size[0] * size[1]))
            if any_block_differs(now, old, max(int(scale), 1), max(int(2 * scale), 1), level / gain):
                return True
        return False

    def rgb(self, size: Size | None = None) -> np.ndarray:
        """The picture as uint8 (height, width, 3), at `size` = (width, height) if one is given."""
        return self._rgb(checked_size(size or (self._display.width, self._display.height)))

    def bgr(self) -> np.ndarray:
        """The whole picture in OpenCV's order. An ordinary one is converted far quicker than by `rgb`."""
        picture, display = self._picture, self._display
        shown = (picture.width, picture.height)[:: -1 if display.transposed else 1]
        ordinary = picture.format.name in _PLANAR_8_BIT and not picture.interlaced_frame
        if not ordinary or shown != (display.width, display.height):
            return cv2.cvtColor(self.rgb(), cv2.COLOR_RGB2BGR)
        return display.upright(VideoReformatter().reformat(picture, format="bgr24", threads=1).to_ndarray())

    def crop(self, xyxy: ArrayLike, longest: int) -> np.ndarray:
        """RGB of a box in displayed pixels, shrunk if a side exceeds `longest`.

        The box is widened to whole pixels and cut to the picture, and keeps at least one pixel.
        """
        x0, y0, x1, y1 = np.ravel(xyxy).tolist()
        left, right = _whole_pixels(x0, x1, self._display.width)
        top, bottom = _whole_pixels(y0, y1, self._display.height)
        scale = min(1, longest / max(right - left, bottom - top))
        size = max(1, round((right - left) * scale)), max(1, round((bottom - top) * scale))
        return self._rgb(size, (left, top, right, bottom))

    def yuv(self) -> Yuv:
        """A copy to draw on and to encode. From most recordings it is the decoded values themselves."""
        stored, studio_range, bt709 = self._as_stored()
        display = self._display
        whole, half = (display.width, display.height), (-(-display.width // 2), -(-display.height // 2))
        planes = []
        for plane, size, (gain, offset) in zip(stored, (whole, half, half), _TO_FULL_RANGE, strict=True):
            part = display.upright(resized(plane, size[::-1] if display.transposed else size))
            if not studio_range:
                part = cv2.addWeighted(part, 1 / gain, part, 0, -offset / gain)
            planes.append(with_even_sides(part) if size is whole else part.copy())
        return Yuv(planes, bt709)

    def _as_stored(self) -> tuple[list[np.ndarray], bool, bool]:
        if self._stored is None:
            self._stored = _stored_planes(self._picture, self._levels)
        return self._stored

    def _colours(self) -> np.ndarray:
        return _colour_matrix(*self._as_stored()[1:])

    def _rgb(self, size: Size, box: tuple[int, int, int, int] | None = None) -> np.ndarray:
        luma_red_blue = cv2.transform(cv2.merge(self._scaled(size, box)), self._colours()[[0, 2, 1]])
        return cv2.cvtColor(luma_red_blue, cv2.COLOR_YCrCb2RGB)

    def _scaled(self, size: Size, box: tuple[int, int, int, int] | None = None) -> list[np.ndarray]:
        """The stored values, upright and at `size`."""
        display, parts = self._display, []
        for plane in self._as_stored()[0]:
            if plane is _NO_COLOUR:
                parts.append(np.full(size[::-1], 128, np.uint8))
            else:
                part = display.stored_part(plane, *box) if box else plane
                parts.append(display.upright(resized(part, size[::-1] if display.transposed else size)))
        return parts


def _whole_pixels(start: float, stop: float, limit: int) -> tuple[int, int]:
    first = min(max(math.floor(start), 0), limit - 1)
    return first, min(max(math.ceil(stop), first + 1), limit)


def _stored_planes(picture: VideoFrame, levels: tuple[float, float]) -> tuple[list[np.ndarray], bool, bool]:
    """8-bit Y, Cb and Cr, each at its own resolution; whether in studio range; whether in BT.709."""
    layout = picture.format
    studio_range = bt709 = False
    planes: list[np.ndarray]
    if layout.name == "gray":
        planes = [picture.to_ndarray(), _NO_COLOUR, _NO_COLOUR]
    elif layout.name not in _PLANAR_8_BIT and is_deep_grey(picture):
        black, white = levels
        grey, gain = deep_grey(picture), 255 / (white - black)
        planes = [cv2.addWeighted(grey, gain, grey, 0, -black * gain, dtype=cv2.CV_8U), *[_NO_COLOUR] * 2]
    elif layout.is_rgb or layout.has_palette or len(layout.components) < 3:
        planes = list(planes_from_rgb(picture.to_ndarray(format="rgb24"), (picture.width, picture.height)))
    else:
        studio_range = picture.color_range != ColorRange.JPEG and not layout.name.startswith("yuvj")
        bt709 = picture.colorspace == Colorspace.ITU709
        eight_bit = picture
        if layout.name not in _PLANAR_8_BIT:
            eight_bit = VideoReformatter().reformat(picture, format="yuv420p", threads=1)
        planes = [plane_array(plane) for plane in eight_bit.planes]
    if picture.interlaced_frame:
        # One field is one instant, so it has no combing.
        planes = [plane if plane is _NO_COLOUR else plane[::2] for plane in planes]
    return planes, studio_range, bt709


@cache
def _colour_matrix(studio_range: bool, bt709: bool) -> np.ndarray:
    """The affine map, (3, 4), from stored values to BT.601 at full range."""
    gains, offsets = np.transpose(_TO_FULL_RANGE if studio_range else [(1, 0)] * 3)
    turn, grey = _BT709_TO_BT601 if bt709 else np.eye(3), np.array([0, 128, 128])
    return np.c_[turn * gains, turn @ (offsets - grey) + grey].astype(np.float32)
