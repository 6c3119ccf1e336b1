import shutil
from datetime import datetime

import av
import polars as pl
import pytest
from pipeline.clips import QUICK, clip, elsewhere, still, table, tables, truncated

import wherewhat
from wherewhat.errors import VideoError
from wherewhat.pipeline import batch, catalogue


@pytest.fixture
def run(street_model, tmp_path):
    return lambda videos=tmp_path, **options: wherewhat.run(
        videos, tmp_path / "out", model=street_model, jobs=1, **options
    )


def carried_over(folder):
    """How many tracks lie in more than one file."""
    return (table(folder, "tracks").group_by("track").agg(pl.col("file").n_unique())["file"] > 1).sum()


def clocks(folder):
    with wherewhat.open_store(folder) as store:
        return [clock and clock[11:] for clock in store.files()["clock"]]


def test_contiguous_files_give_one_identity_and_one_event(parts_results):
    events, tracks = table(parts_results, "events"), table(parts_results, "tracks")
    assert sorted(events["track"]) == sorted(tracks["track"].unique())
    assert (events["end"] - events["start"]).max() > 6 and carried_over(parts_results) >= 2
    assert (
        tracks["frame"].is_between(0, 19).all()
        and (tracks["seconds"] * 10 - tracks["frame"]).abs().max() < 1e-6
    )
    for file, start, clock in events.select("file", "start", "clock").rows():
        noon = datetime(2024, 5, 1, 12)
        assert (datetime.fromisoformat(clock) - noon).total_seconds() == pytest.approx(
            int(file[-6:-4]) + start
        )


def test_track_writes_the_tracks_of_run(parts, parts_results, street_model, tmp_path):
    wherewhat.track(street_model, parts, tmp_path / "tracks.csv", jobs=1)
    assert sorted(table(tmp_path, "tracks").rows()) == sorted(table(parts_results, "tracks").rows())


@pytest.mark.parametrize(
    ("names", "skipped", "joined"),
    [
        (("part9", "part10"), 0, True),
        (("part9", "part10"), 20, False),
        (("20240501_120000", "20240501_120003"), 0, True),
        (("20240501_120000", "20240501_120010"), 0, False),
    ],
)
def test_only_files_that_run_on_are_joined(run, pictures, tmp_path, names, skipped, joined):
    for name, start in zip(names, (20, 50 + skipped), strict=True):
        clip(tmp_path / f"{name}.mp4", pictures[start : start + 30])
    folder = run(start_time="2030-01-01 08:00:00").folder
    assert bool(carried_over(folder)) == joined
    later = "08:00:03" if joined else "08:00:10" if names[0].startswith("2024") else None
    assert clocks(folder) == ["08:00:00", later]


def test_an_empty_scene_does_not_show_that_files_run_on(run, street_scene, tmp_path):
    for name in "ab":
        clip(tmp_path / f"{name}.mp4", still(street_scene.background()[None]))
    assert clocks(run(start_time="2030-01-01 08:00:00").folder) == ["08:00:00", None]


@pytest.mark.parametrize(("times", "expected"), [(("13", "12"), ["12", "13"]), (("12", "12"), [None, None])])
def test_a_clock_comes_from_metadata_unless_files_share_it(run, pictures, tmp_path, times, expected):
    plain = clip(tmp_path / ".plain.mp4", pictures[:8])
    for name, hour in zip("ab", times, strict=True):
        with av.open(plain) as source, av.open(tmp_path / f"{name}.mp4", "w") as copy:
            copy.metadata["creation_time"] = f"2024-05-01T{hour}:00:00Z"
            stream = copy.add_stream_from_template(source.streams.video[0])
            for packet in filter(lambda packet: packet.size, source.demux()):
                packet.stream = stream
                copy.mux(packet)
    assert clocks(run().folder) == [hour and f"{hour}:00:00+00:00" for hour in expected]


def test_each_camera_is_learned_once_and_apart(pictures, tmp_path):
    for name, shown in {"a1": pictures[:40], "a2": pictures[40:80], "b": still(elsewhere(pictures))}.items():
        clip(tmp_path / f"{name}.mp4", shown)
    results = wherewhat.run(tmp_path, tmp_path / "out", settings=QUICK, jobs=1)
    assert "2 cameras" in results.message and f"the camera of {tmp_path / 'b.mp4'}" in results.message
    assert [path.name for path in results.folder.glob("model*")] == ["model.safetensors"]
    together = wherewhat.learn([tmp_path / "a1.mp4", tmp_path / "a2.mp4"], settings=QUICK, jobs=2)
    assert wherewhat.load_model(results.folder / "model.safetensors").digest() == together.digest()
    assert {name[-6:] for name in table(results.folder, "tracks")["file"]} == {"a1.mp4", "a2.mp4"}


def test_odd_names_survive(run, pictures, tmp_path):
    names = [
        "entrée [cam 1] 100%.mp4",
        "cam1-12:00:00.mp4",
        "门" * 80 + ".mp4",
        'a,"b"\n.mp4',
        "caf\udce9.mp4",
    ]
    plain = clip(tmp_path / ".plain.mp4", pictures[40:50])
    results = run([shutil.copy(plain, tmp_path / name) for name in names], overlay=True)
    assert results.complete and results.message is None
    listed = {str(tmp_path / name).replace("\udce9", "\\udce9") for name in names}
    assert (
        set(table(results.folder, "files")["file"]) == set(table(results.folder, "tracks")["file"]) == listed
    )
    assert len(list(results.folder.glob("overlays/*.mp4"))) == len(names)


@pytest.mark.parametrize(("module", "step"), [(batch, "scan_unit"), (catalogue, "_examine")])
def test_a_crash_on_one_file_spares_the_rest(run, parts, parts_tables, monkeypatch, module, step):
    original = getattr(module, step)
    monkeypatch.setattr(
        module, step, lambda *given: 1 / 0 if "_120004" in repr(given[-1]) else original(*given)
    )
    results = run(parts)
    (bad,) = (file for file in results.files if file.status != "complete")
    assert bad.file.endswith("_120004.mp4") and "ZeroDivisionError" in bad.notes[0]
    assert table(results.folder, "tracks")["file"].n_unique() == 5
    monkeypatch.undo()
    assert tables(run(parts).folder) == parts_tables


def test_empty_results_are_not_written_when_every_scan_fails(run, parts, street_model, monkeypatch, tmp_path):
    monkeypatch.setattr(batch, "scan_unit", lambda *given: 1 / 0)
    with pytest.raises(VideoError, match="The other 5"):
        run(parts)
    with pytest.raises(VideoError, match="ZeroDivisionError"):
        wherewhat.detect(street_model, parts, tmp_path / "boxes.csv", jobs=1)
    assert not list(tmp_path.rglob("*.csv"))


def test_a_truncated_file_keeps_what_is_there(run, pictures, tmp_path):
    folder = run(truncated(clip(tmp_path / "cut.mp4", pictures[:60]))).folder
    ((_, status, seconds),) = table(folder, "files").rows()
    assert status == "partial" and 1 < seconds < 6
    assert table(folder, "tracks")["seconds"].max() == pytest.approx(seconds - 0.1)
