import pytest

from wherewhat.boxes import Boxes
from wherewhat.formats import LabelError, read_mot


@pytest.mark.parametrize(
    "text",
    [
        "3,7,11,21,5.5,8",
        "3,7,11,21,5.5,8,1,1,0.4\n4,7,1,1,0,0,0,7,1\n",
        "3,7,11,21,5.5,8,-1,-1,-1,-1\n",
        '\ufeff\r\n3.0, 7, "11", 2.1e1, 5.5, 8,\r\n,,,\r\n',
    ],
)
def test_ways_to_write_one_label(tmp_path, text):
    (tmp_path / "gt.txt").write_bytes(text.encode())
    assert read_mot(tmp_path / "gt.txt") == Boxes([[10, 20, 15.5, 28]], frame=2, tracker_id=7)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("frame,id,x,y,w,h,c", "frame is 'frame'"),
        ("1;1;2;2;5,5;5;1", "with commas"),
        ("1,1,2,2,5,5", "6 values where earlier lines have 7"),
        ("0,1,2,2,5,5,1", "frame is 0"),
        ("1.5,1,2,2,5,5,1", "frame is 1.5"),
        ("1,0.5,2,2,5,5,1", "id is 0.5"),
        ("1,1,nan,2,5,5,1", "left is 'nan'"),
        ("1,1,2,,5,5,1", "top is ''"),
        ("1,1,2,2,-5,5,1", "-5 by 5"),
    ],
)
def test_a_bad_line_is_named(tmp_path, line, cause):
    (tmp_path / "gt.txt").write_text(f"1,1,2,2,5,5,1\n\n{line}\n")
    with pytest.raises(LabelError, match=rf"gt\.txt, line 3: .*{cause}"):
        read_mot(tmp_path / "gt.txt")


def test_missing_binary_and_empty_files(tmp_path):
    path = tmp_path / "gt.txt"
    with pytest.raises(LabelError, match="cannot be read"):
        read_mot(path)
    path.write_text("1,1,2,2,5,5", encoding="utf-16")
    with pytest.raises(LabelError, match="UTF-8"):
        read_mot(path)
    path.write_text("")
    assert read_mot(path) == Boxes()
