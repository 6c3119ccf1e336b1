"""From evidence to probabilities. `learning.calibration` fits the weights."""

import numpy as np
from scipy.special import expit

from wherewhat.boxes import touches_border
from wherewhat.detection.search import Templates
from wherewhat.motion import Blobs, Scenery


def probabilities(evidence: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return expit(evidence @ weights[:-1] + weights[-1])


def blob_evidence(blobs: Blobs, templates: Templates, scenery: Scenery) -> np.ndarray:
    """(n, 5): how far each blob falls short of an object in size and in contrast, then its outline,
    its texture, and whether the border cuts it."""
    priors, xyxy = templates.priors, blobs.xyxy
    feet = np.c_[np.ones(len(xyxy)), (xyxy[:, 0] + xyxy[:, 2]) / 2, xyxy[:, 3]]
    side = (feet @ priors[:, :3].T).clip(priors[:, 4], priors[:, 5])
    usual = ((side / templates.measured) ** 2 * templates.extents.prod(1) * templates.fills).min(1)
    return np.c_[
        np.minimum(np.log(blobs.area / usual), 0),
        np.minimum(np.log(blobs.contrast / scenery.contrast / 0.6 + 0.01), 0),
        np.minimum(blobs.outline - 0.8, 0),
        np.maximum(blobs.texture - 0.2, 0),
        touches_border(xyxy, scenery.size) & (blobs.area < usual),
    ]
