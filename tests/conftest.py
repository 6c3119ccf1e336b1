"""What several groups of tests share: the command line, and one small street with its video and model."""

import re
import shlex
import sys
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings

import wherewhat
from wherewhat.cli import main
from wherewhat.synthetic import street

# No deadline, since the first example of a test may have to wait for the compiler.
settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=30,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def shell(tmp_path, monkeypatch, capfd):
    """Call the command line in an empty folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("wherewhat.cli.showing._LOG_SECONDS", float("inf"))

    def call(line):
        monkeypatch.setattr(sys, "argv", ["wherewhat", *shlex.split(line, comments=True)])
        with pytest.raises(SystemExit) as ending:
            main()
        return Outcome(ending.value.code or 0, *capfd.readouterr())

    return call


@pytest.fixture
def follow_page(shell):
    """Do what a page of the manual says: save each block that has a title, and run each `sh` block."""

    def follow(name):
        page = (Path(__file__).parents[1] / "docs" / name).read_text()
        outcomes = []
        for language, title, text in re.findall(
            r'^```(\w+)(?: title="(.+?)")?\n(.*?)^```', page, re.M | re.S
        ):
            if title:
                Path(title).write_text(text)
            elif language == "sh":
                for line in text.replace("\\\n", " ").splitlines():
                    outcomes.append(shell(line.removeprefix("wherewhat ")))
                    assert outcomes[-1].status == 0, (line, outcomes[-1].err)
        assert outcomes
        return outcomes

    return follow


@pytest.fixture(scope="session")
def shared():
    """The folder of public data beside the repository."""
    folder = Path(__file__).parents[2] / "shared"
    if not (folder / "data").is_dir():
        pytest.skip("needs the public data in ../shared")
    return folder


@pytest.fixture(scope="session")
def street_scene():
    return street(seconds=20, size=(320, 180), fps=10)


@pytest.fixture(scope="session")
def street_video(street_scene, tmp_path_factory):
    path = tmp_path_factory.mktemp("street") / "street.mp4"
    street_scene.write(path)
    return path


@pytest.fixture(scope="session")
def street_model(street_video):
    return wherewhat.learn(street_video)


@pytest.fixture(scope="session")
def street_model_file(street_model, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "street.model"
    street_model.save(path)
    return path


@pytest.fixture(scope="session")
def street_network_file(street_video, tmp_path_factory):
    path = tmp_path_factory.mktemp("network") / "street.model"
    wherewhat.learn(street_video, path, settings=wherewhat.Settings("network", steps=400, label_rounds=0))
    return path
