"""The joints of a human figure and its proportions.

A pose is an array (joints, 3) in metres, in the order of `JOINTS`: x ahead, y to the figure's left, z up.
"""

from dataclasses import dataclass

import numpy as np

SIDES = ("left", "right")
JOINTS = (
    "pelvis",
    "neck",
    "head",
    *(
        f"{side} {joint}"
        for side in SIDES
        for joint in ("shoulder", "elbow", "wrist", "hip", "knee", "ankle", "toe")
    ),
)

# Lengths as fractions of a figure's height.
SPINE, NECK, UPPER_ARM, FOREARM = 0.30, 0.105, 0.175, 0.175
THIGH, SHIN, FOOT, SOLE = 0.25, 0.25, 0.085, 0.025
HALF_SHOULDERS, HALF_HIPS = 0.10, 0.05


@dataclass(frozen=True)
class Build:
    """Height in metres, and girth relative to an average figure of that height."""

    height: float = 1.75
    girth: float = 1.0

    @classmethod
    def random(cls, rng: np.random.Generator) -> "Build":
        return cls(rng.uniform(1.58, 1.92), rng.uniform(0.9, 1.25))
