"""Detecting frame after frame with a learned model."""

from itertools import count
from typing import TYPE_CHECKING

import numpy as np
from scipy.special import expit, logit

from wherewhat.boxes import Boxes, areas, touches_border
from wherewhat.detection.candidates import find_candidates
from wherewhat.detection.evidence import evidence_picture
from wherewhat.detection.fusion import fuse
from wherewhat.detection.scores import blob_evidence, probabilities
from wherewhat.errors import UsageError
from wherewhat.motion import Motion, Scenery, Segmenter, measure_traits
from wherewhat.motion.cues import EDGE
from wherewhat.tracking import LEAST_TRAVEL, SURE, Linker, describe, signs_of
from wherewhat.video import Frame, planes_from_rgb

if TYPE_CHECKING:
    from wherewhat.detection.model import Model

LEAST_SCORE = 0.01
OPTIMISM = 0.7
"""Taken from all log odds: they were fitted on collages, which are cleaner than real frames."""
UNPROVEN = 3.0
"""Taken from the log odds of a blob that no template knows, once it has lingered without travelling."""
LINGER_SECONDS = 1.0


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
        self._segmenter, self._linker = Segmenter(scenery), Linker(scenery.size)
        self._numbers = count()
        self._linked = np.zeros((0, 4), np.float32), np.zeros(0)
        self._held = np.zeros((0, 4), np.float32)

    def __call__(self, rgb: np.ndarray, seconds: float, min_score: float = 0.5) -> Boxes:
        """The boxes in the next picture, (height, width, 3) uint8 RGB, taken at `seconds`."""
        if rgb.ndim != 3 or rgb.shape[2] != 3 or rgb.dtype != np.uint8 or not rgb.size:
            raise UsageError(f"The picture is {rgb.dtype} {rgb.shape}. Give uint8 RGB (height, width, 3).")
        self._size = rgb.shape[1], rgb.shape[0]
        self._model.check_size(self._size, "The picture")
        boxes = self.step(planes_from_rgb(rgb, self._model.scenery.size), seconds, next(self._numbers))
        return boxes[boxes.confidence >= min_score]

    def swap(self, model: "Model") -> None:
        """Go on with a later generation of the model. The background and the tracks stay as they are."""
        self._model, scenery = model, self._segmenter.scenery
        scenery.contrast, scenery.thickness = model.scenery.contrast, model.scenery.thickness

    def see(self, frame: Frame) -> Boxes:
        """The boxes in a recording's next frame. A damaged one has none, and teaches nothing."""
        if frame.damaged:
            return Boxes()
        return self.step(frame.planes(self._model.scenery.size), frame.seconds, frame.index)

    def step(self, planes: np.ndarray, seconds: float, frame: int) -> Boxes:
        """Displayed boxes from a frame's working `planes`. Those on a track carry its identity."""
        self.motion = motion = self._segmenter.segment(planes, seconds, self._held)
        xyxy, scores, support = self._find(motion)
        order = np.argsort(-scores, kind="stable")[: (scores >= LEAST_SCORE).sum()]
        xyxy, scores, support = xyxy[order], scores[order], support[order]
        looks = describe(motion.planes, motion.mask, xyxy)
        identities = self._linker.link(xyxy, scores, looks, seconds)
        if self._model.settings.fusion:
            scores = _with_history(scores, support, *self._linker.history)
        self._held, self.looks = xyxy[scores >= SURE], looks
        self._linked = xyxy[identities > 0], support[identities > 0]
        return Boxes(motion.displayed(xyxy, self._size), scores, frame, seconds, identities)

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

    def _find(self, motion: Motion) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        model, scenery, blobs = self._model, self._segmenter.scenery, motion.blobs
        if not len(blobs) and not model.settings.search_everywhere:
            return blobs.xyxy, np.zeros(0), np.zeros(0)
        picture = evidence_picture(motion.planes, motion.expected, motion.mask, scenery.contrast)
        found = find_candidates(model.finder, picture, blobs.xyxy)
        chance = probabilities(found.evidence, model.candidate_weights)
        if not model.settings.fusion:
            return found.xyxy, chance, chance
        blob_chance = probabilities(blob_evidence(blobs, model.finder, scenery), model.blob_weights)
        return fuse(found, chance, blobs, blob_chance)


def _with_history(
    scores: np.ndarray, support: np.ndarray, age: np.ndarray, travelled: np.ndarray
) -> np.ndarray:
    """Scores once each box's track is known. `support` is how sure a template was of the box."""
    idle = np.minimum(age / LINGER_SECONDS, 1) * np.maximum(1 - travelled / LEAST_TRAVEL, 0)
    return expit(logit(scores) - OPTIMISM - UNPROVEN * (1 - support) * idle)
