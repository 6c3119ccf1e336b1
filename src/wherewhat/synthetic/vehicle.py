"""The shape of a car: x ahead, y to its left, z up, in metres."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from wherewhat.synthetic.solids import CIRCLE, Ball, Body, Colour, Part, shaded

# Side views, anticlockwise from the nose, as x (a fraction of the length) and z.
_HULL = [(0.49, 0.24), (0.5, 0.5), (0.485, 0.72), (0.4, 0.83), (0.23, 0.92), (-0.48, 0.92), (-0.5, 0.55)]
_HULL += [(-0.48, 0.24)]
_CABIN = [(0.24, 0.92), (0.08, 1.38), (-0.08, 1.44), (-0.29, 1.4), (-0.42, 0.92)]
_WINDOWS = [
    [(0.2, 0.96), (0.07, 1.32), (-0.075, 1.36), (-0.075, 0.96)],
    [(-0.1, 0.96), (-0.1, 1.36), (-0.265, 1.33), (-0.35, 0.96)],
]
_HALF_WIDTH = 0.86
_GLASS = (52, 70, 88)


def car(colour: Colour, length: float, eye: np.ndarray) -> Body:
    """The faces of a car that a viewer at `eye` (x, y, z) can see, in order of painting."""
    near = 1 if eye[1] > 0 else -1

    def section(outline: Sequence[tuple[float, float]], side: float) -> list[Ball]:
        """An outline at one side of the car, which leans inwards above the waist."""
        return [(x * length, side * (_HALF_WIDTH - 0.35 * max(z - 0.92, 0)), z, 0) for x, z in outline]

    def panels(outline: list[tuple[float, float]], glazed: bool) -> Iterator[Part]:
        for edge in pairwise(outline):
            (x, z), (next_x, next_z) = edge
            normal = np.array([next_z - z, 0, (x - next_x) * length])
            if normal @ (eye - (x * length, 0, z)) > 0:
                upness = normal[2] / np.linalg.norm(normal)
                yield section(edge, 1) + section(edge, -1), shaded(colour, 0.68 + 0.4 * upness**3)
                if glazed and upness < 0.9:
                    yield section(edge, 0.9) + section(edge, -0.9), shaded(_GLASS, 1.5)
        yield section(outline, near), shaded(colour, 0.9 if glazed else 0.8)

    def disc(x: float, radius: float, side: float, colour: Colour) -> Part:
        return section([(x + u / length, 0.32 + v) for u, v in CIRCLE * radius], side), colour

    parts = [disc(x, 0.32, -near, (24, 24, 26)) for x in (0.31, -0.29)]
    parts += [*panels(_HULL, glazed=False), *panels(_CABIN, glazed=True)]
    parts += [(section(window, near), _GLASS) for window in _WINDOWS]
    for x in (0.31, -0.29):
        parts += [disc(x, 0.32, near, (24, 24, 26)), disc(x, 0.18, near, (168, 172, 178))]
    for x, lamp in ((0.49, (255, 244, 208)), (-0.487, (190, 30, 30))):
        outline = [(x, 0.6), (x * 0.99, 0.73), (x * 0.9, 0.75), (x * 0.92, 0.64)]
        parts.append((section(outline, near), lamp))
    return Body.of(parts)
