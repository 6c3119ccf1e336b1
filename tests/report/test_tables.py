import pytest
from search.stage import PICTURE, stored, walk

from wherewhat.errors import OutputError
from wherewhat.report import write_report, write_tables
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


def test_what_was_left_or_taken_is_listed_in_order_of_time(tmp_path):
    tracks = [(1, walk([50, 60]), {"label": "van"}), (1, walk([0, 10]), {"rejected": True}), (1, walk([20]))]
    incidents = [(1, "taken", 5.5, 9, 1), (1, "left", 0.5, 5.5, 2)]
    write_tables(stored(tmp_path, [{"clock": "2024-05-01T23:59:57.5+02:00"}], tracks, incidents))
    assert lines(tmp_path / "events.csv")[1:] == [
        "a.mp4,left,,object,0.5,5.5,2024-05-01T23:59:58.000+02:00,,thumbnails/left-2.jpg",
        "a.mp4,presence,3,object,2.0,2.0,2024-05-01T23:59:59.500+02:00,,thumbnails/3.jpg",
        "a.mp4,presence,1,van,5.0,6.0,2024-05-02T00:00:02.500+02:00,,thumbnails/1.jpg",
        "a.mp4,taken,1,van,5.5,5.5,2024-05-02T00:00:03.000+02:00,,thumbnails/taken-1.jpg",
    ]
    assert {path.stem for path in tmp_path.glob("thumbnails/*.jpg")} == {"1", "2", "3", "left-2", "taken-1"}
    write_report(tmp_path)
    page = (tmp_path / "report.html").read_text()
    assert "Taken at 0:05 by van 1" in page and "Left at 0:00</b>" in page


def test_only_missing_and_changed_thumbnails_are_written(tmp_path):
    write_tables(stored(tmp_path, [{}], [(1, walk([n])) for n in (0, 1, 2)]))
    pictures = [tmp_path / f"thumbnails/{n}.jpg" for n in (1, 2, 3, 4)]
    for picture in pictures[:2]:
        picture.write_bytes(b"as it was")
    pictures[2].unlink()
    tracks = [(1, walk([0]), {"label": "van"}), *((1, walk([n])) for n in (7, 2, 3))]
    write_tables(stored(tmp_path, [{}], tracks))
    assert [picture.read_bytes() for picture in pictures] == [b"as it was", *[PICTURE] * 3]
