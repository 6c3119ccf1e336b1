"""One frame as the detector sees it."""

import cv2
import numpy as np

from wherewhat.compiled import kernel

OCTAVES = 4


def evidence_picture(
    planes: np.ndarray, expected: np.ndarray, mask: np.ndarray, contrast: float
) -> np.ndarray:
    """(3, h, w) uint8: brightness, strength of the difference from the empty scene, motion mask."""
    picture = np.empty_like(planes)
    picture[0], picture[2] = planes[0], mask
    _strength(planes.reshape(3, -1), expected.reshape(3, -1), np.float32(0.4 * contrast), picture[1].ravel())
    return picture


@kernel
def _strength(planes: np.ndarray, expected: np.ndarray, half: np.float32, out: np.ndarray) -> None:
    """Saturating, so that a dark coat and a pale one give much the same silhouette."""
    luma, blue, red, old_luma, old_blue, old_red = (
        planes[0],
        planes[1],
        planes[2],
        expected[0],
        expected[1],
        expected[2],
    )
    for i in range(len(out)):
        y, b, r = (
            np.float32(luma[i]) - old_luma[i],
            np.float32(blue[i]) - old_blue[i],
            np.float32(red[i]) - old_red[i],
        )
        square = y * y + np.float32(4) * (b * b + r * r)
        out[i] = np.int32(np.float32(255) * square / (square + half * half))


def octaves(picture: np.ndarray, coarsest: int = OCTAVES) -> tuple[np.ndarray, ...]:
    """`picture` (3, h, w) and its successive halvings. Those past number `coarsest` only repeat it."""
    pictures = [picture]
    for _ in range(min(coarsest, OCTAVES - 1)):
        height, width = (max(side // 2, 1) for side in pictures[-1].shape[1:])
        half = np.empty((3, height, width), np.uint8)
        for source, target in zip(pictures[-1], half, strict=True):
            cv2.resize(
                source[: 2 * height, : 2 * width], (width, height), target, interpolation=cv2.INTER_AREA
            )
        pictures.append(half)
    return (*pictures, *[pictures[-1]] * (OCTAVES - len(pictures)))
