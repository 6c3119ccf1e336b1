import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from measures.stores import recording, walk

from wherewhat.measures.calibration import Calibration
from wherewhat.synthetic import Car, Route, Scene, Walker

RULER = {"calibration": {"pixels": [[0, 0], [100, 0]], "length": 50, "unit": "cm"}}
ROUTES = {
    "straight": [(0, 30, 30), (20, 370, 270)],
    "slow": [(0, 50, 150), (59, 350, 150)],
    "to and fro": [(5 * n, 50 + 300 * (n % 2), 150) for n in range(9)],
    "circles": [(t, 200 + 60 * np.cos(t), 150 + 60 * np.sin(t)) for t in np.arange(0, 50, 0.1)],
    "rests": [(0, 50, 50), (5, 200, 50), (50, 200, 50), (55, 200, 250)],
}


@pytest.mark.parametrize("jitter", [0, 2])
@pytest.mark.parametrize("route", ROUTES)
def test_distance_is_true_whatever_the_jitter(measured, route, jitter):
    true = np.hypot(*np.diff(np.array(ROUTES[route])[:, 1:], axis=0).T).sum() / 2
    found = measured(RULER, walk(*ROUTES[route], jitter=jitter))["distances"]
    assert found["distance_cm"].item() == pytest.approx(true, rel=0.02)


def test_what_stands_goes_nowhere_and_a_rest_is_timed(measured):
    tracks = (
        walk((0, 99, 99), (59, 99, 99), jitter=2),
        walk(*ROUTES["rests"], jitter=2),
        walk(*ROUTES["straight"]),
    )
    found = measured(RULER, *tracks)["distances"]
    assert found["distance_cm"][0] < 3
    assert found["seconds_immobile"].to_list() == pytest.approx([59.1, 45, 0], abs=0.6)


def test_the_limits_of_immobility_can_be_set(measured):
    creeping = walk((0, 50, 50), (20, 210, 50))
    for still, seconds in (({"speed": 5}, 20.1), ({"speed": 3}, 0), ({"speed": 5, "seconds": 30}, 0)):
        found = measured(RULER | {"immobile": still}, creeping)["distances"]
        assert found["seconds_immobile"].item() == pytest.approx(seconds)


def test_speeds_at_a_line_and_their_85th_percentile(measured):
    layout = {"lines": {"gate": [[200, 0], [200, 300]]}}
    layout["calibration"] = {"pixels": [[0, 0], [100, 0]], "length": 10, "unit": "m"}
    found = measured(layout, *(walk((9 * n, 50, 150), (9 * n + n, 350, 150)) for n in range(1, 6)))
    true = 30 * 3.6 / np.arange(1, 6)
    assert found["speeds"]["speed_km_h"].to_list() == pytest.approx(true)
    assert found["totals"]["speed_85_km_h"][0] == pytest.approx(np.percentile(true, 85))


@pytest.mark.parametrize("actor", [Walker, Car])
def test_ground_points_undo_the_perspective_of_a_rendered_street(measured, actor):
    scene = Scene([actor(Route([(0, -5, 1), (8, 7, 1)]))], seconds=8.1, fps=10)
    ground = np.array([(-5, -4, 0), (5, -4, 0), (5, 4, 0), (-5, 4, 0)])
    pixels = scene.camera.project(ground)[0].tolist()
    layout = {
        "point": "foot",
        "calibration": {"unit": "m", "pixels": pixels, "ground": ground[:, :2].tolist()},
    }
    found = measured(layout, recording(("object", scene.truth()), size=scene.size))["distances"]
    assert found["distance_m"].item() == pytest.approx(12, rel=0.02)


@given(st.integers(0, 999), st.integers(4, 9))
def test_ground_points_give_back_the_camera(seed, count):
    camera, rng = Scene().camera, np.random.default_rng(seed)
    angles = np.linspace(0, 2 * np.pi, count, endpoint=False) + rng.uniform(0, 0.5, count)
    ground = 4 * np.stack([np.cos(angles), np.sin(angles), 0 * angles], 1)
    calibration = Calibration.from_ground(camera.project(ground)[0], ground[:, :2], "m")
    other = np.append(rng.uniform(-5, 5, 2), 0)[None]
    assert calibration.on_ground(camera.project(other)[0]) == pytest.approx(other[:, :2], abs=1e-6)
    below = camera.position[None] * (1, 1, 0)
    assert calibration.plumb_point(camera.size) == pytest.approx(camera.project(below)[0][0])
    assert np.isnan(calibration.on_ground(np.array([[320.0, -9000]]))).all()


def test_two_animals_are_two_however_their_tracks_break(measured):
    upper = [walk((0, 50, 50), (10, 150, 50)), walk((30, 150, 50), (50, 350, 50))]
    lower = [walk((2, 350, 250), (20, 170, 250)), walk((19, 180, 250), (30, 70, 250), (59.9, 70, 250))]
    reflection = walk((15, 380, 150), (17, 380, 120), score=0.6)
    west = {"west": [[0, 0], [200.5, 0], [200.5, 300], [0, 300]]}
    found = measured(RULER | {"arenas": {"box": {"animals": 2}}, "zones": west}, *upper, *lower, reflection)
    animals = found["animals"]
    assert animals["seconds"].to_list() == [60, 60]
    assert animals["distance_cm"].to_list() == pytest.approx([150, 140], rel=0.01)
    assert animals["observed_share"].to_list() == pytest.approx([302 / 600, 580 / 600], abs=0.001)
    assert animals["seconds_in_west"].to_list() == pytest.approx([35.1, 43])
    assert animals["seconds_immobile"].to_list() == pytest.approx([30, 32], abs=1.5)


@settings(max_examples=15)
@given(st.integers(0, 999), st.integers(1, 4), st.integers(0, 9))
def test_there_are_as_many_animals_as_the_layout_says(measured, seed, animals, tracks):
    rng = np.random.default_rng(seed)
    spans = np.sort(rng.uniform(0, 59, (tracks, 2)))
    pieces = [walk(*((time, *rng.uniform(20, 280, 2)) for time in span)) for span in spans]
    found = measured({"arenas": {"box": {"animals": animals}}}, *pieces)["animals"]
    assert found["animal"].to_list() == list(range(1, animals + 1))
    assert set(found["seconds"].drop_nulls()) <= {60}
    assert found["observed_share"].sum() * 600 <= sum(len(boxes) for _, boxes in pieces) + 2


def test_each_file_and_arena_has_its_row_even_if_nothing_was_seen(measured):
    arenas = {
        name: {"animals": 1, "outline": [[x, 0], [x + 200, 0], [x + 200, 300], [x, 300]]}
        for name, x in (("a", 0), ("b", 200))
    }
    both = recording(walk((0, 50, 50), (9, 150, 50)), walk((0, 250, 50), (9, 250, 250)), name="1")
    one = recording(walk((0, 250, 50), (9, 290, 50)), name="2")
    zones = {"corner": [[0, 200], [90, 200], [90, 300]]}
    found = measured(RULER | {"arenas": arenas, "zones": zones}, both, one, recording(name="3"))
    assert found["counts"].select("label", "count").rows() == [("a", 0)]
    assert found["animals"].select("file", "arena", pl.col("distance_cm").round()).rows() == [
        ("1", "a", 50),
        ("1", "b", 100),
        ("2", "a", None),
        ("2", "b", 20),
        ("3", "a", None),
        ("3", "b", None),
    ]
