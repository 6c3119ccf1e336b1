"""Telling the recordings of different cameras apart."""

import re
from collections import Counter
from dataclasses import dataclass, field
from datetime import UTC
from itertools import islice, pairwise

import numpy as np

from wherewhat.detection import Model
from wherewhat.errors import ModelError, UsageError
from wherewhat.pipeline.catalogue import Entry
from wherewhat.pipeline.clock import clock_from_name, series_of
from wherewhat.pipeline.continuity import CLOCK_SLACK, follows_by_clock, pause_between
from wherewhat.pipeline.faults import or_fault
from wherewhat.pipeline.views import SAME_VIEW, VIEW_SIZE, is_blank, likeness, sampled_view, view_of

_LOOKS_KEPT = 32
_NEW_LOOK = 0.7
_OTHER_VIEW = 0.12
"""Lower than `SAME_VIEW`, because refusing a model stops the job and learning apart does not."""
# A number that ends the name is more often a counter, as in cam_001.mp4.
_CHANNEL = re.compile(r"(?<![a-z])(?:camera|cam|channel|chan|ch)[-_ ]?0*(\d{1,3})(?![\d:]|\.\w+$)", re.I)


@dataclass
class _Camera:
    """Recordings known to be of one camera, and the different ways its view has looked."""

    entries: list[Entry] = field(default_factory=list)
    looks: list[np.ndarray] = field(default_factory=list)
    series: set[str] = field(default_factory=set)
    channels: set[str] = field(default_factory=set)

    def take(self, entries: list[Entry]) -> "_Camera":
        for entry in entries:
            if not is_blank(entry.view) and all(likeness(old, entry.view) < _NEW_LOOK for old in self.looks):
                self.looks = [*self.looks[: _LOOKS_KEPT - 1], entry.view]
            self.series.add(series_of(entry.source.path))
            self.channels.update(_CHANNEL.findall("/".join(entry.source.path.parts[-3:]))[-1:])
        self.entries += entries
        return self

    def claim_on(self, other: "_Camera") -> float:
        """How strongly `other` seems to be this camera; `SAME_VIEW` and above means that it is."""
        mine, theirs = self.entries[0], other.entries[0]
        other_shape = abs(np.log(mine.size[0] * theirs.size[1] / mine.size[1] / theirs.size[0])) > 0.03
        if other_shape or (self.channels and other.channels and not self.channels & other.channels):
            return 0.0
        views = other.looks or [theirs.view]
        claim = max((likeness(look, view) for look in self.looks for view in views), default=0.0)
        if other.looks or mine.size != theirs.size:
            return claim
        # Where nothing can be seen, the names decide.
        beside = mine.source.path.parent == theirs.source.path.parent
        return max(claim, SAME_VIEW * (1.1 if self.series & other.series else beside))


def by_camera(entries: list[Entry]) -> list[list[Entry]]:
    """Readable entries in groups of one camera, each in order of time, the most footage first."""
    if len(entries) == 1:
        return [entries]
    cameras: list[_Camera] = []
    for stretch in sorted(
        (_Camera().take(run) for run in _unbroken_runs(entries)), key=lambda c: not c.looks
    ):
        claims = [camera.claim_on(stretch) for camera in cameras]
        if max(claims, default=0) < SAME_VIEW:
            cameras.append(stretch)
        else:
            cameras[int(np.argmax(claims))].take(stretch.entries)
    listed = {entry.source: place for place, entry in enumerate(entries)}
    groups = [sorted(camera.entries, key=lambda entry: listed[entry.source]) for camera in cameras]
    for group in groups:
        _forget_export_times(group)
    return sorted(map(_in_time_order, groups), key=lambda group: -round(sum(e.seconds for e in group), 3))


def one_camera(entries: list[Entry]) -> list[Entry]:
    """The entries in order of time. Raises `UsageError` if they are of several cameras."""
    first, *others = by_camera(entries)
    if others:
        raise UsageError(
            f"{others[0][0].source.name}: is of another camera than {first[0].source.name}, and a model "
            "serves one. Give each camera's recordings apart, or use `run` without a model."
        )
    return first


def camera_of(model: Model, entries: list[Entry]) -> list[Entry]:
    """As `one_camera`, and raises `ModelError` if that camera plainly is not the model's."""
    camera = one_camera(entries)
    name, known = camera[0].source.name, view_of([model.scenery.picture[0]])
    model.check_size(camera[0].size, name)

    def may_be_known(view: np.ndarray) -> bool:
        return is_blank(view) or likeness(known, view) > _OTHER_VIEW

    def may_show_it(entry: Entry) -> bool:
        if len(entry.view):
            return may_be_known(entry.view)
        # The first frame nearly always settles it, which saves seeking through a lone file.
        recording = entry.source.open()
        first = view_of([frame.planes(VIEW_SIZE)[0] for frame in islice(recording.read(), 1)])
        return likeness(known, first) > SAME_VIEW or may_be_known(sampled_view(recording))

    # A fault counts as a maybe, and the scan will report it.
    if not is_blank(known) and not any(or_fault(may_show_it, entry) for entry in camera):
        raise ModelError(
            f"{name}: shows another view than the model was learned on. "
            "Learn a model on this camera's recordings."
        )
    return camera


def _unbroken_runs(entries: list[Entry]) -> list[list[Entry]]:
    """Files named alike that follow each other to the second. That outweighs a switch to infrared."""
    named_alike: dict[tuple[str, tuple[int, int]], list[Entry]] = {}
    for entry in _in_time_order(entries):
        named_alike.setdefault((series_of(entry.source.path), entry.size), []).append(entry)
    runs: list[list[Entry]] = []
    for series in named_alike.values():
        # Files that overlap in time show that several cameras share these names.
        shared = any((pause_between(*pair) or 0) < -CLOCK_SLACK for pair in pairwise(series))
        runs.append(series[:1])
        for earlier, later in pairwise(series):
            if shared or not follows_by_clock(earlier, later):
                runs.append([])
            runs[-1].append(later)
    return runs


def _forget_export_times(camera: list[Entry]) -> None:
    """One time in the metadata of several files is when they were exported."""
    uses = Counter(entry.clock for entry in camera)
    for entry in camera:
        if entry.clock and uses[entry.clock] > 1 and not clock_from_name(entry.source.path):
            entry.clock = None


def _in_time_order(entries: list[Entry]) -> list[Entry]:
    """Those with a clock by it, then the others as they were listed."""
    return sorted(
        entries,
        key=lambda e: e.clock.replace(tzinfo=e.clock.tzinfo or UTC).timestamp() if e.clock else np.inf,
    )
