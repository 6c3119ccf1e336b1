"""Estimating the empty scene and every threshold from frames spread over a recording."""

from dataclasses import replace
from itertools import pairwise

import cv2
import numpy as np

from wherewhat.compiled import kernel
from wherewhat.motion import cues as cue
from wherewhat.motion.blobs import GHOST_OUTLINE, at_least, find_blobs, object_mask, square
from wherewhat.motion.camera import Camera
from wherewhat.motion.captions import find_captions, within_captions
from wherewhat.motion.light import fit_light, relight
from wherewhat.motion.scenery import Scenery
from wherewhat.motion.shadows import darkest_shadow

SURVEY_FRAMES = 64
_MODE_SHARE = 0.4
_FEWEST_ALIKE = 7
_ALIKE_LEVELS = 12
"""While all stands still an encoder repeats its picture, and the samples before must not seem unlike it."""
GRAINY = 0.04
"""Frames are smoothed if their grain is more than this share of the typical object's contrast."""
MOST_BLUR = 1.2


def survey(samples: np.ndarray, like: Scenery | None = None, reference: np.ndarray | None = None) -> Scenery:
    """The scenery behind `samples`, (n, 3, h, w) uint8 in order of time. None need be empty.

    Where they show both day and night, the scenery is that of `reference` (3, h, w), by default the
    most typical sample. `like` is the same place at another time, and lends what too few objects
    here could not tell.
    """
    # A real frame is the first reference, since a drifting camera blurs any average.
    if reference is None:
        sparse = samples[:, 0, ::4, ::4].astype(np.float32)
        reference = samples[np.abs(sparse - np.median(sparse, 0)).mean((1, 2)).argmin()]
    picture = reference.astype(np.float32)
    for _ in range(2):
        camera = Camera(picture)
        evened = _lit_alike(np.stack([_even_out(sample, picture, camera) for sample in samples]), picture)
        picture = _commonest(evened)
    scenery = Scenery(picture, _quiet_noise(evened, picture), captions=find_captions(samples[:, 0]))
    scenery = _measure_objects(evened, scenery)
    scenery.blur = like.blur if like else _blur_needed(scenery)
    if scenery.blur:
        evened, picture = np.stack([scenery.smoothed(sample) for sample in evened]), scenery.smoothed(picture)
        scenery = _measure_objects(
            evened, replace(scenery, picture=picture, noise=_quiet_noise(evened, picture))
        )
    covered = scenery.picture[0].copy()
    _uncover(evened, scenery)
    noise = _quiet_noise(evened, scenery.picture)
    # Where something stood for most of the time, even the quieter samples show it and not noise.
    uncovered = cv2.dilate((scenery.picture[0] != covered).view(np.uint8), square(3)) > 0
    scenery.noise = np.where(uncovered, np.minimum(noise, 2 * np.median(noise, (1, 2), keepdims=True)), noise)
    for _ in range(2):
        scenery = _measure_objects(evened, _average_the_clear(evened, scenery))
    unshaded = _measure_objects(evened, replace(scenery, shadow=_measure_shadows(evened, scenery)))
    # Objects fall apart where they have the shadows' colour, and it takes their thickness to mend them.
    scenery = replace(unshaded, thickness=max(unshaded.thickness, scenery.thickness * (unshaded.shadow < 1)))
    if like is None:
        return scenery
    contrast = float(np.clip(scenery.contrast, like.contrast / 2, like.contrast * 1.5))
    captions = np.concatenate([like.captions, scenery.captions])
    return replace(scenery, contrast=contrast, thickness=like.thickness, captions=captions)


def _blur_needed(scenery: Scenery) -> float:
    """Grain is read from the edge cue, a difference of four pixels, in the calmer part of the picture."""
    grain = np.sqrt(np.quantile(scenery.noise[cue.EDGE, ::4, ::4], 0.25)) / 2 / scenery.contrast
    return float(min(3 * np.sqrt(grain), MOST_BLUR)) if grain > GRAINY else 0.0


def _lit_alike(samples: np.ndarray, picture: np.ndarray) -> np.ndarray:
    """The samples that a change of exposure makes like `picture` in most places."""
    apart = np.quantile(np.abs(samples[..., ::4, ::4] - picture[:, ::4, ::4]).sum(1), 0.6, axis=(1, 2))
    usual = np.sort(apart)[min(_FEWEST_ALIKE, len(apart) - 1)]
    return samples[apart <= max(2 * usual + 3, _ALIKE_LEVELS)]


def _commonest(samples: np.ndarray) -> np.ndarray:
    """Each pixel's mode, which unlike its median holds where objects cover it most of the time."""
    by_pixel = samples.reshape(len(samples), 3, -1).transpose(2, 1, 0)
    ordered = np.sort(by_pixel[:, 0].astype(np.int16, order="C"))
    return _mean_of_tightest(samples.reshape(len(samples), 3, -1), ordered).reshape(samples.shape[1:])


@kernel
def _mean_of_tightest(samples: np.ndarray, ordered: np.ndarray) -> np.ndarray:
    count, pixels = len(samples), len(ordered)
    span = int(_MODE_SHARE * count)
    low, high = np.empty(pixels, np.int16), np.empty(pixels, np.int16)
    for pixel in range(pixels):
        values, start, tightest = ordered[pixel], 0, np.inf
        for other in range(count - span):
            # Relative width, or dark clothes would always look steadier than a bright wall.
            width = (values[other + span] - values[other] + 2) / (values[other] + 10)
            if width < tightest:
                start, tightest = other, width
        low[pixel], high[pixel] = values[start], values[start + span]
    total, taken = np.zeros((3, pixels), np.float32), np.zeros(pixels, np.float32)
    for sample in samples:
        for pixel in range(pixels):
            if low[pixel] <= sample[0, pixel] <= high[pixel]:
                taken[pixel] += 1
                for channel in range(3):
                    total[channel, pixel] += sample[channel, pixel]
    return total / taken


def _even_out(sample: np.ndarray, picture: np.ndarray, camera: Camera) -> np.ndarray:
    """`sample` as it would look from the position and at the exposure of `picture`."""
    light = fit_light(sample, picture, np.zeros(sample.shape[1:], np.uint8))
    expected = relight(picture, light)
    camera.locate(sample, expected)
    # Colour is scaled like brightness: its own gain is too loosely known to divide by in a drab scene.
    gain, middle = max(light[0, 0], 0.25), picture[:, ::8, ::8].mean((1, 2))
    undo = np.stack([np.full(3, 1 / gain), middle - (light[:, 0] * middle + light[:, 1]) / gain], 1).astype(
        np.float32
    )
    return (relight(camera.steady(sample, expected).astype(np.float32), undo) + 0.5).astype(np.uint8)


def _squares(cues: np.ndarray) -> np.ndarray:
    cues[: cue.COLOUR] **= 2
    return cues


def _quiet_noise(samples: np.ndarray, picture: np.ndarray) -> np.ndarray:
    """Noise judged from each pixel's quieter samples, so that busy places do not look noisy."""
    squares = np.stack([_squares(cue.measure_cues(s, picture)) for s in samples[:: -(-len(samples) // 24)]])
    rank = len(squares) // 3
    return _smooth(np.partition(squares, rank, axis=0)[rank] / cue.QUIET_THIRD[:, None, None])


def _smooth(noise: np.ndarray) -> np.ndarray:
    return np.stack([cv2.blur(plane, (3, 3)) for plane in noise])


def _segment(sample: np.ndarray, scenery: Scenery) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    cues = cue.measure_cues(sample, scenery.picture)
    classes = cue.classify(cues, scenery.picture, scenery)
    return cues, classes, object_mask(classes, scenery)


def _measure_objects(samples: np.ndarray, scenery: Scenery) -> Scenery:
    """Set the typical object's contrast and thickness. Regions count by their size and contrast."""
    found = {}  # By place, so that what is parked counts once.
    for sample in samples:
        cues, _, mask = _segment(sample, scenery)
        blobs = find_blobs(mask, sample, scenery.picture)
        blobs = blobs.keep(~within_captions(blobs.xyxy, scenery.captions))
        depth = cv2.distanceTransform(blobs.mask(), cv2.DIST_L1, 3)
        for number in np.argsort(-blobs.area)[:8]:
            left, top, right, bottom = blobs.xyxy[number].astype(int)
            window = np.s_[top:bottom, left:right]
            inside = blobs.labels[window] == number + 1
            distance = np.sqrt(cues[cue.INTENSITY][window][inside] ** 2 + cues[cue.COLOUR][window][inside])
            thickness = min(
                2 * float(depth[window][inside].max()),
                5 * (float(depth[window][inside].mean()) - 0.5),
                right - left,
                bottom - top,
            )
            place = left // 4, top // 4, right // 4, bottom // 4
            found[place] = distance.mean(), thickness, np.sqrt(blobs.area[number]) * distance.mean()
    if not found:
        return scenery
    contrasts, thicknesses, weights = np.array(list(found.values())).T
    contrast, thickness = np.quantile(
        [contrasts, thicknesses], 0.5, 1, weights=weights, method="inverted_cdf"
    )
    return replace(scenery, contrast=float(contrast), thickness=float(thickness))


def _uncover(samples: np.ndarray, scenery: Scenery) -> None:
    """Replace what stood still for most of the time by what it hid, wherever two samples show that."""
    plain = replace(scenery, noise=np.minimum(scenery.noise, np.median(scenery.noise, (1, 2), keepdims=True)))
    steady_limit = 2 * cue.thresholds(scenery)[cue.INTENSITY]
    revisited = _most_visited(samples, scenery.picture, steady_limit)
    for sample, following in [(revisited, revisited), *pairwise(samples)]:
        blobs = find_blobs(_segment(sample, plain)[2], sample, scenery.picture)
        blobs = blobs.keep(blobs.outline < GHOST_OUTLINE)
        steady = cv2.absdiff(sample[0], following[0]) < steady_limit
        steady_area = np.bincount(blobs.labels[steady], minlength=len(blobs) + 1)[1:]
        ghosts = blobs.keep(steady_area > 0.9 * blobs.area)
        absences = [
            _without(ghosts.labels == n + 1, sample, scenery.picture, samples) for n in range(len(ghosts))
        ]
        for box, absent in zip(ghosts.xyxy, absences, strict=True):
            _clear_around(box, samples, absent, scenery.picture)
        np.copyto(scenery.picture, sample, where=(cv2.dilate(ghosts.mask(), square(7)) > 0) & steady)


def _most_visited(samples: np.ndarray, picture: np.ndarray, least_change: float) -> np.ndarray:
    """Each pixel's median if a stay counts once, however long. The ground is what it keeps coming back to."""
    lumas = samples[:, 0].astype(np.int16)
    arrivals = np.abs(np.diff(lumas, axis=0, prepend=np.int16(-512))) > least_change
    visited = arrivals.sum(0) >= 3
    arrivals = arrivals[:, visited]
    order = np.where(arrivals, lumas[:, visited], 256).T.argsort(1, kind="stable")
    middle = order[np.arange(len(order)), arrivals.sum(0) // 2]
    usual = (picture + 0.5).astype(np.uint8)
    usual[:, visited] = samples[middle, :, *visited.nonzero()].T
    return usual


def _without(ghost: np.ndarray, bare: np.ndarray, picture: np.ndarray, samples: np.ndarray) -> np.ndarray:
    """Which samples are more like `bare` than like the picture within the mask `ghost`."""
    lumas = samples[:, 0, ghost].astype(np.float32)
    return np.abs(lumas - bare[0, ghost]).mean(1) < np.abs(lumas - picture[0, ghost]).mean(1)


def _clear_around(box: np.ndarray, samples: np.ndarray, absent: np.ndarray, picture: np.ndarray) -> None:
    """An object's shadow and its ground-coloured parts go too: take the mode of the samples without it."""
    margin = (box[2:] - box[:2]).max() / 3
    left, top, right, bottom = np.maximum(box + margin * np.array([-1, -1, 1, 1]), 0).astype(int)
    if _FEWEST_ALIKE / 2 < absent.sum() < len(samples) / 2:
        picture[:, top:bottom, left:right] = _commonest(samples[:, :, top:bottom, left:right][absent])


def _average_the_clear(samples: np.ndarray, scenery: Scenery) -> Scenery:
    """Picture and noise from only those samples in which nothing covers or shades the pixel."""
    # The present estimate counts as one sample, and stands where the pixel is never clear.
    picture, noise = scenery.picture.copy(), scenery.noise.copy()
    most = cue.NOISE_CLIP * scenery.noise + 1
    count = np.ones(samples.shape[2:], np.float32)
    for sample in samples:
        cues, classes, mask = _segment(sample, scenery)
        changed = cv2.morphologyEx(at_least(classes, cue.LIGHT) | mask, cv2.MORPH_OPEN, square(3))
        clear = cv2.dilate(changed | find_blobs(mask, sample, scenery.picture).mask(), square(5)) == 0
        count += clear
        picture += sample * clear
        noise += np.minimum(_squares(cues), most) * clear
    return replace(scenery, picture=picture / count, noise=_smooth(noise / count))


def _measure_shadows(samples: np.ndarray, scenery: Scenery) -> float:
    darkened = []
    for sample in samples:
        cues, classes, _ = _segment(sample, scenery)
        darkened.append(
            ((classes >= cue.LIGHT) & (cues[cue.INTENSITY] < 0) & (cues[cue.COLOUR] < 100)).view(np.uint8)
        )
    return darkest_shadow(samples[:, 0], scenery.picture[0], darkened, grainy=scenery.blur > 0)
