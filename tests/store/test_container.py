import numpy as np
import pytest
from safetensors.numpy import save_file

from wherewhat.errors import ModelError
from wherewhat.store import load_arrays, save_arrays

ARRAYS = {
    "transposed": np.arange(6, dtype=np.float32).reshape(2, 3).T,
    "big-endian": np.array([1, 2], ">i4"),
    "scalar": np.array(2.5),
    "none": np.zeros((0, 4), np.uint8),
    "flags": np.array([True, False]),
}


@pytest.fixture
def model(tmp_path):
    path = tmp_path / "scene.model"
    save_arrays(path, "detector", 2, ARRAYS, {"name": "Straße", "size": np.array([4, 3]), "n": np.int64(7)})
    return path


def refusal(path, kind="detector", newest=2):
    with pytest.raises(ModelError) as caught:
        load_arrays(path, kind, newest)
    message = str(caught.value)
    assert message.startswith(str(path)) and "\n" not in message
    return message


def test_a_model_comes_back_as_it_was_saved(model):
    arrays, metadata, version = load_arrays(model, "detector", 3)
    assert (metadata, version) == ({"name": "Straße", "size": [4, 3], "n": 7}, 2)
    assert arrays.keys() == ARRAYS.keys()
    for name, array in ARRAYS.items():
        assert np.array_equal(arrays[name], array) and arrays[name].dtype.name == array.dtype.name


def test_saving_what_was_loaded_gives_the_same_bytes(model, tmp_path):
    arrays, metadata, version = load_arrays(model, "detector", 2)
    save_arrays(tmp_path / "again", "detector", version, arrays, metadata)
    assert (tmp_path / "again").read_bytes() == model.read_bytes()


def test_a_flipped_bit_or_a_cut_is_noticed_wherever_it_is(model):
    whole = model.read_bytes()
    for place, byte in enumerate(whole):
        for damaged in (whole[:place], whole[:place] + bytes([byte ^ 1 << place % 8]) + whole[place + 1 :]):
            model.write_bytes(damaged)
            refusal(model)


def test_each_wrong_file_is_told_its_cause(model, tmp_path):
    save_file({"weights": np.ones(3)}, tmp_path / "foreign")
    (tmp_path / "empty").touch()
    assert "No such file" in refusal(tmp_path / "missing")
    assert "cannot be read" in refusal(tmp_path)
    assert "is empty" in refusal(tmp_path / "empty")
    assert "not a wherewhat model" in refusal(tmp_path / "foreign")
    assert "kind 'detector'" in refusal(model, kind="pose")
    assert "Upgrade" in refusal(model, newest=1)
