"""Kinds of object, with no drawing: groups of like tracks, and names that spread from a few to the rest."""

from wherewhat.classes.classifier import REJECT, Classifier, classifier_from
from wherewhat.classes.grouping import group_tracks
from wherewhat.classes.spreading import learn_names, spread_names
from wherewhat.classes.traits import traits_of

__all__ = [
    "REJECT",
    "Classifier",
    "classifier_from",
    "group_tracks",
    "learn_names",
    "spread_names",
    "traits_of",
]
