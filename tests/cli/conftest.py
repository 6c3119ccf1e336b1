import shutil

import pytest
from pipeline.clips import clip, pictures_of


@pytest.fixture(scope="session")
def short_video(street_video, tmp_path_factory):
    return clip(tmp_path_factory.mktemp("short") / "a.mp4", pictures_of(street_video)[40:80])


@pytest.fixture
def command(shell, short_video, street_model_file):
    """Call the command line in a folder that holds a.mp4 and its model, m."""
    shutil.copy(short_video, "a.mp4")
    shutil.copy(street_model_file, "m")
    return shell
