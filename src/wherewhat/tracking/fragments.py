"""Collecting the linked boxes of successive frames into fragments of tracks."""

from collections.abc import Callable

import numpy as np

from wherewhat.boxes import Boxes, Track, areas, intersections, touches_border
from wherewhat.tracking.looks import LOOK_SIZE
from wherewhat.video import jpeg

THUMBNAIL_SIDE = 160
THUMBNAIL_MARGIN = 0.12
_CLEARLY_BETTER = 1.2


class Fragments:
    """Takes the frames of one stretch of video. `size` is (width, height)."""

    def __init__(self, size: tuple[int, int]) -> None:
        self._size = size
        self._boxes: list[Boxes] = []
        self._looks: list[np.ndarray] = []
        self._views: dict[int, tuple[float, np.ndarray]] = {}

    def add(
        self,
        boxes: Boxes,
        looks: np.ndarray,
        crop: Callable[[np.ndarray, int], np.ndarray],
        signs: np.ndarray | None = None,
    ) -> None:
        """Keep the boxes that have an identity. `crop` cuts a box out of the frame.

        `signs` has a row for each of those boxes. Without them no track is taken for a nuisance.
        """
        linked = boxes.tracker_id > 0
        if not linked.any():
            return
        boxes, xyxy = boxes[linked], boxes.xyxy[linked]
        area = areas(xyxy) + 1e-6
        hidden = np.minimum(intersections(xyxy, xyxy).sum(1) / area - 1, 0.3) / 0.3
        cut = touches_border(xyxy, self._size, 2)
        clarity = boxes.confidence * (1 - 0.9 * hidden) * (1 - 0.7 * cut) + 1e-3
        self._boxes.append(boxes)
        signs = np.zeros((len(boxes), 0)) if signs is None else signs
        self._looks.append(np.c_[looks[linked], signs, np.ones(len(boxes))] * clarity[:, None])
        for identity, box, merit in zip(
            boxes.tracker_id.tolist(), xyxy, clarity**2 * np.sqrt(area), strict=True
        ):
            if merit > _CLEARLY_BETTER * self._views.get(identity, (-1.0,))[0]:
                margin = THUMBNAIL_MARGIN * np.tile(box[2:] - box[:2], 2) * [-1, -1, 1, 1]
                self._views[identity] = merit, crop(box + margin, THUMBNAIL_SIDE)

    def tracks(self) -> list[Track]:
        """One fragment for each identity, in order of appearance."""
        if not self._boxes:
            return []
        boxes, looks = Boxes.concatenate(self._boxes), np.concatenate(self._looks)
        fragments = []
        for rows in boxes.rows_by_track():
            total = looks[rows].sum(0)
            thumbnail = jpeg(self._views[int(boxes.tracker_id[rows[0]])][1])
            look, signs = np.split((total[:-1] / total[-1]).astype(np.float32), [LOOK_SIZE])
            fragments.append(Track(boxes[rows], look, thumbnail, signs))
        return fragments
