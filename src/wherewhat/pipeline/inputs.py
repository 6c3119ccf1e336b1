"""From the paths that a user gives to the recordings behind them."""

import hashlib
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from wherewhat.errors import UsageError
from wherewhat.pipeline.results_folder import holds_our_thumbnails, written_by_runs
from wherewhat.video import IMAGE_ENDINGS, Recording, open_video

Paths = str | Path | Iterable[str | Path]
MOST_INPUTS = 1_000_000
EXPORT_MARK = ".wherewhat-export"
"""A folder that holds this file is a training set, and its pictures are no recording."""
_FEWEST_IMAGES = 10
# Anything else is tried, because recorders invent endings and a skipped recording is the worse fault.
_OTHER_ENDINGS = """
    .txt .md .csv .tsv .json .xml .yaml .yml .toml .ini .cfg .conf .log .srt .vtt .smi .html .htm .css .js
    .pdf .doc .docx .xls .xlsx .db .sqlite .idx .thm .url .lnk .exe .dll .zip .gz .py .sh .bat .safetensors
    .model .npy .npz .wav .mp3 .aac .m4a .ico .svg .m3u .m3u8
"""
_NOT_VIDEO = IMAGE_ENDINGS | set(_OTHER_ENDINGS.split())


@dataclass(frozen=True)
class Input:
    """One recording and how to read it. It is small, so it is what travels to workers.

    `fingerprint` changes whenever the recording or the way of reading it does.
    """

    name: str
    path: Path
    start: int | None
    stop: int | None
    fps: float | None
    fingerprint: str = field(repr=False)

    def open(self) -> Recording:
        return _open(self)

    def unnamed(self, message: str) -> str:
        """A message about this recording, without its name in front."""
        return message.removeprefix(f"{self.name}: ").removeprefix(f"{self.path}: ")


@lru_cache(maxsize=4)
def _open(source: Input) -> Recording:
    """Remembered, since the units of a long file would otherwise each index it again."""
    # Messages name the file as the user did, where that still leads to it.
    path = source.name if Path(source.name).absolute() == source.path else source.path
    return open_video(path, frames=slice(source.start, source.stop), fps=source.fps)


def find_inputs(paths: Paths, frames: slice | None = None, fps: float | None = None) -> list[Input]:
    """Each video file and each folder of numbered images, once. Folders are searched in depth."""
    frames = frames or slice(None)
    if frames.step not in (None, 1):
        raise UsageError(f"frames has the step {frames.step}. Give START:STOP only.")
    found: dict[str, Path] = {}
    for given in [paths] if isinstance(paths, str | Path) else paths:
        path = Path(given)
        for recording in (os.path.isdir(path) and list(_recordings_in(path))) or [path]:  # noqa: PTH112
            found.setdefault(os.path.realpath(recording), recording)
    if not found:
        raise UsageError("No recording was given. Name a video, or a folder of videos or of numbered images.")
    if len(found) > MOST_INPUTS:
        raise UsageError(f"{len(found):,} recordings were given. Give at most {MOST_INPUTS:,} at a time.")
    reading = frames.start, frames.stop, fps
    return [
        Input(str(path), path.absolute(), *reading, fingerprint(path, reading)) for path in found.values()
    ]


def _recordings_in(root: Path) -> Iterator[Path]:
    unlisted: list[OSError] = []
    visited, ours = set(), set[Path]()
    for name, folders, files in os.walk(root, onerror=unlisted.append, followlinks=True):
        folder = Path(name)
        if folder.resolve() in visited or holds_our_thumbnails(folder) or EXPORT_MARK in files:
            folders.clear()
            continue
        visited.add(folder.resolve())
        ours.update(folder / written for written in written_by_runs(folder))
        folders[:] = sorted((f for f in folders if f[0] not in ".@"), key=_natural)
        endings = {file: Path(file).suffix.lower() for file in files if file[0] != "."}
        videos = sorted((file for file, ending in endings.items() if ending not in _NOT_VIDEO), key=_natural)
        images = sum(ending in IMAGE_ENDINGS for ending in endings.values())
        # Pictures beside videos are their previews, unless they are nearly all that the folder holds.
        if images >= _FEWEST_IMAGES * max(len(videos), 1):
            yield folder
        yield from (folder / video for video in videos if folder / video not in ours)
    # A folder that cannot be listed may hold recordings, so it is reported like an unreadable one.
    yield from (Path(error.filename) for error in unlisted)


def _natural(name: str) -> list[tuple[int, str]]:
    """A key that puts part2 before part10."""
    parts = [
        (int(part), "") if part.isdecimal() else (-1, part) for part in re.split(r"(\d+)", name.casefold())
    ]
    return [*parts, (-2, name)]  # Ties must not be left to the order in which the disk lists them.


def fingerprint(path: Path, reading: object = None, dated: bool = True) -> str:
    """A text that changes with the recording. Unless `dated`, a copy under any name has the same."""
    digest = hashlib.sha256(repr(reading).encode())
    try:
        for file in sorted(path.iterdir()) if path.is_dir() else [path]:
            if file is path or file.suffix.lower() in IMAGE_ENDINGS:
                status = file.stat()
                facts = (file.name, status.st_size, status.st_mtime_ns) if dated else status.st_size
                digest.update(repr(facts).encode())
        if path.is_file():
            with path.open("rb") as content:
                digest.update(content.read(65536))
    except OSError:
        pass  # Opening it will say what is wrong.
    return digest.hexdigest()


def single(inputs: list[Input], what: str) -> Input:
    if len(inputs) > 1:
        raise UsageError(f"{what} takes one recording, and {len(inputs)} were given. Give one at a time.")
    return inputs[0]
