"""The detector that is learned from motion (Huerta et al.)."""

from wherewhat.detection.detector import Detector
from wherewhat.detection.model import MIN_SCORE, Model, load_model
from wherewhat.detection.settings import Settings

__all__ = ["MIN_SCORE", "Detector", "Model", "Settings", "load_model"]
