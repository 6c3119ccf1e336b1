"""Changes of the whole scene are told once each, and day is not mixed with night."""

import numpy as np
from motion.stage import filmed, ground

from wherewhat.motion import survey
from wherewhat.motion.changes import LIGHT_STEP, ChangeLog, _block_means, _stepped


def test_a_gust_is_one_change_and_a_later_bump_another():
    log, random = ChangeLog(), np.random.default_rng(0)
    told = []
    for seconds in np.arange(0, 40, 0.1):
        place = random.normal(0, 3, 2) * (10 <= seconds < 18) + 5 * (seconds >= 30)
        if log.note(False, place, seconds) == "camera":
            told.append(round(seconds))
    assert told == [10, 30]


def test_a_lamp_is_a_change_of_light_and_a_moving_object_is_not():
    dim, nothing = np.full((3, 160, 240), 80, np.uint8), np.zeros((160, 240), np.uint8)
    bright, lorry = dim.copy(), nothing.copy()
    bright[0, :, :80], lorry[:, :60] = 160, 255
    for covered, wanted in ((nothing, True), (lorry, False)):
        log = ChangeLog()
        assert not log.light_stepped(dim, nothing)
        assert log.light_stepped(bright, covered) is wanted


def test_a_survey_of_day_and_night_is_of_the_one_that_is_asked_for():
    day = np.stack(list(filmed([ground()] * 20)))
    night = day[:12, :, ::-1].copy()
    night[:, 1:] = 128
    for reference, wanted in ((None, day), (night[0], night)):
        scenery = survey(np.concatenate([day, night]), reference=reference)
        assert np.abs(scenery.picture - wanted.mean(0)).mean() < 1


def test_blocks_and_their_steps_match_their_plain_forms():
    frames = np.random.default_rng(0).integers(0, 120, (2, 3, 100, 130), np.uint8)
    earlier, now = frames[..., :96:4, :128:4].reshape(2, 3, 6, 4, 8, 4).mean((3, 5))
    means = [_block_means(planes) for planes in frames]
    np.testing.assert_allclose(means, [earlier, now])
    assert np.array_equal(_stepped(*means), np.abs(now - earlier).sum(0) > LIGHT_STEP * (earlier[0] + 20))
