import json

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wherewhat.measures.document import LayoutError
from wherewhat.measures.geometry import distance_to_outline, inside, touches
from wherewhat.measures.layout import read_layout

LINE = '"lines": {"gate": [[1, 2], [30, 40]]}'
SQUARE = "[[0, 0], [90, 0], [90, 90], [0, 90]]"


@pytest.fixture
def read(tmp_path):
    def call(text, encoding="utf-8"):
        (tmp_path / "layout.json").write_text(text, encoding)
        return read_layout(tmp_path / "layout.json", (100, 100))

    return call


def ground(pixels, places):
    return f'{{"calibration": {{"unit": "m", "pixels": {pixels}, "ground": {places}}}}}'


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('{\n"lines": {\n"b": [[1, 2], [300, 4]]}}', 'line 3, "lines" > "b", point 2: [300, 4] is outside'),
        ('{"zones": {"z": [[0, 0], [9, 9], [9, 0], [0, 9]]}}', '"z": crosses itself: the side from point 1'),
        ('{"zones": {"z": [[0, 0], [5, 5], [9, 9]]}}', "encloses nothing"),
        ('{"lines": {"a:\\"": [],\n\n"a:\\"": []}}', "line 3"),
        (f'{{{LINE},\n"zone": {{}}}}', 'line 2, "zone": is not a known key. Did you mean "zones"?'),
        (f'{{{LINE}, "zones": {{"gate": {SQUARE}}}}}', "also the name of a line"),
        (f"{{{LINE},\n}}", "line 2, column 1: is not JSON"),
        (f'{{{LINE}, "version": 2}}', "Upgrade"),
        ('{"lines": {"a": [[0.1, 0.2], [0.9, 0.9]]}}', "shares of the picture"),
        ('{"lines": {"a": [[5, 5], [5, 5]]}}', "not two different points"),
        ('{"lines": {"a": [[5, NaN], [5, 5]]}}', "point 1: NaN is not a usable number"),
        ('{"lines": {"a": [5, 5, 9, 9]}}', "not a pair"),
        ('{"arenas": {"a": {"animals": 1.5}}}', '"animals": is 1.5'),
        ('{"calibration": {"pixels": [[0, 0], [9, 0]], "length": 5}}', 'has no "unit"'),
        (ground(SQUARE, "[[0, 0], [1, 0], [0, 1], [1, 1]]"), "same order"),
        (ground("[[0, 0], [40, 0], [90, 0], [0, 90]]", SQUARE), "no three in a row"),
        (ground(SQUARE[:-1] + ", [45, 45]]", SQUARE[:-1] + ", [70, 45]]"), "disagree"),
        ("{}", "nothing to count"),
        pytest.param("[" * 100_000, "nested too deeply", id="deep"),
        pytest.param(" " * 2_000_000, "larger than 1 MB", id="large"),
    ],
)  # fmt: skip
def test_a_fault_is_named_with_its_place(read, text, said):
    with pytest.raises(LayoutError, match=r"layout\.json") as raised:
        read(text)
    assert said in str(raised.value)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_layout_is_read_as_people_save_it(read, encoding):
    layout = read(
        '{"Zones": {"Straße": [[0, 0], [9, 0], [9, 0], [9, 9], [0, 0]]}, "lines": null}\r\n', encoding
    )
    assert layout.zones["Straße"].tolist() == [[0, 0], [9, 0], [9, 9]]


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-5, 120) | st.floats() | st.sampled_from(["m", "all", ""]),
    lambda inner: (
        st.lists(inner, max_size=4)
        | st.dictionaries(st.sampled_from(["a", "pixels", "unit", "length", "animals", "speed"]), inner)
    ),
    max_leaves=10,
)


@given(st.sampled_from(["lines", "zones", "arenas", "calibration", "point", "immobile", "size"]), VALUES)
def test_any_json_gives_a_layout_or_a_short_error(tmp_path_factory, key, value):
    path = tmp_path_factory.getbasetemp() / "any.json"
    path.write_text(json.dumps({"lines": {"gate": [[1, 2], [30, 40]]}, key: value}))
    try:
        assert min(read_layout(path, (100, 100)).size) > 1
    except LayoutError as error:
        assert len(str(error).splitlines()) == 1


@given(st.integers(0, 999))
def test_geometry_agrees_with_opencv(seed):
    rng = np.random.default_rng(seed)
    angles = np.linspace(0, 2 * np.pi, 7, endpoint=False)
    polygon = 50 + rng.uniform(5, 45, (7, 1)) * np.stack([np.cos(angles), np.sin(angles)], 1)
    points = rng.uniform(0, 100, (40, 2))
    signed = np.array(
        [cv2.pointPolygonTest(polygon.astype(np.float32), point, True) for point in points.tolist()]
    )
    assert (inside(points, polygon) == (signed > 0)).all()
    assert distance_to_outline(points, polygon) == pytest.approx(np.abs(signed), abs=1e-3)
    boxes = np.hstack([points, points + rng.uniform(1, 30, points.shape)])
    outline = np.linspace(polygon, np.roll(polygon, 1, axis=0), 600).reshape(-1, 1, 2)
    gaps = np.maximum(boxes[:, :2] - outline, outline - boxes[:, 2:]).max(2).min(0)
    clear_cut = np.abs(gaps) > 0.05  # The outline is only sampled.
    assert (touches(boxes, polygon) == ((gaps < 0) | (signed > 0)))[clear_cut].all()
