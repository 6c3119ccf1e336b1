import numpy as np
import polars as pl
from pipeline.clips import table

import wherewhat
from wherewhat.boxes import Boxes
from wherewhat.motion import units


def test_the_file_holds_the_boxes_of_the_library_over_several_units(
    street_video, street_model, monkeypatch, tmp_path
):
    monkeypatch.setattr(units, "UNIT_FRAMES", 25)
    wherewhat.detect(street_model, street_video, tmp_path / "boxes.csv", frames=slice(30, 80), jobs=1)
    written = table(tmp_path, "boxes")
    boxes = Boxes.concatenate(street_model.detect(wherewhat.open_video(street_video, frames=slice(30, 80))))
    assert written["frame"].to_list() == boxes.frame.tolist() and set(boxes.frame) == set(range(30, 80))
    np.testing.assert_array_equal(written["score"].cast(pl.Float32), boxes.confidence)
    np.testing.assert_allclose(written.select("left", "top"), boxes.xyxy[:, :2], atol=0.0051)


def test_tracks_go_on_over_the_units_of_a_file(street_video, street_model, monkeypatch, tmp_path):
    monkeypatch.setattr(units, "UNIT_FRAMES", 20)
    wherewhat.track(street_model, street_video, tmp_path / "tracks.csv", frames=slice(20, 100), jobs=1)
    frames = table(tmp_path, "tracks").group_by("track").agg("frame")["frame"].to_list()
    assert max(map(len, frames)) > 60
    assert all(track == list(range(track[0], track[-1] + 1)) for track in frames)
