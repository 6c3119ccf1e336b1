"""Finding out from the video whether the scene has hard cast shadows, and how dark they are."""

import cv2
import numpy as np

from wherewhat.motion.cues import BLACK, SOFT_RATIOS

LEAST_TRANSPARENCY = 0.14
"""Over all darkened pixels. Scenes with long shadows give 0.19 and more, others 0.10 and less."""
TAIL = 0.7
"""The darkest shadow's ratio, as a share of the typical one's."""
_BINS = 20
_DARKEST = 0.2
_CLEAR_TEXTURE = 0.02


def darkest_shadow(lumas: np.ndarray, background: np.ndarray, darkened: list[np.ndarray]) -> float:
    """The brightness ratio of the darkest cast shadows in `lumas` (n, h, w), or 1 if all are soft.

    A shadow lets the ground's texture through and a dark coat does not. One pixel cannot show
    that, but all the `darkened` pixels of one ratio can: their gradients agree with the ground's.
    """
    agreement, weight, count = np.zeros((3, _BINS))
    before = np.log(background + np.float32(BLACK))
    ground = _gradients(before)
    for luma, mask in zip(lumas, darkened, strict=True):
        inside = cv2.erode(mask, np.ones((7, 7), np.uint8)) > 0
        if not inside.any():
            continue
        now = np.log(luma + np.float32(BLACK))
        bins = (np.exp(cv2.blur(now - before, (3, 3))[inside]) * _BINS).astype(int).clip(0, _BINS - 1)
        new, old = _gradients(now)[:, inside], ground[:, inside]
        new_square, old_square = (new**2).sum(0), (old**2).sum(0)
        # Only where the ground has texture, and no far stronger edge has come to lie on it.
        telling = np.minimum(old_square / _CLEAR_TEXTURE**2, 1) * (new_square < 4 * old_square + 1e-4)
        alike = 2 * (new * old).sum(0) / (old_square + new_square + 1e-9)
        agreement += np.bincount(bins, telling * alike, _BINS)
        weight += np.bincount(bins, telling, _BINS)
        count += np.bincount(bins, minlength=_BINS)
    ratios = (np.arange(_BINS) + 0.5) / _BINS
    shaded = count * agreement / (weight + 30) * (ratios > _DARKEST) * (ratios < SOFT_RATIOS[0])
    if shaded.sum() <= LEAST_TRANSPARENCY * count.sum():
        return 1.0
    return TAIL * float(np.average(ratios, weights=np.maximum(shaded, 0)))


def _gradients(picture: np.ndarray) -> np.ndarray:
    smooth = cv2.GaussianBlur(picture, (0, 0), 1.2)
    return np.stack([cv2.Sobel(smooth, -1, 1, 0), cv2.Sobel(smooth, -1, 0, 1)]) / 8
