"""Choosing what to learn from, at a cost that does not grow with the footage."""

from functools import partial

import numpy as np

from wherewhat.boxes import Boxes, clipped, sizes
from wherewhat.detection.learning import Snapshot, watch
from wherewhat.errors import WorkerError
from wherewhat.motion import Scenery, Unit, equal_parts
from wherewhat.pipeline.catalogue import Entry
from wherewhat.pipeline.faults import Fault, or_fault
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
_GOLDEN = (5**0.5 - 1) / 2


def gather_snapshots(
    entries: list[Entry], scenery: Scenery, labels: Boxes | None, workers: Workers, progress: Progress
) -> list[Snapshot]:
    """Labelled frames from stretches all over the recordings. The labels are motion's unless given."""
    stretches = [
        (entry, span)
        for entry in entries
        for span in equal_parts(entry.span, int(np.clip(STRETCH_SECONDS * entry.fps, *STRETCH_FRAMES)))
        if labels is None or ((labels.frame >= span.start) & (labels.frame < span.stop)).any()
    ]
    # However many of this order are taken, they lie evenly over the whole.
    order = np.argsort((np.arange(len(stretches)) + 1) * _GOLDEN % 1)
    each = partial(
        _watch_stretch, scenery, labels, round(1.5 * SNAPSHOTS / np.clip(len(stretches), 1, STRETCHES))
    )
    watched = workers.threads(partial(or_fault, each), (stretches[i] for i in order), _WATCHING_THREADS)
    snapshots: list[Snapshot] = []
    faults = []
    for done, found in enumerate(watched, 1):
        if isinstance(found, Fault):
            faults.append(f"{stretches[order[done - 1]][0].source.name}: {found.reason}")
        else:
            snapshots += found
        planned = STRETCHES if len(snapshots) >= ENOUGH_SNAPSHOTS or done < STRETCHES else 6 * STRETCHES
        planned = min(planned, len(stretches)) if snapshots or done < STRETCHES else len(stretches)
        progress("Watching for motion", done, max(planned, done))
        if done >= planned:
            break
    # One bad file is left for the scan to report, but what was never watched cannot be called still.
    if faults and len(faults) == len(stretches):
        raise WorkerError(faults[0])
    return _thinned(snapshots, SNAPSHOTS)


def slow_snapshots(samples: np.ndarray, scenery: Scenery) -> list[Snapshot]:
    """Labelled frames from the survey played as a time-lapse, for things too slow to travel in a stretch."""
    found = watch(((n, n / KEPT_FPS, planes) for n, planes in enumerate(samples)), scenery)
    return [snapshot for snapshot in found if len(snapshot.labels)]


def _watch_stretch(
    scenery: Scenery, labels: Boxes | None, most: int, stretch: tuple[Entry, range]
) -> list[Snapshot]:
    entry, span = stretch
    unit = Unit(entry.source.open().part(span.start, span.stop), span.start, span.stop)
    local, _, frames = unit.open(scenery, look_ahead=True)
    step = max(round(entry.fps / WATCHED_FPS), 1)
    if labels is None:
        every = step * max(round(entry.fps / step / KEPT_FPS), 1)
        kept = {number for number in span if number % every == 0}
    else:
        kept = set(_thinned(sorted(set(labels.frame.tolist()) & set(span)), most))
    wanted = (f for f in frames if not f.damaged and (f.index % step == 0 or f.index in kept))
    snapshots = watch(
        ((f.index, f.seconds, f.planes(scenery.size)) for f in wanted), local, kept.__contains__
    )
    if labels is not None:
        scale = np.float32(np.tile(np.divide(scenery.size, entry.size), 2))
        for snapshot in snapshots:
            xyxy = clipped(labels.xyxy[labels.frame == snapshot.frame] * scale, scenery.size)
            snapshot.labels = xyxy[(sizes(xyxy) >= 2).all(1)]
    return _thinned([snapshot for snapshot in snapshots if len(snapshot.labels)], most)


def _thinned(items: list, most: int) -> list:
    return [items[i] for i in np.linspace(0, len(items) - 1, min(len(items), most)).round().astype(int)]
