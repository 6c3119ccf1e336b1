import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from motion.stage import FPS, HEIGHT, WIDTH, elsewhere, filmed, ground

from wherewhat.motion import Unit, equal_parts, survey, unit_spans
from wherewhat.motion.units import UNIT_FRAMES, WARM_UP_SECONDS
from wherewhat.video import open_video, rgb_from_planes, write_video

spans = st.builds(
    lambda start, count: range(start, start + count), st.integers(0, 10**6), st.integers(1, 50_000)
)
SWITCH = 40


def check_even_cover(parts, span, longest):
    assert [frame for part in parts for frame in part] == list(span)
    lengths = [len(part) for part in parts]
    assert 0 < min(lengths) <= max(lengths) <= min(min(lengths) + 1, longest)


@given(spans)
@example(range(UNIT_FRAMES))
@example(range(UNIT_FRAMES + 1))
@example(range(2 * UNIT_FRAMES + 1))
def test_units_cover_a_span_exactly(span):
    check_even_cover(unit_spans(span), span, UNIT_FRAMES)


@given(spans, st.integers(1, 2000))
def test_equal_parts_are_the_fewest_that_cover_a_span(span, longest):
    parts = equal_parts(span, longest)
    check_even_cover(parts, span, longest)
    assert (len(parts) - 1) * longest < len(span)


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    """One scene up to SWITCH, and then another for longer."""
    path = tmp_path_factory.mktemp("units") / "two-scenes.mp4"
    with write_video(path, (WIDTH, HEIGHT), FPS) as video:
        for planes in filmed([ground()] * SWITCH + [elsewhere()] * 100):
            video.add(rgb_from_planes(planes))
    return open_video(path)


@pytest.fixture(scope="module")
def early(recording):
    return survey(np.stack([frame.planes((WIDTH, HEIGHT)) for frame in recording.read(0, 12)]))


@pytest.mark.parametrize("start", [0, 1, 35])
def test_a_unit_begins_with_its_warm_up_and_keeps_a_scenery_that_fits(recording, early, start):
    scenery, _, frames = Unit(recording, start, 38).open(early, look_ahead=True)
    assert [frame.index for frame in frames] == list(range(max(start - int(WARM_UP_SECONDS * FPS), 0), 38))
    assert scenery is early


def test_a_unit_surveys_anew_where_the_scenery_does_not_fit(recording, early):
    scenery = Unit(recording, 100, 120).open(early, look_ahead=True)[0]
    assert np.abs(scenery.picture - elsewhere()).mean() < 3


def test_without_looking_ahead_later_frames_have_no_say(recording, early):
    start = SWITCH + int(WARM_UP_SECONDS * FPS) + 2
    whole, cut = (Unit(each, start, start + 5) for each in (recording, recording.part(0, start + 5)))
    assert np.array_equal(whole.open(early, False)[0].picture, cut.open(early, False)[0].picture)
    assert not np.array_equal(whole.open(early, True)[0].picture, cut.open(early, True)[0].picture)
