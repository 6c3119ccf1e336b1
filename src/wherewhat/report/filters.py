"""Values as the report's templates show them."""

import base64
from datetime import datetime
from typing import Any

import jinja2
import numpy as np

from wherewhat.report.drawing import track_colour
from wherewhat.video import jpeg


def duration(seconds: float) -> str:
    """A length of time, such as 4.2 s, 3 min 5 s or 2 h 10 min."""
    if seconds < 59.95:
        return f"{round(seconds, 1):g} s"
    if seconds < 3599.5:
        return "{} min {} s".format(*divmod(round(seconds), 60))
    return "{:,} h {} min".format(*divmod(round(seconds / 60), 60))


def offset(seconds: float) -> str:
    """A time from the start, as a video player shows it."""
    minutes, second = divmod(int(seconds), 60)
    hours, minute = divmod(minutes, 60)
    return f"{hours}:{minute:02}:{second:02}" if hours else f"{minute}:{second:02}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def fact(value: float) -> str:
    """A number, for reading."""
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3g}"


def time_of_day(clock: str, form: str = "%Y-%m-%d %H:%M:%S %Z") -> str:
    """An ISO 8601 time, by default with its zone if it has one."""
    return datetime.fromisoformat(clock).strftime(form).strip()


def embedded(picture: bytes | np.ndarray) -> str:
    """An address that holds a JPEG file, or an RGB picture as one."""
    encoded = picture if isinstance(picture, bytes) else jpeg(picture, quality=88)
    return f"data:image/jpeg;base64,{base64.b64encode(encoded).decode()}"


def css_colour(rgb: tuple[int, int, int]) -> str:
    return "#{:02x}{:02x}{:02x}".format(*rgb)


FILTERS = {f.__name__: f for f in (counted, css_colour, duration, embedded, fact, offset, time_of_day)}


def rendered(template: str, **values: Any) -> str:
    """A template filled in, with all text escaped."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("wherewhat.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(FILTERS, track_colour=track_colour)
    return environment.get_template(template).render(values)
