"""The labelled frames that a model keeps of its past, so that it can learn on without forgetting."""

from dataclasses import dataclass, field

import numpy as np


@dataclass(eq=False)
class Memory:
    """Only learning unpacks it: see `detection.learning.rehearsal`.

    Attributes
    ----------
    packed, ends : the frames' bytes one after the other, and where each ends.
    ranks : of each frame. The highest are the first to make room.
    generations : how many times the model has learned.
    """

    packed: np.ndarray = field(default_factory=lambda: np.zeros(0, np.uint8))
    ends: np.ndarray = field(default_factory=lambda: np.zeros(0, np.int64))
    ranks: np.ndarray = field(default_factory=lambda: np.zeros(0))
    generations: int = 0

    @classmethod
    def of(cls, frames: list[bytes], ranks: np.ndarray, generations: int) -> "Memory":
        ends = np.cumsum([len(frame) for frame in frames], dtype=np.int64)
        return cls(np.frombuffer(b"".join(frames), np.uint8), ends, ranks, generations)

    def frames(self) -> list[bytes]:
        return [frame.tobytes() for frame in np.split(self.packed, self.ends)[:-1]]
