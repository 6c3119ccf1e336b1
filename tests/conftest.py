"""What several groups of tests share: one small street, its video and a model learned on it."""

from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import wherewhat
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
