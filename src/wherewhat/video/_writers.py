"""Writing videos to watch and masks to read back."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from fractions import Fraction
from pathlib import Path
from typing import Any

import av
import numpy as np
from av.video.reformatter import ColorRange, Colorspace

from wherewhat.atomic import replacing
from wherewhat.errors import OutputError, UsageError
from wherewhat.video._pixels import Size, Yuv, checked_size, plane_array, yuv_from_rgb
from wherewhat.video._sound import Soundtrack
from wherewhat.video._source import checked_fps

# A fixed quantiser needs no look at later pictures, which takes a third of the time at this preset.
_QUICK = {"preset": "ultrafast", "qp": "22"}


class Writer:
    """Takes the pictures of one video in order. Made by `write_video` and `write_masks`."""

    def __init__(
        self,
        file: av.container.OutputContainer,
        stream: av.VideoStream,
        fps: float,
        ticks_a_second: int,
        convert: Callable[[Any], av.VideoFrame],
        sound: Iterable[av.Packet] = (),
    ) -> None:
        self._file, self._stream, self._convert, self._sound = file, stream, convert, deque(sound)
        self._period, self._ticks_a_second = 1 / fps, ticks_a_second
        stream.time_base = stream.codec_context.time_base = Fraction(1, ticks_a_second)
        stream.codec_context.thread_count = 1
        self._origin: float | None = None
        self._next_seconds = 0.0
        self._last_tick = -1

    def add(self, picture: np.ndarray | Yuv, seconds: float | None = None) -> None:
        """Append a picture, by default one period after the last. The first is shown at time 0."""
        frame = self._convert(picture)
        seconds = self._next_seconds if seconds is None else seconds
        if self._origin is None:
            self._origin = seconds
        self._next_seconds = seconds + self._period
        # Two pictures on one tick would cost one of them.
        self._last_tick = max(self._last_tick + 1, round((seconds - self._origin) * self._ticks_a_second))
        frame.pts, frame.time_base = self._last_tick, self._stream.codec_context.time_base
        self._encode(frame)

    def _encode(self, frame: av.VideoFrame | None) -> None:
        for packet in self._stream.encode(frame):
            packet.duration = max(1, round(self._period * self._ticks_a_second))
            self._mux_sound(until=(packet.pts or 0) / self._ticks_a_second)
            self._file.mux(packet)

    def _mux_sound(self, until: float) -> None:
        """Each sound is stored beside its pictures, so that a player need not jump between them."""
        while self._sound and (self._sound[0].pts or 0) * (self._sound[0].time_base or 0) <= until:
            self._file.mux(self._sound.popleft())


@contextmanager
def write_video(
    path: str | Path, size: Size, fps: float, sound: Soundtrack | None = None, quick: bool = False
) -> Iterator[Writer]:
    """Write an H.264 MP4 that browsers play, from uint8 RGB or `Yuv` pictures of `size` = (width, height).

    An odd side is padded by repeating the last row or column. The `sound` starts with the first picture.
    `quick` takes less time, and more space for the same quality.
    """
    width, height = checked_size(size)

    def convert(picture: np.ndarray | Yuv) -> av.VideoFrame:
        if isinstance(picture, np.ndarray):
            _check_shape(picture, (height, width, 3))
            if picture.dtype != np.uint8:
                raise UsageError(f"The picture is {picture.dtype}. Give uint8.")
            picture = yuv_from_rgb(picture)
        _check_shape(picture.planes[0], (coder.height, coder.width))
        if not coder.is_open:
            # Untagged, browsers would take BT.601 for BT.709 in large pictures.
            coder.colorspace = Colorspace.ITU709 if picture.bt709 else Colorspace.ITU601
        frame = av.VideoFrame(coder.width, coder.height, "yuv420p")
        for target, plane in zip(frame.planes, picture.planes, strict=True):
            plane_array(target)[:] = plane
        return frame

    with _output(path, "mp4", {"movflags": "+faststart"}) as file:
        options = _QUICK if quick else {"preset": "veryfast", "crf": "23", "bf": "0"}
        stream = file.add_stream("libx264", _rate(fps), dict(options), pix_fmt="yuv420p")
        coder = stream.codec_context
        coder.width, coder.height = width + width % 2, height + height % 2
        coder.color_range = ColorRange.MPEG
        yield from _filled(
            path, Writer(file, stream, fps, 90_000, convert, sound.encoded(file) if sound else [])
        )


@contextmanager
def write_masks(path: str | Path, size: Size, fps: float, growing: bool = False) -> Iterator[Writer]:
    """Write a lossless grey Matroska file from (height, width) masks. All that is not 0 becomes 255.

    A `growing` file takes its name at once, and can be read up to its last second at any time.
    """
    width, height = checked_size(size)

    def convert(mask: np.ndarray) -> av.VideoFrame:
        _check_shape(mask, (height, width))
        return av.VideoFrame.from_ndarray((mask != 0).view(np.uint8) * np.uint8(255), "gray")

    options = {"flush_packets": "1", "cluster_time_limit": "1000"} if growing else {}
    with _output(path, "matroska", options, growing) as file:
        stream = file.add_stream("ffv1", _rate(fps), pix_fmt="gray")
        stream.codec_context.width, stream.codec_context.height = width, height
        yield from _filled(path, Writer(file, stream, fps, 1000, convert))


def _check_shape(picture: np.ndarray, shape: tuple[int, ...]) -> None:
    if picture.shape != shape:
        raise UsageError(f"The picture has shape {picture.shape}. This video takes {shape}.")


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
    writer._mux_sound(until=np.inf)
