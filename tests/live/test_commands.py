import errno
import signal
import subprocess
import sys
import threading
import time
from datetime import UTC, datetime

import polars as pl
import pytest
from live.servers import LOGIN, rtsp

import wherewhat
from wherewhat.cli import main


def wait_for_more(process, table, measure, step):
    """Until `measure` of a CSV file has grown by more than `step`."""

    def measured():
        return (measure(pl.read_csv(table)) if table.exists() else 0) or 0

    target, limit = measured() + step, time.monotonic() + 90
    while measured() <= target:
        assert process.poll() is None and time.monotonic() < limit
        time.sleep(0.05)


def test_run_writes_as_it_goes_and_survives_signals(serve, street_ts, street_model_file, tmp_path):
    server, began = serve(rtsp(street_ts, 25)), datetime.now(UTC)
    command = [
        sys.executable,
        "-m",
        "wherewhat",
        "run",
        f"rtsp://{LOGIN}@127.0.0.1:{server.port}/?token=hunter",
    ]
    command += ["-o", tmp_path, "--model", street_model_file]
    events, said = tmp_path / "events.csv", b""
    for ending, status in ((signal.SIGKILL, -signal.SIGKILL), (signal.SIGTERM, 3)):
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as process:
            try:
                wait_for_more(process, tmp_path / "files.csv", lambda files: files["seconds"].sum(), 1.5)
                threading.Timer(0.2, server.kill).start()
                wait_for_more(process, events, len, 0)
                server.dead.wait()
                process.send_signal(ending)
                said += process.communicate(timeout=60)[0]
            finally:
                process.kill()
        assert process.returncode == status, said
        server = serve(server.serve, server.port)
    table, tracks = pl.read_csv(events, try_parse_dates=True), pl.read_csv(tmp_path / "tracks.csv")
    assert set(table["track"]) == set(tracks["track"]) and tracks.null_count().sum_horizontal().item() == 0
    assert table["clock"].is_between(began, datetime.now(UTC)).all()
    with wherewhat.open_store(tmp_path) as store:
        assert len(store.observed()) >= 2 and store.files()["status"].to_list() == ["partial"]
    for written in (
        said,
        *(bytes(path) + path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()),
    ):
        assert b"hunter" not in written and b"hun@" not in written


@pytest.fixture
def call(monkeypatch, capsys, tmp_path):
    def exit_and_lines(*arguments):
        monkeypatch.chdir(tmp_path)
        monkeypatch.setattr(sys, "argv", ["wherewhat", *arguments])
        with pytest.raises(SystemExit) as ending:
            main()
        return ending.value.code, "".join(capsys.readouterr()).splitlines()

    return exit_and_lines


@pytest.mark.parametrize(
    "arguments",
    [
        "ADDRESS",
        "probe a.mp4 ADDRESS",
        "probe a.mp4 --frames=ADDRESS",
        "probe xADDRESS",
        "run a.mp4 ADDRESS -o out",
        "detect ADDRESS a.mp4 -o out.csv",
        "track model ADDRESS -o ADDRESS",
    ],
)
def test_a_wrong_call_shows_no_password(call, arguments):
    status, said = call(*arguments.replace("ADDRESS", "rtsp://admin:hunter@127.0.0.1:1/a?pwd=hunter").split())
    assert status in (1, 2) and "***@127.0.0.1" in "".join(said) and "hunter" not in "".join(said)


@pytest.mark.parametrize(
    ("fault", "status"), [(OSError(errno.ENOSPC, "No space"), 1), (KeyboardInterrupt(), 130)]
)
def test_a_full_disk_and_ctrl_c_give_one_line(call, monkeypatch, fault, status):
    def fail(*arguments, **options):
        raise fault

    monkeypatch.setattr(wherewhat, "learn", fail)
    found, said = call("learn", "a.mp4", "-o", "model", "--start-time", "2024-05-01T12:00")
    assert (found, len(said)) == (status, 1)
