"""Learning the detector. Detecting imports none of this."""

from wherewhat.detection.learning.examples import Snapshot, watch
from wherewhat.detection.learning.recipe import learn_model

__all__ = ["Snapshot", "learn_model", "watch"]
