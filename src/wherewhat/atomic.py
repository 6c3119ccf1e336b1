"""Writing a file so that it is either whole or absent."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from wherewhat.errors import OutputError


@contextmanager
def replacing(path: str | Path) -> Iterator[Path]:
    """Yield a scratch path with the same ending, which becomes `path` if the block succeeds."""
    path = Path(path)
    scratch = path.parent / f".partial-{os.getpid()}-{path.name[-50:]}"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield scratch
        with scratch.open("rb+") as written:
            os.fsync(written.fileno())
        scratch.replace(path)
    except OSError as error:
        raise OutputError(
            f"{path}: cannot be written ({error.strerror or error}). Choose another place or free some space."
        ) from error
    finally:
        with suppress(OSError):
            scratch.unlink()
