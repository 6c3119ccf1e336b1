"""Work units: stretches of a recording that can be analysed apart, each with its own warm-up.

They follow from the recording alone, so results do not depend on cores, machines or restarts.
"""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import chain, islice, pairwise

import numpy as np

from wherewhat.motion.scenery import Scenery
from wherewhat.motion.segmenter import FITTING_SHARE, misfit
from wherewhat.motion.survey import survey
from wherewhat.video import Frame, Reading, Recording

UNIT_FRAMES = 1200
WARM_UP_SECONDS = 2.0
SURVEY_REACH_SECONDS = 180.0
"""Where the given scenery does not fit, a unit surveys this far around itself."""
LOCAL_SURVEY_FRAMES = 32
_FEWEST_SURVEY_FRAMES = 8
BURST_FRAMES, BURST_PIXELS = 8, 4_000_000


@dataclass(frozen=True)
class Unit:
    """Frames `start` to before `stop` of a recording. With a `spare_core`, a thread decodes ahead."""

    recording: Recording
    start: int
    stop: int
    spare_core: bool = False

    def open(self, scenery: Scenery, look_ahead: bool) -> tuple[Scenery, Reading, Iterator[Frame]]:
        """The scenery to start from, the reading that will tell what was missed, and its frames.

        The frames begin with the warm-up, before `start`. Unless `look_ahead`, no frame after the
        first has a say in the scenery.
        """
        times = self.recording.times
        warm = int(times.searchsorted(times[self.start] - WARM_UP_SECONDS))
        reading = self.recording.read(
            min(warm, self.start - 2), self.stop, account_from=self.start, rough=True
        )
        first = next(reading, None)
        if first is None:
            return scenery, reading, iter(())
        if misfit(first.planes(scenery.size), scenery) > FITTING_SHARE:
            scenery = self._local(scenery, first, look_ahead)
        return scenery, reading, chain([first], self._in_bursts(reading))

    def _in_bursts(self, reading: Reading) -> Iterator[Frame]:
        """Decoding and analysis push each other out of the caches, so each does several frames at a go."""
        count = min(max(BURST_PIXELS // (self.recording.width * self.recording.height), 1), BURST_FRAMES)
        bursts = iter(lambda: list(islice(reading, count)), [])
        if not self.spare_core:
            yield from chain.from_iterable(bursts)
            return
        with ThreadPoolExecutor(1) as decoder:
            coming = decoder.submit(next, bursts, None)
            while burst := coming.result():
                coming = decoder.submit(next, bursts, None)
                yield from burst

    def _local(self, given: Scenery, first: Frame, look_ahead: bool) -> Scenery:
        """The scenery of this time of day, unless the given one was only hidden by a crowd."""
        times = self.recording.times
        start, stop = times.searchsorted(
            times[[first.index, self.stop - 1]] + [-SURVEY_REACH_SECONDS, SURVEY_REACH_SECONDS]
        )
        around = self.recording.part(int(start), int(stop) if look_ahead else first.index + 1)
        samples = [frame.planes(given.size) for frame in around.sample(LOCAL_SURVEY_FRAMES)]
        if len(samples) < _FEWEST_SURVEY_FRAMES:
            return given
        local = survey(np.stack(samples), given, first.planes(given.size))
        return local if misfit(local.picture.astype(np.uint8), given) > FITTING_SHARE / 3 else given


def equal_parts(span: range, longest: int) -> list[range]:
    """The fewest equal parts of `span` with at most `longest` frames each."""
    return _parts(span, -(-len(span) // longest))


def unit_spans(span: range) -> list[range]:
    """The units of these frames: one, or an even number so that two cores finish together."""
    count = -(-len(span) // UNIT_FRAMES)
    return _parts(span, count + count % 2 if count > 1 else 1)


def _parts(span: range, count: int) -> list[range]:
    edges = (span.start + len(span) * number // count for number in range(count + 1))
    return [range(*pair) for pair in pairwise(edges)]
