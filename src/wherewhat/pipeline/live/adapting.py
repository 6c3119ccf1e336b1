"""Learning on from a stream now and then, in a process of its own so that no frame waits for it."""

import math
import os
from collections.abc import Callable
from concurrent.futures import Executor, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any, Self

import loky

from wherewhat.detection import Model, Settings, load_model
from wherewhat.errors import NothingMovesError, OutputError
from wherewhat.pipeline.catalogue import catalogue, readable
from wherewhat.pipeline.faults import CRASH, Fault, or_fault
from wherewhat.pipeline.inputs import find_inputs
from wherewhat.pipeline.learning import learn_camera
from wherewhat.pipeline.live.opening import spool_for
from wherewhat.pipeline.workers import Workers, interrupts_held, process_pool
from wherewhat.progress import silent
from wherewhat.video import Frame, Spool, StreamReading

STRETCH_SECONDS, LEAST_SECONDS = 60.0, 5.0
_NICENESS = 10

Outcome = tuple[Model, Path] | Fault | None
"""The next model and its file, or why there is none. None if nothing moved."""


class Adapter:
    """Records a stretch `every` so many seconds, and learns from it. Its block's end breaks that off.

    `save` is called with each new model, on another thread, and returns where it went.
    """

    def __init__(
        self,
        reading: StreamReading,
        every: float,
        settings: Settings | None,
        within: Path,
        save: Callable[[Model], Path],
    ) -> None:
        self._reading, self._every, self._settings = reading, every, settings
        self._within, self._save = within, save
        self._thread, self._round = ThreadPoolExecutor(1), ExitStack()
        self._spool: Spool | None = None
        self._process: Any = None
        self._outcome: Future[Outcome] | None = None
        self._began = -math.inf

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        if self._process:
            self._process.shutdown(kill_workers=True)
        self._thread.shutdown()
        self._round.close()

    def see(self, frame: Frame | None, model: Model, moving: bool) -> Outcome:
        """Takes the model in use. Gives the outcome of a learning, once there is one."""
        if self._outcome is None:
            self._record(frame, model, moving)
        if self._outcome is None or not self._outcome.done():
            return None
        outcome, self._outcome = self._outcome.result(), None
        return outcome

    def _record(self, frame: Frame | None, model: Model, moving: bool) -> None:
        # An empty scene teaches nothing, so a stretch that is due waits for something to move.
        if self._spool is None and frame and moving and frame.seconds >= self._began + self._every:
            self._spool = self._round.enter_context(spool_for(self._reading, self._within))
            self._began = frame.seconds
        if self._spool is None:
            return
        self._spool.push(frame)
        if frame and frame.seconds >= self._began + min(self._every, STRETCH_SECONDS):
            self._process = process_pool(1)
            self._outcome = self._thread.submit(self._learn, self._process, self._spool, model)
            self._spool = None
            if self._reading.finite:  # A file can wait.
                wait([self._outcome])

    def _learn(self, process: Executor, spool: Spool, model: Model) -> Outcome:
        file = spool.folder / ".model"
        learn = partial(_learn_on, spool.mean_fps(), self._settings or model.settings)
        try:
            with self._round, process:
                model.save(file)
                with interrupts_held():
                    learning = process.submit(or_fault, learn, file)
                if (learned := learning.result()) is not True:
                    return learned or None
                model = load_model(file)
            return model, self._save(model)
        except loky.BrokenProcessPool:
            return CRASH
        except OutputError as error:
            return Fault(str(error))


def _learn_on(fps: float, settings: Settings, file: Path) -> bool:
    """Replace the model in `file`, if anything moves in the pictures beside it."""
    if hasattr(os, "nice"):
        os.nice(_NICENESS)
    with Workers(1) as workers:
        # No view is compared: it is the same camera, even if it has switched to infrared.
        entries = readable(catalogue(find_inputs(file.parent, None, fps), workers, silent))
        try:
            learn_camera(entries, None, settings, workers, silent, load_model(file)).save(file)
        except NothingMovesError:
            return False
    return True
