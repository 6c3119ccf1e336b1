"""Telling the recordings of different cameras apart."""

import re
from dataclasses import dataclass, field

import numpy as np

from wherewhat.errors import UsageError
from wherewhat.pipeline.catalogue import Entry
from wherewhat.pipeline.clock import seconds_between
from wherewhat.pipeline.views import SAME_VIEW

CLOCK_SLACK = 1.5
"""File names give whole seconds, so recordings this near in time follow each other."""
_LOOKS_KEPT = 32
_NEW_LOOK = 0.7
_CHANNEL = re.compile(r"(?<![a-z])(?:camera|cam|channel|chan|ch)[-_ ]?0*(\d{1,3})(?![\d:])", re.IGNORECASE)


@dataclass
class _Camera:
    entries: list[Entry] = field(default_factory=list)
    looks: list[np.ndarray] = field(default_factory=list)
    channel: str | None = None

    def likeness(self, entry: Entry) -> float:
        last = self.entries[-1]
        other_shape = abs(np.log(entry.size[0] * last.size[1] / entry.size[1] / last.size[0])) > 0.03
        if other_shape or len({_channel(entry), self.channel} - {None}) > 1:
            return -1.0
        likeness = max(float(look @ entry.view) for look in self.looks)
        # A dark or blank picture, or the switch to infrared, says less than an unbroken series does.
        blank = min(np.linalg.norm(entry.view), np.linalg.norm(last.view)) < 0.99
        if _series(entry) == _series(last) and (blank or follows_by_clock(last, entry)):
            return max(likeness, SAME_VIEW)
        return likeness

    def take(self, entry: Entry) -> None:
        if all(look @ entry.view < _NEW_LOOK for look in self.looks):
            self.looks = [*self.looks[: _LOOKS_KEPT - 1], entry.view]
        self.entries.append(entry)
        self.channel = self.channel or _channel(entry)


def by_camera(entries: list[Entry]) -> list[list[Entry]]:
    """Readable entries in groups of one camera, each in order of time, the most footage first."""
    if len(entries) == 1:
        return [entries]
    cameras: list[_Camera] = []
    for entry in _in_time_order(entries):
        likeness = [camera.likeness(entry) for camera in cameras]
        if max(likeness, default=-1) < SAME_VIEW:
            cameras.append(_Camera())
            likeness.append(1.0)
        cameras[int(np.argmax(likeness))].take(entry)
    return sorted((camera.entries for camera in cameras), key=lambda group: -sum(e.seconds for e in group))


def one_camera(entries: list[Entry]) -> list[Entry]:
    """The entries in order of time. Raises `UsageError` if they are of several cameras."""
    first, *others = by_camera(entries)
    if others:
        raise UsageError(
            f"{others[0][0].source.name}: is of another camera than {first[0].source.name}, and a model serves "
            "one. Give each camera's recordings apart, or use `run` without a model."
        )
    return first


def follows_by_clock(earlier: Entry, later: Entry) -> bool | None:
    """Whether `later` starts as `earlier` ends, or None if their clocks cannot tell."""
    apart = seconds_between(earlier.clock, later.clock) if earlier.clock and later.clock else None
    # One time on two files is when they were exported.
    return abs(apart + later.start - earlier.start - earlier.seconds) <= CLOCK_SLACK if apart else None


def _in_time_order(entries: list[Entry]) -> list[Entry]:
    """Those with a clock by it, then the others as they were listed."""
    timed = sorted((entry for entry in entries if entry.clock), key=lambda e: e.clock.replace(tzinfo=None))  # type: ignore[union-attr]
    return timed + [entry for entry in entries if not entry.clock]


def _channel(entry: Entry) -> str | None:
    found = _CHANNEL.findall("/".join(entry.source.path.parts[-3:]))
    return found[-1] if found else None


def _series(entry: Entry) -> tuple[str, tuple[int, int]]:
    """What the names of one recorder's files share once dates, times and counters are taken out."""
    return re.sub(r"\d[\d\-_.:T /]{2,}\d|\d+(?=\.\w+$)", "#", str(entry.source.path)), entry.size
