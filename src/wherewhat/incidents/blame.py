"""Whether a change is a thing that someone left or took, and not that someone at rest.

The rules are written for leaving. Taking is the same with time running backwards.
"""

from dataclasses import dataclass

import numpy as np

from wherewhat.boxes import areas, centres, from_centres, overlaps, shared_areas, sizes

ALONE_SECONDS = 3.0
"""A thing must be seen this long outside every track's box, or it may be part of one."""
SLACK_SECONDS = 3.0
REACH = 0.25
"""A track touches what lies within this share of its size from its box."""
SHARES = 0.005, 0.6
"""The least and the most that a thing's box can be of its carrier's."""
SAME_BOX = 0.35
ITSELF_SHARE = 0.35
"""A track that comes to rest on a thing of this share of its own box is that thing, like a car that parks."""
CONTACT_SECONDS = 0.7
BYSTANDING = 0.05
"""Time beside the thing counts this much, against time with it in the box."""
_GRID_POINTS, _SIZE_ROWS = 600, 6


@dataclass
class Passage:
    """A track's boxes, thinned, in order of time."""

    seconds: np.ndarray
    xyxy: np.ndarray

    def backwards(self) -> "Passage":
        return Passage(-self.seconds[::-1], self.xyxy[::-1])

    def touches(self, thing: np.ndarray) -> np.ndarray:
        size = sizes(self.xyxy) + 2 * REACH * np.sqrt(areas(self.xyxy))[:, None]
        return shared_areas(from_centres(centres(self.xyxy), size), thing) > 0

    def own_size(self, touching: np.ndarray, seconds: float) -> np.ndarray:
        """Width and height near this moment, if possible from where the thing is not in the box too."""
        nearest = np.lexsort((np.abs(self.seconds - seconds), touching))
        return np.median(sizes(self.xyxy[nearest[: np.clip((~touching).sum(), 1, _SIZE_ROWS)]]), 0)


def who_left(
    thing: np.ndarray, earliest: float, latest: float, until: float, passages: dict[int, Passage]
) -> tuple[int, float] | None:
    """The track that left the box `thing` between `earliest` and `latest`, and when. It lay there `until`."""
    times = np.linspace(latest, max(until, latest), _GRID_POINTS)
    alone, suspects = np.ones(len(times), bool), []
    for number, passage in passages.items():
        seconds, touching = passage.seconds, passage.touches(thing)
        own = passage.own_size(touching, earliest)
        share, fits = areas(thing) / own.prod(), overlaps(passage.xyxy, thing[None])[:, 0] > SAME_BOX
        stays = np.interp(times, seconds, fits, 0, fits[-3:].any()).mean() > 0.5
        if stays and share > ITSELF_SHARE and not touching.all():
            return None
        # A box that merely follows the thing is no company for it.
        held = shared_areas(passage.xyxy, thing) / areas(thing)
        alone &= np.interp(times, seconds, (held > 0.5) & ~fits, 0, 0) < 0.5
        near = touching & (seconds >= earliest - SLACK_SECONDS) & (seconds <= latest + SLACK_SECONDS)
        then = seconds[near]
        carries = SHARES[0] <= share <= SHARES[1] and sizes(thing).max() <= own.max()
        lingers = len(then) > 0 and np.ptp(then) >= CONTACT_SECONDS
        if carries and lingers and not touching[seconds > then[0]].all():
            suspects.append(((held[near] + BYSTANDING).sum(), number, float(np.median(then))))
    if not suspects or alone.mean() * np.ptp(times) < ALONE_SECONDS:
        return None
    _, number, when = max(suspects)
    return number, float(np.clip(when, earliest, latest))
