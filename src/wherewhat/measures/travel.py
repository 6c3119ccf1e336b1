"""Distance, speed and immobility on the ground, which a box's jitter does not add to."""

from functools import cache, cached_property, partial

import numpy as np
import polars as pl

from wherewhat.measures.layout import Layout
from wherewhat.measures.paths import DEAD_BAND, Paths, runs, sums

_STEADYING_SECONDS = 0.25
"""To either side: together one step of a walk."""
_SPEED_SECONDS = 0.5
_STILL_SPEED = 0.25
"""In object sizes a second."""
_FOOTPRINT = 0.5
"""How deep something is taken to be, as a share of how wide it looks."""
_HAIR = 1e-6


class Travel:
    """Lengths are in the layout's unit, and speeds in its unit of speed. Both are NaN above the horizon."""

    def __init__(self, paths: Paths, layout: Layout) -> None:
        self._paths, self._layout = paths, layout
        # One rising time for the batch, in which no window reaches from one path to the next.
        steps = np.diff(paths.time, prepend=0).clip(0)
        steps[paths.firsts] = 4 * _SPEED_SECONDS
        self._time = steps.cumsum()
        self._window = cache(partial(_window, self._time))
        rows, (firsts, lasts) = np.arange(len(paths)), self._window(_STEADYING_SECONDS)
        reach = np.minimum(rows - firsts, lasts - rows)  # A lopsided mean would pull the ends inwards.
        self._points = paths.points[:, 0] + 1j * paths.points[:, 1]
        if layout.point == "foot" and (plumb := layout.calibration.plumb_point(layout.size)) is not None:
            # Upright things lean outwards in the picture, so a foot is not straight below its box's centre.
            (x, y), half = paths.points.T, paths.extents[:, 1] / 2
            self._points += (plumb[0] - x) * half / np.maximum(plumb[1] - y + half, half)
        self._pixels = sums(self._points, rows - reach, rows + reach) / (2 * reach + 1)
        self._widths = sums(paths.extents[:, 0], firsts, lasts) / (lasts - firsts + 1)
        self._ground = self._on_ground(self._pixels, slice(None))

    @cached_property
    def speeds(self) -> np.ndarray:
        """At each row, over the second around it."""
        return self._rate(self._ground, *self._window(_SPEED_SECONDS)) * self._layout.calibration.speed_factor

    def table(self) -> pl.DataFrame:
        """`Paths.table` at each start, with the duration, observed share, distance, speeds and immobility."""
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
        rows = np.flatnonzero(~np.isnan(self._ground))
        begins = np.diff(paths.owner[rows], prepend=-1) != 0
        turns, between = _corners(self._pixels[rows], DEAD_BAND * paths.size[rows], begins)
        # Steadying rounds a turn off, so the box itself says where that was.
        places = self._ground[rows]
        exact = self._on_ground(self._points[rows[turns]], rows[turns])
        places[turns] = np.where(np.isnan(exact), places[turns], exact)
        kept = np.flatnonzero(turns | between)
        goes_on, ends = ~begins[kept[1:]], rows[kept[1:]]
        steps, seconds = np.abs(np.diff(places[kept])), np.diff(self._time[rows[kept]])
        return self._by_path(ends, steps * goes_on), self._by_path(ends, seconds * goes_on)

    def _on_ground(self, pixels: np.ndarray, rows: np.ndarray | slice) -> np.ndarray:
        ground, by_x, by_y = self._layout.calibration.mapped(pixels)
        if self._layout.point != "foot":
            return ground
        # A box's lower edge is the near side of a car, which seems to go less far than its middle does.
        return ground - by_y * (_FOOTPRINT / 2 * self._widths[rows] * np.abs(by_x) / np.abs(by_y))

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

    def _rate(self, places: np.ndarray, firsts: np.ndarray, lasts: np.ndarray) -> np.ndarray:
        paths = self._paths
        alone = firsts == lasts  # In a time-lapse the neighbours lie outside any window.
        firsts, lasts = firsts - (alone & ~paths.begins), lasts + (alone & ~np.roll(paths.begins, -1))
        seconds = self._time[lasts] - self._time[firsts]
        return np.abs(places[lasts] - places[firsts]) / np.where(seconds > 0, seconds, np.nan)

    def _by_path(self, rows: np.ndarray, values: np.ndarray) -> np.ndarray:
        return np.bincount(self._paths.owner[rows], values, len(self._paths.firsts)).astype(float)


def _window(time: np.ndarray, seconds: float) -> tuple[np.ndarray, np.ndarray]:
    """The first and the last row within `seconds` of each row."""
    return time.searchsorted(time - (seconds + _HAIR)), time.searchsorted(time + (seconds + _HAIR)) - 1


def _corners(places: np.ndarray, bands: np.ndarray, begins: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Douglas and Peucker's method for all paths at once: the rows at turns or ends, and those between.

    A leg is cut at its farthest row until every row lies within its band. It is cut in the middle too, which
    bounds the rounds and lets the legs follow a curve.
    """
    turns, kept = begins | np.roll(begins, -1), np.zeros(len(places), bool)
    firsts, lasts = np.flatnonzero(begins), np.flatnonzero(np.roll(begins, -1))
    while (long := lasts - firsts > 1).any():
        firsts, lasts = firsts[long], lasts[long]
        middles, lengths = (firsts + lasts) // 2, lasts - firsts
        kept[middles] = True
        starts = lengths.cumsum() - lengths
        rows = np.arange(lengths.sum()) + (firsts - starts).repeat(lengths)
        legs = places[lasts] - places[firsts]
        # Turned so that each leg lies along x.
        turned = (places[rows] - places[firsts].repeat(lengths)) * np.exp(-1j * np.angle(legs)).repeat(
            lengths
        )
        spans = np.abs(legs)
        along = turned.real.clip(0, spans.repeat(lengths))
        # Pacing to and fro never leaves the leg, but it falls back from the farthest point reached.
        progress = along + (spans.cumsum() - spans).repeat(lengths)
        fallen = (np.maximum.accumulate(progress) - progress) / 2
        strays = (np.maximum(np.abs(turned.real - along), fallen) ** 2 + turned.imag**2) / bands[rows] ** 2
        worst = np.maximum.reduceat(strays, starts)
        hits = np.flatnonzero(strays == worst.repeat(lengths))
        farthest = rows[hits[hits.searchsorted(starts)]]
        turns[farthest[worst > 1]] = True
        cuts = np.sort(np.stack([firsts, middles, farthest, lasts])[:, worst > 1], axis=0)
        firsts, lasts = cuts[:-1].ravel(), cuts[1:].ravel()
    return turns, kept
