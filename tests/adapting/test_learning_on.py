import json
from dataclasses import replace

import numpy as np
import onnxruntime
import pytest
from pipeline.clips import QUICK, clip, elsewhere, pictures_of

import wherewhat
from wherewhat.boxes import Boxes, Track, overlaps
from wherewhat.classes import REJECT, classifier_from
from wherewhat.detection.memory import Memory
from wherewhat.detection.network.layers import INPUTS, OUTPUTS, SHAPES
from wherewhat.errors import ModelError, UsageError
from wherewhat.pipeline import adapting, running
from wherewhat.synthetic import Car
from wherewhat.video import jpeg


@pytest.fixture
def taught(monkeypatch, street_model):
    """The arguments of each learning, which is left out."""
    calls = []
    monkeypatch.setattr(adapting, "learn_model", lambda *given: calls.append(given) or street_model)
    return calls


@pytest.fixture
def network(street_model):
    layers = [np.full(shape, 0.01, np.float32) for shape in SHAPES]
    return replace(street_model, settings=wherewhat.Settings(method="network"), layers=layers)


def test_old_and_new_are_learned_together_at_the_models_resolution(shell, network, street_video, taught):
    network.save("old.model")
    clip("small.mp4", pictures_of(street_video)[:50, ::2, ::2])
    assert shell("learn small.mp4 --from old.model -o new.model").status == 0
    [(snapshots, scenery, _, settings, _, _, start)] = taught
    assert len(snapshots) > len(network.memory.ends) > 0
    assert {s.planes.shape[:0:-1] for s in snapshots} == {scenery.size} == {network.scenery.size}
    assert settings == network.settings and np.array_equal(start[0], network.layers[0])
    new = wherewhat.load_model("new.model")
    assert new.size == network.size and new.memory.generations == 2


def test_the_night_does_not_replace_the_scenery_of_the_day(street_model, street_video, taught, tmp_path):
    night = clip(tmp_path / "night.mp4", pictures_of(street_video)[:40] // 3)
    wherewhat.learn(night, start_from=street_model)
    assert taught[-1][1] is street_model.scenery


def test_names_are_kept_and_what_was_rejected_is_not_learned_again(
    street_model, street_scene, street_video, taught
):
    truth, pictures = street_scene.truth(), pictures_of(street_video)
    is_car = np.array([isinstance(street_scene.actors[n - 1], Car) for n in truth.tracker_id])

    def example(box):
        left, top, right, bottom = np.maximum(box.xyxy[0] + [-4, -4, 4, 4], 0).astype(int)
        thumbnail = jpeg(np.ascontiguousarray(pictures[box.frame[0], top:bottom, left:right]))
        return Track(truth[truth.tracker_id == box.tracker_id[0]], np.zeros(0), thumbnail)

    rows = range(0, len(truth), 23)
    names = [REJECT if is_car[row] else "walker" for row in rows]
    classes = classifier_from([example(truth[[row]]) for row in rows], names, street_model.size)

    def labels_on_cars_and_walkers(earlier):
        model = wherewhat.learn(street_video, start_from=earlier, frames=slice(80))
        assert model.classes == earlier.classes
        new = taught[-1][0][len(earlier.memory.ends) :]
        labels = Boxes.concatenate(Boxes(s.labels, frame=s.frame) for s in new)
        hits = ((overlaps(truth.xyxy, labels.xyxy) > 0.5) & (truth.frame[:, None] == labels.frame)).any(1)
        return np.array([hits[is_car].sum(), hits[~is_car].sum()])

    plain = labels_on_cars_and_walkers(street_model)
    cars, walkers = labels_on_cars_and_walkers(replace(street_model, classes=classes)) / plain
    assert cars < 0.25 and walkers > 0.9


def test_what_would_forget_or_destroy_is_refused(street_model, street_model_file, street_video, tmp_path):
    with pytest.raises(UsageError, match="no memory"):
        wherewhat.learn(street_video, start_from=replace(street_model, memory=Memory()))
    with pytest.raises(UsageError, match="also an input"):
        wherewhat.learn(street_video, street_model_file, start_from=street_model_file)
    with pytest.raises(ModelError, match="another view"):
        other = clip(tmp_path / "other.mp4", elsewhere(pictures_of(street_video)[:10]))
        wherewhat.learn(other, start_from=street_model, settings=QUICK)
    with pytest.raises(UsageError, match="for streams"):
        wherewhat.run(street_video, tmp_path, adapt=60)


def test_run_passes_its_method_on(shell, street_model, street_video, monkeypatch):
    calls = []
    monkeypatch.setattr(running, "learn_camera", lambda *given: calls.append(given) or street_model)
    assert shell(f"run {street_video} -o out --frames :10 --method network --jobs 1").status == 0
    assert calls[0][2] == wherewhat.Settings(method="network")


def test_a_network_is_exported_with_its_numbers(shell, network, street_model_file):
    network.save("net.model")
    assert shell("onnx net.model -o net.onnx").status == 0
    session = onnxruntime.InferenceSession("net.onnx", providers=["CPUExecutionProvider"])
    notes = {name: json.loads(text) for name, text in session.get_modelmeta().custom_metadata_map.items()}
    [cells] = session.run(None, {"evidence": np.zeros((1, INPUTS, 32, 64), np.float32)})
    assert cells.shape == (1, OUTPUTS, 32 // notes["stride"], 64 // notes["stride"])
    assert notes["components"][0]["size_prior"] == network.components[0].sizes.tolist()
    refused = shell(f"onnx {street_model_file} -o svm.onnx")
    assert refused.status and "--method network" in refused.err
