"""Where an actor is at each moment."""

from collections.abc import Sequence

import numpy as np

_EASING_SECONDS = 0.25
_TURNING_METRES = 0.4


class Route:
    """Straight moves between waypoints (seconds, x, y). Repeat a place to stop there.

    An actor exists from its first waypoint's time to its last.
    """

    def __init__(self, waypoints: Sequence[tuple[float, float, float]]) -> None:
        table = np.array(waypoints, float)
        if table.shape[1:] != (3,) or len(table) < 2 or (np.diff(table[:, 0]) <= 0).any():
            raise ValueError(f"waypoints must be two or more (seconds, x, y) in order, not {waypoints}")
        self.start, self.end = table[0, 0], table[-1, 0]
        self._times = table[:, 0]
        self._places = table[:, 1] + 1j * table[:, 2]
        self._distances = np.abs(np.diff(self._places, prepend=self._places[0])).cumsum()

    def place(self, seconds: float | np.ndarray) -> np.ndarray:
        """x and y, (..., 2)."""
        place = np.interp(seconds, self._times, self._places)
        return np.stack([np.real(place), np.imag(place)], axis=-1)

    def distance(self, seconds: float) -> float:
        """Metres travelled so far."""
        return float(np.interp(seconds, self._times, self._distances))

    def speed(self, seconds: float) -> float:
        """Metres a second, smoothed so that nobody stops with a jerk."""
        before, after = max(seconds - _EASING_SECONDS, self.start), min(seconds + _EASING_SECONDS, self.end)
        return (self.distance(after) - self.distance(before)) / (after - before)

    def heading(self, seconds: float) -> float:
        """Radians from x towards y. It follows distance and not time, so that it holds during a stop."""
        nearby = self.distance(seconds) + np.array([-_TURNING_METRES, _TURNING_METRES])
        behind, ahead = np.interp(nearby, self._distances, self._places)
        return float(np.angle(ahead - behind))
