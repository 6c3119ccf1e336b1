"""Turning whatever goes wrong with one recording into a note, so that the others go on."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from wherewhat.errors import UsageError, WherewhatError

Task = TypeVar("Task")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Fault:
    """Stands in for the result of a task that failed."""

    reason: str
    wrong_call: bool = False


CRASH = Fault("Reading it killed a worker process. If memory ran out, run again with fewer --jobs.")


def or_fault(function: Callable[[Task], Result], task: Task) -> Result | Fault:
    try:
        return function(task)
    except WherewhatError as error:
        return Fault(str(error), isinstance(error, UsageError))
    except Exception as error:
        what = " ".join(str(error).split())[:200]
        return Fault(f"Reading it failed unexpectedly ({type(error).__name__}: {what}). Please report this.")
