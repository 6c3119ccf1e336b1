"""Where something moves: the empty scene, the cues against it, and the regions that they give."""

from wherewhat.motion.blobs import Blobs
from wherewhat.motion.scenery import Scenery, working_size
from wherewhat.motion.segmenter import FITTING_SHARE, Motion, Segmenter, misfit
from wherewhat.motion.survey import SURVEY_FRAMES, survey
from wherewhat.motion.traits import measure_traits
from wherewhat.motion.units import Unit, equal_parts, unit_spans

__all__ = [
    "FITTING_SHARE",
    "SURVEY_FRAMES",
    "Blobs",
    "Motion",
    "Scenery",
    "Segmenter",
    "Unit",
    "equal_parts",
    "measure_traits",
    "misfit",
    "survey",
    "unit_spans",
    "working_size",
]
