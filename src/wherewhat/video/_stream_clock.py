"""Rising times for a stream's pictures: as even as its timestamps, and in step with the wall clock."""

from collections import deque
from statistics import median

GAP_SECONDS, GAP_PERIODS = 1.0, 4
"""Time between two pictures is unobserved if it is longer than both."""
MOST_LAG_SECONDS = 5.0
_SLEW = 0.001
"""A camera's clock that has drifted by a second is led back at this rate."""
_LEAST_STEP = 0.001


class StreamClock:
    """`period` is the time between pictures until they show their own."""

    def __init__(self, period: float) -> None:
        self.period, self.seconds = period, 0.0
        self._steps: deque[float] = deque(maxlen=15)
        self._stamp: float | None = None
        self._arrival: float | None = None

    def is_gap(self, step: float) -> bool:
        return step > max(GAP_SECONDS, GAP_PERIODS * self.period)

    def tick(self, stamp: float | None, arrival: float | None, reconnected: bool = False) -> float:
        """The next picture's time. `arrival` counts from the first picture, and is None for a file."""
        step = None if stamp is None or self._stamp is None else stamp - self._stamp
        started, self._stamp = self._arrival is not None, stamp
        waited, self._arrival = (arrival or 0) - (self._arrival or 0), arrival or 0
        if not started:
            return self.seconds
        if arrival is None:
            step = step if step and step > 0 else self.period
        elif reconnected or step is None or not 0 < step < waited + max(MOST_LAG_SECONDS, 2 * self.period):
            step = max(arrival - self.seconds, _LEAST_STEP if stamp is None else self.period)
        elif (lag := arrival - self.seconds - step) > MOST_LAG_SECONDS:
            step += lag
        elif abs(lag) > 1:
            step *= 1 + _SLEW * lag / abs(lag)
        if not reconnected:
            self._steps.append(step)
            self.period = median(self._steps) if len(self._steps) > 2 else self.period
        self.seconds += step
        return self.seconds
