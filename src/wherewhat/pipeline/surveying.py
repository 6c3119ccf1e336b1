"""The frames from which a camera's empty scene is estimated."""

from contextlib import suppress

import numpy as np

from wherewhat.errors import VideoError
from wherewhat.motion import SURVEY_FRAMES, working_size
from wherewhat.pipeline.catalogue import Entry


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
