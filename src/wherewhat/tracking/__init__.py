"""Identities: linking boxes frame by frame, then joining the fragments."""

from wherewhat.tracking.finishing import LEAST_TRAVEL, has_travelled
from wherewhat.tracking.fragments import Fragments
from wherewhat.tracking.hindsight import Hindsight
from wherewhat.tracking.joining import Joiner
from wherewhat.tracking.linker import SURE, Linker
from wherewhat.tracking.looks import describe
from wherewhat.tracking.signs import pace, signs_of

__all__ = [
    "LEAST_TRAVEL",
    "SURE",
    "Fragments",
    "Hindsight",
    "Joiner",
    "Linker",
    "describe",
    "has_travelled",
    "pace",
    "signs_of",
]
