"""What sets off motion alarms, to be laid over any footage: weather and light.

A nuisance is made from (size, seconds, seed), and changes a float32 RGB picture in place.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from functools import partial

import cv2
import numpy as np

from wherewhat.synthetic.insects import Insects, arrivals, between, defocused

Nuisance = Callable[[np.ndarray, float], None]


class Rain:
    """Showers of slanting streaks, and drops that land on the lens, stay, and run down or dry."""

    def __init__(self, size: tuple[int, int], seconds: float, seed: int) -> None:
        self._size, self._seed = size, seed
        random, side = np.random.default_rng(seed), math.sqrt(size[0] * size[1])
        self._slant, self._phase = random.normal(0, 0.2), random.uniform(0, math.tau)
        self._drops = [
            (
                start,
                between(random, 4, 40),
                *random.uniform(0, size),
                between(random, 0.015, 0.07) * side,
                between(random, 0.02, 0.3) * side * (random.random() < 0.4),
                between(random, 3, 70),
            )
            for start in arrivals(random, seconds, 6.0)
        ]

    def __call__(self, picture: np.ndarray, seconds: float) -> None:
        self._streaks(picture, seconds)
        for start, stay, x, y, radius, speed, glint in self._drops:
            if 0 <= (age := seconds - start) < stay:
                run = max(age - 0.3 * stay, 0)
                place = x + 0.2 * radius * math.sin(2 * run), y + speed * (run + 0.3 * math.sin(3 * run))
                _drop(picture, *place, radius, glint, min((stay - age) / 3, 1))

    def _streaks(self, picture: np.ndarray, seconds: float) -> None:
        random, height = np.random.default_rng([self._seed, round(1000 * seconds)]), self._size[1]
        count = random.poisson(80 + 70 * math.sin(seconds / 7 + self._phase))
        nearness = random.random(count) ** 4
        tops = random.uniform((0, -0.1 * height), self._size, (count, 2))
        slants = self._slant + 0.15 * math.sin(seconds / 2) + random.normal(0, 0.04, count)
        ends = tops + (height * (0.04 + 0.25 * nearness))[:, None] * np.c_[slants, np.ones(count)]
        cover = np.zeros(picture.shape[:2], np.uint8)
        for (top, end), near in zip(np.stack([tops, ends], 1).astype(int).tolist(), nearness, strict=True):
            cv2.line(cover, top, end, (random.uniform(25, 120),), 1 + int(near**2 * height / 100))
        share = cv2.cvtColor(cv2.GaussianBlur(cover, (3, 3), 0), cv2.COLOR_GRAY2RGB)
        picture += cv2.multiply(235 - picture, share, scale=1 / 255, dtype=cv2.CV_32F)


def _drop(picture: np.ndarray, x: float, y: float, radius: float, glint: float, wet: float) -> None:
    """A small lens of its own: it shows a wider view upside down and blurred, and catches light."""
    window, wide = (
        picture[max(int(y - r), 0) : max(int(y + r), 0), max(int(x - r), 0) : max(int(x + r), 0)]
        for r in (1.4 * radius, 3 * radius)
    )
    if window.size:
        view = defocused(cv2.resize(wide, window.shape[1::-1])[::-1, ::-1], 0.2 * radius) + glint
        rows, columns = np.indices(window.shape[:2], np.float32)
        away = np.hypot(columns + max(int(x - 1.4 * radius), 0) - x, rows + max(int(y - 1.4 * radius), 0) - y)
        window += 0.85 * wet * np.clip((1.25 - away / radius) / 0.5, 0, 1)[..., None] * (view - window)


class CloudShadows:
    """Shadows from a tenth of the picture wide to wider than it, which drift and take up to 60% of the light.

    The sky's blue stays in them, and the camera's exposure makes up for a part.
    """

    def __init__(self, size: tuple[int, int], seconds: float, seed: int) -> None:
        random = np.random.default_rng(seed)
        octaves = (
            cv2.resize(random.standard_normal((n, n), np.float32), (256, 256), interpolation=cv2.INTER_CUBIC)
            / n**0.7
            for n in (16, 32, 64)
        )
        sky = np.sum(list(octaves), 0)
        self._sky = sky / sky.std()
        self._size, self._zoom = size, between(random, 20, 50) / size[0]
        heading = random.uniform(0, math.tau)
        self._wind = between(random, 0.04, 0.25) * size[0] * np.array([math.cos(heading), math.sin(heading)])
        self._edge, self._depth = between(random, 0.2, 0.8), random.uniform(0.35, 0.6)

    def __call__(self, picture: np.ndarray, seconds: float) -> None:
        # The ground is seen at a slant, so shadows are flatter than they are wide.
        view = np.c_[np.diag([1, 1.8]), self._wind * seconds] * self._zoom
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        cloud = cv2.warpAffine(self._sky, view, self._size, flags=flags, borderMode=cv2.BORDER_REFLECT)
        shade = self._depth * np.clip((cloud - 0.3) / self._edge, 0, 1)
        exposure = float(1 - shade.mean()) ** -0.5
        picture *= cv2.merge([exposure * (1 - tint * shade) for tint in (1.05, 1.0, 0.9)])


class Lights:
    """Every 8 s or so one switches: the main light, one of four lamps, or the camera's infrared.

    Lamps throw pools, soft or as crisp as the light from a door, and some flicker as they start.
    The exposure takes a second to follow.
    """

    def __init__(self, size: tuple[int, int], seconds: float, seed: int) -> None:
        random = np.random.default_rng(seed)
        self._lamps = [1 - random.uniform(0.5, 0.8) * _pool(random, size, 1.2, 1.5)]
        for _ in range(4):
            pool = _pool(random, size, between(random, 0.08, 0.4), between(random, 0.05, 1.5))
            self._lamps.append(
                1 + between(random, 0.5, 2) * pool * np.array([1, 0.9, random.uniform(0.5, 1)], np.float32)
            )
        self._beam = 0.35 + _pool(random, size, 0.5, 1.8)
        self._switches: list[tuple[float, int]] = []
        for moment in arrivals(random, seconds, 8.0):
            lamp, flickers = int(random.integers(len(self._lamps) + 1)), 1 + 2 * (random.random() < 0.25)
            self._switches += [(moment + 0.2 * n, lamp) for n in range(flickers)]
        self._exposure, self._seconds = 1.0, 0.0

    def __call__(self, picture: np.ndarray, seconds: float) -> None:
        switched = [lamp for moment, lamp in self._switches if moment <= seconds]
        usual = cv2.mean(picture)[1]
        if switched.count(len(self._lamps)) % 2:
            # In infrared there is no colour, and leaves and cloth are pale whatever their dye.
            picture[:] = cv2.transform(picture, np.array([[0.2, 1.1, -0.5, 25]] * 3)) * self._beam
        for number, lamp in enumerate(self._lamps):
            if switched.count(number) % 2:
                picture *= lamp
        wanted = (usual / max(cv2.mean(picture)[1], 1)) ** 0.6
        self._exposure += min(seconds - self._seconds, 1) * (wanted - self._exposure)
        self._seconds = seconds
        picture *= self._exposure


def _pool(random: np.random.Generator, size: tuple[int, int], reach: float, softness: float) -> np.ndarray:
    """(h, w, 3): 1 in an ellipse or a slanted box of about `reach` pictures, and 0 outside."""
    rows, columns = np.indices(size[::-1]) / math.sqrt(size[0] * size[1])
    down, across = rows - random.uniform(0, rows.max()), columns - random.uniform(0, columns.max())
    axes = np.stack([across + random.normal(0, 0.5) * down, between(random, 0.7, 2) * down])
    away = np.linalg.norm(axes, random.choice([2, 8]), axis=0) / reach
    return np.dstack([np.clip(0.5 + (1 - away) / softness, 0, 1).astype(np.float32)] * 3)


NUISANCES: dict[str, Callable[[tuple[int, int], float, int], Nuisance]] = {
    "insects at night": Insects,
    "insects by day": partial(Insects, night=False),
    "rain": Rain,
    "cloud shadows": CloudShadows,
    "light switches": Lights,
}


def troubled(pictures: Iterable[np.ndarray], fps: float, nuisance: Nuisance) -> Iterator[np.ndarray]:
    """The uint8 RGB `pictures` of a recording, with the nuisance over them."""
    for index, picture in enumerate(pictures):
        light = picture.astype(np.float32)
        nuisance(light, index / fps)
        yield cv2.convertScaleAbs(np.maximum(light, 0, out=light))
