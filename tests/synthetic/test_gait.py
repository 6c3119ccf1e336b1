from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wherewhat.synthetic import Build
from wherewhat.synthetic.gait import walking_pose
from wherewhat.synthetic.skeleton import JOINTS

CHAINS = [("neck", "left shoulder", "left elbow", "left wrist"), ("right hip", "right knee", "right ankle")]


def bone_lengths(pose):
    joints = dict(zip(JOINTS, pose, strict=True))
    return [np.linalg.norm(joints[a] - joints[b]) for chain in CHAINS for a, b in pairwise(chain)]


@settings(derandomize=True, deadline=None)
@given(st.floats(0, 50), st.floats(0, 3))
def test_bones_keep_their_length_and_a_foot_is_on_the_ground(distance, speed):
    pose = walking_pose(Build(), distance, speed)
    assert bone_lengths(pose) == pytest.approx(bone_lengths(walking_pose(Build(), 0, 0)))
    assert JOINTS[pose[:, 2].argmin()].endswith(("ankle", "toe")) and 0 < pose[:, 2].min() < 0.06


def test_arms_swing_against_legs_and_feet_are_lifted_to_go_forward():
    poses = np.array([walking_pose(Build(), distance, 1.4) for distance in np.linspace(0, 6, 200)])
    left, right, wrist = (poses[:, JOINTS.index(j)] for j in ("left ankle", "right ankle", "left wrist"))
    assert np.corrcoef(left[:, 0], wrist[:, 0])[0, 1] < -0.5
    assert np.corrcoef(np.gradient(left[:, 0]), left[:, 2] - right[:, 2])[0, 1] > 0.5
