"""A walker who stands for a minute, which is most of the clip and several work units."""

from dataclasses import replace

import numpy as np
import pytest

import wherewhat
from wherewhat.boxes import overlaps
from wherewhat.formats import read_mot
from wherewhat.motion import SURVEY_FRAMES, survey, units
from wherewhat.synthetic import Route, Scene
from wherewhat.video import open_video

FPS = 5
STOP = range(7 * FPS, 67 * FPS)


@pytest.fixture(scope="module")
def stop(street_scene, street_model, tmp_path_factory):
    """The clip, the walker's box during the stop, and a model whose empty scene is from this very clip."""
    route = Route([(0, -9, -4.2), (7, -2, -4.2), (67, -2, -4.2), (74, 8, -4.2)])
    scene = Scene([replace(street_scene.actors[0], route=route)], 74, street_scene.size, FPS)
    video = tmp_path_factory.mktemp("stop") / "stop.mp4"
    scene.write(video)
    surveyed = survey(np.stack([f.planes(scene.size) for f in open_video(video).sample(SURVEY_FRAMES)]))
    model = replace(street_model, scenery=replace(surveyed, habits=street_model.scenery.habits))
    return video, replace(scene, seconds=9, fps=1).truth().xyxy[-1:], model


@pytest.mark.parametrize("job", [wherewhat.detect, wherewhat.track])
def test_the_walker_is_found_throughout_and_as_one(stop, job, tmp_path, monkeypatch):
    video, box, model = stop
    monkeypatch.setattr(units, "UNIT_FRAMES", 100)
    job(model, video, tmp_path / "boxes.txt", jobs=1)
    found = read_mot(tmp_path / "boxes.txt")
    # Standing side on, they are half as wide as their box, which takes in a part of their shadow.
    on_them = found[(overlaps(box, found.xyxy)[0] > 0.3) & (found.confidence >= 0.5)]
    assert set(on_them.frame) >= set(STOP)
    assert len(set(on_them.tracker_id)) == 1
