"""The time of day at which a recording starts, where it says so beyond doubt."""

import re
from datetime import datetime
from pathlib import Path

from wherewhat.errors import UsageError

# Year first only: in 01-02-2024 nobody can tell the day from the month.
_STAMP = re.compile(
    r"(?<!\d)((?:19[89]|20\d)\d)([-_./]?)([01]\d)\2([0-3]\d)"
    r"(?:[-_T. /]{0,3}| at )([0-2]\d)[-_.:h/]?([0-5]\d)[-_.:m]?([0-5]\d)(?:\d{3})?(?!\d)"
    r"(?: ?([AP]M)(?![a-z])|(Z)(?![a-z]))?",
    re.IGNORECASE,
)


def clock_from_name(path: Path) -> datetime | None:
    """The first date and time that ends in the file's name. The date may be in the folders above it."""
    for text in (path.name, "/".join(path.parts[-5:])):
        for found in _STAMP.finditer(text):
            if "/" in text[found.end() :]:
                continue
            year, _, month, day, hour, minute, second, half, utc = found.groups("")
            hours = int(hour) % 12 + 12 * (half.upper() == "PM") if half else int(hour)
            try:
                return datetime.fromisoformat(
                    f"{year}-{month}-{day}T{hours:02}:{minute}:{second}{utc.upper()}"
                )
            except ValueError:
                continue
    return None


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


def seconds_between(first: datetime, second: datetime) -> float | None:
    """None if only one has a time zone, since the two then cannot be compared."""
    return (second - first).total_seconds() if (first.tzinfo is None) == (second.tzinfo is None) else None
