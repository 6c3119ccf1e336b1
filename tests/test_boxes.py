import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wherewhat import boxes as geometry
from wherewhat.boxes import Boxes

box = st.builds(
    lambda left, top, width, height: (left, top, left + width, top + height),
    *[st.integers(0, 12)] * 2,
    *[st.integers(1, 12)] * 2,
)
tables = st.lists(box, max_size=4).map(lambda rows: np.float32(rows).reshape(-1, 4))


def pixels(xyxy):
    left, top, right, bottom = xyxy.astype(int)
    return {(x, y) for x in range(left, right) for y in range(top, bottom)}


@pytest.fixture
def three():
    xyxy = [[0, 0, 4, 4], [1, 2, 3, 8], [5, 5, 9, 6]]
    return Boxes(xyxy, [0.9, 0.2, 0.6], [0, 0, 1], [0, 0, 0.1], [7, 2, 7], [True, True, False])


@given(tables, tables)
def test_areas_and_overlaps_count_pixels(first, second):
    shared, ratio = geometry.intersections(first, second), geometry.overlaps(first, second)
    assert shared.shape == ratio.shape == (len(first), len(second))
    assert geometry.areas(first).tolist() == [len(pixels(each)) for each in first]
    for i, j in np.ndindex(shared.shape):
        a, b = pixels(first[i]), pixels(second[j])
        assert shared[i, j] == len(a & b)
        assert ratio[i, j] == pytest.approx(len(a & b) / len(a | b))


@given(tables)
def test_centres_and_sizes_give_the_corners_back(xyxy):
    assert np.array_equal(geometry.from_centres(geometry.centres(xyxy), geometry.sizes(xyxy)), xyxy)


@given(box)
def test_clipping_keeps_the_pixels_in_the_picture(corners):
    xyxy = np.float32(corners) - 4
    assert pixels(geometry.clipped(xyxy, (10, 6))) == pixels(xyxy) & pixels(np.array([0, 0, 10, 6]))


def test_boxes_without_area_overlap_nothing():
    point = np.float32([[3, 3, 3, 3]])
    assert geometry.overlaps(point, point) == 0


def test_each_side_of_the_picture_is_a_border():
    xyxy = np.float32([[1, 5, 9, 9], [5, 0, 9, 9], [5, 5, 39, 9], [5, 5, 9, 20], [2, 2, 38, 18]])
    assert geometry.touches_border(xyxy, (40, 20)).tolist() == [True, True, True, True, False]
    assert geometry.touches_border(xyxy[-1], (40, 20), margin=2)


def test_a_scalar_applies_to_every_box():
    boxes = Boxes(np.ones((2, 4)), confidence=0.5, frame=3)
    assert (boxes.confidence.tolist(), boxes.frame.tolist()) == ([0.5, 0.5], [3, 3])
    assert boxes.tracker_id.tolist() == [-1, -1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"xyxy": [1, 2, 3, 4]}, r"xyxy .* not \(4,\)"),
        ({"xyxy": np.ones((4, 3))}, r"xyxy .* not \(4, 3\)"),
        ({"xyxy": np.ones((2, 4)), "frame": [1]}, r"frame .*\(2,\), not \(1,\)"),
        ({"confidence": [0.5]}, "confidence"),
    ],
)
def test_a_wrong_shape_is_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        Boxes(**arguments)


@pytest.mark.parametrize("rows", [2, -1, np.int64(2), [2], slice(2, None), np.array([False, False, True])])
def test_every_way_of_selecting_takes_all_columns(three, rows):
    assert three[rows] == Boxes([[5, 5, 9, 6]], 0.6, 1, 0.1, 7, False)


@pytest.mark.parametrize("column", ["confidence", "frame", "seconds", "tracker_id", "observed"])
def test_replacing_a_column_gives_other_boxes_and_leaves_these(three, column):
    changed = three.replace(**{column: 1})
    assert changed != three
    assert changed.replace(**{column: getattr(three, column)}) == three


def test_concatenating_undoes_slicing(three):
    assert Boxes.concatenate(iter([three[:1], Boxes(), three[1:]])) == three
    assert Boxes.concatenate([]).xyxy.shape == (0, 4)


def test_rows_by_track_keep_their_order(three):
    assert [rows.tolist() for rows in three.rows_by_track()] == [[1], [0, 2]]
    assert Boxes().rows_by_track() == []


def test_boxes_can_pass_between_processes(three):
    assert pickle.loads(pickle.dumps(three)) == three


@pytest.mark.parametrize("count", [0, 2])
def test_boxes_come_back_from_supervision(count):
    supervision = pytest.importorskip("supervision")
    boxes = Boxes([[1, 2, 5, 9], [3, 3, 8, 7]], [0.5, 0.25], [4, 5], [0.4, 0.5], [7, -1], [True, False])[
        :count
    ]
    detections = boxes.to_supervision()
    assert Boxes.from_supervision(detections) == boxes
    assert Boxes.from_supervision(detections[detections.confidence > 0.3]) == boxes[:1]
    assert supervision.BoxAnnotator().annotate(np.zeros((12, 12, 3), np.uint8), detections).any() == bool(
        count
    )
    assert Boxes.from_supervision(supervision.Detections(boxes.xyxy), frame=3) == Boxes(boxes.xyxy, frame=3)
