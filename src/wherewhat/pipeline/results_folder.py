"""A results folder: who may write to it, and which of the files in it are ours to replace."""

import glob
import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import chain, count
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock, Timeout

from wherewhat.atomic import replacing
from wherewhat.errors import ModelError, OutputError
from wherewhat.pipeline.outputs import check_output

if TYPE_CHECKING:
    from wherewhat.detection import Model

WORK_FOLDER = ".wherewhat"
_RECORD = ".written.json"
_ALWAYS_WRITTEN = ("report.html", "tracks.csv", "events.csv", "files.csv", "store.sqlite", _RECORD)


def check_folder(folder: Path, sources: list[Path]) -> None:
    """Raise unless the results can go to `folder` without touching any of `sources` or a user's pictures."""
    for name in _ALWAYS_WRITTEN:
        check_output(folder / name, sources)
    thumbnails = folder / "thumbnails"
    if thumbnails.is_file() or (not holds_our_thumbnails(thumbnails) and any(thumbnails.glob("[1-9]*.jpg"))):
        raise _in_the_way(thumbnails)


def holds_our_thumbnails(folder: Path) -> bool:
    return folder.name == "thumbnails" and (folder / ".written").exists()


@contextmanager
def sole_writer(folder: Path) -> Iterator[None]:
    """Hold a results folder against other runs. The system lets go of it if this one is killed."""
    lock = FileLock(folder / WORK_FOLDER / "lock", blocking=False)
    try:
        (folder / WORK_FOLDER).mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout:
        raise OutputError(
            f"{folder}: another run is writing to it. Wait for that, or choose another folder."
        ) from None
    except OSError as error:
        raise OutputError(f"{folder}: cannot be written ({error.strerror}). Choose another place.") from error
    try:
        own = [f".partial-*-{glob.escape(name)}" for name in _ALWAYS_WRITTEN]
        for pattern in (*own, ".partial-*-model*", f"{WORK_FOLDER}/.partial-*", "overlays/.partial-*"):
            for left_by_a_kill in folder.glob(pattern):
                with suppress(OSError):
                    left_by_a_kill.unlink()
        yield
    finally:
        lock.release()


def written_by_runs(folder: Path) -> dict[str, str]:
    """The models and overlays that a run put in `folder`: each one's name and the digest of its making."""
    with suppress(OSError, ValueError, AttributeError):
        record = json.loads((folder / _RECORD).read_text())
        return {name: digest for name, digest in record.items() if _is_inside(name)}
    return {}


def names_inside(folder: Path, files: list[Path]) -> list[str]:
    """The names of those `files` that lie in `folder` itself, by whatever path."""
    return [file.resolve().name for file in files if file.resolve().parent == folder.resolve()]


def _is_inside(name: str) -> bool:
    return not Path(name).anchor and ".." not in Path(name).parts


class OwnFiles:
    """The models and overlays, which differ from run to run. `sources` are the files that this run reads."""

    def __init__(self, folder: Path, sources: list[Path]) -> None:
        self._folder, self._written = folder, written_by_runs(folder)
        self._sources = {source.resolve() for source in sources}

    def check_free(self, names: list[str]) -> None:
        """Raise `OutputError` if writing one of these would destroy a file of the user's."""
        for name in names:
            if (self._folder / name).exists() and not self._is_ours(name):
                raise _in_the_way(self._folder / name)

    def renew(self, current: dict[str, str]) -> None:
        """Remove ours that are not `current`, and record those before they are written."""
        try:
            for name, digest in self._written.items():
                if current.get(name) != digest and self._is_ours(name):
                    (self._folder / name).unlink(missing_ok=True)
        except OSError as error:
            raise OutputError(f"{error.filename}: cannot be replaced ({error.strerror}).") from error
        ours = {
            name: digest
            for name, digest in current.items()
            if self._written.get(name) == digest or not (self._folder / name).exists()
        }
        self._record(ours)

    def save_model(self, name: str, model: "Model") -> Path:
        """Write a model as `name`. If that file is the user's, or was given to a run, it goes beside it."""
        stem, ending = Path(name).stem, Path(name).suffix
        names = chain([name, f"{stem}-named{ending}"], (f"{stem}-named-{n}{ending}" for n in count(2)))
        free = next(name for name in names if not (self._folder / name).exists() or self._is_ours(name))
        self._record(self._written | {free: model.digest()})
        model.save(self._folder / free)
        return self._folder / free

    def _record(self, ours: dict[str, str]) -> None:
        with replacing(self._folder / _RECORD) as scratch:
            scratch.write_text(json.dumps(ours))
        self._written = ours

    def _is_ours(self, name: str) -> bool:
        path = self._folder / name
        if name not in self._written or path.resolve() in self._sources:
            return False
        if path.suffix == ".safetensors":
            from wherewhat.detection import load_model  # Slow to import, and most commands need no model.

            with suppress(ModelError):  # It is gone or damaged.
                return load_model(path).digest() == self._written[name]
        return True


def _in_the_way(path: Path) -> OutputError:
    return OutputError(f"{path}: is yours, and a run would overwrite it. Move it, or choose another folder.")
