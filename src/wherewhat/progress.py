"""How long work tells its caller where it stands."""

from collections.abc import Callable

Progress = Callable[[str, float, float | None], None]
"""Called with the name of a stage, the amount done, and the total if it is known."""


def silent(stage: str, done: float, total: float | None) -> None:
    """Report nothing."""
