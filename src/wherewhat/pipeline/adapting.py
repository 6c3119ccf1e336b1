"""Learning on from an earlier model: what it remembers is learned again together with what is new."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from wherewhat.boxes import Boxes, centres, clipped, from_centres, sizes
from wherewhat.classes import REJECT, Classifier, learn_names
from wherewhat.classes.likeness import evenly
from wherewhat.detection import Model, Settings, load_model
from wherewhat.detection.learning import Snapshot, learn_model
from wherewhat.detection.learning.rehearsal import REMEMBERED, recalled, remembered
from wherewhat.detection.learning.training import Mapper
from wherewhat.detection.memory import Memory
from wherewhat.errors import UsageError
from wherewhat.motion import Scenery
from wherewhat.progress import Progress
from wherewhat.tracking.fragments import THUMBNAIL_MARGIN
from wherewhat.video import jpeg, rgb_from_planes

_MUCH_DIMMER = 0.6


def adaptable(model: Model | str | Path) -> Model:
    """The model, loaded if need be. Raises `UsageError` if learning on from it would make it forget."""
    name, model = ("The model", model) if isinstance(model, Model) else (model, load_model(model))
    if not len(model.memory.ends):
        raise UsageError(
            f"{name}: has no memory of what it learned from, and would forget it. "
            "Give the file that `learn` wrote, or learn afresh on old and new recordings together."
        )
    return model


def next_generation(
    earlier: Model | None,
    snapshots: list[Snapshot],
    scenery: Scenery,
    size: tuple[int, int],
    settings: Settings,
    mapper: Mapper,
    progress: Progress,
) -> Model:
    """As `learn_model`, but it goes on from any `earlier` model, and gives the new one its memory."""
    if earlier is None:
        model = learn_model(snapshots, scenery, size, settings, mapper, progress)
        return replace(model, memory=remembered(Memory(), snapshots, settings.seed, mapper))
    # The past weighs as much as the present, however long either is.
    snapshots = [snapshots[row] for row in evenly(np.arange(len(snapshots)), REMEMBERED)]
    if earlier.classes and REJECT in earlier.classes.labels:
        for snapshot in snapshots:
            _reject_again(snapshot, earlier.classes)
    mixed = recalled(earlier.memory, scenery.size) + snapshots
    model = learn_model(mixed, _blended(scenery, earlier), size, settings, mapper, progress, earlier.layers)
    memory = remembered(earlier.memory, snapshots, settings.seed, mapper)
    return replace(model, size=earlier.size, classes=earlier.classes, memory=memory)


def with_names(model: Model, given: Classifier | None) -> Model:
    """The model with these names beside those that it has."""
    if given and model.classes and given != model.classes:
        given = learn_names(given.traits, given.labels, np.zeros(len(given.labels), bool), model.classes)
    return replace(model, classes=given or model.classes)


def _blended(scenery: Scenery, earlier: Model) -> Scenery:
    """The scene as it looks now, with thresholds that suit the objects of all generations."""
    old, share = earlier.scenery, 1 / (earlier.memory.generations + 1)
    # The scan can dim a clear picture to fit the night, but cannot get the day back from a dim one.
    if scenery.picture[0].std() < _MUCH_DIMMER * old.picture[0].std():
        return old
    return replace(
        scenery,
        contrast=old.contrast * (scenery.contrast / old.contrast) ** share,
        thickness=old.thickness * (scenery.thickness / old.thickness) ** share,
    )


def _reject_again(snapshot: Snapshot, classes: Classifier) -> None:
    """Motion still labels what the user once rejected, and the detector would learn it anew."""
    if snapshot.complete:
        return
    labels, size = snapshot.labels, snapshot.planes.shape[:0:-1]
    around = clipped(from_centres(centres(labels), sizes(labels) * (1 + 2 * THUMBNAIL_MARGIN)), size)
    unwanted = np.zeros(len(labels), bool)
    for row, (left, top, right, bottom) in enumerate(around.astype(int)):
        crop = rgb_from_planes(np.ascontiguousarray(snapshot.planes[:, top:bottom, left:right]))
        unwanted[row] = classes.label_track([Boxes(labels[[row]])], jpeg(crop), size) == REJECT
    if unwanted.any():
        snapshot.reject(np.concatenate([labels[unwanted], snapshot.rejected]), labels[~unwanted])
