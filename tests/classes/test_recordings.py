"""Names on their way through models, new scans and streams."""

import shutil
from pathlib import Path

import cv2
import numpy as np
import polars as pl
import pytest
from live.servers import Server, http_file
from pipeline.clips import clip, pictures_of, table

import wherewhat
from wherewhat.pipeline import batch
from wherewhat.pipeline.names_file import NamesError


def kinds(rows):
    """Each track's label, and whether it is ever as wide as a car."""
    wide = (pl.col("width") > 1.5 * pl.col("height")).any()
    return {row[1:] for row in rows.group_by("track").agg(pl.col("label").first(), wide).rows()}


@pytest.fixture(scope="module")
def video(street_video, tmp_path_factory):
    return clip(tmp_path_factory.mktemp("video") / "street.mp4", pictures_of(street_video)[:80])


@pytest.fixture(scope="module")
def scanned(video, street_model_file, tmp_path_factory):
    return wherewhat.run(video, tmp_path_factory.mktemp("out"), model=street_model_file, jobs=1).folder


@pytest.fixture
def folder(scanned, tmp_path):
    """People are named and cars rejected, by filling in the file that `run` left."""
    folder = shutil.copytree(scanned, tmp_path / "out")
    names = folder / "names.csv"
    names.write_text(names.read_text().replace("\n1,,", "\n1,,person").replace("\n2,,", "\n2,,reject"))
    naming = wherewhat.name_tracks(folder)
    assert naming.rejected >= 1 and kinds(table(folder, "tracks")) >= {("person", False)}
    return folder


def only_people(rows):
    found = kinds(rows)
    return ("person", False) in found and found <= {("person", False), ("object", False)}


def test_the_manual(follow_page, video, street_model, monkeypatch):
    monkeypatch.setattr("wherewhat.pipeline.running.learn_camera", lambda *_: street_model)
    for name in ("street.mp4", "monday.mp4"):
        shutil.copy(video, name)
    assert "1 guard" in follow_page("classes.md")[1].out
    assert kinds(table(Path("monday"), "tracks")) >= {("person", False), ("car", True)}
    assert pl.read_csv("monday.csv").sort("track", "frame").equals(table(Path("monday"), "tracks"))
    assert "car" in wherewhat.name_tracks("monday").labels
    assert set(wherewhat.name_tracks("monday", afresh=True).labels) == {"object"}


def test_names_hold_at_another_resolution(folder, video, tmp_path):
    larger = np.stack([cv2.resize(picture, (480, 270)) for picture in pictures_of(video)[:60]])
    wherewhat.track(
        folder / "model.safetensors", clip(tmp_path / "big.mp4", larger), tmp_path / "big.csv", jobs=1
    )
    assert only_people(table(tmp_path, "big"))


def test_a_second_run_scans_nothing_keeps_the_names_and_spares_its_model(folder, video, monkeypatch):
    monkeypatch.setattr(batch, "scan_unit", lambda *_: pytest.fail("It was scanned again."))
    files = [folder / name for name in ("names.csv", "tracks.csv", "model.safetensors")]
    before = [file.read_bytes() for file in files]
    wherewhat.run(video, folder, model=files[2], jobs=1)
    assert [file.read_bytes() for file in files] == before
    undone = wherewhat.name_tracks(folder, groups={})
    assert set(undone.labels) == {"object"} and files[2].read_bytes() == before[2]
    assert undone.models == [folder / "model-named.safetensors"]
    assert wherewhat.load_model(undone.models[0]).classes is None


def test_names_outlive_new_numbers_and_the_old_file_is_refused(folder, video, street_model, tmp_path):
    (plain := tmp_path / "plain.csv").write_text("group,label\n1,person\n")
    edited = (folder / "names.csv").read_bytes()
    results = wherewhat.run(video, folder, model=street_model, frames=slice(20, None), jobs=1)
    assert only_people(table(folder, "tracks")) and (folder / "names.csv").read_bytes() == edited
    (renumbered,) = folder.glob("names-*.csv")
    assert renumbered.name in results.message
    for old in (None, plain):
        with pytest.raises(NamesError, match=f"line 2: was written for another scan.*{renumbered.name}"):
            wherewhat.name_tracks(folder, old)
    carried = table(folder, "tracks")
    renumbered.replace(folder / "names.csv")
    wherewhat.name_tracks(folder)
    assert table(folder, "tracks").equals(carried)
    assert wherewhat.name_tracks(folder, groups={}).rejected == 0


def test_names_outlive_their_recording(folder, video, street_model, tmp_path):
    other = clip(tmp_path / "other.mp4", pictures_of(video)[:60])
    wherewhat.run(other, folder, model=street_model, jobs=1)
    assert only_people(table(folder, "tracks"))


def test_streams_are_labelled_grouped_and_can_be_named(folder, video, tmp_path, monkeypatch):
    monkeypatch.setattr("wherewhat.video._stream.MOST_DELAY_SECONDS", 60)
    server = Server(http_file(clip(tmp_path / "a.ts", pictures_of(video)[:60]).read_bytes()))
    address, live = f"http://127.0.0.1:{server.port}/a.ts", tmp_path / "live"
    try:
        wherewhat.track(folder / "model.safetensors", address, tmp_path / "live.csv")
        wherewhat.run(address, live, model=folder / "model.safetensors")
        assert only_people(table(tmp_path, "live")) and only_people(table(live, "tracks"))
        assert len(table(live, "names")) >= 2
        wherewhat.name_tracks(live, groups={1: "walker"}, afresh=True)
        first = table(live, "tracks")["track"].max()
        wherewhat.run(address, live)
    finally:
        server.kill()
    assert {("walker", False), ("object", True)} <= kinds(
        table(live, "tracks").filter(pl.col("track") > first)
    )
