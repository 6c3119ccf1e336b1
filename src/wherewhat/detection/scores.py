"""From evidence to probabilities. `learning.calibration` fits the weights."""

import numpy as np

from wherewhat.box_kernels import is_cut
from wherewhat.compiled import kernel
from wherewhat.detection.finder import Finder
from wherewhat.motion import Blobs, Scenery


@kernel
def probabilities(evidence: np.ndarray, weights: np.ndarray) -> np.ndarray:
    chances = np.empty(len(evidence))
    for i in range(len(evidence)):
        odds = np.float64(weights[-1])
        for k in range(evidence.shape[1]):
            odds += evidence[i, k] * weights[k]
        chances[i] = 1 / (1 + np.exp(-odds))
    return chances


def blob_evidence(blobs: Blobs, finder: Finder, scenery: Scenery) -> np.ndarray:
    """(n, 5): how far each blob falls short of an object in size and in contrast, then its outline,
    its texture, and whether the border cuts it."""
    measures = blobs.xyxy, blobs.area, blobs.contrast, blobs.outline, blobs.texture
    return _blob_evidence(
        *measures, finder.usual_areas(blobs.xyxy), finder.fills, scenery.contrast, scenery.size
    )


@kernel
def _blob_evidence(
    xyxy: np.ndarray,
    area: np.ndarray,
    contrast: np.ndarray,
    outline: np.ndarray,
    texture: np.ndarray,
    usual_areas: np.ndarray,
    fills: np.ndarray,
    usual_contrast: float,
    size: tuple[int, int],
) -> np.ndarray:
    evidence = np.empty((len(xyxy), 5))
    for i in range(len(xyxy)):
        usual = np.inf
        for component in range(len(fills)):
            usual = min(usual, usual_areas[i, component] * fills[component])
        evidence[i, 0] = min(np.log(area[i] / usual), 0)
        evidence[i, 1] = min(np.log(contrast[i] / (0.6 * usual_contrast) + 0.01), 0)
        evidence[i, 2] = min(outline[i] - 0.8, 0)
        evidence[i, 3] = max(texture[i] - 0.2, 0)
        evidence[i, 4] = is_cut(xyxy[i], size) and area[i] < usual
    return evidence
