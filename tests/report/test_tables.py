import pytest

from wherewhat.errors import OutputError
from wherewhat.report import write_tables
from wherewhat.video import from_jpeg


def lines(path):
    return path.read_text(encoding="utf-8").splitlines()


def test_the_tables_are_views_of_the_store(scan):
    folder = scan({"name": "gone.mp4", "status": "unreadable"}, {"name": "=é.mp4", "tracks": [range(5, 7)]})
    write_tables(folder)
    assert lines(folder / "files.csv") == [
        "file,status,seconds",
        "gone.mp4,unreadable,0.0",
        "'=é.mp4,complete,18.0",
    ]
    assert lines(folder / "events.csv") == [
        "file,kind,track,label,start,end,clock,zone,thumbnail",
        "'=é.mp4,presence,1,object,0.5,0.6,,,thumbnails/1.jpg",
    ]
    assert lines(folder / "tracks.csv") == [
        "file,frame,seconds,track,label,left,top,width,height,score",
        "'=é.mp4,5,0.5,1,object,20.0,10.0,10.0,20.0,0.75",
        "'=é.mp4,6,0.6,1,object,60.0,10.0,10.0,20.0,0.75",
    ]
    assert from_jpeg((folder / "thumbnails/1.jpg").read_bytes()).mean() == pytest.approx(5, abs=1)


def test_empty_tables_keep_their_headers(scan):
    write_tables(folder := scan())
    assert [lines(path)[0][:10] for path in sorted(folder.glob("*.csv")) if len(lines(path)) == 1] == [
        "file,kind,",
        "file,statu",
        "file,frame",
    ]


def test_a_later_run_removes_only_its_own_stale_thumbnails(scan):
    write_tables(folder := scan({"tracks": [range(2)] * 3}))
    (folder / "thumbnails/2.jpg").unlink()
    for name in ("4.jpg", "mine.jpg"):
        (folder / "thumbnails" / name).touch()
    write_tables(scan({"tracks": [range(2)]}))
    assert sorted(path.name for path in folder.glob("thumbnails/*.jpg")) == ["1.jpg", "4.jpg", "mine.jpg"]


def test_a_file_in_place_of_the_thumbnails_is_named(scan):
    folder = scan({})
    (folder / "thumbnails").touch()
    with pytest.raises(OutputError, match="thumbnails: cannot be written"):
        write_tables(folder)
