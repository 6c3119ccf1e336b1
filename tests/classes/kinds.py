"""Made-up tracks of known kinds, on ground that recedes towards the top of the picture."""

import cv2
import numpy as np

from wherewhat.boxes import Boxes, Track
from wherewhat.classes import traits_of
from wherewhat.video import jpeg

SIZE = (640, 360)
# Width and height at the bottom of the picture, and heights a second.
KINDS = {"person": (24, 64, 0.8), "car": (110, 60, 3), "lorry": (280, 160, 1.2), "speck": (10, 10, 25)}


def track_of(kind, random, rows=(130, 350)):
    """In any colour, lane and direction."""
    width, height, pace = np.array(KINDS[kind]) * random.uniform(0.92, 1.08, 3)
    seconds, way = np.arange(12) / 10, random.choice([-1, 1])
    y = random.uniform(*rows) - 30 * seconds
    scale = y / SIZE[1]
    x = SIZE[0] / 2 + way * pace * height * scale * (seconds - 0.6)
    xyxy = np.stack([x - width * scale / 2, y - height * scale, x + width * scale / 2, y], 1)
    picture = np.full((round(height) + 8, round(width) + 8, 3), 128, np.uint8)
    colour = (random.choice([20, 235]) + random.integers(-20, 20, 3)).tolist()
    cv2.rectangle(picture, (4, 4), (round(width) + 3, round(height) + 3), colour, -1)
    return Track(Boxes(xyxy, 0.9, np.arange(12), seconds), np.zeros(2), jpeg(picture))


def traits_for(kinds, seed=0):
    random = np.random.default_rng(seed)
    return traits_from([track_of(kind, random) for kind in kinds])


def traits_from(tracks):
    return np.array([traits_of([track.boxes], track.thumbnail, SIZE) for track in tracks])
