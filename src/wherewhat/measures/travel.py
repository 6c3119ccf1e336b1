"""Distance, speed and immobility on the ground, which a box's jitter does not add to."""

from functools import cached_property

import numpy as np
import polars as pl

from wherewhat.measures.layout import Layout
from wherewhat.measures.paths import DEAD_BAND, Paths, runs, sums

_STEADYING_SECONDS = 0.25
"""To either side: together one step of a walk."""
_SPEED_SECONDS = 0.5
_STILL_SPEED = 0.25
"""In object sizes a second."""
_HAIR = 1e-6


class Travel:
    """Lengths are in the layout's unit, and speeds in its unit of speed. Both are NaN above the horizon."""

    def __init__(self, paths: Paths, layout: Layout) -> None:
        self._paths, self._layout = paths, layout
        # One rising time for the batch, in which no window reaches from one path to the next.
        steps = np.diff(paths.time, prepend=0).clip(0)
        steps[paths.firsts] = 4 * _SPEED_SECONDS
        self._time = steps.cumsum()
        rows, (firsts, lasts) = np.arange(len(paths)), self._window(_STEADYING_SECONDS)
        reach = np.minimum(rows - firsts, lasts - rows)  # A lopsided mean would pull the ends inwards.
        self._pixels = sums(_complex(paths.points), rows - reach, rows + reach) / (2 * reach + 1)
        steady = np.stack([self._pixels.real, self._pixels.imag]).T
        self._ground = _complex(layout.calibration.on_ground(steady))

    @cached_property
    def speeds(self) -> np.ndarray:
        """At each row, over the second around it."""
        return self._rate(self._ground, *self._window(_SPEED_SECONDS)) * self._layout.calibration.speed_factor

    def table(self) -> pl.DataFrame:
        """`Paths.table` at each start, with duration, observed_share, distance, speeds and immobile seconds."""
        paths = self._paths
        duration = sums(paths.lasting, paths.firsts, paths.lasts)
        distance, measured = self._distances()
        speeds = pl.DataFrame({"owner": paths.owner, "speed": self.speeds}, nan_to_null=True)
        fast = speeds.set_sorted("owner").group_by("owner", maintain_order=True).quantile(0.85, "linear")
        return paths.table(paths.firsts).with_columns(
            duration=duration,
            observed_share=sums(paths.observed, paths.firsts, paths.lasts) / (paths.lasts - paths.firsts + 1),
            distance=pl.when(pl.Series(measured > 0)).then(pl.Series(distance)),
            mean_speed=pl.Series(distance * self._layout.calibration.speed_factor) / pl.Series(measured),
            speed_85=fast["speed"],
            immobile=self._immobile(),
        )

    def _distances(self) -> tuple[np.ndarray, np.ndarray]:
        """Each path's length, and the seconds over which it could be measured."""
        paths = self._paths
        bands = DEAD_BAND * paths.size
        bands[paths.firsts] = bands[paths.lasts] = -1
        corners, anchor = [], 0j
        for row, (place, band) in enumerate(zip(self._pixels.tolist(), bands.tolist(), strict=True)):
            if abs(place - anchor) > band:
                corners.append(row)
                anchor = place
        rows = np.array(corners, int)
        steps = np.abs(np.diff(self._ground[rows]))
        real = ~(paths.begins[rows[1:]] | np.isnan(steps))
        return self._by_path(rows[1:][real], steps[real]), self._by_path(
            rows[1:][real], np.diff(self._time[rows])[real]
        )

    def _immobile(self) -> np.ndarray:
        paths, layout = self._paths, self._layout
        firsts, lasts = self._window(min(_SPEED_SECONDS, layout.still_seconds / 4))
        if layout.still_speed is None:
            slow = self._rate(self._pixels, firsts, lasts) < _STILL_SPEED * paths.size
        else:
            slow = self._rate(self._ground, firsts, lasts) < layout.still_speed
        # All of a slow window is still, or each rest would lose half a window at either end.
        firsts, lasts = runs(sums(slow, firsts, lasts) > 0, paths.begins)
        rests = sums(paths.lasting, firsts, lasts)
        return self._by_path(firsts, rests * (rests >= layout.still_seconds))

    def _window(self, seconds: float) -> tuple[np.ndarray, np.ndarray]:
        """The first and the last row of the same path within `seconds` of each row."""
        reach = seconds + _HAIR
        return self._time.searchsorted(self._time - reach), self._time.searchsorted(self._time + reach) - 1

    def _rate(self, places: np.ndarray, firsts: np.ndarray, lasts: np.ndarray) -> np.ndarray:
        paths = self._paths
        alone = firsts == lasts  # In a time-lapse the neighbours lie outside any window.
        firsts, lasts = firsts - (alone & ~paths.begins), lasts + (alone & ~np.roll(paths.begins, -1))
        seconds = self._time[lasts] - self._time[firsts]
        return np.abs(places[lasts] - places[firsts]) / np.where(seconds > 0, seconds, np.nan)

    def _by_path(self, rows: np.ndarray, values: np.ndarray) -> np.ndarray:
        return np.bincount(self._paths.owner[rows], values, len(self._paths.firsts)).astype(float)


def _complex(points: np.ndarray) -> np.ndarray:
    return points[:, 0] + 1j * points[:, 1]
