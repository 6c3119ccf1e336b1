"""The main job on a stream."""

import math
import shutil
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from datetime import datetime
from functools import partial
from itertools import chain
from pathlib import Path

from wherewhat.detection import Model, Settings, load_model
from wherewhat.errors import UsageError
from wherewhat.incidents import Stills
from wherewhat.motion import working_size
from wherewhat.pipeline.adapting import adaptable
from wherewhat.pipeline.clock import given_clock
from wherewhat.pipeline.counting import recount
from wherewhat.pipeline.faults import Fault
from wherewhat.pipeline.live.adapting import LEAST_SECONDS, Adapter
from wherewhat.pipeline.live.following import Follower
from wherewhat.pipeline.live.jobs import result_of
from wherewhat.pipeline.live.journal import Journal
from wherewhat.pipeline.live.opening import SPOOL_PREFIX, after_study, model_study
from wherewhat.pipeline.live.refreshing import Refresher
from wherewhat.pipeline.publishing import model_name
from wherewhat.pipeline.results_folder import WORK_FOLDER, OwnFiles, check_folder, names_inside, sole_writer
from wherewhat.pipeline.running import Results
from wherewhat.pipeline.scanning import background_of, note_scene
from wherewhat.progress import Progress, silent
from wherewhat.report import trust_by_camera, write_events, write_report, write_tables
from wherewhat.store import StoreWriter, grow_store
from wherewhat.video import Frame, Stream

OPENING_SECONDS = 60.0
EVENTS_SECONDS, REPORT_SECONDS = 1.0, 20.0
_NOTHING_YET = "Nothing has moved yet, so no detector is learned and the tables are empty."


def run(
    videos: Stream,
    folder: str | Path,
    model: Model | str | Path | None = None,
    frames: slice | None = None,
    fps: float | None = None,
    start_time: str | datetime | None = None,
    adapt: float | None = None,
    settings: Settings | None = None,
    jobs: int | None = None,
    progress: Progress = silent,
) -> Results:
    folder, start = Path(folder), given_clock(start_time)
    if adapt is not None and not adapt >= LEAST_SECONDS:
        raise UsageError(f"adapt is {adapt:g}. Give {LEAST_SECONDS:g} seconds or more, such as 1800.")
    given = load_model(model) if isinstance(model, str | Path) else model
    model_files = [Path(model)] if isinstance(model, str | Path) else []
    check_folder(folder, [])
    with videos.read(frames, fps, progress) as reading:
        if given:
            given.check_size(reading.size, reading.name)
        with sole_writer(folder), grow_store(folder) as store, ExitStack() as adapting:
            for left_by_a_kill in (folder / WORK_FOLDER).glob(f"{SPOOL_PREFIX}*"):
                shutil.rmtree(left_by_a_kill, ignore_errors=True)
            journal = Journal(folder, store, reading, start or (None if reading.finite else reading.began))
            scan = _Scan(folder, store, journal, reading.size)
            store.set_info("given models", names_inside(folder, model_files))
            # The store knows a folder's own names better than its model does.
            brought = given.classes if given else None
            if not given and scan.model_file.exists():
                given = load_model(scan.model_file)
                given.check_size(reading.size, reading.name)
                brought = None if journal.tracks else given.classes
            journal.labeller.begin(journal.camera, brought)
            if adapt:
                given = given and scan.latest_from(given)
                save = partial(scan.save_model, model_files)
                scan.adapter = adapting.enter_context(
                    Adapter(reading, adapt, settings, folder / WORK_FOLDER, save)
                )
            study = model_study(reading.size, settings, jobs, progress)
            scan.take(
                ((frame, given) for frame in reading)
                if given
                else after_study(reading, OPENING_SECONDS, study, folder / WORK_FOLDER)
            )
            tracks, trust = len(store.written.tracks()), trust_by_camera(store.written)
    return Results(folder, [result_of(reading)], tracks, scan.message, trust)


class _Scan:
    """Follows objects from when there is a model, and keeps the folder up to date."""

    def __init__(self, folder: Path, store: StoreWriter, journal: Journal, size: tuple[int, int]) -> None:
        self._folder, self._store, self._journal, self._size = folder, store, journal, size
        self.model_file = folder / model_name(journal.camera)
        self.message: str | None = None
        self.adapter: Adapter | None = None
        self._origin = ""
        self._model: Model | None = None
        self._follower: Follower | None = None
        self._counts: str | None = None
        self._earlier = -math.inf

    def latest_from(self, model: Model) -> Model:
        """What an earlier run in this folder made of `model` by adapting, so that a restart loses nothing."""
        self._origin = model.digest()
        origin, name = self._store.written.info(f"adapted for {self._journal.camera}") or (None, "")
        file = self._folder / Path(name).name
        return adaptable(file if origin == self._origin and file.exists() else model)

    def save_model(self, given_files: list[Path], model: Model) -> Path:
        named = replace(model, classes=self._journal.labeller.classes)
        return OwnFiles(self._folder, given_files).save_model(self.model_file.name, named)

    def take(self, frames: Iterator[tuple[Frame | None, Model | None]]) -> None:
        journal = self._journal
        journal.save()
        write_tables(self._folder)
        with (
            Refresher(self._report, REPORT_SECONDS) as report,
            Refresher(partial(write_events, self._folder), EVENTS_SECONDS) as events,
        ):
            for frame, model in chain(frames, [(None, None)]):
                if model and not self._follower:
                    self._adopt(model)
                parts = self._follower.see(frame) if self._follower else []
                if frame:
                    self._note_scene(frame)
                self._adapt(frame)
                journal.add(frame, parts)
                events.ask(urgent=not frame)
                report.ask()
            journal.save(final=True)
            self._counts = recount(self._folder)

    def _adopt(self, model: Model) -> None:
        self._model, self._follower = model, Follower(model, self._size, self._journal.tracks + 1)
        if not self.model_file.exists():
            self.save_model([], model)
        self._journal.agreement["examples"] = sum(model.counts)
        self._stills = Stills(model.scenery.captions)
        self._journal.look_for_incidents(model.scenery)
        self._tell(None)

    def _adapt(self, frame: Frame | None) -> None:
        if not (self.adapter and self._follower and self._model):
            return
        detector, named = (
            self._follower.detector,
            replace(self._model, classes=self._journal.labeller.classes),
        )
        outcome = self.adapter.see(frame, named, bool(frame and len(detector.motion.blobs)))
        if isinstance(outcome, Fault):
            self._tell(f"The model could not adapt, and was kept. {outcome.reason}")
        elif outcome:
            self._model, file = outcome
            detector.swap(self._model)
            self._store.set_info(f"adapted for {self._journal.camera}", (self._origin, file.name))
            self._tell(None)

    def _note_scene(self, frame: Frame) -> None:
        findings = self._journal.findings
        if self._follower:
            note_scene(findings, frame, self._follower.detector.motion, self._earlier)
            findings.stills += self._stills.add(self._follower.detector.motion.planes, frame.seconds)
            self._journal.tally(frame.seconds, self._follower.detector.agreement())
            self._earlier, self._journal.settled = frame.seconds, self._follower.settled()
        elif not self.message:
            findings.backgrounds.append(background_of(frame, frame.planes(working_size(*self._size))))
            self._tell(_NOTHING_YET)

    def _tell(self, message: str | None) -> None:
        self.message = message
        self._store.set_info("message", message)

    def _report(self) -> None:
        portraits = {self._journal.camera: self._model.portraits()} if self._model else {}
        write_report(self._folder, portraits, self._counts)
