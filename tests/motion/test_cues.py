import numpy as np
import pytest
from motion.stage import filmed, ground, lit, painted, window
from scipy.ndimage import uniform_filter

from wherewhat.motion import Scenery
from wherewhat.motion import cues as cue

PATCH, INSIDE = (30, 20, 90, 70), (36, 26, 84, 64)


def plain_cues(planes, expected):
    now, old = planes.astype(float), expected.astype(float)
    ratio = (now[0] + cue.BLACK) / (old[0] + cue.BLACK)
    off_axis = now[1:] - 128 - np.minimum(ratio, 2) * (old[1:] - 128)
    colour = np.minimum((off_axis**2).sum(0), ((now[1:] - old[1:]) ** 2).sum(0))

    def gradient(luma):
        padded = np.pad(luma, 1, "edge")
        return np.stack([padded[1:-1, 2:] - padded[1:-1, :-2], padded[2:, 1:-1] - padded[:-2, 1:-1]])

    edge = ((gradient(now[0]) - np.minimum(ratio, 1) * gradient(old[0])) ** 2).sum(0)
    edge[:, [0, -1]] = 0
    intensity = now[0] - old[0]
    return np.stack([intensity, uniform_filter(intensity, cue.REGION_SIDE, mode="mirror"), colour, edge])


def plain_class(cues, limits, brightness, shadow):
    own, region, colour, edge = cues
    if colour > limits[cue.COLOUR]:
        return cue.OBJECT
    ratio, new_edge = 1 + own / (brightness + cue.BLACK), edge > limits[cue.EDGE]
    if own**2 <= limits[cue.INTENSITY] and not (region**2 > limits[cue.REGION] and own / region > 0.5):
        return cue.SEAM if new_edge else cue.SAME
    if shadow < ratio < 1:
        return cue.SHADE_EDGE if new_edge else cue.SHADE
    return cue.LIGHT if cue.SOFT_RATIOS[0] < ratio < cue.SOFT_RATIOS[1] and not new_edge else cue.OBJECT


def classes_of(picture, shadow=1.0):
    scenery = Scenery(ground(), np.full((4, *picture.shape[1:]), 4, np.float32), shadow=shadow)
    return cue.classify(cue.measure_cues(filmed([picture])[0], scenery.picture), scenery.picture, scenery)


@pytest.mark.parametrize("shape", [(8, 8), (21, 37)])
def test_cues_match_their_plain_form(shape):
    random = np.random.default_rng(0)
    planes = random.integers(0, 256, (3, *shape), np.uint8)
    expected = random.uniform(0, 255, (3, *shape)).astype(np.float32)
    np.testing.assert_allclose(cue.measure_cues(planes, expected), plain_cues(planes, expected), 1e-4, 0.02)


def test_classes_match_the_rules_pixel_by_pixel():
    random, count = np.random.default_rng(0), 3000
    cues, noise = np.float32(random.normal(0, 25, (4, count))), np.float32(random.exponential(30, (4, count)))
    cues[cue.COLOUR :] **= 2
    brightness = np.float32(random.uniform(0, 255, count))
    deviations, floors, ceilings = np.float32([[16, 9, 25, 12], [100, 50, 400, 150], [900, 400, 1500, 800]])
    classes, ratios = np.empty(count, np.uint8), np.float32([*cue.SOFT_RATIOS, 0.7])
    cue._classify(cues, noise, brightness, deviations, floors, ceilings, ratios, classes)
    limits = (deviations * noise.T).clip(floors, ceilings)
    assert classes.tolist() == [
        plain_class(*each, 0.7) for each in zip(cues.T, limits, brightness, strict=True)
    ]
    assert set(classes) == set(range(cue.OBJECT + 1))


@pytest.mark.parametrize(
    ("picture", "shadow", "kind"),
    [
        pytest.param(ground(), 1, cue.SAME, id="noise"),
        pytest.param(lit(ground(), 0.8, PATCH), 1, cue.LIGHT, id="soft shadow"),
        pytest.param(lit(ground(), 1.17, PATCH), 1, cue.LIGHT, id="highlight"),
        pytest.param(lit(ground(), 0.4, PATCH), 0.3, cue.SHADE, id="hard shadow where there are such"),
        pytest.param(lit(ground(), 0.4, PATCH), 1, cue.OBJECT, id="as dark where there are none"),
        pytest.param(painted(ground(), PATCH, colour=(135, 160, 100)), 1, cue.OBJECT, id="colour alone"),
    ],
)
def test_what_a_patch_is_taken_for(picture, shadow, kind):
    assert (classes_of(picture, shadow)[window(INSIDE)] == kind).mean() > 0.9


def test_a_frame_that_is_noisy_all_over_raises_the_thresholds():
    picture = ground()
    picture[0] += np.random.default_rng(2).normal(0, 9, picture.shape[1:])
    assert (classes_of(picture) >= cue.LIGHT).mean() < 0.02
