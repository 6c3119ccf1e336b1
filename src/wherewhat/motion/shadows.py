"""Finding out from the video whether the scene has hard cast shadows, and how dark they are."""

import cv2
import numpy as np

from wherewhat.motion.cues import BLACK, SOFT_RATIOS

_BINS = 20
_LEAST_TRANSPARENCY = 0.18
_LEAST_SHARE = 0.15
_TAIL = 0.7


def darkest_shadow(
    lumas: list[np.ndarray], backgrounds: list[np.ndarray], darkened: list[np.ndarray]
) -> float:
    """The brightness ratio of the darkest cast shadows, or 1 if there are only soft ones.

    A shadow lets the ground's texture through and a dark coat does not. One pixel cannot show
    that, but all the pixels of one ratio can: their gradients agree with the background's.
    """
    agreement, weight, count = np.zeros((3, _BINS))
    for luma, background, mask in zip(lumas, backgrounds, darkened, strict=True):
        inside = cv2.erode(mask, np.ones((3, 3), np.uint8)) > 0
        now, before = np.log(luma + np.float32(BLACK)), np.log(background + np.float32(BLACK))
        bins = (np.exp(cv2.blur(now - before, (3, 3))[inside]) * _BINS).astype(int).clip(0, _BINS - 1)
        new, old = _gradients(now)[:, inside], _gradients(before)[:, inside]
        old_square = (old**2).sum(0)
        texture = np.minimum(old_square, 0.04**2)
        alike = 2 * (new * old).sum(0) / (old_square + (new**2).sum(0) + 1e-9)
        agreement += np.bincount(bins, texture * alike, _BINS)
        weight += np.bincount(bins, texture, _BINS)
        count += np.bincount(bins, minlength=_BINS)
    transparency = agreement / (weight + 0.05)
    hard = (transparency > _LEAST_TRANSPARENCY) & (np.arange(_BINS) + 1 < SOFT_RATIOS[0] * _BINS)
    if count[hard].sum() <= _LEAST_SHARE * count.sum():
        return 1.0
    return _TAIL * float(np.average((np.arange(_BINS) + 0.5) / _BINS, weights=count * hard * transparency))


def _gradients(picture: np.ndarray) -> np.ndarray:
    return np.stack([cv2.Sobel(picture, -1, 1, 0), cv2.Sobel(picture, -1, 0, 1)]) / 8
