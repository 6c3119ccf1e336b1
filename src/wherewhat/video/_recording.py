"""A recording, and the selection of its frames that the user asked for."""

from collections.abc import Iterator, Sequence
from copy import copy
from functools import cached_property
from pathlib import Path

import numpy as np

from wherewhat.errors import UsageError, VideoError
from wherewhat.video._address import is_address, redacted
from wherewhat.video._display import grey_levels
from wherewhat.video._file import VideoFile
from wherewhat.video._folder import ImageFolder
from wherewhat.video._frame import Frame
from wherewhat.video._pixels import MAX_SIDE
from wherewhat.video._reading import Reading
from wherewhat.video._sampling import spread
from wherewhat.video._sound import Sound
from wherewhat.video._source import Picture, Source, checked_fps

_PICTURES_FOR_GREY_LEVELS = 16


class Recording:
    """Made by `open_video`. It holds no open file, so it can be copied, pickled and shared by threads.

    Attributes
    ----------
    path : as it was given.
    width, height : in pixels as displayed, after rotation and pixel aspect.
    fps : the nominal rate. Take times from `times` or from the frames.
    created : the creation time in the file's metadata, as it stands there, or None.
    """

    def __init__(self, path: Path, source: Source, selection: slice) -> None:
        self.path, self._source, self._selection = path, source, selection
        self.width, self.height, self.fps = source.display.width, source.display.height, source.fps
        self.created = source.created

    def __repr__(self) -> str:
        return f"Recording({str(self.path)!r}, {self.width}x{self.height}, {self.fps:g} fps)"

    @property
    def times(self) -> np.ndarray:
        """Seconds at which each frame of the whole file starts, rising from 0."""
        return self._source.timeline.times

    @property
    def key_frames(self) -> np.ndarray:
        """The rising numbers of the whole file's frames at which decoding can start."""
        return self._source.timeline.keys

    @property
    def span(self) -> range:
        """The numbers of the selected frames. Raises `UsageError` if the selection holds none."""
        span = range(len(self.times))[self._selection]
        if not span:
            ends = ("" if end is None else str(end) for end in (self._selection.start, self._selection.stop))
            raise UsageError(
                f"{self.path}: --frames {':'.join(ends)} selects none of its {len(self.times)} frames. "
                f"Choose a range within 0:{len(self.times)}."
            )
        return span

    @property
    def seconds(self) -> float:
        """From the start of the first selected picture to the end of the last, gaps included."""
        return self._source.timeline.end_of(self.span[-1]) - float(self.times[self.span[0]])

    @property
    def ends_early(self) -> bool:
        """Whether the selection runs into the cut of a file that stops before its header says it does."""
        return self._source.timeline.ends_early and self.span.stop == len(self.times)

    @property
    def image_names(self) -> list[str]:
        """For a folder of images, each frame's file name. A video has none."""
        return self._source.names if isinstance(self._source, ImageFolder) else []

    def read(
        self, start: int | None = None, stop: int | None = None, account_from: int = 0, rough: bool = False
    ) -> Reading:
        """The selected frames from `start` to before `stop`, both numbers in the whole file.

        Frames before `account_from` are given, but left out of the reading's status, notes and times.
        If `rough`, frames that no other is built on are not deblocked, which is quicker.
        """
        span = self.span
        first = span.start if start is None else max(span.start, start)
        last = span.stop if stop is None else min(span.stop, stop)
        return Reading(self._source, range(first, last), self._frame, account_from, rough)

    def pick(self, numbers: Sequence[int]) -> Iterator[Frame]:
        """Those of these rising frames of the whole file that decode, in one pass."""
        return map(self._frame, self._source.pictures(numbers))

    def sound(self, start: float, stop: float) -> Sound:
        """The sound that covers these seconds, if there is any, for a `Soundtrack`."""
        return self._source.sound(start, stop) if isinstance(self._source, VideoFile) else []

    def part(self, start: int, stop: int) -> "Recording":
        """The same recording with its selection narrowed to these frames of the whole file."""
        part = copy(self)
        part._selection = slice(max(start, self.span.start), min(stop, self.span.stop))
        return part

    def sample(self, count: int) -> Iterator[Frame]:
        """About `count` undamaged frames, in order and spread evenly over the selection."""
        if count < 1:
            raise UsageError(f"count is {count}. Ask for at least one frame.")
        return map(self._frame, self._sampled(self.span, count))

    def _sampled(self, span: range, count: int) -> Iterator[Picture]:
        wanted = spread(span, self._source.timeline.keys, count)
        # With many frames to a sample, the one next to it serves as well and may be far cheaper.
        pictures = self._source.pictures(wanted, exact=len(span) < 16 * count)
        return (picture for picture in pictures if picture.number in span and not picture.damaged)

    @cached_property
    def _levels(self) -> tuple[float, float]:
        if not self._source.deep_grey:
            return 0, 65535
        # From the whole file, so that a frame looks the same under every selection.
        pictures = self._sampled(range(len(self.times)), _PICTURES_FOR_GREY_LEVELS)
        return grey_levels(picture.pixels for picture in pictures)

    def _frame(self, picture: Picture) -> Frame:
        number, pixels, damaged = picture
        return Frame(number, float(self.times[number]), damaged, pixels, self._source.display, self._levels)


def open_video(path: str | Path, *, frames: slice | None = None, fps: float | None = None) -> Recording:
    """Open a video file or a folder of numbered images, reading no further than its first picture.

    Parameters
    ----------
    frames : the frames to use. Their numbers and times stay those of the whole file.
    fps : the rate of a recording that has no timestamps.

    Raises
    ------
    VideoError : the recording is missing or unreadable.
    UsageError : `frames` has a step, or `fps` is out of range.
    """
    if is_address(path):
        raise UsageError(f"{redacted(str(path))}: is a stream, not a recording. Read it with `Stream`.")
    path, frames = Path(path), frames or slice(None)
    if frames.step not in (None, 1):
        raise UsageError(f"frames has the step {frames.step}. Give START:STOP only.")
    if fps is not None:
        checked_fps(fps)
    try:
        is_folder, is_file = path.is_dir(), path.is_file()
    except OSError as error:
        raise VideoError(
            f"{path}: cannot be opened ({error.strerror}). Check the name and access."
        ) from error
    if not (is_folder or is_file):
        cause = "is not an ordinary file" if path.exists() else "does not exist"
        raise VideoError(f"{path}: {cause}. Give a video file or a folder of numbered images.")
    recording = Recording(path, ImageFolder(path, fps) if is_folder else VideoFile(path, fps), frames)
    if max(recording.width, recording.height) > MAX_SIDE:
        raise VideoError(
            f"{path}: is {recording.width}x{recording.height}. Scale it to at most {MAX_SIDE} pixels a side."
        )
    return recording
