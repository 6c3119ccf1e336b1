"""What the terminal shows: progress, notes and the exit status."""

import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, TextIO

import typer

from wherewhat.progress import Progress

if TYPE_CHECKING:
    from wherewhat import FileResult

PARTIAL = 3
_LOG_SECONDS = 10.0


def say(line: str, stream: TextIO | None = None) -> None:
    """Print one line, by default to standard error, with no character that could steer the terminal."""
    print("".join(c if c.isprintable() else repr(c)[1:-1] for c in line), file=stream or sys.stderr)


@contextmanager
def showing_progress() -> Iterator[Progress]:
    """Bars on a terminal; in a log, a line now and then."""
    if not sys.stderr.isatty():
        yield _logging()
        return
    from rich import progress as rich
    from rich.console import Console

    columns = "{task.description:24}", rich.BarColumn(), rich.TaskProgressColumn(), rich.TimeRemainingColumn()
    with rich.Progress(*columns, console=Console(stderr=True), transient=True, refresh_per_second=4) as bars:
        tasks: dict[str, rich.TaskID] = {}

        def show(stage: str, done: float, total: float | None) -> None:
            if stage not in tasks:
                tasks[stage] = bars.add_task(stage, total=total)
            bars.update(tasks[stage], completed=done, total=total)

        yield show


def _logging() -> Progress:
    last = time.monotonic()

    def log(stage: str, done: float, total: float | None) -> None:
        nonlocal last
        if time.monotonic() - last >= _LOG_SECONDS:
            last = time.monotonic()
            say(f"{stage}: {done / total:.0%}" if total else stage)

    return log


def finish(files: Sequence["FileResult"]) -> None:
    """Name each input that has something to tell, and exit with 3 unless all were read whole."""
    for file in files:
        if file.notes or file.status != "complete":
            status = "" if file.status == "complete" else f" ({file.status})"
            say(f"{file.file}{status}: {' '.join(file.notes)}")
    if any(file.status != "complete" for file in files):
        raise typer.Exit(PARTIAL)
