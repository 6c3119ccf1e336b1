"""Dates, times of day and offsets as people type them."""

import math
import re
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from pathlib import Path

from wherewhat.errors import UsageError
from wherewhat.pipeline.clock import clock_from_name

_TIME = re.compile(
    r"(?:^|(?<=\d)t|\s)(?:at\s+)?(?P<hour>\d\d?)(?=[:h]|(?:\.\d\d)?\s*[ap]\.?m)(?:[:h.](?P<minute>\d\d)?"
    r"(?::(?P<second>\d\d(?:\.\d+)?))?)?\s*(?:(?P<half>[ap])\.?m\.?)?\s*(?P<zone>z|utc|[+-]\d\d(?::?\d\d)?)?$"
)
_WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*")
_DAY_AND_MONTH = ("%d %m", "%m %d", "%d %b", "%b %d", "%d %B", "%B %d")
_DATES = ("%Y %m %d", "%Y %b %d", "%Y %B %d", *(f"{form} %Y" for form in _DAY_AND_MONTH))
_SHORT_YEARS = ("%y %m %d", *(f"{form} %y" for form in _DAY_AND_MONTH))
_OFFSET = re.compile(r"(?:\d+:)?(?:\d+:)?\d+(?:\.\d*)?")
_UNITS = re.compile(r"(?:([\d.]+) ?h)? ?(?:([\d.]+) ?m(?:in)?)? ?(?:([\d.]+) ?s)?")


def clock_of(typed: str | date, first: datetime, last: datetime, end_of_day: bool = False) -> datetime:
    """The moment meant, among recordings that run from `first` to `last` by their own clocks.

    A date alone is its start, or with `end_of_day` its end. A missing year or date is taken from the
    recordings. Raises `UsageError` if the text is no time, or could be several.
    """
    if isinstance(typed, datetime):
        return typed
    text = str(typed).strip().lower()
    if re.fullmatch(r"[\d_t-]{14,19}", text) and (as_in_a_name := clock_from_name(Path(text))):
        return as_in_a_name
    text = re.sub(r"^(\d{4})(\d\d)(\d\d)\b", r"\1-\2-\3", text)
    found = _TIME.search(text)
    moments: set[datetime] = set()
    with suppress(ValueError, OverflowError):
        of_day = _time_of_day(found) if found else time()
        extra = timedelta(days=end_of_day and not found)
        if day_text := text[: found.start() if found else None].strip():
            moments = {datetime.combine(day, of_day) + extra for day in _days(day_text, first, last)}
        elif found:
            days = (first.date() + timedelta(n) for n in range((last.date() - first.date()).days + 1))
            moments = {datetime.combine(day, of_day) for day in days}
            moments = {each for each in moments if first <= each.replace(tzinfo=None) <= last} or moments
    if not moments:
        raise UsageError(f"{typed!r} is not a date or a time of day. Write it as '{first:%Y-%m-%d %H:%M}'.")
    if len(moments) > 1:
        one, other = (each - extra for each in sorted(moments)[:2])
        raise UsageError(
            f"{typed!r} could be on {one:%d %B %Y} or on {other:%d %B %Y}. "
            f"Write it as '{one:%Y-%m-%d}{f' {one:%H:%M}' if found else ''}'."
        )
    return moments.pop()


def _time_of_day(found: re.Match[str]) -> time:
    hour, zone = int(found["hour"]), (found["zone"] or "").replace("utc", "z").upper()
    if found["half"]:
        if hour > 12:
            raise ValueError(hour)
        hour = hour % 12 + 12 * (found["half"] == "p")
    return time.fromisoformat(f"{hour:02}:{found['minute'] or '00'}:{found['second'] or '00'}{zone}")


def _days(text: str, first: datetime, last: datetime) -> set[date]:
    """Every day that the text can be read as."""
    text = re.sub(r"(?<=\d)(st|nd|rd|th)\b|\bof\b|(?<=sep)t\b", "", _WEEKDAY.sub("", text))
    words = re.findall(r"\d+|[^\W\d_]+", text)
    years = [f" {year}" for year in range(first.year, last.year + 1)] if len(words) == 2 else [""]
    days = set()
    for year in years:
        for form in _DATES + _SHORT_YEARS:
            with suppress(ValueError):
                days.add(datetime.strptime(" ".join(words) + year, form).date())
    # In 13/05/24, the year is the part that fits the recordings.
    return {day for day in days if first.year <= day.year <= last.year} or days


def seconds_of(typed: str | float, what: str) -> float:
    """A length of time such as 90, 1:30, 0:01:30 or 1m30s."""
    text, seconds = str(typed).strip().lower(), math.nan
    with suppress(ValueError):
        if not isinstance(typed, str):
            seconds = float(typed)
        elif _OFFSET.fullmatch(text):
            seconds = sum(float(part) * 60**power for power, part in enumerate(reversed(text.split(":"))))
        elif text and (units := _UNITS.fullmatch(text)):
            seconds = sum(float(part) * 60**power for power, part in enumerate(units.groups("0")[::-1]))
    if not 0 <= seconds < math.inf:
        raise UsageError(f"{what} is {typed!r}, which is no length of time. Write it as 90, 1:30 or 1m30s.")
    return seconds
