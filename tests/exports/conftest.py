import pytest
from exports.numbered import record, scanned

import wherewhat


@pytest.fixture(scope="session")
def numbered_video(tmp_path_factory):
    return record(tmp_path_factory.mktemp("numbered") / "gate.mp4")


@pytest.fixture(scope="session")
def numbered_results(numbered_video):
    return scanned(numbered_video.parent / "results", [numbered_video])


@pytest.fixture(scope="session")
def sets(numbered_results, tmp_path_factory):
    """The folder of each format's export at default settings."""
    folder = tmp_path_factory.mktemp("sets")
    formats = ("yolo", "coco", "cvat", "mot")
    return {each: wherewhat.export(numbered_results, each, folder / each, jobs=1).folder for each in formats}
