"""How a track is drawn, the same in the report and in the overlay video."""

import colorsys

import cv2
import numpy as np

_SUBPIXEL_BITS = 3
_GOLDEN_TURN = 0.381966  # Keeps the hues of tracks with nearby numbers far apart.


def track_colour(track: int) -> tuple[int, int, int]:
    """RGB, bright enough to carry black text."""
    red, green, blue = colorsys.hls_to_rgb((0.13 + track * _GOLDEN_TURN) % 1, 0.68, 1.0)
    return round(255 * red), round(255 * green), round(255 * blue)


def draw_path(picture: np.ndarray, points: np.ndarray, track: int, thickness: int) -> None:
    """Join pixels (n, 2) in the track's colour."""
    fixed = (points * 2**_SUBPIXEL_BITS).astype(np.int32)
    cv2.polylines(picture, [fixed], False, track_colour(track), thickness, cv2.LINE_AA, _SUBPIXEL_BITS)


def draw_box(picture: np.ndarray, xyxy: np.ndarray, track: int, thickness: int) -> None:
    """Outline a box in the track's colour, with its number if it has one."""
    left, top, right, bottom = (round(side) for side in xyxy.tolist())
    colour = track_colour(track)
    cv2.rectangle(picture, (left, top), (right - 1, bottom - 1), colour, thickness)
    if track < 0:
        return
    font, scale, margin = cv2.FONT_HERSHEY_SIMPLEX, 0.21 * thickness, 1 + thickness
    (width, height), _ = cv2.getTextSize(str(track), font, scale, 1)
    width, height = width + 2 * margin, height + 2 * margin
    x, y = max(min(left, picture.shape[1] - width), 0), max(top, height)
    cv2.rectangle(picture, (x, y - height), (x + width, y), colour, cv2.FILLED)
    cv2.putText(picture, str(track), (x + margin, y - margin), font, scale, (0, 0, 0), 1, cv2.LINE_AA)
