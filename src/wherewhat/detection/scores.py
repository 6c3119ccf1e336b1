"""From evidence to probabilities. `learning.calibration` fits the weights."""

import numpy as np
from scipy.special import expit

from wherewhat.boxes import touches_border
from wherewhat.detection.finder import Finder
from wherewhat.motion import Blobs, Scenery


def probabilities(evidence: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return expit(evidence @ weights[:-1] + weights[-1])


def blob_evidence(blobs: Blobs, finder: Finder, scenery: Scenery) -> np.ndarray:
    """(n, 5): how far each blob falls short of an object in size and in contrast, then its outline,
    its texture, and whether the border cuts it."""
    usual = (finder.usual_areas(blobs.xyxy) * finder.fills).min(1)
    evidence = np.empty((5, len(blobs)))
    evidence[0] = np.log(blobs.area / usual)
    evidence[1] = np.log(blobs.contrast / (0.6 * scenery.contrast) + 0.01)
    evidence[2] = blobs.outline - 0.8
    np.minimum(evidence[:3], 0, out=evidence[:3])
    evidence[3] = np.maximum(blobs.texture - 0.2, 0)
    evidence[4] = touches_border(blobs.xyxy, scenery.size) & (blobs.area < usual)
    return evidence.T
