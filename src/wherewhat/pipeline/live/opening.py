"""Studying the opening stretch of a stream, while its frames and those that follow wait on disk."""

from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

from wherewhat.detection import Model, Settings
from wherewhat.errors import NothingMovesError
from wherewhat.motion import working_size
from wherewhat.pipeline.learning import learn
from wherewhat.progress import Progress
from wherewhat.video import Frame, Spool, StreamReading

Lesson = TypeVar("Lesson")
Study = Callable[[Path, int, float], Lesson | None]
"""Given a folder of images, how many of them to use, and their rate. None asks for a later stretch."""
SPOOL_PREFIX = "wherewhat-spool-"


@contextmanager
def spool_for(reading: StreamReading, within: Path | None = None) -> Iterator[Spool]:
    with TemporaryDirectory(prefix=SPOOL_PREFIX, dir=within, ignore_cleanup_errors=True) as folder:
        yield Spool(Path(folder), reading.size, working_size(*reading.size))


def model_study(
    size: tuple[int, int],
    settings: Settings | None,
    jobs: int | None,
    progress: Progress,
    earlier: Model | None = None,
) -> Study[Model]:
    """Learning the model of a stream that is displayed at `size`."""

    def study(folder: Path, pictures: int, fps: float) -> Model | None:
        def step(stage: str, done: float, total: float | None) -> None:
            if not folder.exists():  # The job was broken off, and the program waits for this thread.
                raise CancelledError
            progress(stage, done, total)

        try:
            model = learn(
                folder,
                start_from=earlier,
                frames=slice(pictures),
                fps=fps,
                settings=settings,
                jobs=jobs,
                progress=step,
            )
        except NothingMovesError:
            return None
        return replace(model, size=size)

    return study


def after_study(
    reading: StreamReading, seconds: float, study: Study[Lesson], within: Path | None = None
) -> Iterator[tuple[Frame | None, Lesson | None]]:
    """All that the reading gives, in order, with the lesson of the first stretch that has one."""
    lesson = None
    with spool_for(reading, within) as spool:
        while lesson is None and _record(reading, spool, seconds):
            pictures, outcome = spool.pictures, _begun(study, spool)
            # A file can wait for the study. A stream cannot.
            for frame in () if reading.finite else reading:
                spool.push(frame)
                if outcome.done():
                    break
            lesson = outcome.result()
            backlog = _catching_up(reading, spool, pictures if lesson is None else None)
            yield from ((frame, lesson) for frame in backlog)
    yield from ((frame, lesson) for frame in reading)


def _record(reading: StreamReading, spool: Spool, seconds: float) -> bool:
    """Fill the spool up to a stretch, and return whether it holds anything to study."""
    until = reading.seconds + seconds - spool.pictures * reading.period
    for frame in reading:
        spool.push(frame)
        if reading.seconds >= until:
            break
    return spool.pictures > 0


def _begun(study: Study[Lesson], spool: Spool) -> Future[Lesson | None]:
    thread = ThreadPoolExecutor(1)
    outcome = thread.submit(study, spool.folder, spool.pictures, spool.mean_fps())
    thread.shutdown(wait=False)
    return outcome


def _catching_up(reading: StreamReading, spool: Spool, pictures: int | None) -> Iterator[Frame | None]:
    """Give the spool's first `pictures`, or all until it is empty, while what arrives goes in behind."""
    turn = 0
    while spool and pictures != 0:
        frame = spool.pop()
        yield frame
        if frame and pictures:
            pictures -= 1
        # At most one in for two out, so it empties even where that makes the reading drop frames.
        turn += 1
        if turn % 2 == 0 and reading.waiting and not reading.finite:
            for arrived in islice(reading, 1):
                spool.push(arrived)
