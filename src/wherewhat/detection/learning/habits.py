"""What the scene's objects are like, against which tracks are later judged."""

import numpy as np

from wherewhat.boxes import areas
from wherewhat.detection.learning.examples import WHOLE, Snapshot
from wherewhat.motion import Scenery, measure_traits
from wherewhat.motion.cues import EDGE


def usual_habits(snapshots: list[Snapshot], scenery: Scenery) -> np.ndarray:
    """The labels' median traits, then their median pace.

    A label counts by its side, so that specks among them do not outvote the objects.
    """
    traits = [
        measure_traits(s.planes[0], s.expected[0].astype(np.float32), scenery.noise[EDGE], s.mask, s.labels)
        for s in snapshots
    ]
    sides = np.sqrt(areas(np.concatenate([s.labels for s in snapshots])))
    usual = np.quantile(np.concatenate(traits), 0.5, 0, weights=sides, method="inverted_cdf")
    paces = np.concatenate([s.paces[s.standing == WHOLE] for s in snapshots if len(s.paces)] or [[]])
    return np.array([*usual, np.median(paces) if len(paces) else 0], np.float32)
