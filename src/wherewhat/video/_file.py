"""A video file as a source of pictures."""

from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from functools import cached_property
from itertools import chain, islice
from pathlib import Path

import av
import numpy as np

from wherewhat.errors import VideoError
from wherewhat.video._container import Container
from wherewhat.video._decoding import Decoding
from wherewhat.video._display import Display, is_deep_grey
from wherewhat.video._index import Index, build_index
from wherewhat.video._packets import list_packets
from wherewhat.video._sound import Sound, read_sound
from wherewhat.video._source import ASSUMED_FPS, ASSUMED_FPS_NOTE, Picture, Timeline

_MAX_PACKETS_TO_FIRST_PICTURE = 10_000


class VideoFile:
    def __init__(self, path: Path, fps: float | None) -> None:
        self._path = path.absolute()
        with closing(Container(self._path)) as container:
            first, stamps = _first_picture(path, container)
            self.display = Display.of(first, float(container.stream.sample_aspect_ratio or 1))
            self.created = container.file.metadata.get("creation_time")
            self.deep_grey = is_deep_grey(first)
            self._timed = container.has_timestamps
            # Without timestamps FFmpeg makes up a rate; only the one in the bitstream is the camera's.
            own_fps = _nominal_fps(container, stamps) if self._timed else container.decoder.framerate
        self.fps = float((own_fps or fps if self._timed else fps or own_fps) or ASSUMED_FPS)
        self._notes = [] if own_fps or fps else [ASSUMED_FPS_NOTE]
        if fps and abs(fps - self.fps) > 0.01:
            self._notes.append(f"The file has its own timestamps, so the given {fps:g} fps is not used.")

    @cached_property
    def _index(self) -> Index:
        with closing(Container(self._path)) as container:
            index = build_index(list_packets(self._path, container), container, self.fps, self._timed)
        index.timeline.notes += self._notes
        return index

    @property
    def timeline(self) -> Timeline:
        return self._index.timeline

    def pictures(
        self, wanted: Sequence[int], *, exact: bool = True, rough: bool = False
    ) -> Iterator[Picture]:
        with closing(Decoding(self._path, self._index, rough)) as decoding:
            yield from decoding.pictures(wanted, exact)

    def sound(self, start: float, stop: float) -> Sound:
        return read_sound(self._path, self._index, start, stop)


def _first_picture(path: Path, container: Container) -> tuple[av.VideoFrame, list[int | None]]:
    """The first picture, which alone tells the rotation, and the first few timestamps."""
    packets = container.packets()
    head = list(islice(packets, 16))
    for packet in chain(head, islice(packets, _MAX_PACKETS_TO_FIRST_PICTURE), [None]):
        with suppress(av.FFmpegError):
            for picture in container.decoder.decode(packet):
                return picture, [packet.pts for packet in head]
    raise VideoError(
        f"{path}: no picture in it can be decoded. If it is encrypted or damaged, export it again."
    )


def _nominal_fps(container: Container, stamps: list[int | None]) -> float | None:
    """The header's rate, unless the first timestamps show it to be the rate of fields or of a clock."""
    stream = container.stream
    if None in stamps and container.file.format.name == "mpeg" and container.decoder.framerate:
        # Small pictures share a pack and its one timestamp, so FFmpeg has guessed the rate of packs.
        return float(container.decoder.framerate)
    rate = float(stream.guessed_rate or stream.average_rate or 0)
    steps = np.diff(np.unique([stamp for stamp in stamps if stamp is not None])) * float(
        stream.time_base or 0
    )
    if len(steps) > 8 and (step := float(np.median(steps))) * rate > 2.5:
        return 1 / step
    return rate or None
