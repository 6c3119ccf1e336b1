"""Each fault gets one line and its exit status, and harms no file."""

import socket
from pathlib import Path

import pytest
from pipeline.clips import clip, elsewhere, pictures_of, still

from wherewhat.pipeline import batch, learning

READERS = [
    "run {} -o out",
    "learn {} -o new",
    "detect m {} -o b.csv",
    "track m {} -o b.txt",
    "motion {} -o b.mkv",
]
MODEL_USERS = ["run {1} --model {0} -o out", "detect {} {} -o b.csv", "track {} {} -o b.csv"]


@pytest.fixture
def refused(command, monkeypatch):
    """Check that a command is refused before any long work, and give its line."""

    def contents():
        return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}

    def too_late(*given):
        pytest.fail("the long work began")

    monkeypatch.setattr(batch, "scan_unit", too_late)
    monkeypatch.setattr(learning, "survey_samples", too_late)

    def check(line, status):
        before, outcome = contents(), command(line)
        assert (outcome.status, outcome.err.count("\n")) == (status, 1), outcome
        assert contents() == before
        return outcome.err

    return check


@pytest.mark.parametrize("line", [*READERS, "probe {}"])
@pytest.mark.parametrize("name", ["missing.mp4", "empty.mp4", "text.mp4", "folder"])
def test_what_is_no_recording(refused, line, name):
    Path("empty.mp4").touch()
    Path("text.mp4").write_text("not a video\n" * 50)
    Path("folder").mkdir()
    assert refused(line.format(name), 1).count(f"{name}: ") == 1


@pytest.mark.parametrize("line", MODEL_USERS)
@pytest.mark.parametrize("name", ["missing", "cut", "a.mp4"])
def test_what_is_no_model(refused, line, name):
    Path("cut").write_bytes(Path("m").read_bytes()[:-100])
    assert refused(line.format(name, "a.mp4"), 1).startswith(f"{name}: ")


@pytest.mark.parametrize("line", MODEL_USERS)
@pytest.mark.parametrize("view", [elsewhere, lambda pictures: pictures[:, :, :200]])
def test_a_model_of_another_view(refused, short_video, line, view):
    clip("b.mp4", view(pictures_of(short_video)[:8]))
    assert "Learn a model on this camera" in refused(line.format("m", "b.mp4"), 1)


@pytest.mark.parametrize("line", READERS[1:3])
def test_two_cameras_for_one_model(refused, short_video, line):
    clip("b.mp4", elsewhere(pictures_of(short_video)[:8]))
    assert "another camera" in refused(line.format("a.mp4 b.mp4"), 2)


@pytest.mark.parametrize(
    ("line", "status", "words"),
    [
        ("detect m a.mp4 -o b.json", 2, ".csv or .txt"),
        ("motion a.mp4 -o b.avi", 2, ".mkv"),
        ("track m a.mp4 a.mkv -o b.txt", 2, "Use .csv"),
        ("motion a.mkv -o ./a.mkv", 2, "also an input"),
        ("motion a.mp4 -o link.mkv", 2, "also an input"),
        ("learn a.mp4 -o a.mp4", 2, "also an input"),
        ("learn a.mkv -o a.mp4", 2, "name of a recording"),
        ("detect m a.mp4 -o m/b.csv", 1, "cannot be written"),
        ("motion a.mp4 -o m/b.mkv", 1, "cannot be written"),
        ("learn a.mp4 -o m/new", 1, "cannot be written"),
        ("learn a.mp4 -o .", 1, "is a folder"),
        ("run a.mp4 -o a.mp4", 1, "cannot be written"),
        ("run a.mp4 -o out --frames 500:", 2, "selects none"),
        ("run a.mp4 a.mkv -o out --fps 0", 2, "fps"),
        ("run a.mp4 -o out --jobs 0", 2, "jobs"),
        ("run a.mp4 -o out --start-time noon", 2, "start time"),
        ("detect m a.mp4 -o b.csv --min-score 2", 2, "from 0 to 1"),
    ],
)
def test_a_call_that_cannot_work(refused, line, status, words):
    Path("a.mkv").write_bytes(Path("a.mp4").read_bytes())
    Path("link.mkv").symlink_to("a.mp4")
    assert words in refused(line, status)


@pytest.mark.parametrize("address", ["tcp://127.0.0.1:{}", "nonsense://127.0.0.1:{}"])
def test_no_scheduler(refused, monkeypatch, address):
    pytest.importorskip("distributed")
    monkeypatch.setattr("wherewhat.pipeline.workers._CONNECT_SECONDS", 0.2)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        line = f"run a.mp4 -o out --cluster {address.format(closed.getsockname()[1])}"
        assert "no Dask scheduler" in refused(line, 1)


def test_a_still_video(command, short_video):
    clip("still.mp4", still(pictures_of(short_video)))
    ran, learned = command("run still.mp4 -o out"), command("learn still.mp4 -o new")
    assert ran.status == 0 and "Nothing moved" in ran.out
    assert Path("out/files.csv").read_text().splitlines()[1:] == ["still.mp4,complete,2.0"]
    assert learned.status == 1 and "nothing moves" in learned.err and not Path("new").exists()
