import errno

import pytest

from wherewhat.atomic import replacing
from wherewhat.errors import OutputError


@pytest.fixture
def old(tmp_path):
    path = tmp_path / "table.csv"
    path.write_text("old")
    return path


def test_the_old_file_stands_until_the_new_is_whole(old):
    with replacing(old) as scratch:
        scratch.write_text("new")
        assert (scratch.parent, scratch.suffix) == (old.parent, old.suffix)
        assert old.read_text() == "old"
    assert old.read_text() == "new"
    assert list(old.parent.iterdir()) == [old]


@pytest.mark.parametrize(
    ("failure", "raised"),
    [
        (RuntimeError(), RuntimeError),
        (KeyboardInterrupt(), KeyboardInterrupt),
        (OSError(errno.ENOSPC, "No space left on device"), OutputError),
    ],
)
def test_a_failure_leaves_the_old_file_and_nothing_else(old, failure, raised):
    with pytest.raises(raised), replacing(old) as scratch:
        scratch.write_text("half")
        raise failure
    assert old.read_text() == "old"
    assert list(old.parent.iterdir()) == [old]


def test_missing_folders_are_made(tmp_path):
    with replacing(str(tmp_path / "a" / "b" / "c.txt")) as scratch:
        scratch.write_text("new")
    assert (tmp_path / "a" / "b" / "c.txt").read_text() == "new"


def test_a_place_that_cannot_hold_a_file_is_named(old):
    with pytest.raises(OutputError, match=r"inside\.txt: cannot be written"), replacing(old / "inside.txt"):
        pass


def test_a_folder_is_not_replaced(tmp_path):
    (tmp_path / "folder").mkdir()
    with pytest.raises(OutputError), replacing(tmp_path / "folder") as scratch:
        scratch.write_text("new")
    assert [path.is_dir() for path in tmp_path.iterdir()] == [True]


def test_a_name_near_the_longest_allowed_can_be_written(tmp_path):
    path = tmp_path / ("n" * 246 + ".csv")
    with replacing(path) as scratch:
        scratch.write_text("new")
    assert path.read_text() == "new"
