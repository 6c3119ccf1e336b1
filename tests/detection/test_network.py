import subprocess
import sys

import numpy as np
import onnxruntime
import pytest
from hypothesis import given
from hypothesis import strategies as st

import wherewhat
from wherewhat.boxes import from_centres, intersections, overlaps
from wherewhat.detection.learning import descent
from wherewhat.detection.learning.patches import COUNTS, HEAT, PATCH, cell_targets
from wherewhat.detection.network import windows as w
from wherewhat.detection.network.graph import onnx_bytes
from wherewhat.detection.network.layers import ALIGNMENT
from wherewhat.detection.network.running import read_cells

seeds = st.integers(0, 10_000)


def some_regions(random, count):
    regions = from_centres(random.uniform(0, 300, (count, 2)), random.uniform(8, 60, (count, 2)))
    return regions.astype(np.float32), random.uniform(0.7, 1.6, (count, 1)) * [14, 40]


@given(seeds, st.integers(0, 12))
def test_windows_hold_their_regions_and_never_each_other(seed, count):
    regions, usual = some_regions(np.random.default_rng(seed), count)
    windows, width, height = w.plan_windows(regions, usual)
    extent, corner = windows[:, [w.WIDTH, w.HEIGHT]], windows[:, [w.X, w.Y]]
    packed = np.c_[corner, corner + extent]
    assert (packed % ALIGNMENT == 0).all() and (packed[:, 2:] <= (width, height)).all()
    assert np.count_nonzero(intersections(packed, packed)) == len(windows)
    seen = np.c_[windows[:, :2], windows[:, :2] + extent * windows[:, [w.STEP]]]
    assert all(((seen[:, :2] < box[:2]) & (seen[:, 2:] > box[2:])).all(1).any() for box in regions)
    assert windows == pytest.approx(w.plan_windows.py_func(regions, usual)[0], abs=1e-3)


def test_specks_get_no_window_and_a_swarm_a_bounded_one():
    assert not len(w.plan_windows(np.float32([[0, 0, 3, 3]]), np.array([[20.0, 50]]))[0])
    windows = w.plan_windows(np.float32([[0, 0, 900, 600]]), np.array([[4.0, 4]]))[0]
    assert windows[0, w.WIDTH] * windows[0, w.HEIGHT] < 1.1 * w.MOST_PIXELS


@given(seeds, st.floats(0.5, 6))
def test_a_window_is_the_mean_of_its_taps(seed, step):
    random = np.random.default_rng(seed)
    picture, (left, top) = random.integers(0, 256, (3, 30, 40), np.uint8), random.uniform(-30, 45, 2)
    packed = np.zeros((3, 16, 24), np.float32)
    w.fill_windows(picture, np.array([[left, top, step, 16, 8, 8, 8]]), packed)
    taps = int(np.clip(np.ceil(step), 2, 4))
    rows, columns = (
        np.floor(start + (np.arange(count * taps) + 0.5) * step / taps).astype(int) + 200
        for start, count in ((top, 8), (left, 16))
    )
    plain = np.pad(picture, ((0, 0), (200, 200), (200, 200)))[:, rows[:, None], columns]
    assert packed[:, 8:, 8:] == pytest.approx(plain.reshape(3, 8, taps, 16, taps).mean((2, 4)), abs=1e-3)
    assert not packed[:, :8].any() and not packed[..., :8].any()


@given(seeds)
def test_reading_the_targets_gives_back_the_labels(seed):
    random = np.random.default_rng(seed)
    labels = from_centres(random.normal([[18, 20], [36, 34]], 1), random.uniform(8, 36, (2, 2)))
    targets = cell_targets(labels, np.zeros((0, 4)))
    cells = np.ascontiguousarray(targets[..., :COUNTS].transpose(2, 0, 1), np.float32)
    cells[HEAT] = np.where(cells[HEAT] > 0.3, 2, -9)
    boxes, _ = read_cells(cells, np.array([[100, 50, 2, PATCH, PATCH, 0, 0]], float))
    agreement = overlaps(boxes, 2 * labels + [100, 50, 100, 50])
    assert agreement.max(0) == pytest.approx(1, abs=1e-3) and agreement.max(1).min() > 0.999


def test_an_unknown_region_teaches_nothing_but_its_labels():
    targets = cell_targets(np.array([[4.0, 4, 20, 36]]), np.array([[0.0, 0, 40, 40]]))
    assert targets[4, 2, COUNTS] == 1 and targets[8, 8, COUNTS] == 0 and targets[12, 12, COUNTS] == 1


def test_onnx_computes_what_jax_trained():
    random = np.random.default_rng(0)
    weights, picture = descent.first_weights(random), random.uniform(0, 255, (1, 3, 24, 40)).astype("f4")
    (cells,) = onnxruntime.InferenceSession(onnx_bytes(weights)).run(None, {"evidence": picture})
    trained = descent.cells_of(weights, picture.transpose(0, 2, 3, 1))
    assert cells.transpose(0, 2, 3, 1) == pytest.approx(np.array(trained), abs=1e-4)


def test_it_finds_the_street_s_objects_without_jax(street_network_file, street_video, street_scene):
    truth, right, sure = street_scene.truth(), 0, 0
    for boxes in wherewhat.load_model(street_network_file).detect(street_video, min_score=0.5):
        if len(boxes):
            right += (overlaps(boxes.xyxy, truth.xyxy[truth.frame == boxes.frame[0]]).max(1) > 0.5).sum()
            sure += len(boxes)
    assert right > 0.75 * sure and right > 0.65 * len(truth)
    script = (
        "import sys, wherewhat as w; video = w.open_video(sys.argv[2], frames=slice(60, 63))\n"
        "assert sum(map(len, w.load_model(sys.argv[1]).detect(video))) and 'jax' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script, street_network_file, street_video], check=True)
