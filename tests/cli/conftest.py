import shlex
import shutil
import sys
from typing import NamedTuple

import pytest
from pipeline.clips import clip, pictures_of

from wherewhat.cli import main


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture(scope="session")
def short_video(street_video, tmp_path_factory):
    return clip(tmp_path_factory.mktemp("short") / "a.mp4", pictures_of(street_video)[40:80])


@pytest.fixture
def command(short_video, street_model_file, tmp_path, monkeypatch, capfd):
    """Call the command line in a folder that holds a.mp4 and its model, m."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("wherewhat.cli.showing._LOG_SECONDS", float("inf"))
    shutil.copy(short_video, "a.mp4")
    shutil.copy(street_model_file, "m")

    def call(line):
        monkeypatch.setattr(sys, "argv", ["wherewhat", *shlex.split(line)])
        with pytest.raises(SystemExit) as ending:
            main()
        return Outcome(ending.value.code or 0, *capfd.readouterr())

    return call
