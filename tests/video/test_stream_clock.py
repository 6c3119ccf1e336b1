import pytest

from wherewhat.video._stream_clock import StreamClock


def times(*ticks):
    clock = StreamClock(0.1)
    return [clock.tick(*tick) for tick in ticks]


def test_timestamps_even_out_the_network():
    assert times((7, 0), (7.1, 0.9), (7.2, 0.9)) == pytest.approx([0, 0.1, 0.2])


@pytest.mark.parametrize("jump", [-50, 3600])
def test_a_jump_of_the_cameras_clock_is_not_followed(jump):
    assert times((7, 0), (7 + jump, 0.1), (7.1 + jump, 0.2)) == pytest.approx([0, 0.1, 0.2])


def test_an_outage_lasts_as_long_as_by_the_wall_clock():
    assert times((7, 0), (7.1, 3, True), (7.2, 33)) == pytest.approx([0, 3, 33])


@pytest.mark.parametrize("drift", [-1e-4, 1e-4])
def test_a_drifting_camera_stays_with_the_wall_clock(drift):
    assert times(*((n * (1 + drift), n) for n in range(40_001)))[-1] == pytest.approx(40_000, abs=1.1)
