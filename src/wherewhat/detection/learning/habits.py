"""What the scene's objects are like, against which tracks are later judged."""

import numpy as np

from wherewhat.boxes import areas
from wherewhat.detection.learning.examples import WHOLE, Snapshot
from wherewhat.motion import Scenery, measure_traits
from wherewhat.motion.cues import EDGE
from wherewhat.motion.traits import CRISPNESS, FOCUS

SOFT_SHARE, SPREADS = 0.2, {FOCUS: 0.1, CRISPNESS: 0.2}
"""If this share of the labels is softer than the median by more than one kind of object varies, as warm
things are in a thermal picture, that softer kind sets the standard."""


def usual_habits(snapshots: list[Snapshot], scenery: Scenery) -> np.ndarray:
    """The labels' median traits, then their median pace.

    A label counts by its side, so that specks among them do not outvote the objects.
    """
    traits = [
        measure_traits(s.planes[0], s.expected[0].astype(np.float32), scenery.noise[EDGE], s.mask, s.labels)
        for s in snapshots
    ]
    sides = np.sqrt(areas(np.concatenate([s.labels for s in snapshots])))
    low, usual = np.quantile(
        np.concatenate(traits), [SOFT_SHARE, 0.5], 0, weights=sides, method="inverted_cdf"
    )
    for trait, spread in SPREADS.items():
        usual[trait] = min(usual[trait], low[trait] + spread)
    paces = np.concatenate([s.paces[s.standing == WHOLE] for s in snapshots if len(s.paces)] or [[]])
    return np.array([*usual, np.median(paces) if len(paces) else 0], np.float32)
