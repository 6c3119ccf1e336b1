"""Learning the detector. Detecting imports none of this."""

from wherewhat.detection.learning.examples import Snapshot, watch
from wherewhat.detection.learning.recipe import learn_model
from wherewhat.detection.learning.relabelling import Teacher

__all__ = ["Snapshot", "Teacher", "learn_model", "watch"]
