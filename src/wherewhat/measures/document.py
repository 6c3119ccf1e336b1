"""A JSON file that a user wrote, with each value's place in it for the messages."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any

from wherewhat.errors import WherewhatError

_STRING = re.compile(r'"(?:[^"\\]|\\.)*"(\s*:)?|\n')
_DEEPEST = 8
_LARGEST = 1e9


class LayoutError(WherewhatError):
    """A layout cannot be read, or does not fit the recordings."""


@dataclass(frozen=True)
class Value:
    """`content` is a dict or list of Values, or a plain value. `place` is the keys that lead to it."""

    content: Any
    file: str
    line: int = 0
    place: str = ""

    def fault(self, problem: str) -> LayoutError:
        where = f", line {self.line}, {self.place}" if self.place else ""
        return LayoutError(f"{self.file}{where}: {problem}")

    def named(self) -> dict[str, "Value"]:
        """The entries of an object whose keys the user chose."""
        if self.content in (None, []):
            return {}
        if not isinstance(self.content, dict):
            raise self.fault('is not a set of named entries. Write it as {"name": ..., "other": ...}.')
        return self.content

    def fields(self, *known: str, needed: int = 0) -> dict[str, "Value"]:
        """The entries of an object with these keys, in any letter case. The first `needed` must be there."""
        found = {}
        for written, value in self.named().items():
            if (key := written.lower()) not in known:
                likely = get_close_matches(key, known, 1)
                remedy = f'Did you mean "{likely[0]}"?' if likely else f"Use {', '.join(known)}."
                raise value.fault(f"is not a known key. {remedy}")
            if key in found:
                raise value.fault("is given twice. Keep one.")
            if value.content is not None:
                found[key] = value
        if missing := [key for key in known[:needed] if key not in found]:
            raise self.fault(f'has no "{missing[0]}". Add it.')
        return found

    def number(self) -> float:
        if type(self.content) not in (int, float) or not abs(self.content) < _LARGEST:
            raise self.fault(
                f"{self._shown()} is not a usable number. Write one such as 12.5, with no quotes."
            )
        return float(self.content)

    def positive(self) -> float:
        if self.number() <= 0:
            raise self.fault(f"is {self.content}. Give a number above 0.")
        return self.number()

    def whole(self, most: int) -> int:
        if not (self.number().is_integer() and 1 <= self.content <= most):
            raise self.fault(f"is {self.content}. Give a whole number from 1 to {most:,}.")
        return int(self.content)

    def pair(self) -> tuple[float, float]:
        if not isinstance(self.content, list) or len(self.content) != 2:
            raise self.fault("is not a pair of numbers. Write it as [x, y], and several as [[x, y], [x, y]].")
        return self.content[0].number(), self.content[1].number()

    def choice(self, *choices: str) -> str:
        if not isinstance(self.content, str) or (chosen := self.content.strip().lower()) not in choices:
            raise self.fault(f"{self._shown()} is not known. Use {', '.join(choices)}.")
        return chosen

    def _shown(self) -> str:
        return "that" if isinstance(self.content, list | dict) else json.dumps(self.content)[:40]


def parse(text: str, file: str) -> Value:
    """Raises `LayoutError` for text that is not JSON or that repeats a key."""
    try:
        content = json.loads(text, object_pairs_hook=tuple)
    except json.JSONDecodeError as error:
        raise LayoutError(
            f"{file}, line {error.lineno}, column {error.colno}: is not JSON ({error.msg}). "
            "Check the commas, brackets and double quotes there."
        ) from None
    except (RecursionError, ValueError):
        raise LayoutError(
            f"{file}: is nested too deeply or holds an endless number. Give a layout."
        ) from None
    return _placed(Value(content, file), _lines_of_keys(text), 0)


def _lines_of_keys(text: str) -> Iterator[int]:
    line = 1
    for found in _STRING.finditer(text):
        if found[1]:
            yield line
        line += found[0].count("\n")


def _placed(raw: Value, lines: Iterator[int], depth: int) -> Value:
    def child(content: Any, line: int, place: str) -> Value:
        return _placed(Value(content, raw.file, line, place), lines, depth + 1)

    if depth > _DEEPEST:
        raise raw.fault("is nested too deeply. Remove the spare brackets.")
    content = raw.content
    if isinstance(content, list):
        content = [
            child(item, raw.line, f"{raw.place}, point {number}" if isinstance(item, list) else raw.place)
            for number, item in enumerate(content, 1)
        ]
    elif isinstance(content, tuple):
        content = {}
        for written, item in raw.content:
            key = written.strip().encode(errors="replace").decode()
            value = child(item, next(lines), f"{raw.place} > " * bool(raw.place) + f'"{key[:60]}"')
            if key in content:
                raise value.fault(f"is already on line {content[key].line}. Rename one, or join the two.")
            content[key] = value
    return Value(content, raw.file, raw.line, raw.place)
