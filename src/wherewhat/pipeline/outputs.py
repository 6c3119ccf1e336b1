"""Making sure, before any long work, that a result can be written and destroys no recording."""

import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from wherewhat.errors import OutputError, UsageError
from wherewhat.video import IMAGE_ENDINGS

_RECORDING_ENDINGS = IMAGE_ENDINGS | {".avi", ".dav", ".h264", ".m4v", ".mov", ".mp4", ".mts", ".ts", ".webm"}
_SCRATCH = ".partial-"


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


def check_new_folder(output: Path) -> None:
    """Raise `OutputError` if `output` is a file or holds anything but what a killed run left."""
    try:
        if output.exists() and any(not each.name.startswith(_SCRATCH) for each in output.iterdir()):
            raise OutputError(f"{output}: holds files already, which are never replaced. Give a new folder.")
    except OSError as error:
        raise OutputError(f"{output}: cannot be filled ({error.strerror}). Give a new folder.") from error


@contextmanager
def new_folder(output: Path) -> Iterator[Path]:
    """Yield a scratch folder whose contents become those of `output` if the block succeeds."""
    # An empty folder is filled and not replaced, since it may be a mount or a shell's working folder.
    in_place = output.exists()
    scratch = (output if in_place else output.parent) / f"{_SCRATCH}{os.getpid()}-{output.name[-50:]}"
    try:
        shutil.rmtree(scratch, ignore_errors=True)  # A killed run may have had this process number.
        scratch.mkdir(parents=True)
        yield scratch
        check_new_folder(output)
        if in_place:
            for each in list(scratch.iterdir()):
                each.rename(output / each.name)
        else:
            scratch.rename(output)
    except OSError as error:
        raise OutputError(
            f"{output}: cannot be written ({error.strerror or error}). Choose another place or free space."
        ) from error
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
