"""Teaching a model the class names that labels give."""

from collections.abc import Iterator

import numpy as np

from wherewhat.boxes import Track, centres, from_centres, sizes
from wherewhat.classes import Classifier, classifier_from
from wherewhat.pipeline.guidance import Labels
from wherewhat.pipeline.inputs import Input
from wherewhat.store import UNNAMED
from wherewhat.tracking.fragments import THUMBNAIL_MARGIN, THUMBNAIL_SIDE
from wherewhat.video import jpeg

EXAMPLES_PER_CLASS = 100


def classifier_of(labels: dict[Input, Labels], size: tuple[int, int]) -> Classifier | None:
    """Learned from some boxes of each class, spread over the recordings. None if no class has a name."""
    names = np.concatenate([np.where(each.boxes.observed, each.classes, "") for each in labels.values()])
    if set(names) <= {"", UNNAMED}:
        return None
    chosen = np.zeros(len(names), bool)
    for name in set(names) - {""}:
        rows = np.flatnonzero(names == name)
        chosen[rows[np.linspace(0, len(rows) - 1, EXAMPLES_PER_CLASS).astype(int)]] = True
    shares = np.split(chosen, np.cumsum([len(each.boxes) for each in labels.values()])[:-1])
    examples = [
        example
        for (source, own), share in zip(labels.items(), shares, strict=True)
        if share.any()
        for example in _examples(source, own, np.flatnonzero(share), size)
    ]
    return classifier_from([track for track, _ in examples], [name for _, name in examples], size)


def _examples(
    source: Input, labels: Labels, rows: np.ndarray, size: tuple[int, int]
) -> Iterator[tuple[Track, str]]:
    """Each of these boxes with its picture and, where the labels have tracks, the rest of its track."""
    recording, boxes = source.open(), labels.boxes
    scale = np.tile(np.divide(size, (recording.width, recording.height)), 2)
    for frame in recording.pick(np.unique(boxes.frame[rows]).tolist()):
        for row in rows[boxes.frame[rows] == frame.index]:
            identity = boxes.tracker_id[row]
            track = boxes[boxes.tracker_id == identity] if identity >= 0 else boxes[row]
            track = track.replace(xyxy=track.xyxy * scale, seconds=recording.times[track.frame])
            around = from_centres(
                centres(boxes.xyxy[row]), sizes(boxes.xyxy[row]) * (1 + 2 * THUMBNAIL_MARGIN)
            )
            thumbnail = jpeg(frame.crop(around, THUMBNAIL_SIDE))
            yield Track(track, np.zeros(0, np.float32), thumbnail), labels.classes[row]
