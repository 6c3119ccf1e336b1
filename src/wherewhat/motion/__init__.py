"""Where something moves: the empty scene, the cues against it, and the regions that they give."""

from wherewhat.motion.blobs import Blobs
from wherewhat.motion.camera import move_points
from wherewhat.motion.scenery import Scenery, working_size
from wherewhat.motion.segmenter import Motion, Segmenter
from wherewhat.motion.survey import SURVEY_FRAMES, survey

__all__ = ["SURVEY_FRAMES", "Blobs", "Motion", "Scenery", "Segmenter", "move_points", "survey", "working_size"]
