import re
from datetime import datetime

import numpy as np
import pytest

from wherewhat.detection.portraits import Portrait
from wherewhat.report import write_report
from wherewhat.report.drawing import track_colour
from wherewhat.report.filters import duration, offset
from wherewhat.report.maps import views
from wherewhat.report.page import timelines
from wherewhat.store import open_store


def page(folder, portraits=None):
    write_report(folder, portraits)
    return (folder / "report.html").read_text(encoding="utf-8")


def test_the_page_holds_everything_and_loads_nothing(scan):
    picture = np.zeros((20, 10, 3), np.uint8)
    portrait = Portrait(dict.fromkeys("abc", picture), [picture] * 2, count=1234, aspect=0.5)
    html = page(scan({"tracks": [range(20, 66)]}), {1: [portrait]})
    sources = re.findall(r'src="([^"]*)', html)
    assert len(sources) == 2 + 1 + 5 and all(source.startswith("data:image/jpeg") for source in sources)
    assert not re.search(r"https?:|<script|<link|url\(", html)
    for words in ("1,234 examples", "2.0 times as tall", "4.5 s", bytes(track_colour(1)).hex()):
        assert words in html
    assert 'role="alert"' not in html


def test_the_text_of_users_stays_text(scan):
    text = '"><script>门'
    file = {"name": text, "status": "partial", "notes": [text], "tracks": [range(3)]}
    html = page(scan(file, message=text))
    assert "<script>" not in html and "&#34;&gt;&lt;script&gt;门" in html


@pytest.mark.parametrize(
    "files", [[], [{}], [{"status": "unreadable"}], [{"seconds": 0}], [{"observed": []}]]
)
def test_a_report_without_tracks_gives_its_message(scan, files):
    html = page(scan(*files, message="Nothing moved."))
    assert "Nothing moved." in html and 'id="tracks"' not in html


def test_a_large_run_is_cut_down_but_never_hides_a_fault(scan):
    files = [{"tracks": [range(2)] * 3}] * 300 + [{"name": "long.mp4", "tracks": [range(99)]}]
    html = page(scan(*files, {"name": "bad.mp4", "status": "unreadable", "notes": ["It is empty."]}))
    assert html.count('alt="Track ') == 240 and 'alt="Track 901"' in html and 'href="thumbnails/"' in html
    assert html.count("<tr>") == 1 + 200
    assert html.index('role="alert"') < html.index("It is empty.") < html.index("Time observed")


def test_the_timeline_tells_unobserved_time_from_quiet_time(scan):
    gap = {"seconds": 10, "observed": [(0, 4.05), (6, 10)], "tracks": [range(20, 80), range(30, 40)]}
    folder = scan({"seconds": 8}, {"status": "unreadable"}, gap)
    with open_store(folder) as store:
        found = timelines(store)[1]
    expected = np.repeat([0, 1, 2, 1, np.nan, 1, 0], [100, 10, 10, 1, 19, 20, 20])
    np.testing.assert_allclose(found.activity, expected, atol=1e-6)
    assert found.unobserved[119:122].tolist() == [0, 0.5, 1] and found.cut_short.tolist() == [80]
    assert found.top == 2
    assert page(folder).count(': not observed"') == 19


def test_the_unread_end_of_a_file_is_unobserved(scan):
    assert page(scan({"seconds": 9, "status": "partial"}, lengths=[18])).count(': not observed"') == 90


def test_each_camera_has_its_own_timeline_by_the_clock(scan):
    early, late = ({"seconds": 60, "clock": datetime(2024, 5, 1, 12, minute, 10)} for minute in (0, 2))
    folder = scan(early, late, {"camera": 2, "name": "yard.mp4", "tracks": [range(180)]})
    with open_store(folder) as store:
        first, second = timelines(store).values()
    np.testing.assert_allclose(first.activity, np.repeat([0, np.nan, 0], 60))
    assert first.ticks[0] == (20, "12:00:30")
    np.testing.assert_allclose(second.activity, np.ones(180))
    assert "Camera 2 <small>yard.mp4" in page(folder)


def test_files_whose_clocks_overlap_are_laid_end_to_end(scan):
    with open_store(scan(*[{"clock": datetime(2024, 5, 1)}] * 2)) as store:
        assert (timelines(store)[1].origin, timelines(store)[1].seconds) == (None, 36)


def test_paths_and_heat_lie_where_the_track_went(scan):
    with open_store(scan({"tracks": [range(50)]})) as store:
        (view,) = views(store, store.files(), store.tracks())
    for picture in (view.paths, view.heat):
        rows, columns = np.nonzero(np.ptp(picture, axis=2) > 90)
        in_the_file = np.array([columns.min(), columns.max(), rows.mean()]) * 160 / picture.shape[1]
        np.testing.assert_allclose(in_the_file, [25, 65, 20], atol=4)


@pytest.mark.parametrize(
    ("seconds", "length", "time"),
    [
        (4.26, "4.3 s", "0:04"),
        (59.99, "1 min 0 s", "0:59"),
        (3599.9, "1 h 0 min", "59:59"),
        (90061, "25 h 1 min", "25:01:01"),
    ],
)
def test_times_in_words(seconds, length, time):
    assert (duration(seconds), offset(seconds)) == (length, time)
