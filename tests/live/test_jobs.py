import time
from datetime import datetime

import polars as pl
import pytest
from live.servers import LOGIN, http_file, mjpeg, rtsp

import wherewhat
from wherewhat import Stream
from wherewhat.boxes import overlaps
from wherewhat.errors import NothingMovesError, OutputError, UsageError, VideoError
from wherewhat.formats import read_mot
from wherewhat.pipeline.live import opening, running


@pytest.fixture(autouse=True)
def _patience(monkeypatch):
    """So that a busy machine drops no frames."""
    monkeypatch.setattr("wherewhat.video._stream.MOST_DELAY_SECONDS", 60)


@pytest.fixture
def served_file(serve, street_ts):
    return f"http://127.0.0.1:{serve(http_file(street_ts.read_bytes())).port}/street.ts"


def test_detect_gives_what_it_gives_on_the_file(street_model, street_ts, served_file, tmp_path):
    for name, source in {"file": street_ts, "served": served_file}.items():
        wherewhat.detect(street_model, source, tmp_path / f"{name}.txt", min_score=0.8, frames=slice(60))
    of_file, served = (read_mot(tmp_path / f"{name}.txt") for name in ("file", "served"))
    same = (overlaps(of_file.xyxy, served.xyxy) > 0.9) & (of_file.frame[:, None] == served.frame)
    assert len(served) > 20 and min(same.any(0).mean(), same.any(1).mean()) > 0.95


def test_track_finds_the_files_tracks(street_model, street_ts, served_file, tmp_path):
    for name, source in {"file": street_ts, "served": served_file}.items():
        wherewhat.track(street_model, source, tmp_path / f"{name}.csv")
    of_file, served = (pl.read_csv(tmp_path / f"{name}.csv") for name in ("file", "served"))
    assert served["track"].n_unique() == pytest.approx(of_file["track"].n_unique(), abs=1)
    assert len(served) == pytest.approx(len(of_file), rel=0.1)


def test_an_output_outlives_a_stream_that_never_opens(street_model, serve, tmp_path):
    (output := tmp_path / "boxes.csv").write_text("earlier")
    with pytest.raises(VideoError):
        wherewhat.track(street_model, f"http://127.0.0.1:{serve(http_file(b'')).port}", output)
    assert output.read_text() == "earlier"


def test_motion_has_a_mask_for_each_frame(served_file, tmp_path):
    wherewhat.find_motion(served_file, tmp_path / "masks.mkv", frames=slice(10, 180))
    covered = [frame.rgb().mean() / 255 for frame in wherewhat.open_video(tmp_path / "masks.mkv").read()]
    assert len(covered) == 170 and 0.002 < max(covered) < 0.3


def test_learn_records_for_the_stated_time(serve, jpegs):
    address = f"http://{LOGIN}@127.0.0.1:{serve(mjpeg(jpegs[:1], 25)).port}"
    with pytest.raises(NothingMovesError, match="in 1 s"):
        wherewhat.learn(Stream(address, duration=1))


def test_run_learns_once_something_moves_and_keeps_those_frames(serve, jpegs, tmp_path, monkeypatch):
    monkeypatch.setattr(running, "OPENING_SECONDS", 12)
    address = f"http://{LOGIN}@127.0.0.1:{serve(mjpeg(jpegs[:1] * 120 + jpegs, 2000)).port}"
    results = wherewhat.run(address, tmp_path, fps=10, frames=slice(320))
    tracks = pl.read_csv(tmp_path / "tracks.csv")
    assert results.complete and results.message is None and results.files[0].frames == 320
    assert tracks["frame"].min() < 200 and tracks["frame"].max() > 280
    assert wherewhat.load_model(tmp_path / "model.safetensors").size == (320, 180)
    assert not list(tmp_path.rglob(f"{opening.SPOOL_PREFIX}*"))


def test_frames_wait_for_a_slow_study_and_then_catch_up(serve, street_ts):
    def study(folder, pictures, fps):
        time.sleep(0.6)
        return pictures

    with Stream(f"rtsp://{LOGIN}@127.0.0.1:{serve(rtsp(street_ts, 50)).port}").read(slice(90)) as reading:
        given = [
            (frame.index, reading.frames, lesson)
            for frame, lesson in opening.after_study(reading, 0.4, study)
        ]
    assert [index for index, _, _ in given] == list(range(90))
    behind = [read - index - 1 for index, read, _ in given]
    assert behind[0] > given[0][2] > 5 and behind[-1] == 0


def test_run_goes_on_after_earlier_results(street_model, street_video, served_file, tmp_path):
    first = wherewhat.run(
        served_file, tmp_path, model=street_model, frames=slice(80), start_time="2024-05-01T12:00"
    )
    before = (tmp_path / "tracks.csv").read_text()
    second = wherewhat.run(served_file, tmp_path, frames=slice(80), start_time="2024-05-01T12:01")
    assert second.tracks == 2 * first.tracks > 0 and (tmp_path / "tracks.csv").read_text().startswith(before)
    with wherewhat.open_store(tmp_path) as store:
        assert store.observed().select("start", "end").to_numpy().round(1).tolist() == [[0, 8], [60, 68]]
    assert datetime.fromisoformat(pl.read_csv(tmp_path / "events.csv")["clock"][-1]).minute == 1
    with pytest.raises(OutputError, match="stream's results"):
        wherewhat.run(street_video, tmp_path, model=street_model)


def test_what_is_for_recordings_is_refused(tmp_path):
    with pytest.raises(UsageError, match="overlay"):
        wherewhat.run("rtsp://127.0.0.1:1", tmp_path, overlay=True)
    with pytest.raises(UsageError, match="--frames"):
        wherewhat.probe("rtsp://127.0.0.1:1", frames=slice(-5, None))
