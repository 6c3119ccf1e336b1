"""Values as the text that our files hold."""

import json
from typing import Any

import numpy as np


def to_json(value: Any) -> str:
    """JSON in which NumPy's numbers and arrays are plain numbers and lists."""
    return json.dumps(value, default=_plain)


def printable(text: str) -> str:
    """Escape the bytes of a file name that are not Unicode, which SQLite and Polars refuse."""
    return text.encode(errors="backslashreplace").decode()


def _plain(value: object) -> Any:
    if not isinstance(value, np.generic | np.ndarray):
        raise TypeError(f"{value!r} cannot be written as JSON")
    return value.tolist()
