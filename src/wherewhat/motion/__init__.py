"""Where something moves: the empty scene, the cues against it, and the regions that they give."""

from wherewhat.motion.blobs import Blobs
from wherewhat.motion.flow import optical_flow
from wherewhat.motion.panning import camera_moves
from wherewhat.motion.roaming import flow_motions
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
    "camera_moves",
    "equal_parts",
    "flow_motions",
    "measure_traits",
    "misfit",
    "optical_flow",
    "survey",
    "unit_spans",
    "working_size",
]
