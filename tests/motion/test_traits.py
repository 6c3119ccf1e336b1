"""What tells a solid object from a blur, a streak or a shadow."""

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from motion.stage import ground

from wherewhat.motion import measure_traits
from wherewhat.motion.traits import BULK, CRISPNESS, DETAIL, FOCUS, GLOW, TRANSPARENCY

GROUND = ground()[0]
BOX = np.float32([[30, 20, 90, 80]])


def disc(blur=0.6):
    cover = cv2.circle(np.zeros_like(GROUND), (60, 50), 18, (1,), -1)
    return cv2.GaussianBlur(cover, (0, 0), blur)


def traits(cover, grey, noise=0.0):
    luma = (GROUND + cover * (grey - GROUND)).round().clip(0, 255).astype(np.uint8)
    return measure_traits(luma, GROUND, np.full_like(GROUND, noise), np.uint8(cover > 0.2), BOX)[0]


@pytest.mark.parametrize("grey", [20, 220, 900])
def test_a_blur_is_out_of_focus_even_if_it_burns_out(grey):
    lost = traits(disc(), min(grey, 220)) - traits(disc(5), grey)
    assert lost[FOCUS] > 0.3
    assert lost[CRISPNESS] > 1


def test_the_ground_shows_through_a_shadow_and_not_through_a_body():
    assert traits(disc(3), 0.5 * GROUND)[TRANSPARENCY] > 0.45
    assert abs(traits(disc(), 65)[TRANSPARENCY]) < 0.12


def test_stripes_are_detail_and_do_not_glow():
    stripes, pale = traits(disc(), 60 + 160 * (np.arange(128) // 5 % 2)), traits(disc(), 220)
    assert stripes[DETAIL] > pale[DETAIL] + 0.5
    assert (stripes[GLOW], pale[GLOW]) == pytest.approx((0, 1), abs=0.01)


def test_a_streak_has_no_bulk():
    streak = cv2.line(np.zeros_like(GROUND), (32, 22), (88, 78), (1,), 2)
    assert traits(streak, 220)[BULK] < traits(disc(), 220)[BULK] - 1


def plain_traits(luma, old, noise, mask, side):
    now, inner, cross = (
        luma.astype(float),
        np.s_[1:-1, 1:-1],
        cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3)),
    )
    inside, near = mask[inner] > 0, cv2.dilate(mask, cross)[inner] > 0
    ratio, step = ((now + 8) / (old + 8))[inner], (now - old)[inner] * inside

    def filtered(picture, taps):
        return np.stack([cv2.filter2D(picture, -1, k)[inner] for k in (np.array([taps]), np.array([taps]).T)])

    def own(taps):
        new, was = filtered(now, taps), filtered(old, taps)
        left = new - was * np.clip((new * was).sum(0) / ((was**2).sum(0) + 1e-3), 0, np.maximum(ratio, 1))
        unrest = 3 * noise[inner] * np.minimum(ratio, 1) ** 2
        return near * left * np.sqrt(np.maximum(1 - unrest / ((left**2).sum(0) + 1e-6), 0))

    slopes, bends, unburnt = own([-1.0, 0, 1]), own([1.0, -2, 1]), cv2.dilate(luma, cross)[inner] < 245
    lengths = abs(step), np.hypot(*slopes) * unburnt, np.hypot(*bends) * unburnt
    strength, slope, bend = (np.log((each**3).sum() / ((each**2).sum() + 1) + 0.3) for each in lengths)
    new, was = (filtered(picture, [1.0, -2, 1]) * inside for picture in (now, old))
    weight = 1 / ((new**2 + was**2).sum(0) + 16)
    return [
        strength,
        slope - strength,
        bend - strength,
        np.log(abs(slopes).sum() / (4 * (abs(step).max(0).sum() + abs(step).max(1).sum()) + 1) + 0.1),
        np.log(min(4 * inside.sum() / ((near & ~inside).sum() + 1) / (side + 1), 1) + 0.05),
        max(10 * step.sum() / (abs(step).sum() + 1e-3) - 9, 0),
        (weight * new * was).sum()
        / np.sqrt(((weight * new**2).sum() + 1e-3) * ((weight * was**2).sum() + 1e-3)),
    ]


@given(st.integers(0, 1000), st.floats(0, 1))
def test_the_kernel_agrees_with_plain_arrays(seed, share):
    random = np.random.default_rng(seed)
    luma, mask = random.integers(0, 256, (16, 16), np.uint8), np.uint8(random.random((16, 16)) < share)
    old, noise = random.uniform(0, 255, (2, 16, 16)).astype(np.float32)
    found = measure_traits(luma, old, noise, mask, np.float32([[0, 0, 16, 16]]))[0]
    assert found == pytest.approx(plain_traits(luma, old.astype(float), noise, mask, 16), abs=1e-3)
