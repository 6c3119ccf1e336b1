from datetime import UTC, datetime, timedelta, timezone
from zoneinfo import ZoneInfo

import pytest
from measures.stores import recording, walk

GATE = {"lines": {"gate": [[200, 0], [200, 300]]}}


def passing(*moments, label="object"):
    return [walk((moment - 0.2, 181, 150), (moment + 0.2, 221, 150), label=label) for moment in moments]


def eastward(found, *columns):
    return found["counts"].filter(direction="left").select(columns).rows()


def test_bins_follow_the_clock_and_missing_video_has_no_count(measured):
    first = recording(*passing(10, 299, 301), seconds=600, clock=datetime(2024, 5, 1, 8, 10))
    second = recording(name="b", seconds=900, clock=datetime(2024, 5, 1, 8, 45))
    found = measured(GATE, first, second)
    assert eastward(found, "clock", "count", "seconds_observed") == [
        ("2024-05-01T08:00:00", 2, 300),
        ("2024-05-01T08:15:00", 1, 300),
        ("2024-05-01T08:30:00", None, 0),
        ("2024-05-01T08:45:00", 0, 900),
    ]
    assert found["crossings"]["clock"][0] == "2024-05-01T08:10:10.000"


def test_without_every_clock_the_files_lie_end_to_end(measured):
    files = recording(*passing(5), seconds=90, clock=datetime(2024, 5, 1)), recording(*passing(40), name="b")
    found = measured(GATE, *files, bin_seconds=60.0)
    assert eastward(found, "start", "clock", "count", "seconds_observed") == [
        (0, None, 1, 60),
        (60, None, 0, 60),
        (120, None, 1, 30),
    ]


def test_each_class_has_its_zeros(measured):
    found = measured(GATE, *passing(5, label="car"), *passing(40, 50, label="bus"), bin_seconds=30.0)
    assert eastward(found, "label", "count") == [("bus", 0), ("car", 1), ("bus", 2), ("car", 0)]
    assert len(found["counts"]) == 8


def test_bins_keep_to_a_zone_and_to_a_change_of_its_clocks(measured):
    nepal = datetime(2024, 5, 1, 8, 50, tzinfo=timezone(timedelta(hours=5, minutes=45)))
    found = measured(GATE, recording(clock=nepal), bin_seconds=3600.0)
    assert eastward(found, "clock") == [("2024-05-01T08:00:00+05:45",)]
    night = recording(*passing(1000), seconds=1800, clock=datetime(2024, 3, 31, 0, 45, tzinfo=UTC))
    found = measured(GATE, night, zone=ZoneInfo("Europe/Berlin"))
    assert eastward(found, "clock", "count") == [
        ("2024-03-31T01:45:00+01:00", 0),
        ("2024-03-31T03:00:00+02:00", 1),
    ]
    assert found["crossings"]["clock"].to_list() == ["2024-03-31T03:01:40.000+02:00"]


def test_months_between_recordings_make_no_bins(measured):
    files = [recording(clock=datetime(2024, month, 1, 9)) for month in (1, 9)]
    assert eastward(measured(GATE, *files), "clock") == [("2024-01-01T09:00:00",), ("2024-09-01T09:00:00",)]


def test_the_peak_hour_is_the_busiest_that_was_observed(measured):
    quarters = 1, 2, 4, 3, 3, 1, 9
    moments = [900 * quarter + 10 + n for quarter, cars in enumerate(quarters) for n in range(cars)]
    day = recording(*passing(*moments), seconds=6 * 900 + 100, clock=datetime(2024, 5, 1, 7))
    totals = measured(GATE, day)["totals"].select("count", "peak_clock", "peak_count", "peak_hour_factor")
    busy = 23, "2024-05-01T07:15:00", 12, pytest.approx(12 / 16)
    assert totals.rows() == [busy, (0, None, None, None), busy]


def test_no_tracks_give_zeros(measured):
    found = measured(GATE | {"calibration": {"pixels": [[0, 0], [9, 0]], "length": 1, "unit": "m"}})
    assert eastward(found, "count", "seconds_observed") == [(0, 60)]
    assert found["crossings"].is_empty() and found["distances"].is_empty()
