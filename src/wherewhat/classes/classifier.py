"""Labelling tracks by their nearest named example."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from wherewhat.boxes import Boxes, Track
from wherewhat.classes.likeness import evenly, fit_perspective, nearest, points_of
from wherewhat.classes.traits import TRAITS, traits_of
from wherewhat.store import UNNAMED

REJECT = "reject"
"""The label of tracks that are to be hidden."""
REACH = 1.2
_REJECT_SHARE = 0.7
_MOST_EXAMPLES, _LEAST_PER_LABEL = 1200, 20


@dataclass(frozen=True, eq=False)
class Classifier:
    """The names of one camera's objects. It needs only a track, so it serves any detector and resolution.

    Attributes
    ----------
    perspective : (4,) how size follows from place.
    traits : (m, TRAITS) the examples.
    labels : (m,) theirs. Unnamed ones show where a name ends.
    """

    perspective: np.ndarray
    traits: np.ndarray
    labels: np.ndarray

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Classifier) and repr(self.to_plain()) == repr(other.to_plain())  # NaN too.

    def label_track(self, pieces: Sequence[Boxes], thumbnail: bytes, size: tuple[int, int]) -> str:
        """A name, `REJECT`, or `UNNAMED` if the track is unlike all that was named."""
        return self.label(traits_of(pieces, thumbnail, size)[None])[0][0]

    def label(self, traits: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The label of each row, and the distance to its nearest example."""
        which, distance = nearest(points_of(traits, self.perspective), self._points)
        return within_reach(self.labels[which], distance, REACH), distance

    @cached_property
    def _points(self) -> np.ndarray:
        return points_of(self.traits, self.perspective)

    def to_plain(self) -> dict[str, list]:
        """Its contents, for JSON."""
        return {name: getattr(self, name).tolist() for name in ("perspective", "traits", "labels")}

    @classmethod
    def from_plain(cls, plain: dict[str, Any]) -> "Classifier":
        """Raises `KeyError`, `TypeError` or `ValueError` unless `to_plain` could have given this."""
        labels = np.array([str(label) for label in plain["labels"]], object)
        perspective = np.array(plain["perspective"], np.float32).reshape(4)
        return cls(
            perspective, np.array(plain["traits"], np.float32).reshape(len(labels) or 1, TRAITS), labels
        )


def within_reach(labels: np.ndarray, distance: np.ndarray, reach: np.ndarray | float) -> np.ndarray:
    """Rejection reaches less far than a name, because a track that is wrongly hidden is never noticed."""
    return np.where(distance <= reach * np.where(labels == REJECT, _REJECT_SHARE, 1), labels, UNNAMED)


def chosen_examples(labels: np.ndarray, first: np.ndarray) -> np.ndarray:
    """A bounded number of rows, as many for each label. Those of the mask `first` are preferred."""
    rows: dict[str, list[int]] = {}
    for row, label in enumerate(labels):
        rows.setdefault(label, []).append(row)
    most, chosen = max(_MOST_EXAMPLES // max(len(rows), 1), _LEAST_PER_LABEL), [np.zeros(0, int)]
    for own in map(np.array, rows.values()):
        preferred = evenly(own[first[own]], most // 2)
        chosen += [preferred, evenly(np.setdiff1d(own, preferred), most - len(preferred))]
    return np.sort(np.concatenate(chosen))


def classifier_from(
    tracks: Sequence[Track], labels: Sequence[str], size: tuple[int, int]
) -> Classifier | None:
    """From labelled tracks in pictures of `size`, which may be single boxes. None if none has a name."""
    given = np.array(labels, object)
    if (given == UNNAMED).all():
        return None
    rows = chosen_examples(given, np.zeros(len(given), bool))
    traits = np.array([traits_of([tracks[row].boxes], tracks[row].thumbnail, size) for row in rows])
    return Classifier(fit_perspective(traits), traits, given[rows])
