"""Making sure, before any long work, that a result can be written and destroys no recording."""

import tempfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from wherewhat.errors import OutputError, UsageError
from wherewhat.video import IMAGE_ENDINGS

_RECORDING_ENDINGS = IMAGE_ENDINGS | {".avi", ".dav", ".h264", ".m4v", ".mov", ".mp4", ".mts", ".ts", ".webm"}


def check_ending(output: str | Path, endings: tuple[str, ...]) -> str:
    """The ending of `output` in lower case. Raises `UsageError` unless it is one of `endings`."""
    if (ending := Path(output).suffix.lower()) not in endings:
        raise UsageError(f"{output}: the ending names no format for this. Use {' or '.join(endings)}.")
    return ending


def check_output(output: str | Path, sources: Iterable[str | Path]) -> None:
    """Raise `UsageError` if the file `output` is or may be an input, or `OutputError` if it is unwritable."""
    output = Path(output)
    for source in sources:
        with suppress(OSError):
            if output.samefile(source):
                raise UsageError(
                    f"{output}: is also an input, and would be overwritten. Choose another name."
                )
    if output.suffix.lower() in _RECORDING_ENDINGS:
        raise UsageError(f"{output}: is the name of a recording, and this result is none. Choose another.")
    try:
        if output.is_dir():
            raise OutputError(f"{output}: is a folder. Give the name of a file.")
        tempfile.TemporaryFile(
            dir=next(above for above in output.absolute().parents if above.exists())
        ).close()
    except OSError as error:
        raise OutputError(f"{output}: cannot be written ({error.strerror}). Choose another place.") from error
