"""Stretches of one or more recordings as videos with sound that browsers play."""

from collections.abc import Callable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from wherewhat.report.overlay import Marks
from wherewhat.video import Frame, Recording, Soundtrack, Writer, write_video

_ROUNDING_SECONDS = 1e-5


@dataclass(frozen=True)
class Piece:
    """The part of a clip that one recording holds, in its own seconds, which are `lag` behind the clip's."""

    recording: Recording
    start: float
    stop: float
    lag: float = 0.0
    marks: Marks | None = None

    def frames(self) -> range:
        """From the picture that shows at `start` to the one that shows at `stop`."""
        times, span = self.recording.times, self.recording.span
        moments = [self.start + _ROUNDING_SECONDS, self.stop + _ROUNDING_SECONDS]
        after_first, after_last = times.searchsorted(moments, "right").tolist()
        in_a_gap = after_first and self.start - times[after_first - 1] > 1.5 / self.recording.fps
        return range(max(span.start, after_first - (not in_a_gap)), min(span.stop, after_last))


def write_clips(clips: Mapping[Path, list[Piece]], each_frame: Callable[[], None] = lambda: None) -> None:
    """Write each clip from its pieces, which are of one size and follow each other.

    A recording is known by its `lag`, and decoded once for all clips. A gap holds the picture before it.
    A clip none of whose pictures can be decoded is not written.
    """
    with ExitStack() as files:
        parts: dict[float, list[tuple[_Clip, Piece, range]]] = {}
        for path, pieces in clips.items():
            clip = files.enter_context(_Clip(path, pieces))
            for piece, numbers in clip.parts:
                parts.setdefault(piece.lag, []).append((clip, piece, numbers))
        for _, users in sorted(parts.items()):
            wanted = sorted({number for *_, numbers in users for number in numbers})
            for frame in users[0][1].recording.pick(wanted):
                each_frame()
                for clip, piece, numbers in users:
                    if frame.index in numbers:
                        clip.add(piece, frame)


class _Clip(ExitStack):
    """Holds its encoder only from its first picture to its last."""

    def __init__(self, path: Path, pieces: list[Piece]) -> None:
        super().__init__()
        self.parts = [(piece, numbers) for piece in pieces if (numbers := piece.frames())]
        self._path = path
        self._video: Writer | None = None

    def add(self, piece: Piece, frame: Frame) -> None:
        last, numbers = self.parts[-1]
        recording, seconds = piece.recording, frame.seconds + piece.lag
        if not self._video:
            sound = self._sound(seconds, last.recording.times[numbers[-1]] + last.lag + 1 / recording.fps)
            size = recording.width, recording.height
            self._video = self.enter_context(write_video(self._path, size, recording.fps, sound, quick=True))
        self._video.add(piece.marks.drawn_on(frame) if piece.marks else frame.yuv(), seconds)
        if piece is last and frame.index == numbers[-1]:
            self.close()
            self._video = None

    def _sound(self, start: float, stop: float) -> Soundtrack:
        sound = Soundtrack(start, stop)
        for piece, _ in self.parts:
            sound.add(piece.recording.sound(start - piece.lag, stop - piece.lag), piece.lag)
        return sound
