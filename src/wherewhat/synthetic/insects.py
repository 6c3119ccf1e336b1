"""Things close to the lens: insects and dust, out of focus and smeared by their speed."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

_STEP_SECONDS = 0.02
_WING_BEATS = 45.0


@dataclass(frozen=True)
class Speck:
    """One passage. Lengths are in pixels.

    Attributes
    ----------
    path : (n, 2) its place every 0.02 s from `start`.
    length : of its body.
    defocus : the radius of the disc that a point of it becomes.
    radiance : its grey level if it were sharp. Beside a lamp that is far beyond white.
    """

    start: float
    path: np.ndarray
    length: float
    defocus: float
    radiance: float
    limbs: int

    def paint(self, picture: np.ndarray, seconds: float, shutter: float) -> None:
        step = (seconds - self.start) / _STEP_SECONDS
        if not 0 <= step < len(self.path) - 1:
            return
        moments = step + np.linspace(0, shutter / _STEP_SECONDS, 8)
        places = np.stack([np.interp(moments, np.arange(len(self.path)), axis) for axis in self.path.T], 1)
        reach = self.length + self.defocus + 3
        left, top = np.maximum(places.min(0) - reach, 0).astype(int)
        right, bottom = np.maximum(places.max(0) + reach, 0).astype(int)
        window = picture[top:bottom, left:right]
        if not window.size:
            return
        heading = math.atan2(*(self.path[int(step) + 1] - self.path[int(step)])[::-1])
        cover = np.zeros(window.shape[:2], np.float32)
        for moment, place in zip(moments * _STEP_SECONDS, places - (left, top), strict=True):
            cover += self._outline(cover.shape, place, heading, moment)
        cover = defocused(cover / (255 * len(places)), self.defocus)
        window += cover[..., None] * (self.radiance - window)

    def _outline(self, shape: tuple[int, ...], place: np.ndarray, heading: float, age: float) -> np.ndarray:
        """A body with two wings that beat, or with legs."""
        outline, middle = np.zeros(shape, np.uint8), (place * 16).astype(int).tolist()
        axes = round(8 * self.length), round(4 * self.length)
        cv2.ellipse(outline, middle, axes, math.degrees(heading), 0, 360, (255,), -1, cv2.LINE_AA, 4)
        for limb in range(self.limbs):
            angle = heading + math.tau * (limb + 0.5) / self.limbs + 0.3 * math.sin(_WING_BEATS * age + limb)
            tip = (place + 0.8 * self.length * np.array([math.cos(angle), math.sin(angle)])) * 16
            width = max(round(0.6 * self.length / self.limbs), 1)
            cv2.line(outline, middle, tip.astype(int).tolist(), (255,), width, cv2.LINE_AA, 4)
        return outline


def defocused(picture: np.ndarray, radius: float) -> np.ndarray:
    """Blurred by a disc, as a lens does. Unlike a Gaussian, that leaves a bright point a crisp rim."""
    span = np.arange(-math.ceil(radius), math.ceil(radius) + 1, dtype=np.float32)
    disc = np.clip(radius + 0.5 - np.hypot(span, span[:, None]), 0, 1)
    return cv2.filter2D(picture, -1, disc / disc.sum())


def arrivals(random: np.random.Generator, seconds: float, wait: float) -> Iterator[float]:
    """Moments up to `seconds`, at random but `wait` apart on average."""
    moment = random.exponential(wait)
    while moment < seconds:
        yield moment
        moment += random.exponential(wait)


def between(random: np.random.Generator, low: float, high: float) -> float:
    """A draw in which every octave is as likely."""
    return math.exp(random.uniform(math.log(low), math.log(high)))


class Insects:
    """About 15 a minute: most dart past, some hover, some crawl over the glass, and at night dust drifts.

    They shine in the camera's lamp at `night`, and are dark by day.
    """

    def __init__(self, size: tuple[int, int], seconds: float, seed: int, night: bool = True) -> None:
        random = np.random.default_rng(seed)
        self._shutter = 1 / 25 if night else 1 / 200
        self.specks = [_speck(random, size, start, night) for start in arrivals(random, seconds, 4.0)]

    def __call__(self, picture: np.ndarray, seconds: float) -> None:
        for speck in self.specks:
            speck.paint(picture, seconds, self._shutter)


# Ranges of: seconds it stays, speed in pictures a second, turning in radians a root second, then length
# and defocus in hundredths of the picture. Last, its limbs.
_HABITS = {
    "darts": ((1, 3), (0.3, 2.0), (0.3, 3), (0.8, 6), (0.3, 3), 2),
    "hovers": ((2, 10), (0.05, 0.4), (2, 6), (0.8, 5), (0.3, 2.5), 2),
    "crawls": ((5, 25), (0.02, 0.12), (0.4, 1.5), (4, 16), (2, 6), 6),
    "drifts": ((2, 8), (0.03, 0.25), (0.2, 0.8), (0.8, 1.5), (1.5, 5), 0),
}


def _speck(random: np.random.Generator, size: tuple[int, int], start: float, night: bool) -> Speck:
    habit = random.choice(list(_HABITS), p=[0.45, 0.25, 0.1, 0.2] if night else [0.55, 0.33, 0.12, 0])
    *ranges, limbs = _HABITS[habit]
    stay, speed, turning, length, defocus = (between(random, *each) for each in ranges)
    side, steps = math.sqrt(size[0] * size[1]), int(stay / _STEP_SECONDS)
    length, defocus = length * side / 100, defocus * side / 100
    # Half come in over the border. The others fly into the lamp's beam, or land.
    origin, heading = random.uniform(0, size), random.uniform(0, math.tau)
    if random.random() < 0.5:
        axis, far = random.integers(2, size=2)
        origin[axis], heading = far * size[axis], math.pi * (axis / 2 + far) + random.normal(0, 0.5)
    headings = heading + np.cumsum(random.normal(0, turning * _STEP_SECONDS**0.5, steps))
    pace = np.interp(np.arange(steps) * _STEP_SECONDS, np.arange(30), random.uniform(-0.5, 2, 30))
    strides = speed * side * _STEP_SECONDS * pace.clip(0 if habit == "crawls" else 0.6)
    path = origin + np.cumsum(strides[:, None] * np.c_[np.cos(headings), np.sin(headings)], 0)
    radiance = between(random, 200, 900) if night else random.uniform(10, 60)
    if habit == "drifts":
        radiance = between(random, 25, 110) * 8 * (defocus / length) ** 2
    return Speck(start, path, length, defocus, radiance, limbs)
