import errno
import os
import shutil
import signal

import pytest
from pipeline.clips import QUICK, clip, python, tables

import wherewhat
from wherewhat.errors import OutputError
from wherewhat.pipeline import running

KILLED_AT_A_RENAME = """
import os, signal, sys, wherewhat
from pathlib import Path
videos, folder, model, ending, count = sys.argv[1:]
rename, seen = Path.replace, []
def fatal(scratch, path):
    seen.extend([path] * str(path).endswith(ending))
    if len(seen) == int(count):
        os.kill(os.getpid(), signal.SIGKILL)
    return rename(scratch, path)
Path.replace = fatal
wherewhat.run(videos, folder, model=model, jobs=1)
"""


@pytest.fixture
def run(parts, street_model, tmp_path):
    def run(videos=parts, model=street_model, **options):
        return tables(wherewhat.run(videos, tmp_path / "out", model=model, jobs=1, **options).folder)

    return run


@pytest.mark.parametrize(("ending", "count", "left"), [(".step", 5, 2), ("tracks.csv", 1, 0)])
def test_a_killed_run_goes_on(
    run, parts, parts_tables, street_model_file, scanned, tmp_path, ending, count, left
):
    killed = python("-c", KILLED_AT_A_RENAME, parts, tmp_path / "out", street_model_file, ending, count)
    assert (killed.communicate()[1], killed.returncode) == ("", -signal.SIGKILL)
    assert any(tmp_path.rglob(".partial-*"))
    assert run() == parts_tables and len(scanned) == left
    assert not any(tmp_path.rglob(".partial-*"))


def test_a_disk_that_fills_up_at_every_file_in_turn(run, parts_tables, scanned, monkeypatch):
    room, failures = 0, 0

    def sync(descriptor):
        nonlocal room
        room -= 1
        if room < 0:
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", sync)
    while True:
        try:
            written = run()
            break
        except OutputError as error:
            assert "No space left" in str(error)
            failures += 1
            room = max(1, failures - 6)
    assert written == parts_tables and failures > 12
    assert len(scanned) == 2 * 6  # Each unit once in vain.


def test_only_what_changed_or_is_damaged_is_done_again(run, parts, pictures, scanned, tmp_path):
    videos = shutil.copytree(parts, tmp_path / "in")
    first = run(videos)
    emptied, altered, *_ = tmp_path.glob("out/.wherewhat/*.step")
    emptied.write_bytes(b"")
    altered.write_bytes(altered.read_bytes()[:-4] + b"oops")
    assert run(videos) == first and len(scanned) == 6 + 2
    clip(videos / "gate_20240501_120010.mp4", pictures[150:170])
    assert run(videos) != first and scanned[8:] == ["gate_20240501_120010.mp4"]
    run(videos, frames=slice(5))
    assert len(scanned) == 9 + 6 and len(list(tmp_path.glob("out/.wherewhat/*.step"))) == 6


def test_learning_is_done_again_only_when_it_must(run, street_model, pictures, monkeypatch, tmp_path):
    video, learned = clip(tmp_path / "a.mp4", pictures[40:55]), []
    monkeypatch.setattr(running, "learn_camera", lambda *given: learned.append(given) or street_model)
    first = run(video, None)
    assert run(video, None) == first and len(learned) == 1
    for step in tmp_path.glob("out/.wherewhat/*.step"):
        step.write_bytes(b"")
    assert run(video, None) == first and len(learned) == 2
    run(video, None, settings=QUICK)
    assert len(learned) == 3
