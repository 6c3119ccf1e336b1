"""The empty street: a road between two pavements, and a row of shops behind it."""

from functools import lru_cache

import cv2
import numpy as np

from wherewhat.synthetic.camera import Camera
from wherewhat.synthetic.solids import FINENESS, Body, Colour, paint, shaded

KERB = 3.2
"""The road lies between y = -KERB and KERB."""
WALL = 7.5
"""The y of the shop fronts."""
ZEBRA = 2.0
"""The x of the middle of the crossing."""

_LEFT, _WIDTH = -18, 48
_PIXELS_PER_METRE = 40
_WALLS = [(176, 104, 82), (222, 204, 170), (142, 160, 164), (198, 160, 116), (160, 92, 78), (214, 208, 196)]
_SIGNS = [(40, 86, 78), (128, 44, 48), (40, 60, 98), (58, 56, 58)]
_SHOPS = ["BAKERY", "BOOKS", "CAFE", "CYCLES", "FLOWERS", "GROCER", "TAILOR", "MUSIC"]


def street_camera(size: tuple[int, int]) -> Camera:
    """The view from a pole on the near side."""
    return Camera(size, position=(-5, -15.5, 7.5), target=(0, 0, 0.45), focal=0.98)


@lru_cache(maxsize=4)
def backdrop(size: tuple[int, int], seed: int) -> np.ndarray:
    """The empty street as `street_camera` sees it: RGB, read-only."""
    rng = np.random.default_rng(seed)
    camera, fine = street_camera(size), street_camera((size[0] * FINENESS, size[1] * FINENESS))
    ground = _ground(rng).seen(fine, (_LEFT, WALL, 0), down=(0, -1, 0))
    shops = _shops(rng).seen(fine, (_LEFT, WALL, 8), down=(0, 0, -1))
    (x, next_x), (y, next_y) = fine.project(np.array([(0, WALL, 0), (1, WALL, 0)]))[0].T
    rows, columns = np.ogrid[: fine.size[1], : fine.size[0]]
    above = rows < y + (columns - x) * (next_y - y) / (next_x - x)
    picture = cv2.resize(np.where(above[..., None], shops, ground), size, interpolation=cv2.INTER_AREA)
    picture = paint(picture, [_shrub(x, rng) for x in range(_LEFT, _LEFT + _WIDTH, 6)], camera)
    picture.flags.writeable = False
    return picture


class _Sheet:
    """A flat texture, drawn on in metres: the world's x across, and `top` less its y or z down."""

    def __init__(self, top: float, height: int, colour: Colour) -> None:
        self._top = top
        self.pixels: np.ndarray = np.zeros(
            (height * _PIXELS_PER_METRE, _WIDTH * _PIXELS_PER_METRE, 3), np.uint8
        )
        self.rectangle(_LEFT, top - height, _WIDTH, height, colour)

    def rectangle(self, left: float, low: float, width: float, height: float, colour: Colour) -> None:
        cv2.rectangle(self.pixels, self._at(left, low), self._at(left + width, low + height), colour, -1)

    def tiles(
        self,
        area: tuple[float, float, float, float],
        tile: tuple[float, float],
        colour: Colour,
        rng: np.random.Generator,
    ) -> None:
        """Fill a rectangle with slabs or bricks, every other row shifted by half of one."""
        left, low, width, height = area
        self.rectangle(*area, shaded(colour, 0.84))
        for row, y in enumerate(np.arange(low, low + height - 1e-6, tile[1]).tolist()):
            for x in np.arange(left - row % 2 * tile[0] / 2, left + width, tile[0]).tolist():
                start, top = max(x, left), min(y + tile[1], low + height)
                self.rectangle(
                    start, y, x + tile[0] - start - 0.05, top - y - 0.05, shaded(colour, rng.normal(1, 0.025))
                )

    def text(self, words: str, left: float, low: float) -> None:
        font = cv2.FONT_HERSHEY_DUPLEX
        cv2.putText(self.pixels, words, self._at(left, low), font, 0.7, (240, 232, 210), 2, cv2.LINE_AA)

    def weather(self, rng: np.random.Generator) -> "_Sheet":
        """Add stains and grain, so that no part is flat."""
        height, width = self.pixels.shape[:2]
        light = np.ones((height, width), np.float32)
        for cell, strength in ((120, 0.025), (20, 0.012), (2, 0.035)):
            blotches = strength * rng.standard_normal((height // cell, width // cell), np.float32)
            light += cv2.resize(blotches, (width, height), interpolation=cv2.INTER_CUBIC)
        self.pixels = cv2.multiply(self.pixels, cv2.cvtColor(light, cv2.COLOR_GRAY2RGB), dtype=cv2.CV_8U)
        return self

    def seen(self, camera: Camera, corner: tuple[float, ...], down: tuple[float, ...]) -> np.ndarray:
        """The camera's picture of the sheet hung from its top left corner, and mirrored without end."""
        step = 1 / _PIXELS_PER_METRE
        warp = camera.homography(corner, (step, 0, 0), np.multiply(down, step))
        return cv2.warpPerspective(self.pixels, warp, camera.size, borderMode=cv2.BORDER_REFLECT)

    def _at(self, x: float, y: float) -> tuple[int, int]:
        return round((x - _LEFT) * _PIXELS_PER_METRE), round((self._top - y) * _PIXELS_PER_METRE)


def _ground(rng: np.random.Generator) -> _Sheet:
    sheet, white = _Sheet(WALL, 20, (104, 106, 112)), (222, 220, 212)
    for low, height in ((KERB, WALL - KERB), (WALL - 20, 20 - WALL - KERB)):
        sheet.tiles((_LEFT, low, _WIDTH, height), (0.9, 0.6), (192, 184, 170), rng)
    for low in (KERB, -KERB - 0.25):
        sheet.tiles((_LEFT, low, _WIDTH, 0.25), (1.2, 0.3), (206, 204, 200), rng)
    sheet.rectangle(_LEFT, KERB - 0.22, _WIDTH, 0.22, (78, 78, 82))
    sheet.rectangle(_LEFT, WALL - 0.15, _WIDTH, 0.15, (138, 132, 124))
    for x in range(_LEFT, _LEFT + _WIDTH, 3):
        if abs(x + 0.75 - ZEBRA) > 3:
            sheet.rectangle(x, -0.06, 1.5, 0.12, white)
    for y in np.linspace(-KERB + 0.3, KERB - 0.95, 6):
        sheet.rectangle(ZEBRA - 1.4, y, 2.8, 0.5, white)
    return sheet.weather(rng)


def _shops(rng: np.random.Generator) -> _Sheet:
    sheet, trim = _Sheet(8, 8, _WALLS[0]), (232, 228, 218)
    for index, name in enumerate(rng.permutation(_SHOPS)):
        x, sign = _LEFT + 6 * index, _SIGNS[rng.integers(len(_SIGNS))]
        sheet.tiles((x, 0, 6, 8), (0.5, 0.25), _WALLS[index % len(_WALLS)], rng)
        sheet.rectangle(x + 0.6, 0, 4.8, 3.1, sign)
        sheet.text(name, x + 0.9, 2.55)
        for left, low, width in ((0.8, 0.6, 1.5), (2.45, 0.6, 1.5), (4.25, 0.15, 0.9)):
            for y in np.arange(low, 2.2, 0.05).tolist():
                sheet.rectangle(x + left, y, width, 0.05, shaded((104, 130, 146), 0.6 + 0.3 * y))
        for left in (0.7, 2.45, 4.2):
            for low in (3.7, 6):
                sheet.rectangle(x + left, low, 1.1, 1.5, trim)
                for pane in (0.1, 0.6):
                    sheet.rectangle(x + left + pane, low + 0.12, 0.4, 1.28, (74, 96, 116))
    return sheet.weather(rng)


def _shrub(x: float, rng: np.random.Generator) -> Body:
    y = WALL - 0.7
    pot = ([(x, y, 0.2, 0.22), (x, y, 0.5, 0.3)], (150, 96, 70))
    leaves = rng.normal(0, 0.5, (50, 3)).clip(-0.8, 0.8) * (0.34, 0.2, 0.5) + (x, y, 1.1)
    greens = [([(*leaf, 0.16)], shaded((84, 132, 66), rng.uniform(0.7, 1.2))) for leaf in leaves]
    return Body.of([pot, *greens])
