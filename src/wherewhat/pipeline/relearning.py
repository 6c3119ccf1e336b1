"""Detect, track and label again, for as long as that finds more objects."""

from collections.abc import Callable
from dataclasses import replace

from wherewhat.detection import Model, Settings
from wherewhat.detection.learning import Snapshot
from wherewhat.detection.learning.examples import OBJECT

LEAST_GAIN = 1.1
"""A round helps if it labels this many times as many objects a frame as the one before."""


def improved(
    snapshots: list[Snapshot],
    settings: Settings,
    learn: Callable[[list[Snapshot], Settings], Model],
    watch_with: Callable[[Model], list[Snapshot]],
) -> list[Snapshot]:
    """The teacher of each round is a rough latent SVM whatever the method, since that takes only seconds."""
    rough = replace(settings, method="latent-svm", latent_rounds=0)
    for _ in range(settings.label_rounds):
        if _share_unsteady(snapshots) < LEAST_GAIN - 1:
            break
        later = watch_with(learn(snapshots, rough))
        if not later or _labelled(later) < LEAST_GAIN * _labelled(snapshots):
            break
        snapshots = later
    return snapshots


def _labelled(snapshots: list[Snapshot]) -> float:
    return sum(len(each.labels) + len(each.inferred) for each in snapshots) / len(snapshots)


def _share_unsteady(snapshots: list[Snapshot]) -> float:
    """Blobs that travel and have no label, for each that has one. Without them there is nothing to gain."""
    return sum(int((each.standing == OBJECT).sum()) for each in snapshots) / sum(
        len(each.labels) for each in snapshots
    )
