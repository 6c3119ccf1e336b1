"""What a video file and a folder of images have in common."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

import numpy as np
from av import VideoFrame

from wherewhat.errors import UsageError
from wherewhat.video._display import Display

ASSUMED_FPS = 25.0
ASSUMED_FPS_NOTE = f"The recording has no frame rate, so {ASSUMED_FPS:g} a second is assumed. Give --fps."
MAX_FRAMES = 50_000_000


class Picture(NamedTuple):
    number: int
    pixels: VideoFrame
    damaged: bool


@dataclass
class Timeline:
    """When each frame is shown, known without decoding.

    Attributes
    ----------
    times : (n,) seconds at which each frame starts, rising from 0.
    last_end : when the last frame ends.
    keys : rising numbers of the frames at which decoding can start.
    early_ends : for each frame that a gap follows, when it ends.
    before_losses : the frames after which data is missing.
    notes : what is unusual about the file as a whole.
    ends_early : whether the file stops before its header says it does.
    """

    times: np.ndarray
    last_end: float
    keys: np.ndarray
    early_ends: dict[int, float] = field(default_factory=dict)
    before_losses: set[int] = field(default_factory=set)
    notes: list[str] = field(default_factory=list)
    ends_early: bool = False

    def end_of(self, number: int) -> float:
        if number + 1 == len(self.times):
            return self.last_end
        return self.early_ends.get(number, float(self.times[number + 1]))

    def key_before(self, number: int) -> int:
        """The place in `keys` of the last key frame up to this frame."""
        return max(0, int(self.keys.searchsorted(number, "right")) - 1)


class Source(Protocol):
    display: Display
    fps: float
    deep_grey: bool
    created: str | None

    @property
    def timeline(self) -> Timeline: ...

    def pictures(
        self, wanted: Sequence[int], *, exact: bool = True, rough: bool = False
    ) -> Iterator[Picture]:
        """Those of the rising frame numbers that decode. Unless `exact`, a frame just after may stand in."""


def checked_fps(fps: float) -> float:
    if not 1e-5 <= fps <= 1e5:
        raise UsageError(f"fps is {fps}. Give a rate from 0.00001 to 100000 frames a second.")
    return fps
