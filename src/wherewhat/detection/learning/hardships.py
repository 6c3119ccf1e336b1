"""What keeps a network from learning the few objects that it was shown by heart, or taking all for one."""

import cv2
import numpy as np

from wherewhat.boxes import centres, sizes

UNDISGUISED_SHARE = 0.3


def disguised(planes: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """A cut-out's (h, w, 3) planes in other clothes or paint, which differ from top to bottom."""
    if random.random() < UNDISGUISED_SHARE:
        return planes
    gains = np.exp(random.normal(0, (0.5, 0, 0), (3, 3))) * random.choice([-1, 1], 3) ** [0, 1, 1]
    offsets = random.normal(0, (18, 5, 5), (3, 3))
    bands = np.linspace(0, 1, len(planes)).searchsorted(random.uniform((0.12, 0.45), (0.25, 0.6)))
    band, middle = np.searchsorted(bands, np.arange(len(planes)), "right")[:, None], np.array([0, 128, 128])
    return np.clip((planes - middle) * gains[band] + middle + offsets[band], 0, 255).astype(np.uint8)


def stretched(box: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """The box of a larger, smaller, stouter or thinner object on the same spot."""
    size = np.maximum(sizes(box) * np.exp(random.normal(0, 0.12) + random.normal(0, (0.1, 0.03))), 2).round()
    corner = np.array([centres(box)[0] - size[0] / 2, box[3] - size[1]]).round()
    return np.concatenate([corner, corner + size])


def across_border(box: np.ndarray, size: tuple[int, int], random: np.random.Generator) -> np.ndarray:
    """The foot point of the box once it is moved onto the nearest border, or less often another."""
    centre, extent = centres(box), sizes(box)
    distances = np.concatenate([centre, size - centre]) / np.tile(extent, 2)
    edge = int((distances * np.exp(random.normal(0, 1, 4))).argmin())
    centre[edge % 2] = (0, 0, *size)[edge] + random.uniform(-0.35, 0.35) * extent[edge % 2]
    return centre + extent * [0, 0.5]


def add_clutter(canvas: np.ndarray, beside: np.ndarray, random: np.random.Generator) -> None:
    """Put a piece of the scene from elsewhere near the box `beside`, as an opened door or a bin would be."""
    size = np.sqrt(sizes(beside).prod()) * np.exp(random.normal(0.1, 0.45) + random.normal(0, 0.3, 2))
    limit = np.array(canvas.shape[:0:-1])
    width, height = size = np.clip(size, 3, limit // 2).astype(int)
    left, top = np.clip(centres(beside) + random.normal(0, 1.2, 2) * size - size / 2, 0, limit - size).astype(
        int
    )
    # Of a few pieces the busiest, since plain ground on plain ground would not show.
    pieces = [
        canvas[:, y : y + height, x : x + width] for x, y in random.integers(limit - size + 1, size=(3, 2))
    ]
    piece = max(pieces, key=lambda each: each[0].std()).copy()
    piece[0] = np.clip(piece[0] * np.exp(random.normal(-0.2, 0.5)), 0, 255)
    outline = cv2.resize(random.random((3, 3)), (width, height), interpolation=cv2.INTER_CUBIC)
    np.copyto(
        canvas[:, top : top + height, left : left + width], piece, where=outline > random.uniform(0, 0.4)
    )


def shade(canvas: np.ndarray, random: np.random.Generator) -> None:
    """Darken some parts and brighten others, with soft edges, as clouds and lamps do."""
    field = cv2.resize(
        random.normal(0, 0.18, (4, 5)).astype(np.float32), canvas.shape[:0:-1], interpolation=cv2.INTER_CUBIC
    )
    canvas[0] = np.clip(canvas[0] * (1 + field), 0, 255)
