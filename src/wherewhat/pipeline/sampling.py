"""Choosing what to learn from, at a cost that does not grow with the footage."""

from functools import partial
from typing import NamedTuple

import numpy as np

from wherewhat.boxes import rows_within
from wherewhat.detection import Model
from wherewhat.detection.learning import Snapshot, Teacher, watch
from wherewhat.errors import WorkerError
from wherewhat.motion import Scenery, Unit, equal_parts
from wherewhat.pipeline.catalogue import Entry
from wherewhat.pipeline.faults import Fault, or_fault
from wherewhat.pipeline.guidance import Guides, Labels, Verdicts
from wherewhat.pipeline.workers import Workers
from wherewhat.progress import Progress

STRETCH_SECONDS = 12.0
STRETCH_FRAMES = (48, 720)
WATCHED_FPS, KEPT_FPS = 25.0, 10.0
STRETCHES = 20
"""Watched at first. Up to six times as many follow while examples are scarce, and all if there is none."""
SNAPSHOTS = 240
ENOUGH_SNAPSHOTS = 80
_WATCHING_THREADS = 3
_LABELLED_PER_BARE = 4
_GOLDEN = (5**0.5 - 1) / 2


class _Stretch(NamedTuple):
    entry: Entry
    span: range
    guide: Labels | Verdicts | None


def gather_snapshots(
    entries: list[Entry],
    scenery: Scenery,
    guides: Guides | None,
    workers: Workers,
    progress: Progress,
    taught_by: Model | None = None,
) -> list[Snapshot]:
    """Labelled frames from stretches all over the recordings. The labels are motion's unless given.

    With `guides`, some of the frames may have no label and show only what is not an object.
    The tracks of a model that they are `taught_by` correct the labels of motion.
    """
    stretches = _stretches(entries, guides)
    each = partial(
        _watch_stretch, scenery, taught_by, round(1.5 * SNAPSHOTS / np.clip(len(stretches), 1, STRETCHES))
    )
    watched = workers.threads(partial(or_fault, each), stretches, _WATCHING_THREADS)
    snapshots: list[Snapshot] = []
    bare: list[Snapshot] = []
    faults = []
    for done, found in enumerate(watched, 1):
        if isinstance(found, Fault):
            faults.append(f"{stretches[done - 1].entry.source.name}: {found.reason}")
        else:
            snapshots += (snapshot for snapshot in found if len(snapshot.labels))
            bare += (snapshot for snapshot in found if not len(snapshot.labels))
            bare = _telling(bare, SNAPSHOTS // _LABELLED_PER_BARE)
        planned = STRETCHES if len(snapshots) >= ENOUGH_SNAPSHOTS or done < STRETCHES else 6 * STRETCHES
        planned = min(planned, len(stretches)) if snapshots or done < STRETCHES else len(stretches)
        progress("Watching for motion", done, max(planned, done))
        if done >= planned:
            break
    # One bad file is left for the scan to report, but what was never watched cannot be called still.
    if faults and len(faults) == len(stretches):
        raise WorkerError(faults[0])
    return _thinned(snapshots, SNAPSHOTS) + _telling(bare, len(snapshots))


def _stretches(entries: list[Entry], guides: Guides | None) -> list[_Stretch]:
    """In the order in which to watch them. Those chosen for their negatives are every third of the first."""
    usual, negative = list[_Stretch](), list[_Stretch]()
    for entry in entries:
        guide, whole = guides.get(entry.source) if guides else None, entry.span
        if guides and guide is None:
            continue
        if isinstance(guide, Verdicts):
            whole = range(max(whole.start, guide.span.start), min(whole.stop, guide.span.stop))
        longest = int(np.clip(STRETCH_SECONDS * entry.fps, *STRETCH_FRAMES))
        for span in equal_parts(whole, longest) if whole else ():
            if isinstance(guide, Labels):
                rows = rows_within(guide.boxes.frame, span)
                if len(guide.frames[rows_within(guide.frames, span)]):
                    (usual if guide.boxes.observed[rows].any() else negative).append(
                        _Stretch(entry, span, guide)
                    )
            else:
                rejects = guide and len(guide.rejected.frame[rows_within(guide.rejected.frame, span)])
                (negative if rejects else usual).append(_Stretch(entry, span, guide))
    usual, negative = _spread(usual), _spread(negative)
    first, others = negative[: STRETCHES // 3], negative[STRETCHES // 3 :]
    if others and isinstance(others[0].guide, Verdicts):  # These may hold objects as well.
        usual = _spread(usual + others)
    for place, stretch in enumerate(first):
        usual.insert(3 * place + 2, stretch)
    return usual


def _spread(items: list) -> list:
    """However many of this order are taken, they lie evenly over the whole."""
    return [items[i] for i in np.argsort((np.arange(len(items)) + 1) * _GOLDEN % 1)]


def slow_snapshots(samples: np.ndarray, scenery: Scenery) -> list[Snapshot]:
    """Labelled frames from the survey played as a time-lapse, for things too slow to travel in a stretch."""
    found = watch(((n, n / KEPT_FPS, planes) for n, planes in enumerate(samples)), scenery)
    return [snapshot for snapshot in found if len(snapshot.labels)]


def _watch_stretch(scenery: Scenery, model: Model | None, most: int, stretch: _Stretch) -> list[Snapshot]:
    entry, span, guide = stretch
    unit = Unit(entry.source.open().part(span.start, span.stop), span.start, span.stop)
    local, _, frames = unit.open(scenery, look_ahead=True)
    step = max(round(entry.fps / WATCHED_FPS), 1)
    most_bare = -(-most // _LABELLED_PER_BARE)
    if isinstance(guide, Labels):
        boxes = guide.boxes[rows_within(guide.boxes.frame, span)]
        labelled = np.unique(boxes.frame[boxes.observed])
        empty = np.setdiff1d(guide.frames[rows_within(guide.frames, span)], labelled)
        kept = {*_thinned(labelled.tolist(), most), *_thinned(empty.tolist(), most)}
    else:
        every = step * max(round(entry.fps / step / KEPT_FPS), 1)
        kept = {number for number in span if number % every == 0}
    wanted = (f for f in frames if not f.damaged and (f.index % step == 0 or f.index in kept))
    snapshots = watch(
        ((f.index, f.seconds, f.planes(scenery.size)) for f in wanted),
        local,
        kept.__contains__,
        Teacher(model, local) if model else None,
    )
    if guide:
        guide.apply(snapshots, entry.size)
    bare = [s for s in snapshots if not len(s.labels) and (s.complete or len(s.rejected))]
    return _thinned([s for s in snapshots if len(s.labels)], most) + _telling(bare, most_bare)


def _telling(bare: list[Snapshot], most: int) -> list[Snapshot]:
    """Of frames with no label, first those in which something moves."""
    moving = _thinned([snapshot for snapshot in bare if len(snapshot.rejected)], most)
    return moving + _thinned(
        [snapshot for snapshot in bare if not len(snapshot.rejected)], most - len(moving)
    )


def _thinned(items: list, most: int) -> list:
    return [items[i] for i in np.linspace(0, len(items) - 1, min(len(items), most)).round().astype(int)]
