import numpy as np
import pytest
from motion.stage import HEIGHT, WIDTH, filmed, ground, lit, painted

from wherewhat.motion.light import _grid, fit_light, light_error, relight, rounded

NOTHING_HIDDEN = np.zeros((HEIGHT, WIDTH), np.uint8)


@pytest.fixture
def picture():
    """Wide in every channel, so that each slope is well determined."""
    return np.random.default_rng(0).uniform(40, 180, (3, HEIGHT, WIDTH)).astype(np.float32)


def test_relighting_is_a_clipped_line(picture):
    light = np.float32([[1.8, -10], [1, -90], [0.5, 3]])
    plain = (picture * light[:, :1, None] + light[:, 1:, None]).clip(0, 255)
    np.testing.assert_allclose(relight(picture, light), plain, atol=1e-3)


@pytest.mark.parametrize("covered", [0, 0.3])
def test_the_fit_is_least_squares_on_the_uncovered_pixels(picture, covered):
    edge = int(covered * WIDTH)
    changed = relight(picture, np.float32([[1.2, 6], [1.15, -15], [1.25, -8]]))
    [planes] = filmed([painted(changed, (0, 0, edge, HEIGHT), colour=(10, 240, 20))])
    pairs = zip(picture[..., edge:], planes[..., edge:], strict=True)
    plain = np.float32([np.polyfit(before.ravel(), after.ravel(), 1) for before, after in pairs])
    light = fit_light(planes, picture, NOTHING_HIDDEN)
    np.testing.assert_allclose(relight(picture, light), relight(picture, plain), atol=1)


def test_hidden_pixels_have_no_say_though_they_are_most(picture):
    [planes] = filmed([lit(picture, 0.5, (0, 0, 80, HEIGHT))])
    hidden = NOTHING_HIDDEN.copy()
    hidden[:, :80] = 255
    assert fit_light(planes, picture, hidden)[0, 0] == pytest.approx(1, abs=0.02)
    assert fit_light(planes, picture, NOTHING_HIDDEN)[0, 0] < 0.9


def test_burnt_out_pixels_do_not_flatten_the_line(picture):
    [planes] = filmed([picture * 1.7])
    assert fit_light(planes, picture, NOTHING_HIDDEN)[0, 0] == pytest.approx(1.7, abs=0.02)


@pytest.mark.parametrize("level", [0, 100, 255])
def test_a_blank_scene_is_expected_to_stay_as_it_is(level):
    blank = np.full_like(ground(), level)
    light = fit_light(blank.astype(np.uint8), blank, NOTHING_HIDDEN + 255)
    np.testing.assert_allclose(relight(blank, light), blank, atol=1)


def test_rounding_and_the_error_of_the_light_match_their_plain_forms(picture):
    assert np.array_equal(rounded(picture), np.floor(picture + 0.5))
    [planes] = filmed([painted(picture + 2, (0, 0, 30, 30))])
    plain = (planes - picture).reshape(3, -1)[:, _grid((HEIGHT, WIDTH))].clip(-6, 6).mean(1)
    np.testing.assert_allclose(light_error(planes, picture), plain, atol=1e-4)
