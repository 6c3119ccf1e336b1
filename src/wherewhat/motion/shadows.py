"""Finding out from the video whether the scene has hard cast shadows, and how dark they are."""

import cv2
import numpy as np

from wherewhat.motion.cues import BLACK, SOFT_RATIOS

LEAST_TRANSPARENCY = 0.14
"""Over all darkened pixels. Scenes with long shadows give 0.19 and more, others 0.10 and less."""
TAIL, GRAINY_TAIL = 0.7, 0.82
"""The darkest shadow's ratio, as a share of the typical one's. Smoothing narrows their spread."""
_BINS = 20
_DARKEST = 0.2
_CLEAR_TEXTURE = 0.02
_CLEAN = 0.75
"""How well a shadow's gradients agree with the ground's in clean video."""
_WELL_LIT = 110.0
"""The grey level of the ground to which a dimmer scene is raised, so that its ratios mean the same."""


def darkest_shadow(
    lumas: np.ndarray, background: np.ndarray, darkened: list[np.ndarray], grainy: bool
) -> float:
    """The brightness ratio of the darkest cast shadows in `lumas` (n, h, w), or 1 if all are soft.

    A shadow lets the ground's texture through and a dark coat does not. One pixel cannot show
    that, but all the `darkened` pixels of one ratio can: their gradients agree with the ground's.
    """
    level = float(np.average(background, weights=np.sum(darkened, 0) + 1e-6))
    black = np.float32(BLACK * np.clip(level / _WELL_LIT, 0.1, 1))
    agreement, weight, count = np.zeros((3, _BINS))
    before = np.log(background + black)
    ground = _gradients(before)
    for luma, mask in zip(lumas, darkened, strict=True):
        inside = cv2.erode(mask, np.ones((7, 7), np.uint8)) > 0
        if not inside.any():
            continue
        now = np.log(luma + black)
        bins = (np.exp(cv2.blur(now - before, (3, 3))[inside]) * _BINS).astype(int).clip(0, _BINS - 1)
        telling, alike = _compared(_gradients(now)[:, inside], ground[:, inside])
        agreement += np.bincount(bins, telling * alike, _BINS)
        weight += np.bincount(bins, telling, _BINS)
        count += np.bincount(bins, minlength=_BINS)
    ratios = (np.arange(_BINS) + 0.5) / _BINS
    shaded = count * agreement / (weight + 30) * (ratios > _DARKEST) * (ratios < SOFT_RATIOS[0])
    best = _agreement_through_noise(lumas[::8], background, darkened[::8], black) if grainy else _CLEAN
    if shaded.sum() <= LEAST_TRANSPARENCY * np.clip(best / _CLEAN, 0.65, 1) * count.sum():
        return 1.0
    darkest = (GRAINY_TAIL if grainy else TAIL) * float(np.average(ratios, weights=np.maximum(shaded, 0)))
    return float((darkest * (level + black) - black + BLACK) / (level + BLACK))


def _agreement_through_noise(
    lumas: np.ndarray, background: np.ndarray, darkened: list[np.ndarray], black: np.float32
) -> float:
    """What a true shadow would score: the ground at half its brightness, under the frames' own noise."""
    ground = _gradients(np.log(background + black))
    agreement, weight = 30.0, 30.0
    for luma, mask in zip(lumas, darkened, strict=True):
        clear = cv2.dilate(mask, np.ones((7, 7), np.uint8)) == 0
        shaded = np.log(np.maximum(luma - background / 2, 0) + black)
        telling, alike = _compared(_gradients(shaded)[:, clear], ground[:, clear])
        agreement, weight = agreement + telling @ alike, weight + telling.sum()
    return float(agreement / weight)


def _compared(new: np.ndarray, old: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """How much each pair of gradients, (2, n), tells, and how alike they are."""
    new_square, old_square = (new**2).sum(0), (old**2).sum(0)
    # Only where the ground has texture, and no far stronger edge has come to lie on it.
    telling = np.minimum(old_square / _CLEAR_TEXTURE**2, 1) * (new_square < 4 * old_square + 1e-4)
    return telling, 2 * (new * old).sum(0) / (old_square + new_square + 1e-9)


def _gradients(picture: np.ndarray) -> np.ndarray:
    smooth = cv2.GaussianBlur(picture, (0, 0), 1.2)
    return np.stack([cv2.Sobel(smooth, -1, 1, 0), cv2.Sobel(smooth, -1, 0, 1)]) / 8
