"""Rewriting the views of a growing store, on a thread so that no frame waits for it."""

import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Self

_REST = 10
"""However large the store has grown, writing takes about a tenth of the time at most."""


class Refresher:
    """Calls `write` when asked, but at most every `seconds`; and once more at the end of its block."""

    def __init__(self, write: Callable[[], None], seconds: float) -> None:
        self._write, self._seconds = write, seconds
        self._thread = ThreadPoolExecutor(1)
        self._pending: Future[None] | None = None
        self._due = 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type | None, *details: object) -> None:
        self._thread.shutdown()
        if not failure:
            self._write()

    def ask(self, urgent: bool = False) -> None:
        """Raises what the last writing raised."""
        if self._pending and self._pending.done():
            self._pending.result()
            self._pending = None
        if urgent or (not self._pending and time.monotonic() >= self._due):
            self._pending = self._thread.submit(self._timed)

    def _timed(self) -> None:
        began = time.monotonic()
        self._write()
        self._due = began + max(self._seconds, _REST * (time.monotonic() - began))
