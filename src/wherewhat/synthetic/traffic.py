"""A ready-made street: who passes, when and how."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import cycle

import numpy as np

from wherewhat.synthetic.actors import Car, Walker
from wherewhat.synthetic.backdrop import KERB, ZEBRA
from wherewhat.synthetic.figure import TOPS, Clothes
from wherewhat.synthetic.route import Route
from wherewhat.synthetic.scene import Scene
from wherewhat.synthetic.skeleton import Build

_PAINTS = [(186, 40, 40), (44, 104, 186), (232, 232, 228), (232, 176, 40), (40, 122, 104), (46, 50, 60)]
_NEAR, _FAR = -KERB - 1, KERB + 1


def street(seconds: float = 30, size: tuple[int, int] = (640, 360), fps: float = 15, seed: int = 0) -> Scene:
    """A street with cars and walkers who pass each other. The first actor waits 6 s, then crosses."""
    rng = np.random.default_rng(seed)
    routes = [_crossing_route(), *_pavement_routes(seconds, rng)]
    # Tops go in turn, since chance often dresses neighbours alike.
    walkers = [
        Walker(route, Build.random(rng), replace(Clothes.random(rng), top=top))
        for route, top in zip(routes, cycle(TOPS))
    ]
    return Scene([*walkers, *_cars(seconds, routes[0], rng)], seconds, size, fps, seed)


def _crossing_route() -> Route:
    kerb = (ZEBRA, _NEAR + 0.4)
    return Route(
        [(0, -8, _NEAR + 0.4), (7, *kerb), (13, *kerb), (18.5, ZEBRA, _FAR - 0.4), (31, 20, _FAR - 0.4)]
    )


def _pavement_routes(seconds: float, rng: np.random.Generator) -> Iterator[Route]:
    """A stream of walkers each way on each pavement, some of them already in view at the start."""
    for y, direction in ((_NEAR - 0.4, -1), (_NEAR - 1.3, 1), (_FAR + 0.4, 1), (_FAR + 1.3, -1)):
        start = rng.uniform(-8, 0)
        while start < seconds:
            yield _passage(start, y + rng.uniform(-0.15, 0.15), direction * rng.uniform(1.2, 1.6), margin=1)
            start += rng.uniform(10, 18)


def _cars(seconds: float, crosser: Route, rng: np.random.Generator) -> Iterator[Car]:
    start, direction = rng.uniform(0, 1), 1
    paints = rng.permutation(len(_PAINTS))
    while start < seconds:
        route = _passage(start, -direction * KERB / 2, direction * rng.uniform(5, 6.5), margin=4)
        times = np.linspace(route.start, route.end, 50)
        if (np.abs(route.place(times) - crosser.place(times)) > (4, 1.6)).any(axis=1).all():
            yield Car(route, _PAINTS[paints[0]], rng.uniform(3.8, 4.5))
            paints, direction = np.roll(paints, 1), -direction
            start += rng.uniform(2.5, 4.5)
        start += 1


def _passage(start: float, y: float, velocity: float, margin: float) -> Route:
    """Along the street, from `margin` metres outside one edge of the picture to outside the other."""
    left, right = -8.9 - 0.2 * y - margin, 12.2 + 1.0 * y + margin
    first, last = (left, right) if velocity > 0 else (right, left)
    return Route([(start, first, y), (start + (last - first) / velocity, last, y)])
