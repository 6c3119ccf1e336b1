"""The file in which a user names groups and tracks."""

import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import polars as pl

from wherewhat.classes import REJECT
from wherewhat.formats import write_csv
from wherewhat.formats.user_tables import TableError, read_rows
from wherewhat.store import UNNAMED, Store

NAMES_FILE = "names.csv"
LONGEST_LABEL, MOST_LABELS = 100, 200
_UNTOUCHED = re.compile(rb"group,track,label,spread,scan\n(\d*,,,,[a-z]+\n)*")
_CODE = re.compile("[A-Za-z]{6}")
_SPECIAL = {REJECT: REJECT, "rejected": REJECT, UNNAMED: UNNAMED}
_YES, _NO = ("", "yes", "y", "true", "1"), ("no", "n", "false", "0")


class NamesError(TableError):
    """Names do not fit the results folder."""


class Name(NamedTuple):
    """The label of the "group" or "track" with this number, and whether like tracks get it too."""

    kind: str
    number: int
    label: str
    spreads: bool = True


def applied_names(store: Store) -> list[Name]:
    return [Name(*name) for name in store.info("names") or []]


def renumbered_file(store: Store) -> Path:
    """Where `run` writes an earlier scan's names with this scan's numbers."""
    return store.path.with_name(f"names-{store.info('scan')}.csv")


def read_names(path: Path, store: Store) -> list[Name]:
    """The names in a file. Raises `TableError` unless they are sound, and meant for this store's numbers."""
    rows, placed = read_rows(path, ["label"], ["group", "track", "spread", "scan"]), []
    codes = {row["scan"].lower() for _, row in rows if _CODE.fullmatch(row["scan"])}
    # A line that was added to a file of ours has no code of its own.
    usual = None if store.info("scan") in codes else min(codes, default=None)
    for line, row in rows:
        place = f"{path}, line {line}"
        if row["label"]:
            check_scan(place, row["scan"].lower() or usual, store)
            placed.append((place, _name_in(place, row)))
    # A file with no scan's code is judged by its age, and by lines that meant other tracks before.
    if not codes and (earlier := store.info("renumbered")):
        is_old, outdated = path.stat().st_mtime < earlier["at"], {tuple(name) for name in earlier["names"]}
        for place, name in placed:
            if is_old or name in outdated:
                raise _outdated(place, store)
    return checked_names(placed, store)


def check_scan(place: str, scan: str | None, store: Store) -> None:
    if scan not in (None, store.info("scan")):
        raise _outdated(place, store)


def _outdated(place: str, store: Store) -> NamesError:
    remedy = f"Check the numbers against report.html, then put {store.info('scan')} in the column scan."
    if (file := renumbered_file(store)).exists():
        remedy = f"{file} has the names with today's numbers: put it in this file's place."
    return NamesError(f"{place}: was written for another scan, whose numbers meant other tracks. {remedy}")


def _name_in(place: str, row: dict[str, str]) -> Name:
    if bool(row["group"]) == bool(row["track"]):
        raise NamesError(f"{place}: needs a number in the column group or in track, and in only one of them.")
    kind = "group" if row["group"] else "track"
    if not (number := re.fullmatch(r"#?(\d{1,12})(?:[.,]0{1,2})?", row[kind])):
        raise NamesError(
            f"{place}: {row[kind][:40]!r} is not the number of a {kind}. Give one, in plain digits."
        )
    if (spread := row["spread"].lower()) not in _YES + _NO:
        raise NamesError(f"{place}: spread is {row['spread'][:40]!r}. Write no, or leave it empty.")
    return Name(kind, int(number[1]), row["label"], spread in _YES)


def checked_names(placed: Iterable[tuple[str, Name]], store: Store) -> list[Name]:
    """Takes each name with where it stands. Labels that differ only in letter case become the first."""
    known = {
        "group": set(store.groups()["group"].drop_nulls().unique()),
        "track": range(1, store.last_track() + 1),
    }
    names, spellings = dict[tuple[str, int], Name](), dict(_SPECIAL)
    for place, (kind, number, text, spreads) in placed:
        label = unicodedata.normalize("NFC", " ".join(text.split()))
        if (
            not 0 < len(label) <= LONGEST_LABEL
            or "\n" in text
            or re.search("[\0-\x1f\x7f\ud800-\udfff]", label)
        ):
            raise NamesError(f"{place}: a label is one line of 1 to {LONGEST_LABEL} characters. Mend it.")
        if number not in known[kind]:
            there = f"The {kind}s are 1 to {max(known[kind])}" if known[kind] else f"There are no {kind}s"
            raise NamesError(f"{place}: there is no {kind} {number}. {there}: see report.html.")
        name = Name(kind, number, spellings.setdefault(label.casefold(), label), spreads)
        if (other := names.setdefault((kind, number), name)) != name:
            raise NamesError(
                f"{place}: {kind} {number} is already named {other.label!r}. Keep one of the lines."
            )
        if len(spellings) > MOST_LABELS + len(_SPECIAL):
            raise NamesError(f"{place}: there are more than {MOST_LABELS} different labels. Use fewer.")
    return list(names.values())


def _is_free(path: Path) -> bool:
    try:
        return bool(_UNTOUCHED.fullmatch(path.read_bytes()))
    except OSError as error:
        return isinstance(error, FileNotFoundError)


def write_names(path: Path, store: Store, names: Iterable[Name] = ()) -> None:
    """Write a line for each group and named track, unless someone has edited a file that is there."""
    if not _is_free(path):
        return
    groups = store.groups()["group"].drop_nulls().unique().sort()
    lines: dict[tuple[str, int], dict] = {("group", group): {"group": group} for group in groups}
    for kind, number, label, spreads in names:
        lines[kind, number] = {kind: number, "label": label, "spread": None if spreads else "no"}
    columns = {"group": int, "track": int, "label": str, "spread": str}
    table = pl.DataFrame(list(lines.values()), schema=columns)
    write_csv(path, [table.with_columns(scan=pl.lit(store.info("scan"), pl.String))])
