"""Writing videos to watch and masks to read back."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np
from av.video.reformatter import ColorRange, Colorspace

from wherewhat.atomic import replacing
from wherewhat.errors import OutputError, UsageError
from wherewhat.video._pixels import Size, checked_size
from wherewhat.video._source import checked_fps


class Writer:
    """Takes the pictures of one video in order. Made by `write_video` and `write_masks`."""

    def __init__(
        self,
        file: av.container.OutputContainer,
        stream: av.VideoStream,
        shape: tuple[int, ...],
        fps: float,
        ticks_a_second: int,
        convert: Callable[[np.ndarray], av.VideoFrame],
    ) -> None:
        self._file, self._stream, self._shape, self._convert = file, stream, shape, convert
        self._period, self._ticks_a_second = 1 / fps, ticks_a_second
        stream.time_base = stream.codec_context.time_base = Fraction(1, ticks_a_second)
        stream.codec_context.thread_count = 1
        self._origin: float | None = None
        self._next_seconds = 0.0
        self._last_tick = -1

    def add(self, picture: np.ndarray, seconds: float | None = None) -> None:
        """Append a picture, by default one period after the last. The first is shown at time 0."""
        if picture.shape != self._shape:
            raise UsageError(f"The picture has shape {picture.shape}. This video takes {self._shape}.")
        seconds = self._next_seconds if seconds is None else seconds
        if self._origin is None:
            self._origin = seconds
        self._next_seconds = seconds + self._period
        frame = self._convert(picture)
        # Two pictures on one tick would cost one of them.
        self._last_tick = max(self._last_tick + 1, round((seconds - self._origin) * self._ticks_a_second))
        frame.pts, frame.time_base = self._last_tick, self._stream.codec_context.time_base
        self._encode(frame)

    def _encode(self, frame: av.VideoFrame | None) -> None:
        for packet in self._stream.encode(frame):
            packet.duration = max(1, round(self._period * self._ticks_a_second))
            self._file.mux(packet)


@contextmanager
def write_video(path: str | Path, size: Size, fps: float) -> Iterator[Writer]:
    """Write an H.264 MP4 that browsers play, from uint8 RGB pictures of `size` = (width, height).

    An odd side is padded by repeating the last row or column.
    """
    width, height = checked_size(size)

    def convert(rgb: np.ndarray) -> av.VideoFrame:
        if rgb.dtype != np.uint8:
            raise UsageError(f"The picture is {rgb.dtype}. Give uint8.")
        if width % 2 or height % 2:
            rgb = cv2.copyMakeBorder(rgb, 0, height % 2, 0, width % 2, cv2.BORDER_REPLICATE)
        planes: np.ndarray = cv2.cvtColor(rgb, cv2.COLOR_RGB2YUV_I420)
        return av.VideoFrame.from_ndarray(planes, "yuv420p")

    with _output(path, "mp4", {"movflags": "+faststart"}) as file:
        options = {"preset": "veryfast", "crf": "23", "bf": "0"}
        stream = file.add_stream("libx264", _rate(fps), options, pix_fmt="yuv420p")
        coder = stream.codec_context
        coder.width, coder.height = width + width % 2, height + height % 2
        # Untagged, browsers would take OpenCV's BT.601 for BT.709 in large pictures.
        coder.colorspace, coder.color_range = Colorspace.ITU601, ColorRange.MPEG
        yield from _filled(path, Writer(file, stream, (height, width, 3), fps, 90_000, convert))


@contextmanager
def write_masks(path: str | Path, size: Size, fps: float, growing: bool = False) -> Iterator[Writer]:
    """Write a lossless grey Matroska file from (height, width) masks. All that is not 0 becomes 255.

    A `growing` file takes its name at once, and can be read up to its last second at any time.
    """
    width, height = checked_size(size)

    def convert(mask: np.ndarray) -> av.VideoFrame:
        return av.VideoFrame.from_ndarray((mask != 0).view(np.uint8) * np.uint8(255), "gray")

    options = {"flush_packets": "1", "cluster_time_limit": "1000"} if growing else {}
    with _output(path, "matroska", options, growing) as file:
        stream = file.add_stream("ffv1", _rate(fps), pix_fmt="gray")
        stream.codec_context.width, stream.codec_context.height = width, height
        yield from _filled(path, Writer(file, stream, (height, width), fps, 1000, convert))


def _rate(fps: float) -> Fraction:
    return Fraction(checked_fps(fps)).limit_denominator(1001 if fps >= 1 else 100_000)


@contextmanager
def _output(
    path: str | Path, layout: str, options: dict[str, str], growing: bool = False
) -> Iterator[av.container.OutputContainer]:
    if growing:
        with replacing(path) as scratch:
            scratch.touch()
    place = nullcontext(Path(path)) if growing else replacing(path)
    with place as target, av.open(f"file:{target}", "w", layout, options) as file:
        yield file


def _filled(path: str | Path, writer: Writer) -> Iterator[Writer]:
    yield writer
    if writer._origin is None:
        raise OutputError(f"{path}: no picture was added, and a video needs at least one.")
    writer._encode(None)
