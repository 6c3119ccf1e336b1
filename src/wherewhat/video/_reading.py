"""A pass over frames that keeps account of what it saw and what it missed."""

from collections.abc import Callable, Generator, Iterator
from typing import Literal

from wherewhat.video._frame import Frame
from wherewhat.video._source import Picture, Source

_MAX_NOTES_OF_A_KIND = 5


class Reading(Iterator[Frame]):
    """An iterator of frames. Its attributes are final once it is exhausted.

    Attributes
    ----------
    status : "complete" once every frame asked for has come undamaged, otherwise "partial".
    frames : how many have come so far.
    notes : one line for each thing that was missed or is unusual.
    observed : (start, end) in seconds of what was seen, without gaps and damaged frames.
    """

    def __init__(
        self,
        source: Source,
        numbers: range,
        as_frame: Callable[[Picture], Frame],
        account_from: int,
        rough: bool,
    ) -> None:
        self._account = _Account(source, numbers)
        self.notes, self.observed = self._account.notes, self._account.observed
        # The generator does not refer to self, so dropping a reading closes its file at once.
        self._frames = self._account.frames(as_frame, account_from, rough)

    def __next__(self) -> Frame:
        return next(self._frames)

    @property
    def frames(self) -> int:
        return self._account.count

    @property
    def status(self) -> Literal["complete", "partial"]:
        return "complete" if self._account.complete else "partial"

    def close(self) -> None:
        """Stop early and close the file."""
        self._frames.close()


class _Account:
    def __init__(self, source: Source, numbers: range) -> None:
        self._source, self._numbers, self._timeline = source, numbers, source.timeline
        self.notes = list(self._timeline.notes)
        self.observed: list[tuple[float, float]] = []
        self.complete, self.count = False, 0
        self._note_counts: dict[str, int] = {}

    def frames(
        self, as_frame: Callable[[Picture], Frame], first: int, rough: bool
    ) -> Generator[Frame, None, None]:
        timeline, numbers = self._timeline, self._numbers
        expected, size, was_damaged = max(first, numbers.start), self._source.display.stored_size, False
        for picture in self._source.pictures(numbers, rough=rough):
            frame = as_frame(picture)
            if frame.index < first:
                size, was_damaged = (picture.pixels.width, picture.pixels.height), frame.damaged
                yield frame
                continue
            number, end = frame.index, timeline.end_of(frame.index)
            self._note_undecoded(expected, number)
            expected, self.count = number + 1, self.count + 1
            if size != (size := (picture.pixels.width, picture.pixels.height)):
                self._note("size changes", f"The size changes to {size[0]}x{size[1]} by frame {number}.")
            if not frame.damaged:
                joins = self.observed and self.observed[-1][1] == frame.seconds
                self.observed.append((self.observed.pop()[0] if joins else frame.seconds, end))
            elif not was_damaged:
                self._note("damaged stretches", f"Pictures are damaged from {frame.seconds:.2f} s.")
            was_damaged = frame.damaged
            if number in timeline.early_ends:
                gap = f"from {end:.2f} s to {timeline.times[number + 1]:.2f} s"
                if number in timeline.before_losses:
                    self._note("losses", f"Frames are missing {gap}.")
                else:
                    self._note("gaps", f"Nothing was recorded {gap}.")
            yield frame
        self._note_undecoded(expected, numbers.stop)
        if timeline.ends_early and numbers.stop == len(timeline.times):
            self._note("losses", f"The file ends early: only {timeline.last_end:.2f} s of it are there.")
        for kind, count in self._note_counts.items():
            if count > _MAX_NOTES_OF_A_KIND:
                self.notes.append(f"There are {count} {kind} in all.")
        self.complete = not self._note_counts.keys() & {"losses", "damaged stretches"}

    def _note_undecoded(self, start: int, stop: int) -> None:
        if start < stop:
            which = f"Frame {start}" if stop == start + 1 else f"Frames {start} to {stop - 1}"
            self._note("losses", f"{which} cannot be decoded.")

    def _note(self, kind: str, line: str) -> None:
        self._note_counts[kind] = self._note_counts.get(kind, 0) + 1
        if self._note_counts[kind] <= _MAX_NOTES_OF_A_KIND:
            self.notes.append(line)
