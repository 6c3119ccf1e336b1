"""Reading a small table that a person typed, or saved from a spreadsheet."""

import csv
import io
import re
from collections.abc import Sequence
from pathlib import Path

from wherewhat.errors import WherewhatError

MOST_BYTES = 20_000_000
_SEPARATORS = ",;\t|"
_MOST_TITLE_ROWS = 50
_GUARD = re.compile(r"^'(?=[=+\-@])")  # What `write_csv` puts before a cell that looks like a formula.

Row = tuple[int, dict[str, str]]


class TableError(WherewhatError):
    """A user's table cannot be read, or says something that cannot be."""


def read_rows(path: str | Path, needed: Sequence[str], optional: Sequence[str] = ()) -> list[Row]:
    """Each row's line number from 1 and its trimmed cells, by column. Empty rows are left out.

    Columns are named in lower case, and an absent optional one is empty. The header is the first row that
    has the `needed` columns, and the separator is the one that it uses. Other columns are ignored.
    """
    lines = io.StringIO(_text(Path(path)), newline="").readlines()
    try:
        first, separator, header = _header(path, lines, needed)
        columns = [*needed, *optional]
        if twice := [name for name in columns if header.count(name) > 1]:
            raise TableError(f"{path}, line {first}: has two columns {twice[0]!r}. Remove one.")
        reader = csv.reader(lines[first:], delimiter=separator, skipinitialspace=True)
        rows, line = [], first + 1
        for cells in reader:
            if any(cell.strip() for cell in cells[len(header) :]):
                raise TableError(
                    f"{path}, line {line}: has more cells than the header. "
                    f"Put quotes around text that holds {separator!r}."
                )
            found = dict(zip(header, (_GUARD.sub("", cell.strip()) for cell in cells), strict=False))
            if any((row := {name: found.get(name, "") for name in columns}).values()):
                rows.append((line, row))
            line = first + reader.line_num + 1
    except csv.Error as error:
        raise TableError(f"{path}: is not a table ({error}). Save it as CSV UTF-8.") from error
    return rows


def _text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            content = file.read(MOST_BYTES + 1)
        if len(content) > MOST_BYTES:
            raise TableError(f"{path}: is larger than {MOST_BYTES // 10**6} MB. Give a table of fewer rows.")
        return content.decode("utf-8-sig")
    except OSError as error:
        raise TableError(f"{path}: cannot be read ({error.strerror}). Check the path.") from error
    except UnicodeDecodeError as error:
        raise TableError(f"{path}: is not UTF-8 text. Save it as CSV UTF-8.") from error


def _header(path: str | Path, lines: list[str], needed: Sequence[str]) -> tuple[int, str, list[str]]:
    for number, line in enumerate(lines[:_MOST_TITLE_ROWS], 1):
        for separator in sorted(_SEPARATORS, key=line.count, reverse=True):
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            if set(needed) <= set(header := [cell.strip().casefold() for cell in cells]):
                return number, separator, header
    raise TableError(f"{path}: has no header row with {' and '.join(map(repr, needed))}. Add one at the top.")
