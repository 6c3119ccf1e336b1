"""A thread that keeps up with a stream, reconnects, and holds the newest pictures."""

import math
import threading
import time
from collections import deque
from contextlib import closing
from datetime import datetime
from typing import NamedTuple

from av import VideoFrame

from wherewhat.errors import VideoError
from wherewhat.video._address import redacted
from wherewhat.video._connection import Connection
from wherewhat.video._display import Display, grey_levels, is_deep_grey
from wherewhat.video._frame import Frame
from wherewhat.video._source import ASSUMED_FPS
from wherewhat.video._stream_clock import StreamClock

_HELD_PIXELS = 60_000_000
_HELD_FRAMES = (4, 120)
_FIRST_PAUSE, _LONGEST_PAUSE = 0.25, 15.0
_AHEAD_SECONDS = 1.0


class Arrival(NamedTuple):
    """`due` is the monotonic time from which the frame is waiting; `outages` counts those before it."""

    frame: Frame
    due: float
    outages: int


class Receiver(threading.Thread):
    """Take from `held` under `changed`. The picture's attributes are set with the first arrival.

    Attributes
    ----------
    count : the pictures decoded so far.
    outage : why no pictures are coming, while that lasts.
    failure : what ended the thread, unless it was asked to or the stream was a whole file.
    """

    display: Display
    began: datetime

    def __init__(self, address: str, fps: float | None, timeout: float, give_up: float) -> None:
        super().__init__(daemon=True)
        self._address, self._fps, self._timeout, self._give_up = address, fps, timeout, give_up
        self.held, self.changed, self.closing = deque[Arrival](), threading.Condition(), threading.Event()
        self.clock = StreamClock(1 / (fps or ASSUMED_FPS))
        self.finite = self.ended = False
        self.count = self.outages = 0
        self.origin = self.last_arrival = math.inf
        self.outage: str | None = None
        self.failure: Exception | None = None
        self._levels = (0.0, 65535.0)
        self._file_start: bytes | None = None

    def run(self) -> None:
        try:
            self._keep_connected()
        except Exception as error:
            self.failure = error
        with self.changed:
            self.ended = True
            self.changed.notify_all()

    def _keep_connected(self) -> None:
        name, pause = redacted(self._address), _FIRST_PAUSE
        while True:
            before, connection = self.count, Connection(self._address, self._timeout)
            try:
                if self._receive(connection):
                    return
                fault = VideoError(
                    f"{name}: " + ("was closed by its server." if self.count else "holds no picture.")
                )
            except VideoError as error:
                fault = error
            if not self.count or self.finite:
                raise fault
            if not before and self._is_ahead():
                # A file of unstated length, if the next connection starts alike.
                self._file_start = connection.first_packet
            self.outages += self.outage is None
            self.outage = str(fault).removeprefix(f"{name}: ")
            if time.monotonic() - self.last_arrival > self._give_up:
                raise VideoError(f"Gave up after {self._give_up:g} s without a picture: it {self.outage}")
            pause = _FIRST_PAUSE if self.count > before + 1 else min(2 * pause, _LONGEST_PAUSE)
            if self.closing.wait(pause):
                return

    def _receive(self, connection: Connection) -> bool:
        """Take one connection's pictures, and return whether there is no more to come."""
        first = self.count
        with closing(connection.pictures()) as pictures:
            for picture, stamp, damaged in pictures:
                if self.closing.is_set():
                    return True
                if self.count == first and connection.first_packet == self._file_start:
                    self.outages, self.outage = self.outages - 1, None
                    return True
                if not self.count:
                    self._begin(connection, picture)
                if stamp is None and self._fps:
                    stamp = self.count / self._fps
                self.last_arrival = time.monotonic()
                arrival = None if self.finite else self.last_arrival - self.origin
                seconds = self.clock.tick(stamp, arrival, reconnected=self.count == first)
                self._hold(Frame(self.count, seconds, damaged, picture, self.display, self._levels), picture)
        return self.finite

    def _begin(self, connection: Connection, picture: VideoFrame) -> None:
        self.display, self.finite = Display.of(picture, connection.pixel_aspect), connection.finite
        self.origin, self.began = time.monotonic(), datetime.now().astimezone()
        if not self._fps and 0 < connection.fps <= 1000:
            self.clock.period = 1 / connection.fps
        if is_deep_grey(picture):
            self._levels = grey_levels([picture])

    def _is_ahead(self) -> bool:
        """Whether pictures come faster than they were taken, so that waiting delays nothing."""
        return self.finite or self.origin + self.clock.seconds > time.monotonic() + _AHEAD_SECONDS

    def _hold(self, frame: Frame, picture: VideoFrame) -> None:
        room = min(max(_HELD_PIXELS // (picture.width * picture.height), _HELD_FRAMES[0]), _HELD_FRAMES[1])
        due = math.inf if self.finite else max(self.last_arrival, self.origin + frame.seconds)
        with self.changed:
            while len(self.held) >= room and self._is_ahead() and not self.closing.is_set():
                self.changed.wait(0.1)
            if len(self.held) >= room:
                self.held.popleft()
            self.held.append(Arrival(frame, due, self.outages))
            self.count, self.outage = self.count + 1, None
            self.changed.notify_all()
