"""What a recording holds, found by reading all of it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from wherewhat.errors import VideoError
from wherewhat.video._recording import open_video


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


def probe(path: str | Path, *, frames: slice | None = None, fps: float | None = None) -> Probe:
    """Decode every selected frame. The arguments are those of `open_video`."""
    try:
        recording = open_video(path, frames=frames, fps=fps)
        reading = recording.read()
        count = sum(1 for _ in reading)
    except VideoError as error:
        return Probe(0, 0, 0, 0.0, "unreadable", [str(error)])
    return Probe(count, recording.width, recording.height, recording.seconds, reading.status, reading.notes)
