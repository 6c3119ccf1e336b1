"""A live stream, and a pass over it that keeps account of what it missed."""

import math
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, Self

from wherewhat.errors import UsageError, VideoError
from wherewhat.progress import Progress, silent
from wherewhat.video._address import for_ffmpeg, redacted
from wherewhat.video._frame import Frame
from wherewhat.video._receiver import Arrival, Receiver
from wherewhat.video._source import checked_fps

MOST_DELAY_SECONDS = 2.0
_MOST_OUTAGE_NOTES = 10
_LOOK_UP_SECONDS = 0.1


class Stream:
    """A stream address or a capture device, and how long to stay with it. Nothing is opened yet.

    Parameters
    ----------
    duration : seconds from the first picture after which to end.
    timeout : seconds without a picture after which a connection counts as lost.
    give_up : seconds without a picture after which no new connection is tried.

    Attributes
    ----------
    name : the address without its secrets.
    """

    def __init__(
        self, address: str, *, duration: float | None = None, timeout: float = 10.0, give_up: float = 86400.0
    ) -> None:
        for_ffmpeg(address)
        for setting, seconds in {"duration": duration, "timeout": timeout, "give_up": give_up}.items():
            if seconds is not None and not seconds > 0:
                raise UsageError(f"{setting} is {seconds}. Give a number of seconds above 0.")
        self._address, self.name = address, redacted(address.strip())
        self.duration, self.timeout, self.give_up = duration, timeout, give_up
        self.stopped = False

    @staticmethod
    def of(given: "Stream | str | Path") -> "Stream":
        return given if isinstance(given, Stream) else Stream(str(given))

    def __repr__(self) -> str:
        return f"Stream({self.name!r})"

    def stop(self) -> None:
        """End whatever reads this stream, with its results kept. Any thread or signal handler may call it."""
        self.stopped = True

    def read(
        self,
        frames: slice | None = None,
        fps: float | None = None,
        progress: Progress = silent,
        usual_duration: float = math.inf,
    ) -> "StreamReading":
        """Connect and wait for the first picture, or raise `VideoError`. Use the result in a `with` block.

        `usual_duration` ends an endless stream if neither `duration` nor `frames` does.
        """
        frames = frames or slice(None)
        start, stop = frames.start or 0, math.inf if frames.stop is None else frames.stop
        if frames.step not in (None, 1) or not 0 <= start < stop:
            raise UsageError(f"{self.name}: has no end to count from. Give --frames with 0 <= START < STOP.")
        receiver = Receiver(
            self._address, fps if fps is None else checked_fps(fps), self.timeout, self.give_up
        )
        return StreamReading(self, receiver, start, stop, usual_duration, progress)


class StreamReading(Iterator[Frame | None]):
    """An iterator of a stream's undamaged frames, with one None wherever time goes unobserved.

    Frames that waited too long are dropped, and keep their numbers.

    Attributes
    ----------
    size : (width, height) as displayed. Later pictures of another size are scaled to it.
    finite : whether this is a file on a server. None of its frames is dropped.
    began : the time of day of frame 0.
    frames, dropped : how many were given so far, and how many came too fast.
    seconds : the time observed so far.
    origin : the number and the time of frame 0. Set it before the first frame to go on after earlier ones.
    """

    def __init__(
        self,
        stream: Stream,
        receiver: Receiver,
        start: int,
        stop: float,
        usual_duration: float,
        progress: Progress,
    ) -> None:
        self.name, self._stream, self._receiver, self._progress = stream.name, stream, receiver, progress
        self._start, self._stop, self._duration = start, stop, math.inf
        self.frames = self.dropped = self._damaged = self._outages = 0
        self.seconds, self.origin = 0.0, (0, 0.0)
        self._losses: list[str] = []
        receiver.start()
        with receiver.changed:
            while not (receiver.count or receiver.ended or stream.stopped):
                receiver.changed.wait(_LOOK_UP_SECONDS)
        if not receiver.count:
            self.close()
            raise receiver.failure or VideoError(f"{self.name}: was stopped before its first picture.")
        self.size = receiver.display.width, receiver.display.height
        self.finite, self.began = receiver.finite, receiver.began
        self._duration = stream.duration or (math.inf if self.finite or stop < math.inf else usual_duration)
        self._frames = self._accounted()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._receiver.closing.set()
        self._receiver.join(1)  # If it is waiting for the network, it ends at its timeout.

    def __next__(self) -> Frame | None:
        return next(self._frames)

    @property
    def period(self) -> float:
        """The usual seconds between recent pictures."""
        return self._receiver.clock.period

    @property
    def waiting(self) -> int:
        """How many frames have arrived and are not yet taken."""
        return len(self._receiver.held)

    @property
    def status(self) -> Literal["complete", "partial"]:
        return "partial" if self._losses or self._damaged else "complete"

    @property
    def notes(self) -> list[str]:
        """One line for each thing that was missed."""
        counts = {
            f"There were {self._outages:,} outages in all.": self._outages > _MOST_OUTAGE_NOTES,
            f"{self._damaged:,} frames were damaged.": self._damaged,
            f"{self.dropped:,} frames were dropped to keep up with the stream.": self.dropped,
        }
        return self._losses + [note for note, applies in counts.items() if applies]

    def _accounted(self) -> Iterator[Frame | None]:
        last: Frame | None = None
        expected, outages, in_gap = self._start, 0, True
        for arrival in self._arrivals():
            if arrival is None:
                self._progress("Reconnecting", 0, None)
                if not in_gap:
                    in_gap = True
                    yield None
                continue
            frame = arrival.frame
            if frame.index >= self._stop or frame.seconds >= self._duration:
                break
            if frame.index < self._start:
                continue
            late = time.monotonic() - arrival.due > MOST_DELAY_SECONDS
            self.dropped += frame.index - expected + late
            self._damaged += frame.damaged and not late
            expected = frame.index + 1
            if late or frame.damaged:
                continue
            if last:
                gap = self._receiver.clock.is_gap(frame.seconds - last.seconds)
                # A slow stream's first steps look like gaps, until its period is known.
                silence = gap and 3 < frame.index == last.index + 1 and not self.finite
                if silence or arrival.outages > outages:
                    self._note_outage(f"from {self._when(last.seconds)} to {self._when(frame.seconds)}.")
                if (gap or arrival.outages > outages) and not in_gap:
                    in_gap = True
                    yield None
            self.seconds += frame.seconds - last.seconds if last and not in_gap else self.period
            last, outages, in_gap = frame, arrival.outages, False
            self.frames += 1
            self._progress(
                "Watching the stream", frame.seconds, None if math.isinf(self._duration) else self._duration
            )
            yield frame.moved(*self.origin)
            if expected >= self._stop:
                break
        else:
            self._note_ending()
        self.close()

    def _arrivals(self) -> Iterator[Arrival | None]:
        """Each arrival, and None now and then during an outage."""
        receiver = self._receiver
        while not self._stream.stopped:
            with receiver.changed:
                receiver.changed.wait_for(lambda: receiver.held or receiver.ended, _LOOK_UP_SECONDS)
                arrival = receiver.held.popleft() if receiver.held else None
                over = receiver.ended or (
                    not self.finite and time.monotonic() - receiver.origin > self._duration
                )
                outage = receiver.outage
                receiver.changed.notify_all()
            if over and not arrival:
                return
            if arrival or outage:
                yield arrival

    def _note_ending(self) -> None:
        receiver = self._receiver
        failure, since = receiver.failure, f"after {self._when(receiver.clock.seconds)}"
        if failure and not isinstance(failure, VideoError):
            raise failure
        if failure:
            self._losses.append(f"It broke off {since}. {str(failure).replace(f'{self.name}: ', 'It ')}")
        elif receiver.outage:
            self._note_outage(f"{since}: it {receiver.outage}")
        elif not (receiver.ended or self.finite) and receiver.clock.is_gap(
            time.monotonic() - receiver.last_arrival - 1
        ):
            self._note_outage(f"{since}.")

    def _when(self, seconds: float) -> str:
        return f"{self.origin[1] + seconds:.1f} s"

    def _note_outage(self, when: str) -> None:
        self._outages += 1
        if self._outages <= _MOST_OUTAGE_NOTES:
            self._losses.append(f"No pictures came {when}")
