from datetime import date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wherewhat import UsageError
from wherewhat.pipeline.search.typed_times import clock_of, seconds_of

NIGHT = datetime(2024, 5, 13, 18), datetime(2024, 5, 14, 8)


@pytest.mark.parametrize(
    "typed",
    [
        "2024-05-13T21:30:00",
        " 2024-05-13 21:30 ",
        "2024/5/13 9:30 PM",
        "13/05/2024 21:30",
        "5/13/2024 9:30pm",
        "13.05.2024 21h30",
        "13/05/24 21:30",
        "13 May 2024 at 9.30 p.m.",
        "Monday, May 13th, 2024, 21:30",
        "13-MAY-2024 21:30",
        "13 may 21:30",
        "20240513T213000",
        "20240513_213000",
        "2024-05-13_21-30-00",
        "21:30",
    ],
)
def test_a_moment_may_be_spelled_in_many_ways(typed):
    assert (
        clock_of(typed, *NIGHT) == clock_of(typed, *NIGHT, end_of_day=True) == datetime(2024, 5, 13, 21, 30)
    )


def test_a_date_is_a_whole_day_and_a_time_is_when_the_recordings_reach_it():
    for day in ("2024-05-13", "May 13", "20240513", date(2024, 5, 13)):
        assert [clock_of(day, *NIGHT, end).day for end in (False, True)] == [13, 14]
    assert clock_of("6 am", *NIGHT) == datetime(2024, 5, 14, 6)
    assert clock_of("2024-05-14 12:05 am +02", *NIGHT).isoformat() == "2024-05-14T00:05:00+02:00"


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("01/05/2024", "could be on 05 January 2024 or on 01 May 2024"),
        ("5.6.24 10:00", "could be"),
        ("12:00", "could be on 13 May"),
        *(
            (typed, "is not a date")
            for typed in ("", "last week", "monday 21:30", "2024-02-30", "25:00", "13 pm", "90")
        ),
    ],
)
def test_what_is_unclear_is_refused(typed, cause):
    with pytest.raises(UsageError, match=cause):
        clock_of(typed, *NIGHT)


@given(st.text("0123456789 :-/.tzamp+h", max_size=24))
def test_no_text_gives_anything_but_a_time_or_a_short_error(text):
    for read, kind in ((lambda: clock_of(text, *NIGHT), datetime), (lambda: seconds_of(text, "It"), float)):
        try:
            assert isinstance(read(), kind)
        except UsageError as error:
            assert repr(text) in str(error)


def test_lengths():
    assert {
        seconds_of(typed, "It") for typed in (90, "90", "1:30", "0:01:30", "1m30s", "1.5 min", "90 s")
    } == {90}
    for typed in ("-1", "", "nan", float("inf"), "1:2:3:4"):
        with pytest.raises(UsageError, match="no length of time"):
            seconds_of(typed, "It")
