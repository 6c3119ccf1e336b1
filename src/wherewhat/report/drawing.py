"""How a track is drawn, the same in the report, the overlay video and the clips."""

import colorsys
from functools import lru_cache

import cv2
import numpy as np

from wherewhat.video import Yuv, yuv_from_rgb

Colour = tuple[int, int, int]
WHITE, _BLACK = (255, 255, 255), (0, 0, 0)

_SUBPIXEL_BITS = 3
_LONGEST_TAG = 32
_GOLDEN_TURN = 0.381966  # Keeps the hues of tracks with nearby numbers far apart.


def track_colour(track: int) -> Colour:
    """RGB, bright enough to carry black text."""
    red, green, blue = colorsys.hls_to_rgb((0.13 + track * _GOLDEN_TURN) % 1, 0.68, 1.0)
    return round(255 * red), round(255 * green), round(255 * blue)


def draw_path(picture: np.ndarray | Yuv, points: np.ndarray, track: int, thickness: int) -> None:
    """Join pixels (n, 2) in the track's colour. An array is RGB."""
    draw_line(picture, points, track_colour(track), thickness)


def draw_line(picture: np.ndarray | Yuv, points: np.ndarray, colour: Colour, thickness: int) -> None:
    fixed = (points * 2**_SUBPIXEL_BITS).astype(np.int32)
    for layer, value, halved in _layers(picture, colour):
        cv2.polylines(
            layer, [fixed], False, value, max(1, thickness >> halved), cv2.LINE_AA, _SUBPIXEL_BITS + halved
        )


def draw_box(picture: Yuv, xyxy: np.ndarray, colour: Colour, tag: str, thickness: int) -> None:
    """Outline a box, with a tag above it unless that is empty."""
    left, top, right, bottom = (round(side) for side in xyxy.tolist())
    _rectangle(picture, (left, top, right - 1, bottom - 1), colour, thickness)
    if not tag:
        return
    tag = "".join(filter(str.isprintable, tag))[:_LONGEST_TAG]
    font, scale, margin = cv2.FONT_HERSHEY_SIMPLEX, 0.21 * thickness, 1 + thickness
    (width, height), _ = cv2.getTextSize(tag, font, scale, 1)
    width, height = width + 2 * margin, height + 2 * margin
    luma = picture.planes[0]
    x, y = max(min(left, luma.shape[1] - width), 0), max(top, height)
    _rectangle(picture, (x, y - height, x + width, y), colour, cv2.FILLED)
    cv2.putText(luma, tag, (x + margin, y - margin), font, scale, _in_yuv(_BLACK)[:1], 1, cv2.LINE_AA)


def _rectangle(picture: Yuv, corners: tuple[int, ...], colour: Colour, thickness: int) -> None:
    for layer, value, halved in _layers(picture, colour):
        left, top, right, bottom = (side >> halved for side in corners)
        cv2.rectangle(layer, (left, top), (right, bottom), value, thickness >> halved)


def _layers(picture: np.ndarray | Yuv, colour: Colour) -> list[tuple[np.ndarray, tuple[int, ...], int]]:
    """Each array to draw on, the colour's value in it, and 1 if it has half the size."""
    if isinstance(picture, np.ndarray):
        return [(picture, colour, 0)]
    return list(zip(picture.planes, zip(_in_yuv(colour)), (0, 1, 1), strict=True))


@lru_cache(1024)
def _in_yuv(colour: Colour) -> tuple[int, ...]:
    return tuple(int(plane[0, 0]) for plane in yuv_from_rgb(np.full((2, 2, 3), colour, np.uint8)).planes)
