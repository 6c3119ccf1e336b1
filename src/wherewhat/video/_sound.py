"""A file's sound on the time line of its pictures, and the soundtrack of a clip."""

from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from fractions import Fraction
from pathlib import Path

import av
import numpy as np

from wherewhat.video._container import Container
from wherewhat.video._decoding import seek_key
from wherewhat.video._index import Index

Sound = Iterable[tuple[float, av.AudioFrame]]
"""Short runs of samples, each with the time at which it starts."""

_RUN_UP_SECONDS = 2.0  # Sound is stored up to about a second away from its pictures.
_JITTER_SECONDS = 0.03  # Timestamps are rounded, and following each one would click.
_AAC_RATES = (8000, 11025, 12000, 16000, 22050, 24000, 32000, 44100, 48000)


def read_sound(path: Path, index: Index, start: float, stop: float) -> Sound:
    """The first sound stream from a little before `start` until `stop`, less what cannot be decoded."""
    with closing(Container(path)) as container:
        stream = next((each for each in container.file.streams.audio if each.codec_context), None)
        if stream is None or not container.has_timestamps:
            return
        timeline = index.timeline
        if key := timeline.key_before(int(timeline.times.searchsorted(start - _RUN_UP_SECONDS))):
            with suppress(av.FFmpegError):  # Then it is read from the start.
                seek_key(container, index, key)
        origin, seconds = float(index.origins[0]), None
        for packet in container.packets(stream):
            if packet.pos is not None:
                origin = float(index.origins[index.restart_positions.searchsorted(packet.pos, "right")])
            with suppress(av.FFmpegError):
                for samples in stream.codec_context.decode(packet):
                    if samples.pts is not None:
                        seconds = float(samples.pts * (stream.time_base or 0)) - origin
                    if seconds is None:
                        continue
                    if seconds >= stop:
                        return
                    yield seconds, samples
                    seconds += samples.samples / samples.sample_rate


class Soundtrack:
    """Silence from `start` to `stop`, in seconds, over which the sound of recordings is laid."""

    def __init__(self, start: float, stop: float) -> None:
        self._start, self._seconds = start, stop - start
        self._rate, self._layout = 0, "mono"
        self._samples = np.zeros((0, 0), np.float32)

    def add(self, sound: Sound, lag: float = 0.0) -> None:
        """Lay `sound`, so many seconds later than its own times say, over what is there."""
        for seconds, run in _unbroken(sound):
            if not self._rate:
                self._adopt(run[0])
            resampler = av.AudioResampler("fltp", self._layout, self._rate)
            parts = [part.to_ndarray() for given in [*run, None] for part in resampler.resample(given)]
            place = round((seconds + lag - self._start) * self._rate)
            samples = np.hstack([self._samples[:, :0], *parts])[:, max(0, -place) :]
            target = self._samples[:, max(0, place) :][:, : samples.shape[1]]
            target[:] = np.nan_to_num(samples[:, : target.shape[1]]).clip(-1, 1)

    def _adopt(self, first: av.AudioFrame) -> None:
        self._rate = first.sample_rate if first.sample_rate in _AAC_RATES else _AAC_RATES[-1]
        channels = min(first.layout.nb_channels, 2)
        self._layout = "stereo" if channels == 2 else "mono"
        self._samples = np.zeros((channels, max(1, round(self._seconds * self._rate))), np.float32)

    def encoded(self, file: av.container.OutputContainer) -> list[av.Packet]:
        """Add an AAC stream to `file` and give its packets, unless no sound was added."""
        if not self._rate:
            return []
        stream = file.add_stream("aac", self._rate, {"aac_coder": "fast"}, layout=self._layout)
        stream.codec_context.bit_rate = len(self._samples) * min(64_000, 4 * self._rate)
        whole = av.AudioFrame.from_ndarray(self._samples, "fltp", self._layout)
        whole.sample_rate, whole.pts, whole.time_base = self._rate, 0, Fraction(1, self._rate)
        return stream.encode(whole) + stream.encode(None)


def _unbroken(sound: Sound) -> Iterator[tuple[float, list[av.AudioFrame]]]:
    """Join the runs that follow each other in one format."""
    run: list[av.AudioFrame] = []
    start = expected = 0.0
    form = None
    for seconds, samples in sound:
        earlier, form = form, (samples.format.name, samples.layout.name, samples.sample_rate)
        if form != earlier or abs(seconds - expected) > _JITTER_SECONDS:
            if run:
                yield start, run
            run, start, expected = [], seconds, seconds
        samples.pts = None
        run.append(samples)
        expected += samples.samples / samples.sample_rate
    if run:
        yield start, run
