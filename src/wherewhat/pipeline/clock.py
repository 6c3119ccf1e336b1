"""The time of day at which a recording starts, where it says so beyond doubt."""

import re
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from wherewhat.errors import UsageError

# Year first only: in 01-02-2024 nobody can tell the day from the month.
_DATE = r"(?<!\d)(?P<year>(?:19[89]|20\d)\d)(?P<mark>[-_./]?)(?P<month>[01]\d)(?P=mark)(?P<day>[0-3]\d)"
_HOUR, _MINUTE, _SECOND = r"(?P<hour>[0-2]?\d)", r"(?P<minute>[0-5]\d)", r"(?P<second>[0-5]\d)"
# Each runs to the end of the path. `camera` is a part after the date that names the camera.
_ANYWHERE = (
    rf"{_DATE}(?:[-_T. /]{{0,3}}(?=\d\d)| at ){_HOUR}(?<=[\d ]\d)(?P<part>[-_.:/]?|h){_MINUTE}(?:(?P=part)|m)"
    rf"{_SECOND}(?:\d{{3}})?(?!\d)(?:\s?(?P<half>[AP]M)(?![a-z])|(?P<zone>Z(?![a-z])|\+\d\d:?[03]0))?[^/]*$"
)
_DAHUA = rf"{_DATE}/(?P<camera>\d+)/dav/[\d/]+/{_HOUR}\.{_MINUTE}\.{_SECOND}-[^/]*$"
_FRIGATE = rf"{_DATE}/{_HOUR}/(?P<camera>[^/]+)/{_MINUTE}\.{_SECOND}\.mp4$"
_FRIGATE_CLIP = r"-(?P<epoch>1[4-9]\d{8})\.\d{1,6}-[a-z0-9]{6}\.mp4$"
_PATTERNS = [re.compile(each, re.IGNORECASE) for each in (_DAHUA, _FRIGATE, _FRIGATE_CLIP, _ANYWHERE)]
_DATED_FOLDERS = re.compile(rf"(?:{_DATE}|(?<!\d)20\d\d[-_/]?[01]\d)(?:[-_/]?[0-2]\d)?(?=/)")


def clock_from_name(path: Path) -> datetime | None:
    """The first date and time that ends in the file's name. The date may be in the folders above it."""
    if not (found := _stamp(path)) or path.name.startswith("WhatsApp"):  # Its time is that of sending.
        return None
    parts = found.groupdict("")
    if "epoch" in parts:
        return datetime.fromtimestamp(int(parts["epoch"]), UTC)
    hour, half = int(parts["hour"]), parts.get("half", "").upper()
    hour = hour % 12 + 12 * (half == "PM") if half else hour
    in_utc = found.re.pattern == _FRIGATE or path.name.startswith("PXL_")
    zone = "Z" if in_utc else parts.get("zone", "").upper()
    with suppress(ValueError):
        return datetime.fromisoformat(
            "{year}-{month}-{day}T{0:02}:{minute}:{second}{1}".format(hour, zone, **parts)
        )
    return None


def series_of(path: Path) -> str:
    """What the paths of one camera's files share once the date and time, or a counter, are taken out."""
    if found := _stamp(path):
        text = found.string[: found.start()] + found.groupdict().get("camera", "")
    else:
        text = re.sub(r"\d*(\.\w+)?$", "", path.as_posix())
    return _DATED_FOLDERS.sub("", text)


def _stamp(path: Path) -> re.Match[str] | None:
    return next(filter(None, (pattern.search(path.as_posix()) for pattern in _PATTERNS)), None)


def clock_from_metadata(text: str | None) -> datetime | None:
    """A container's creation time, unless it is the zero of a clock that was never set."""
    try:
        clock = datetime.fromisoformat(text or "")
    except ValueError:
        return None
    return clock if clock.year > 2000 else None


def given_clock(value: str | datetime | None) -> datetime | None:
    if not isinstance(value, str):
        return value
    try:
        return datetime.fromisoformat(value.strip())
    except ValueError:
        raise UsageError(f"The start time {value!r} is not clear. Write it as 2024-05-01T13:30:00.") from None


def seconds_between(first: datetime | None, second: datetime | None) -> float | None:
    """None if one is missing or only one has a time zone, since the two then cannot be compared."""
    if not first or not second or (first.tzinfo is None) != (second.tzinfo is None):
        return None
    return (second - first).total_seconds()
