"""Bodies made of convex parts, and how they are drawn."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from wherewhat.synthetic.camera import Camera

Colour = tuple[int, int, int]
Ball = Sequence[float]
"""x, y, z and radius in metres."""
Part = tuple[Sequence[Ball], Colour]

SUN = np.array([-0.45, -0.35, 0.82])
"""Unit vector towards the sun."""
FINENESS = 2
"""Pictures are drawn this many times too large and then shrunk, which smooths their edges."""

_ANGLES = np.linspace(0, 2 * np.pi, 12, endpoint=False)
CIRCLE = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])
_SUBPIXEL_BITS = 4


@dataclass(frozen=True)
class Body:
    """Parts in the order of painting, each the convex hull of some balls.

    Two balls make a limb, and balls of radius 0 make a flat face.
    """

    balls: np.ndarray
    parts: list[tuple[slice, Colour]]

    @classmethod
    def of(cls, parts: Iterable[Part]) -> "Body":
        balls: list[Ball] = []
        spans = []
        for own, colour in parts:
            spans.append((slice(len(balls), len(balls) + len(own)), colour))
            balls.extend(own)
        return cls(np.array(balls, float), spans)

    def placed(self, place: np.ndarray, heading: float) -> "Body":
        """Turn about z, then move along the ground."""
        balls = self.balls.copy()
        balls[:, :2] = turned(balls[:, :2], heading) + place
        return Body(balls, self.parts)


def turned(points: np.ndarray, angle: float) -> np.ndarray:
    """Ground points (..., 2), turned from x towards y."""
    cos, sin = np.cos(angle), np.sin(angle)
    return points @ np.array([[cos, sin], [-sin, cos]])


def shaded(colour: Colour, light: float) -> Colour:
    red, green, blue = (min(255, round(channel * light)) for channel in colour)
    return red, green, blue


def bounds(body: Body, camera: Camera) -> np.ndarray:
    """Left, top, right and bottom in pixels, which may lie outside the picture."""
    rims = _rims(body, camera)
    return np.concatenate([rims.min(axis=(0, 1)), rims.max(axis=(0, 1))])


def paint(picture: np.ndarray, bodies: Sequence[Body], camera: Camera) -> np.ndarray:
    """A copy of an RGB picture with the bodies on it, later ones in front, and their shadows."""
    width, height = camera.size
    shadows = np.zeros((height, width), np.uint8)
    layer = np.zeros((height * FINENESS, width * FINENESS, 4), np.uint8)
    for body in bodies:
        _draw_shadow(shadows, body, camera)
        _draw_body(layer, body, camera)
    soft = cv2.GaussianBlur(shadows, (0, 0), width / 500)
    shrunk = cv2.resize(layer, camera.size, interpolation=cv2.INTER_AREA)
    showing = cv2.multiply(255 - soft, 255 - shrunk[..., 3], scale=1 / 255)
    behind = cv2.multiply(picture, cv2.cvtColor(showing, cv2.COLOR_GRAY2RGB), scale=1 / 255)
    return cv2.add(behind, cv2.cvtColor(shrunk, cv2.COLOR_RGBA2RGB))


def _draw_body(layer: np.ndarray, body: Body, camera: Camera) -> None:
    rims = _rims(body, camera)
    # A smaller, lighter copy towards the top left makes a limb look round.
    lit = 0.62 * rims + 0.38 * rims[:, [8]]
    rims, lit = _fixed_point(rims * FINENESS), _fixed_point(lit * FINENESS)
    for span, colour in body.parts:
        if body.balls[span.start, 3]:
            _fill(layer, rims[span], (*shaded(colour, 0.72), 255))
        _fill(layer, lit[span], (*colour, 255))


def _draw_shadow(shadows: np.ndarray, body: Body, camera: Camera) -> None:
    centres = body.balls[:, :3] - body.balls[:, 2:3] / SUN[2] * SUN
    rims = centres[:, None] + body.balls[:, 3, None, None] * np.pad(CIRCLE, ((0, 0), (0, 1)))
    outline = _fixed_point(camera.project(rims)[0])
    for span, _ in body.parts:
        _fill(shadows, outline[span], (85,))


def _rims(body: Body, camera: Camera) -> np.ndarray:
    """Pixels (balls, 12, 2) around each ball."""
    centres, scale = camera.project(body.balls[:, :3])
    return centres[:, None] + (body.balls[:, 3:] * scale)[:, None] * CIRCLE


def _fixed_point(pixels: np.ndarray) -> np.ndarray:
    # OpenCV puts whole numbers at the centres of pixels, and boxes put them at the corners.
    return ((pixels - 0.5) * 2**_SUBPIXEL_BITS).round().astype(np.int32)


def _fill(canvas: np.ndarray, points: np.ndarray, colour: tuple[int, ...]) -> None:
    cv2.fillConvexPoly(canvas, cv2.convexHull(points.reshape(-1, 2)), colour, cv2.LINE_8, _SUBPIXEL_BITS)
