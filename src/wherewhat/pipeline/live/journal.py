"""A stream's entry in a results folder, which grows while the stream goes on."""

import math
from collections import Counter, deque
from datetime import datetime
from pathlib import Path

from wherewhat.boxes import Boxes
from wherewhat.detection.agreement import track_agreement
from wherewhat.formats import append_boxes
from wherewhat.motion import Scenery
from wherewhat.pipeline.clock import seconds_between
from wherewhat.pipeline.incident_log import IncidentLog
from wherewhat.pipeline.live.following import Part
from wherewhat.pipeline.live.labelling import Labeller
from wherewhat.pipeline.scanning import Findings
from wherewhat.report import agreement_key
from wherewhat.store import StoreWriter, open_store
from wherewhat.video import Frame, StreamReading

SAVE_SECONDS = 2.0
_MOST_EARLIER_NOTES = 20


class Journal:
    """Goes on after what the store holds of the same stream, and moves the reading's origin there.

    Attributes
    ----------
    camera : the stream's number among the folder's cameras.
    tracks : how many the store holds, rejected ones included.
    labeller : gives new tracks their labels and groups.
    findings : takes the scene's pictures and changes until they are saved.
    settled : the time before which no further track can start.
    agreement : the tallies by which the results are judged, up to that time.
    """

    def __init__(
        self, folder: Path, store: StoreWriter, reading: StreamReading, clock: datetime | None
    ) -> None:
        self._folder, self._store, self._reading = folder, store, reading
        self.findings, self._boxes = Findings(), list[Boxes]()
        self._seconds, self._frames, self._notes = 0.0, 0, list[str]()
        self.labeller = Labeller(folder, store, reading.size)
        self._observed: tuple[float, float] | None = None
        self._saved_at, self._next_frame = -math.inf, 0
        self._incidents: IncidentLog | None = None
        self.settled = -math.inf
        self.agreement, self._unsettled = Counter[str](), deque[tuple[float, dict[str, int]]]()
        with open_store(folder) as held:
            files, self.tracks = held.files(), held.last_track()
            same = files.filter(name=reading.name, width=reading.size[0], height=reading.size[1]).to_dicts()
            if same:
                self._go_on_after(same[0], held.info(f"end of {same[0]['file']}") or (0, 0.0), clock)
                return
        self.camera = max(files["camera"].drop_nulls(), default=0) + 1
        self._file = store.add_file(reading.name, *reading.size, 1 / reading.period, self.camera)
        store.set_clock(self._file, clock)

    def _go_on_after(self, row: dict, end: tuple[int, float], clock: datetime | None) -> None:
        self._file, self.camera, self._seconds, self._frames = (
            row[key] for key in ("file", "camera", "seconds", "frames")
        )
        self.agreement.update(self._store.written.info(agreement_key(self.camera)))
        passed = clock and row["clock"] and seconds_between(datetime.fromisoformat(row["clock"]), clock)
        self._reading.origin = end[0], max(passed or 0, end[1])
        pause = f"It was not watched from {end[1]:.1f} s to {self._reading.origin[1]:.1f} s."
        self._notes = [*row["notes"][-_MOST_EARLIER_NOTES:], pause]

    def look_for_incidents(self, scenery: Scenery) -> None:
        self._incidents = IncidentLog(self._store, scenery)
        self._incidents.begin(self._file, self._reading.size, 0, math.inf, runs_on=False)

    def tally(self, seconds: float, agreement: dict[str, int]) -> None:
        """A frame counts once its tracks are in, or its boxes would seem to be on none."""
        self._unsettled.append((seconds, agreement))

    def add(self, frame: Frame | None, parts: list[Part]) -> None:
        """Account for a frame or a gap. Tracks are saved at once, and the rest soon."""
        for number, track in parts:
            if number > self.tracks:
                self.tracks = self._store.add_track(self._file, track)
                self.labeller.add(number, track)
            elif len(track.boxes):
                self._store.extend_track(self._file, number, track.boxes)
            self.agreement.update(track_agreement(track.boxes))
            if self._incidents:
                self._incidents.meet(self._file, number, track.boxes)
            if self.labeller.shows(number):
                self._boxes.append(track.boxes)
        if frame:
            start, end = self._observed or (frame.seconds, frame.seconds)
            self._observed = start, frame.seconds + self._reading.period
            self._seconds += self._observed[1] - end
            self._frames, self._next_frame = self._frames + 1, frame.index + 1
            if not parts and frame.seconds < self._saved_at + SAVE_SECONDS:
                return
            self._saved_at = frame.seconds
        self.save()
        self._observed = self._observed if frame else None

    def save(self, final: bool = False) -> None:
        """Until the `final` save the stream counts as partial, which is what a kill should leave."""
        store, file, reading = self._store, self._file, self._reading
        if self._observed:
            store.add_observed(file, *self._observed)
            store.set_info(f"end of {file}", (self._next_frame, self._observed[1]))
        for background in self.findings.backgrounds:
            store.add_background(file, *background)
        for change in self.findings.changes:
            store.add_change(file, *change)
        if self._incidents:
            self._incidents.see(self.findings.stills)
            self._incidents.write(file, math.inf if final else self.settled)
        while self._unsettled and (final or self._unsettled[0][0] < self.settled):
            self.agreement.update(self._unsettled.popleft()[1])
        store.set_info(agreement_key(self.camera), self.agreement)
        status = reading.status if final and not self._notes else "partial"
        store.finish_file(file, status, self._seconds, self._frames, self._notes + reading.notes)
        self.labeller.group(final)
        store.commit()
        boxes = Boxes.concatenate(self._boxes)
        append_boxes(self._folder / "tracks.csv", reading.name, boxes, self.labeller.labels)
        self.findings, self._boxes = Findings(), []
