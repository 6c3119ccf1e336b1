"""A walk, made of a few sine waves in the joint angles."""

import math

import numpy as np

from wherewhat.synthetic import skeleton
from wherewhat.synthetic.skeleton import JOINTS, SIDES, Build

_STRIDE = 0.82  # Two steps, as a fraction of height.
_FULL_SWING_SPEED = 1.1


def walking_pose(build: Build, distance: float, speed: float) -> np.ndarray:
    """The pose after `distance` metres, at `speed` metres a second. At speed 0 the figure stands."""
    phase = math.tau * distance / (_STRIDE * build.height)
    vigour = min(speed / _FULL_SWING_SPEED, 1.0)
    joints = {"pelvis": np.zeros(3)}
    joints["neck"] = _bone(skeleton.SPINE, math.pi - 0.06 * vigour)
    joints["head"] = joints["neck"] + _bone(skeleton.NECK, math.pi - 0.1)
    for side, sign in zip(SIDES, (1, -1), strict=True):
        swing = sign * vigour * math.sin(phase)
        # A knee bends most early in the leg's swing forward.
        knee = 0.06 + vigour * max(0.0, sign * math.cos(phase + 0.45)) ** 2
        thigh = 0.03 + 0.07 * vigour + 0.4 * swing
        arm = [
            ("shoulder", np.array([0, sign * skeleton.HALF_SHOULDERS, -0.025])),
            ("elbow", _bone(skeleton.UPPER_ARM, -0.05 - 0.38 * swing, sign * 0.1)),
            ("wrist", _bone(skeleton.FOREARM, 0.2 + 0.15 * vigour - 0.55 * swing)),
        ]
        leg = [
            ("hip", np.array([0, sign * skeleton.HALF_HIPS, 0])),
            ("knee", _bone(skeleton.THIGH, thigh)),
            ("ankle", _bone(skeleton.SHIN, thigh - knee)),
            ("toe", _bone(skeleton.FOOT, math.pi / 2 + 0.6 * (thigh - knee))),
        ]
        for place, limb in ((joints["neck"], arm), (joints["pelvis"], leg)):
            for name, bone in limb:
                joints[f"{side} {name}"] = place = place + bone
    pose = np.array([joints[name] for name in JOINTS])
    pose[:, 2] += skeleton.SOLE - pose[:, 2].min()  # Standing on the lower foot gives the body its bob.
    return pose * build.height


def _bone(length: float, ahead: float, left: float = 0.0) -> np.ndarray:
    """A bone that hangs down, then is swung ahead and to the left by these angles."""
    reach = length * math.cos(left)
    return np.array([reach * math.sin(ahead), length * math.sin(left), -reach * math.cos(ahead)])
