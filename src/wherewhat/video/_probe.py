"""What a recording holds, found by reading all of it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from wherewhat.errors import VideoError
from wherewhat.video._address import is_address
from wherewhat.video._recording import open_video
from wherewhat.video._stream import Stream

_STREAM_SECONDS = 5.0


@dataclass(frozen=True)
class Probe:
    """The frames that decode, their displayed size, and the seconds they span with gaps included.

    An unreadable recording has zeros, and the reason as its note.
    """

    frames: int
    width: int
    height: int
    seconds: float
    status: Literal["complete", "partial", "unreadable"]
    notes: list[str]


def probe(path: str | Path | Stream, *, frames: slice | None = None, fps: float | None = None) -> Probe:
    """Decode every selected frame. The arguments are those of `open_video`.

    A stream, or its address, is read for five seconds unless told otherwise. Its seconds leave gaps out.
    """
    try:
        if isinstance(path, Stream) or is_address(path):
            with Stream.of(path).read(frames, fps, usual_duration=_STREAM_SECONDS) as live:
                count = sum(frame is not None for frame in live)
            return Probe(count, *live.size, live.seconds, live.status, live.notes)
        recording = open_video(path, frames=frames, fps=fps)
        reading = recording.read()
        count = sum(1 for _ in reading)
    except VideoError as error:
        return Probe(0, 0, 0, 0.0, "unreadable", [str(error)])
    return Probe(count, recording.width, recording.height, recording.seconds, reading.status, reading.notes)
