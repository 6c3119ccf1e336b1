"""Detecting frame after frame with a learned model."""

from dataclasses import replace
from functools import partial
from itertools import count
from typing import TYPE_CHECKING

import numpy as np

from wherewhat.boxes import Boxes, areas, overlaps, touches_border
from wherewhat.detection.agreement import frame_agreement
from wherewhat.detection.candidates import distinct
from wherewhat.detection.evidence import evidence_picture
from wherewhat.detection.fusion import fuse
from wherewhat.detection.recall import Recall
from wherewhat.detection.scores import blob_evidence, probabilities
from wherewhat.errors import UsageError
from wherewhat.motion import Motion, Scenery, Segmenter, measure_traits
from wherewhat.motion.cues import EDGE
from wherewhat.tracking import SURE, Hindsight, describe, signs_of
from wherewhat.video import Frame, planes_from_rgb

if TYPE_CHECKING:
    from wherewhat.detection.model import Model

LEAST_SCORE = 0.01
FOUND_STANDING = np.float32(0.6)
"""The support of a box where one stood when watching began: it may have come and stopped before that."""


class Detector:
    """Holds the background and the recent tracks of one camera. Give it frames in order of time.

    Attributes
    ----------
    motion : what moved in the last frame.
    looks : (n, d) how each of the last frame's boxes looks, for tracking.
    """

    motion: Motion
    looks: np.ndarray

    def __init__(self, model: "Model", size: tuple[int, int], scenery: Scenery) -> None:
        self._model, self._size = model, size
        self._first: np.ndarray | None = None
        self._segmenter, self._linker = Segmenter(scenery), Hindsight(scenery.size)
        self._recall, self._numbers = Recall(model.finder), count()
        self._linked = np.zeros((0, 4), np.float32), np.zeros(0)
        self._held, self._held_support = self._linked

    def __call__(self, rgb: np.ndarray, seconds: float, min_score: float = 0.5) -> Boxes:
        """The boxes in the next picture, (height, width, 3) uint8 RGB, taken at `seconds`."""
        if rgb.ndim != 3 or rgb.shape[2] != 3 or rgb.dtype != np.uint8 or not rgb.size:
            raise UsageError(f"The picture is {rgb.dtype} {rgb.shape}. Give uint8 RGB (height, width, 3).")
        self._size = rgb.shape[1], rgb.shape[0]
        self._model.check_size(self._size, "The picture")
        number = next(self._numbers)
        boxes = self.step(planes_from_rgb(rgb, self._model.scenery.size), seconds, number)
        return self.best(boxes, number, seconds, min_score)

    def best(self, boxes: Boxes, frame: int, seconds: float, min_score: float) -> Boxes:
        """The last frame's `boxes`, and those of objects that are hidden for a moment, best first."""
        if not len(boxes) and self._linker.is_idle:
            return boxes
        xyxy, scores, identities = boxes.xyxy, boxes.confidence, boxes.tracker_id
        if self._model.settings.fusion:
            hidden, chances, owners = self._linker.hidden(self._held)
            if len(hidden):
                xyxy = np.concatenate([xyxy, self.motion.displayed(hidden, self._size)])
                scores, identities = np.append(scores, chances), np.append(identities, owners)
        rows = np.argsort(-scores, kind="stable")[: (scores >= min_score).sum()]
        return Boxes(xyxy[rows], scores[rows], frame, seconds, identities[rows], rows < len(boxes))

    def swap(self, model: "Model") -> None:
        """Go on with a later generation of the model. The background and the tracks stay as they are."""
        self._model, self._recall, scenery = model, Recall(model.finder), self._segmenter.scenery
        scenery.contrast, scenery.thickness = model.scenery.contrast, model.scenery.thickness

    def see(self, frame: Frame) -> Boxes:
        """The boxes in a recording's next frame. A damaged one has none, and teaches nothing."""
        if frame.damaged:
            return Boxes()
        if self._segmenter.is_unchanged(frame):
            self.motion = replace(self.motion, change=None)
            return self._link(frame.seconds, frame.index)
        return self.step(frame.planes(self._model.scenery.size), frame.seconds, frame.index)

    def step(self, planes: np.ndarray, seconds: float, frame: int) -> Boxes:
        """Displayed boxes from a frame's working `planes`. Those on a track carry its identity."""
        self.motion = motion = self._segmenter.segment(planes, seconds, self._held)
        xyxy, scores, support = self._find(motion, seconds)
        order = np.argsort(-scores, kind="stable")[: (scores >= LEAST_SCORE).sum()]
        self._found = xyxy[order], scores[order], support[order]
        self.looks = describe(motion.planes, motion.mask, self._found[0])
        return self._link(seconds, frame)

    def _link(self, seconds: float, frame: int) -> Boxes:
        xyxy, scores, support = self._found
        if self._first is None:
            self._first = xyxy[scores >= SURE]
        if not len(xyxy) and self._linker.is_idle:
            return Boxes()
        identities = self._linker.link(xyxy, scores, self.looks, seconds)
        if self._model.settings.fusion:
            vouched = support
            if len(self._first):
                vouched = np.maximum(support, FOUND_STANDING * (overlaps(xyxy, self._first).max(1) > 0.5))
            xyxy, scores = self._linker.revised(xyxy, scores, vouched)
        self._held = xyxy[scores >= SURE]
        self._linked = xyxy[identities > 0], support[identities > 0]
        self._held_support = support[scores >= SURE]
        return Boxes(self.motion.displayed(xyxy, self._size), scores, frame, seconds, identities)

    def agreement(self) -> dict[str, int]:
        """How far motion and the finder agreed in the last frame."""
        return frame_agreement(self.motion, self._held, self._held_support)

    def signs(self) -> np.ndarray:
        """What tells an object from a nuisance, for each of the last frame's boxes that has an identity."""
        (xyxy, support), motion, model = self._linked, self.motion, self._model
        if not len(xyxy):
            return np.zeros((0, 0))
        noise = self._segmenter.scenery.noise[EDGE]
        traits = measure_traits(motion.planes[0], motion.expected[0], noise, motion.mask, xyxy)
        least = model.finder.usual_areas(xyxy).min(1)
        # What the border cuts may be of any size.
        size = np.log((areas(xyxy) + 1) / least) / 2 * ~touches_border(xyxy, model.scenery.size)
        newcomers = len(xyxy) - np.count_nonzero(self._linker.history[0])
        return signs_of(traits, support, size, int(newcomers), model.scenery.habits)

    def _find(self, motion: Motion, seconds: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        model, scenery, blobs = self._model, self._segmenter.scenery, motion.blobs
        if not len(blobs) and not model.settings.search_everywhere:
            return blobs.xyxy, np.zeros(0), np.zeros(0)
        picture = partial(evidence_picture, motion.planes, motion.expected, motion.mask, scenery.contrast)
        found = distinct(model.finder, self._recall.propose(picture, blobs.xyxy, seconds), motion.mask)
        chance = probabilities(found.evidence, model.candidate_weights)
        if not model.settings.fusion:
            return found.xyxy, chance, chance
        blob_chance = probabilities(blob_evidence(blobs, model.finder, scenery), model.blob_weights)
        return fuse(found, chance, blobs, blob_chance)
