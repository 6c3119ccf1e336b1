"""Comparing one frame with the empty scene: intensity, colour and edge cues, pixel by pixel."""

import cv2
import numpy as np

from wherewhat.compiled import kernel
from wherewhat.motion.scenery import Scenery

INTENSITY, REGION, COLOUR, EDGE = range(4)
"""The cues. REGION is intensity averaged over a neighbourhood, in which ripples cancel."""

SAME, SEAM, LIGHT, SHADE, SHADE_EDGE, OBJECT = range(6)
"""What a pixel shows: only a new edge, a soft shadow or highlight, perhaps a hard shadow, and so on."""

BLACK = 8.0
"""Added to brightness before a ratio is taken, since near black a ratio is only noise."""

REGION_SIDE = 7
SPARSE = np.s_[INTENSITY, ::11, ::11]
DEVIATIONS = np.array([4.0, 4.0, 3.5, 3.5], np.float32)
"""A cue fires this many times above its own noise at that pixel..."""
CONTRAST_SHARES = np.array([0.17, 0.17, 0.11, 0.22], np.float32)
"""...and no lower than this share of a typical object's contrast..."""
LEAST_LEVELS = np.array([3.0, 3.0, 6.0, 3.0], np.float32)
"""...or than this many grey levels, which compression alone can cause."""
WHEN_SMOOTHED = np.array([0.75, 0.7, 0.7, 0.55], np.float32)
"""On grainy video a threshold is this share of that. Smoothing flattens edges, and outliers too."""
MOST_SHARES = np.array([2.0, 0.55, 0.3, 2.0], np.float32)
"""However restless a pixel, a cue fires at this share of the contrast. Otherwise a place that is
always busy would pass for a noisy one, and go blind."""
LEAST_CONTRAST = 60.0
"""For those ceilings, so that noise taken for the typical object cannot lower them."""
QUIET_THIRD = np.array([0.19, 0.19, 0.4, 0.4], np.float32)
"""A third of each cue's squares lie below this share of their mean, if the noise is Gaussian."""
NOISE_CLIP = 6.0
"""No sample counts as more than this many times the noise, or objects that are missed would raise it."""
SOFT_RATIOS = (0.62, 1.3)
"""The length of the cone: without new edges, brightness within these ratios is light."""


def measure_cues(planes: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """The four cues, (4, h, w) float32, of `planes` against the `expected` empty scene.

    The first two are signed differences; colour and edge are squared lengths.
    """
    cues = np.empty((4, *planes.shape[1:]), np.float32)
    _measure(planes, expected, cues)
    cv2.blur(cues[INTENSITY], (REGION_SIDE, REGION_SIDE), dst=cues[REGION])
    return cues


@kernel
def _measure(planes: np.ndarray, expected: np.ndarray, cues: np.ndarray) -> None:
    height, width = planes.shape[1:]
    black, grey, one = np.float32(BLACK), np.float32(128), np.float32(1)
    for y in range(height):
        luma, blue, red = planes[0, y], planes[1, y], planes[2, y]
        old, old_blue, old_red = expected[0, y], expected[1, y], expected[2, y]
        intensity, colour, edge = cues[INTENSITY, y], cues[COLOUR, y], cues[EDGE, y]
        for x in range(width):
            intensity[x] = np.float32(luma[x]) - old[x]
        for x in range(width):
            # Distance from the cone's axis: light scales a colour and does not turn it.
            ratio = min((np.float32(luma[x]) + black) / (old[x] + black), np.float32(2))
            off_blue = np.float32(blue[x]) - grey - ratio * (old_blue[x] - grey)
            off_red = np.float32(red[x]) - grey - ratio * (old_red[x] - grey)
            plain_blue, plain_red = np.float32(blue[x]) - old_blue[x], np.float32(red[x]) - old_red[x]
            colour[x] = min(
                off_blue * off_blue + off_red * off_red, plain_blue * plain_blue + plain_red * plain_red
            )
        up, down = max(y - 1, 0), min(y + 1, height - 1)
        above, below, old_above, old_below = (
            planes[0, up],
            planes[0, down],
            expected[0, up],
            expected[0, down],
        )
        edge[0] = edge[width - 1] = 0
        for x in range(width - 2):
            # One vector difference covers both a gradient's magnitude and its orientation.
            ratio = min((np.float32(luma[x + 1]) + black) / (old[x + 1] + black), one)
            across = np.float32(luma[x + 2]) - np.float32(luma[x]) - ratio * (old[x + 2] - old[x])
            along = np.float32(below[x + 1]) - np.float32(above[x + 1])
            along -= ratio * (old_below[x + 1] - old_above[x + 1])
            edge[x + 1] = across * across + along * along


def thresholds(scenery: Scenery, exposure: float = 1.0) -> np.ndarray:
    """The least value, (4,), at which each cue can fire."""
    least = np.maximum(CONTRAST_SHARES * np.float32(scenery.contrast * min(exposure, 1.0)), LEAST_LEVELS)
    return least * WHEN_SMOOTHED if scenery.blur else least


def deviations(scenery: Scenery) -> np.ndarray:
    """How many times above its noise, (4,), each cue fires."""
    return DEVIATIONS * WHEN_SMOOTHED if scenery.blur else DEVIATIONS


def classify(
    cues: np.ndarray,
    expected: np.ndarray,
    scenery: Scenery,
    exposure: float = 1.0,
    unrest: np.float32 | None = None,
) -> np.ndarray:
    """What each pixel shows, (h, w) uint8, from SAME to OBJECT. A part needs its whole frame's `unrest`."""
    unrest = unrest or measure_unrest(cues[SPARSE], scenery.noise)
    classes = np.empty(cues.shape[1:], np.uint8)
    ratios = np.array([*SOFT_RATIOS, scenery.shadow], np.float32)
    floors = thresholds(scenery, exposure) ** 2
    ceilings = (MOST_SHARES * np.float32(max(scenery.contrast, LEAST_CONTRAST))) ** 2
    flat = cues.reshape(4, -1), scenery.noise.reshape(4, -1), expected[0].ravel()
    _classify(*flat, deviations(scenery) ** 2 * unrest, floors, ceilings, ratios, classes.ravel())
    return classes


def measure_unrest(differences: np.ndarray, noise: np.ndarray) -> np.float32:
    """How many times noisier than usual the frame is, as at dusk or on a key frame, from SPARSE pixels."""
    ratios = (differences**2 / (noise[SPARSE] + np.float32(0.5))).ravel()
    return max(
        np.partition(ratios, len(ratios) // 3)[len(ratios) // 3] / np.float32(QUIET_THIRD[0]), np.float32(1)
    )


@kernel
def _classify(
    cues: np.ndarray,
    noise: np.ndarray,
    brightness: np.ndarray,
    deviations: np.ndarray,
    floors: np.ndarray,
    ceilings: np.ndarray,
    ratios: np.ndarray,
    classes: np.ndarray,
) -> None:
    darkest_soft, brightest_soft, darkest_shade = ratios
    k_own, k_region, k_colour, k_edge = deviations
    floor_own, floor_region, floor_colour, floor_edge = floors
    top_own, top_region, top_colour, top_edge = ceilings
    owns, regions, colours, edges = cues[INTENSITY], cues[REGION], cues[COLOUR], cues[EDGE]
    n_own, n_region, n_colour, n_edge = noise[INTENSITY], noise[REGION], noise[COLOUR], noise[EDGE]
    one, half = np.float32(1), np.float32(0.5)
    for i in range(len(classes)):
        own, region = owns[i], regions[i]
        # A region's verdict holds only for pixels that share in it, which keeps outlines sharp.
        with_region = (region * region > min(max(k_region * n_region[i], floor_region), top_region)) & (
            own * region > half * region * region
        )
        changed = (own * own > min(max(k_own * n_own[i], floor_own), top_own)) | with_region
        new_colour = colours[i] > min(max(k_colour * n_colour[i], floor_colour), top_colour)
        new_edge = edges[i] > min(max(k_edge * n_edge[i], floor_edge), top_edge)
        ratio = one + own / (brightness[i] + np.float32(BLACK))
        soft = (ratio > darkest_soft) & (ratio < brightest_soft) & (not new_edge)
        shade = (ratio > darkest_shade) & (ratio < one)
        kind = np.int32(LIGHT) if soft else np.int32(OBJECT)
        kind = (np.int32(SHADE_EDGE) if new_edge else np.int32(SHADE)) if shade else kind
        # Between an object's bright and dark parts lies a line that only its edge gives away.
        kind = kind if changed else np.int32(SEAM if new_edge else SAME)
        classes[i] = np.int32(OBJECT) if new_colour else kind
