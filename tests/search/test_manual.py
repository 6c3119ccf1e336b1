import shutil
from pathlib import Path

import polars as pl

from wherewhat import probe


def test_the_page_on_a_hit_car(follow_page, street_video, street_model, monkeypatch):
    monkeypatch.setattr("wherewhat.pipeline.running.learn_camera", lambda *_, **__: street_model)
    Path("recorder").mkdir()
    shutil.copy(street_video, "recorder/ch01_20240513213000.mp4")
    outcomes = follow_page("cctv.md")
    assert "of the 14 h 0 min asked for was not observed" in outcomes[1].out
    for folder in map(Path, ("out/found/1", "for-the-insurer", "out/found/2")):
        events = pl.read_csv(folder / "events.csv")
        assert events["clock"][0].startswith("2024-05-13T21:30")
        assert probe(folder / events["clip"][0]).seconds > events["end"][0] - events["start"][0]
