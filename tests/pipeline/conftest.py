import pytest
from pipeline.clips import clip, pictures_of, tables

import wherewhat
from wherewhat.pipeline import batch


@pytest.fixture(scope="session")
def pictures(street_video):
    return pictures_of(street_video)


@pytest.fixture(scope="session")
def parts(pictures, tmp_path_factory):
    """A folder of six files of 2 s that run on from each other."""
    folder = tmp_path_factory.mktemp("parts")
    for part in range(6):
        clip(folder / f"gate_20240501_1200{2 * part:02}.mp4", pictures[20 * part : 20 * part + 20])
    return folder


@pytest.fixture(scope="session")
def parts_results(parts, street_model, tmp_path_factory):
    return wherewhat.run(parts, tmp_path_factory.mktemp("results"), model=street_model, jobs=1).folder


@pytest.fixture(scope="session")
def parts_tables(parts_results):
    return tables(parts_results)


@pytest.fixture
def scanned(monkeypatch):
    """The names of the files whose units are scanned in this process."""
    names, scan_unit = [], batch.scan_unit

    def noting(scan, tick, task):
        names.append(task[0].path.name)
        return scan_unit(scan, tick, task)

    monkeypatch.setattr(batch, "scan_unit", noting)
    return names
