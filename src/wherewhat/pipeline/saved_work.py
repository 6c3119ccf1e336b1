"""Keeping each finished step in the results folder, so that an interrupted run goes on where it was."""

import hashlib
from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np

import wherewhat
from wherewhat.boxes import Boxes, Track
from wherewhat.errors import ModelError
from wherewhat.incidents import Still
from wherewhat.pipeline.inputs import Input
from wherewhat.pipeline.results_folder import WORK_FOLDER
from wherewhat.pipeline.scanning import Findings
from wherewhat.store import load_arrays, save_arrays

_KIND, _VERSION = "findings", 1
_PLAIN = ("complete", "frames", "notes", "observed", "changes", "agreement")


def digest_of(*causes: object) -> str:
    """A text that changes whenever one of `causes` or the code does."""
    return hashlib.sha256(repr((_code_digest(), causes)).encode()).hexdigest()[:32]


class WorkFolder:
    """Files named after everything that their content depends on, so a stale one is never found."""

    def __init__(self, results: Path) -> None:
        self._path, self._used = results / WORK_FOLDER, set[Path]()

    def file_for(self, *causes: object) -> Path:
        path = self._path / f"{digest_of(*causes)}.step"
        self._used.add(path)
        return path

    def drop_unused(self) -> None:
        for path in set(self._path.glob("*.step")) - self._used:
            with suppress(OSError):
                path.unlink()


@cache
def _code_digest() -> str:
    """Steps made by other code are not mixed with this code's."""
    sources = sorted(Path(wherewhat.__file__).parent.rglob("*.py"))
    return hashlib.sha256(b"".join(source.read_bytes() for source in sources)).hexdigest()


class SavedWork:
    """The findings of units that were scanned with the model whose file has the digest `model`."""

    def __init__(self, folder: WorkFolder, model: str) -> None:
        self._folder, self._model = folder, model

    def holds(self, source: Input, span: range) -> bool:
        return self._file(source, span).exists()

    def save(self, source: Input, span: range, findings: Findings) -> None:
        fragments = findings.fragments
        boxes = Boxes.concatenate(fragment.boxes for fragment in fragments)
        pictures = [fragment.thumbnail for fragment in fragments]
        pictures += [each[2] for each in (*findings.backgrounds, *findings.stills)]
        arrays = {name: getattr(boxes, name) for name in Boxes.__slots__} | {
            "times": findings.times,
            "edges": findings.edges,
            "descriptors": np.array([fragment.descriptor for fragment in fragments], np.float32),
            "signs": np.array([fragment.signs for fragment in fragments], np.float32),
            "pictures": np.frombuffer(b"".join(pictures), np.uint8),
            "picture_ends": np.cumsum([len(picture) for picture in pictures], dtype=np.int64),
        }
        facts = {name: getattr(findings, name) for name in _PLAIN}
        facts["backgrounds"] = [each[:2] for each in findings.backgrounds]
        facts["stills"] = [each[:2] for each in findings.stills]
        save_arrays(self._file(source, span), _KIND, _VERSION, arrays, facts)

    def load(self, source: Input, span: range) -> Findings | None:
        """The saved findings, or None if their file is damaged."""
        try:
            arrays, facts, _ = load_arrays(self._file(source, span), _KIND, _VERSION)
        except ModelError:
            return None
        boxes = Boxes(**{name: arrays[name] for name in Boxes.__slots__})
        pictures = (part.tobytes() for part in np.split(arrays["pictures"], arrays["picture_ends"]))
        looks = zip(boxes.rows_by_track(), arrays["descriptors"], arrays["signs"], strict=True)
        return Findings(
            **{name: facts[name] for name in _PLAIN},
            times=arrays["times"],
            edges=arrays["edges"],
            fragments=[Track(boxes[rows], look, next(pictures), signs) for rows, look, signs in looks],
            backgrounds=[(frame, seconds, next(pictures)) for frame, seconds in facts["backgrounds"]],
            stills=[Still(start, end, next(pictures)) for start, end in facts["stills"]],
        )

    def _file(self, source: Input, span: range) -> Path:
        return self._folder.file_for(self._model, source.fingerprint, span)
