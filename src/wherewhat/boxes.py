"""The shared types: boxes as parallel arrays, a track and an incident."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from wherewhat.errors import UsageError

_COLUMNS = {
    "confidence": np.float32,
    "frame": np.int64,
    "seconds": np.float64,
    "tracker_id": np.int64,
    "observed": np.bool_,
}

_BEYOND_SUPERVISION = ("frame", "seconds", "observed")


class Boxes:
    """Boxes in one frame or in many. A scalar argument applies to every box.

    Attributes
    ----------
    xyxy : (n, 4) left, top, right, bottom in pixels from 0; right and bottom are exclusive.
    confidence : (n,) scores in 0..1.
    frame, seconds : (n,) frame number from 0 and time, both from the start of the file.
    tracker_id : (n,) identity, or -1.
    observed : (n,) False where tracking filled a gap.
    """

    __slots__ = ("confidence", "frame", "observed", "seconds", "tracker_id", "xyxy")
    xyxy: np.ndarray
    confidence: np.ndarray
    frame: np.ndarray
    seconds: np.ndarray
    tracker_id: np.ndarray
    observed: np.ndarray

    def __init__(
        self,
        xyxy: ArrayLike = (),
        confidence: ArrayLike = 1.0,
        frame: ArrayLike = 0,
        seconds: ArrayLike = 0.0,
        tracker_id: ArrayLike = -1,
        observed: ArrayLike = True,
    ) -> None:
        corners = np.asarray(xyxy, np.float32)
        if corners.size and (corners.ndim != 2 or corners.shape[1] != 4):
            raise ValueError(f"xyxy must have shape (n, 4), not {corners.shape}")
        self.xyxy = corners.reshape(-1, 4)
        count = len(self.xyxy)
        given = (confidence, frame, seconds, tracker_id, observed)
        for (name, dtype), value in zip(_COLUMNS.items(), given, strict=True):
            column: np.ndarray = np.asarray(value, dtype)
            if column.ndim == 0:
                column = column.repeat(count)
            elif column.shape != (count,):
                raise ValueError(f"{name} must have shape ({count},), not {column.shape}")
            setattr(self, name, column)

    def __len__(self) -> int:
        return len(self.xyxy)

    def __getitem__(self, rows: Any) -> "Boxes":
        """Select by mask, indices or slice. One index gives Boxes of length one."""
        rows = [rows] if isinstance(rows, int | np.integer) else rows
        return Boxes(**{name: getattr(self, name)[rows] for name in self.__slots__})

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Boxes) and all(
            np.array_equal(getattr(self, name), getattr(other, name)) for name in self.__slots__
        )

    def __repr__(self) -> str:
        return f"Boxes({', '.join(f'{name}={getattr(self, name)!r}' for name in ('xyxy', *_COLUMNS))})"

    def replace(self, **columns: ArrayLike) -> "Boxes":
        """Return the same boxes with some columns changed."""
        return Boxes(**{name: getattr(self, name) for name in self.__slots__} | columns)

    def at(self, frames: np.ndarray) -> np.ndarray:
        """For one track in order of frame: its corners at `frames`, (n, 4), interpolated across gaps."""
        return np.stack([np.interp(frames, self.frame, side) for side in self.xyxy.T], 1)

    def by_frame(self) -> "Boxes":
        """The same boxes in order of frame."""
        return self[np.argsort(self.frame, kind="stable")]

    def rows_by_track(self) -> list[np.ndarray]:
        """The rows of each `tracker_id` in their order, lowest identity first."""
        order = np.argsort(self.tracker_id, kind="stable")
        return np.split(order, np.flatnonzero(np.diff(self.tracker_id[order])) + 1) if len(order) else []

    def to_supervision(self, class_id: ArrayLike = 0) -> Any:
        """A `supervision.Detections`, whose `data` holds frame, seconds and observed. Needs that package."""
        try:
            detections = import_module("supervision").Detections
        except ImportError:
            raise UsageError(
                "This needs the package supervision. Install it: pip install supervision"
            ) from None
        return detections(
            self.xyxy.copy(),
            confidence=self.confidence.copy(),
            class_id=np.broadcast_to(class_id, len(self)).astype(int),  # Its annotators need one.
            tracker_id=self.tracker_id.copy() if (self.tracker_id >= 0).any() else None,
            data={name: getattr(self, name).copy() for name in _BEYOND_SUPERVISION},
        )

    @classmethod
    def from_supervision(cls, detections: Any, **columns: ArrayLike) -> "Boxes":
        """The boxes of a `supervision.Detections`. `columns` adds what it lacks, such as `frame=12`."""
        own = {name: getattr(detections, name) for name in ("xyxy", "confidence", "tracker_id")}
        own |= {name: detections.data.get(name) for name in _BEYOND_SUPERVISION}
        return cls(**{name: np.array(value) for name, value in own.items() if value is not None} | columns)

    @classmethod
    def concatenate(cls, parts: Iterable["Boxes"]) -> "Boxes":
        parts = [cls(), *parts]
        return cls(**{name: np.concatenate([getattr(p, name) for p in parts]) for name in cls.__slots__})


@dataclass
class Track:
    """One object's presence in one file.

    Attributes
    ----------
    boxes : one box a frame, in order of frame.
    descriptor : (d,) float32, how the object looks on average.
    thumbnail : a JPEG file of its clearest view.
    signs : (s,) float32 means of what tells an object from a nuisance (`tracking.signs`), if measured.
    """

    boxes: Boxes
    descriptor: np.ndarray
    thumbnail: bytes
    signs: np.ndarray = field(default_factory=lambda: np.zeros(0, np.float32))


@dataclass
class Incident:
    """Something was "left" or "taken" at `xyxy`, and stayed so from `start` to `end`, in seconds.

    `thumbnail` is a JPEG file of the thing, and `track` the number of whoever did it, if that is known.
    """

    kind: str
    start: float
    end: float
    xyxy: np.ndarray
    thumbnail: bytes
    track: int | None = None


def rows_within(frames: np.ndarray, span: range) -> slice:
    """Where the rising frame numbers `frames` lie in `span`."""
    return slice(*frames.searchsorted([span.start, span.stop]))


def sizes(xyxy: np.ndarray) -> np.ndarray:
    """Width and height, (..., 2)."""
    return xyxy[..., 2:] - xyxy[..., :2]


def centres(xyxy: np.ndarray) -> np.ndarray:
    """Centre x and y, (..., 2)."""
    return (xyxy[..., :2] + xyxy[..., 2:]) / 2


def areas(xyxy: np.ndarray) -> np.ndarray:
    return (xyxy[..., 2] - xyxy[..., 0]) * (xyxy[..., 3] - xyxy[..., 1])


def from_centres(centre: np.ndarray, size: np.ndarray) -> np.ndarray:
    """Corners, (..., 4), of boxes with these centres and sizes."""
    return np.concatenate([centre - size / 2, centre + size / 2], axis=-1)


def shared_areas(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Area shared by boxes of `first` and `second`, (..., 4) each, pair by pair as NumPy broadcasts."""
    sides = np.minimum(first[..., 2:], second[..., 2:]) - np.maximum(first[..., :2], second[..., :2])
    np.maximum(sides, 0, out=sides)
    return sides[..., 0] * sides[..., 1]


def intersections(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Area shared by each of `first` (n, 4) with each of `second` (m, 4), as (n, m)."""
    return shared_areas(first[:, None], second)


def overlaps(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Intersection over union of each of `first` (n, 4) with each of `second` (m, 4), as (n, m)."""
    shared = intersections(first, second)
    return shared / (areas(first)[:, None] + areas(second) - shared + 1e-9)


def clipped(xyxy: np.ndarray, size: tuple[int, ...]) -> np.ndarray:
    """Boxes cut to a picture of `size` = (width, height)."""
    return np.minimum(np.maximum(xyxy, 0), np.array(size * 2, np.float32))


def touches_border(xyxy: np.ndarray, size: tuple[int, ...], margin: float = 1.0) -> np.ndarray:
    """Which boxes, (..., 4), come within `margin` of the edge of a picture of `size`."""
    return np.minimum(xyxy[..., :2], np.array(size, np.float32) - xyxy[..., 2:]).min(-1) <= margin
