from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import wherewhat
from wherewhat.detection.agreement import frame_agreement
from wherewhat.motion import Motion
from wherewhat.motion.blobs import find_blobs
from wherewhat.report.trust import trust_of

PARTS = ["boxed pixels", "agreed boxes", "tracked sure boxes", "seen track boxes"]
PERFECT = dict.fromkeys(
    [*PARTS, "busy frames", "moving pixels", "sure boxes", "known boxes", "track boxes", "examples"], 1000
)


def test_a_frame_is_tallied():
    mask, planes = np.zeros((40, 80), np.uint8), np.zeros((3, 40, 80), np.uint8)
    mask[10:20, 10:20] = mask[10:20, 30:50] = mask[25:35, 60:70] = 255
    expected = planes.astype(np.float32)
    motion = Motion(planes, expected, find_blobs(mask, planes, expected), mask)
    sure = np.float32([[10, 10, 20, 20], [12, 10, 20, 20], [30, 10, 38, 20]])
    tallies = frame_agreement(motion, sure, np.array([0.9, 0.1, 0.9]))
    assert (tallies["moving pixels"], tallies["boxed pixels"]) == (400, 180)
    assert [tallies[f"{kind} boxes"] for kind in ("sure", "known", "agreed")] == [3, 2, 1]


@given(st.lists(st.integers(0, 1000), min_size=4, max_size=4))
def test_trust_lies_between_the_weakest_share_and_their_mean(parts):
    trust = trust_of(PERFECT | dict(zip(PARTS, parts, strict=True)))
    assert min(parts) - 1 <= 1000 * trust.score <= np.mean(parts) + 1
    assert bool(trust.cause) == bool(trust.remedy) == (trust.verdict != "good")


@pytest.mark.parametrize(
    ("tallies", "words"),
    [
        ({"boxed pixels": 100}, "gets no box"),
        ({"agreed boxes": 100}, "crowd"),
        ({"agreed boxes": 100, "known boxes": 120}, "nothing that the model learned"),
        ({"tracked sure boxes": 100}, "join no track"),
        ({"seen track boxes": 100}, "gaps"),
        ({"boxed pixels": 100, "shifted frames": 900}, "camera"),
        ({"boxed pixels": 100, "examples": 20}, "few examples"),
    ],
)
def test_the_cause_follows_the_weakest_link(tallies, words):
    assert words in trust_of(PERFECT | tallies).cause


def test_too_little_motion_is_not_judged():
    assert trust_of({}) is trust_of(PERFECT | {"busy frames": 5}) is None


def test_a_run_says_when_its_model_fails(shell, street_model, street_video, tmp_path):
    good = wherewhat.run(street_video, "good", model=street_model, frames=slice(80), jobs=1)
    assert good.trust[1].verdict == "good"
    assert wherewhat.run(street_video, "good", model=street_model, frames=slice(80)).trust == good.trust
    replace(street_model, candidate_weights=np.array([0, 0, 0, 0, 0, -9.0])).save("blind.model")
    said = shell(f"run {street_video} -o bad --model blind.model --frames :80 --jobs 1").out
    for text in (said, (tmp_path / "bad/report.html").read_text()):
        assert "Do not rely on these results" in text and "--from MODEL" in text
