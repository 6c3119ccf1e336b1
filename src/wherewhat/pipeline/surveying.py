"""The frames from which a camera's empty scene is estimated."""

from contextlib import suppress
from itertools import compress

import numpy as np

from wherewhat.errors import VideoError
from wherewhat.motion import SURVEY_FRAMES, camera_moves, working_size
from wherewhat.pipeline.catalogue import Entry

MOVING_CAMERA = (
    "The camera moves, and a detector is learned against a fixed view. "
    "Use `wherewhat motion`, or choose a part in which the camera rests with --frames."
)


def is_moving(entries: list[Entry]) -> bool:
    """Whether the camera of these recordings moves too far to have an empty scene. The longest tells."""
    with suppress(Exception):  # The scan will report it.
        return camera_moves(max(entries, key=lambda entry: entry.seconds).source.open())
    return False


def fixed_cameras(cameras: list[list[Entry]]) -> tuple[list[list[Entry]], list[Entry]]:
    """The cameras that can be learned from, and entries that say why not for the others' recordings."""
    moving = list(map(is_moving, cameras))
    refused = [Entry(entry.source, MOVING_CAMERA) for camera in compress(cameras, moving) for entry in camera]
    return [camera for camera, moves in zip(cameras, moving, strict=True) if not moves], refused


def survey_samples(entries: list[Entry], size: tuple[int, int] | None = None) -> np.ndarray:
    """Working planes of frames spread over one camera's recordings, (n, 3, h, w)."""
    size = size or working_size(*entries[0].size)
    ends = np.cumsum([len(entry.span) for entry in entries])
    marks = (np.arange(SURVEY_FRAMES) + 0.5) / SURVEY_FRAMES * ends[-1]
    samples = []
    for number, count in enumerate(np.bincount(ends.searchsorted(marks))):
        with suppress(Exception):  # The scan will report it.
            frames = entries[number].source.open().sample(int(count)) if count else ()
            samples += [frame.planes(size) for frame in frames]
    if not samples:
        raise VideoError(f"{entries[0].source.name}: has no undamaged picture. Export it again.")
    return np.stack(samples)
