"""Telling an object from a nuisance by the whole of its track, against the habits of the scene's objects."""

import numpy as np

from wherewhat.boxes import Boxes, Track, areas, centres, touches_border
from wherewhat.motion.traits import BULK, CRISPNESS, DETAIL, FOCUS, GLOW, STRENGTH, TRAITS, TRANSPARENCY
from wherewhat.tracking.finishing import LEAST_TRAVEL, travel

SUPPORT, SIZE, CLUTTER, HABITS = range(TRAITS, TRAITS + 4)
"""The signs of a box are its traits; how sure the detector is of its shape; the log of its side over the
least that is usual at its place; how many tracks start in its frame; and from there on the scene's habits,
which are traits and then a pace."""

MODEST = {FOCUS: -0.15, CRISPNESS: -0.35, DETAIL: 0.0}
"""What a plain, dull object in focus has. No more is asked, however glossy the usual one is."""
WALKING_PACE = 0.7
"""In sizes a second. Even where everyone stands about, nothing this slow is in haste."""
_STRIDE_SECONDS = 0.2


def signs_of(
    traits: np.ndarray, support: np.ndarray, size: np.ndarray, clutter: int, habits: np.ndarray
) -> np.ndarray:
    return np.c_[traits, support, size, np.tile([clutter, *habits], (len(traits), 1))]


def pace(boxes: Boxes) -> float:
    """The median speed of one track, in its own sizes a second."""
    seconds = np.ptp(boxes.seconds)
    if not seconds:
        return 0.0
    offsets, stride = np.linspace(0, seconds, int(seconds / _STRIDE_SECONDS) + 2, retstep=True)
    moments = boxes.seconds[0] + offsets
    steps = (np.diff(np.interp(moments, boxes.seconds, axis)) for axis in centres(boxes.xyxy).T)
    return float(np.median(np.hypot(*steps)) / stride / np.sqrt(areas(boxes.xyxy).mean() + 1))


def doubts(track: Track, size: tuple[int, int]) -> dict[str, float]:
    """What speaks against a track in a picture of `size`, or for it if negative. A sum of 1 rejects it.

    Only being well out of focus, transparent or very fast is enough alone, since real objects are also
    pale, small or unlike anything learned.
    """
    if not len(track.signs):
        return {}
    boxes, signs = track.boxes, track.signs.tolist()
    *usual, usual_pace = signs[HABITS:]
    less = [min(habit, MODEST.get(trait, habit)) - signs[trait] for trait, habit in enumerate(usual)]
    seen = len(boxes) / (boxes.frame[-1] - boxes.frame[0] + 1)
    fitful = _beyond(1 - seen, 0.3, 0.9)
    lasted = min(_beyond(seen * np.ptp(boxes.seconds), 2, 10), 1)
    speed = np.log((pace(boxes) + 1e-3) / max(usual_pace, WALKING_PACE))
    ends_inside = int((~touches_border(boxes.xyxy[[0, -1]], size, 2)).sum())
    moved = min(_beyond(travel(boxes.xyxy), LEAST_TRAVEL, 2), 1)
    # Where objects are pale themselves, as in a thermal picture, a known shape that lasts may be so too.
    glow = 0.35 - 0.2 * usual[GLOW] * signs[SUPPORT] * lasted
    return {
        "blurred": _beyond(less[FOCUS], 0.1, 0.5) + _beyond(less[CRISPNESS], 0.2, 1.8),
        "transparent": _beyond(signs[TRANSPARENCY], 0.12, 0.37),
        "plain": float(np.interp(signs[DETAIL], (-0.1, 0.3), (0.2, -0.5))) + _beyond(less[DETAIL], 0.9, 1.9),
        "glowing": signs[GLOW] * (glow + _beyond(-less[STRENGTH], 0.7, 2.7)),
        "faint": _beyond(less[STRENGTH], 0.4, 1.2),
        "wispy": _beyond(less[BULK], 0.3, 1.1),
        "small": min(_beyond(-signs[SIZE], 0.4, 1.3), 0.6),
        "unknown": 0.3 * (1 - signs[SUPPORT]),
        # Where new boxes spring up all over, as in rain, some line up by chance.
        "cluttered": (1 - signs[SUPPORT]) * min(_beyond(signs[CLUTTER], 1, 6), 0.8),
        "hasty": _beyond(speed, 0.7, 2.3),
        "fitful": fitful,
        # On water no texture shows through light or shade, but they are flat, and only brighten or waver.
        "patch": _beyond(less[DETAIL], 0.3, 0.8) * min(max(signs[GLOW], 3 * fitful), 1),
        "from nowhere": 0.1 * ends_inside,
        "typical": -0.5 * moved * (not ends_inside and abs(speed) < 0.3) * _beyond(signs[SUPPORT], 0.9, 1),
        "idle": 0.3 * (1 - moved),
        "lasting": -0.3 * moved * lasted,
    }


def doubt(track: Track, size: tuple[int, int]) -> float:
    return sum(doubts(track, size).values())


def _beyond(value: float, usual: float, decisive: float) -> float:
    """0 up to `usual`, and from there rising through 1 at `decisive`."""
    return max(float(value - usual) / (decisive - usual), 0.0)
