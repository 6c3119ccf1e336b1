"""Cell features: Felzenszwalb's 31 HOG channels, and seven from the difference to the empty scene."""

import numpy as np

from wherewhat.compiled import kernel

SAMPLES = 3
"""Samples along a fine cell's side. A root cell is two fine cells."""
HOG_CHANNELS = 31
OUTSIDE, FILL, STRENGTH, NEW_EDGES = 31, 32, 33, 34
CHANNELS = 38

MIRRORED = np.array(
    [*(9 - np.arange(18)) % 18, *18 + (9 - np.arange(9)) % 9, 28, 27, 30, 29, 31, 32, 33, 34, 35, 37, 36]
)
"""Channel c of a mirrored picture is channel MIRRORED[c] of the picture."""

_BINS = 18
_SUMS = _BINS + CHANNELS - HOG_CHANNELS


@kernel
def fill_cells(
    pictures: tuple[np.ndarray, ...],
    cell: float,
    row: int,
    column: int,
    motion: bool,
    coarse: np.ndarray,
    fine: np.ndarray,
) -> None:
    """Write the features of root cells `coarse` (r, c, CHANNELS) and `fine` (2r, 2c, CHANNELS).

    Root cells are `cell` working pixels wide; the first is number (`row`, `column`) of the picture.
    The outermost ring of each array only lends its energy to its neighbours and is left unset.
    """
    rows, columns = fine.shape[:2]
    step = cell / (2 * SAMPLES)
    patch = _resample(pictures, column * cell, row * cell, step, rows * SAMPLES, columns * SAMPLES)
    sums = _sum_cells(patch, motion)
    height, width = pictures[0].shape[1:]
    for y in range(rows):
        top = (row + y / 2) * cell
        seen_down = min(max((min(top + cell / 2, height) - max(top, 0)) / (cell / 2), 0), 1)
        for x in range(columns):
            left = (column + x / 2) * cell
            seen = seen_down * min(max((min(left + cell / 2, width) - max(left, 0)) / (cell / 2), 0), 1)
            if seen < 1:
                for k in range(_SUMS):
                    sums[y, x, k] *= seen
                sums[y, x, _BINS] = 0.5 * (1 - seen)
    pooled = np.empty((rows // 2, columns // 2, _SUMS), np.float32)
    for y in range(rows // 2):
        for x in range(columns // 2):
            for k in range(_SUMS):
                upper = sums[2 * y, 2 * x, k] + sums[2 * y, 2 * x + 1, k]
                pooled[y, x, k] = (upper + sums[2 * y + 1, 2 * x, k] + sums[2 * y + 1, 2 * x + 1, k]) / 4
    _normalise(sums, fine)
    _normalise(pooled, coarse)


@kernel
def octave_for(cell: float) -> int:
    """How many times a picture may be halved for root cells of this width."""
    return max(int(np.log2(cell / (2 * SAMPLES * 0.75))), 0)


@kernel
def _resample(
    pictures: tuple[np.ndarray, ...],
    left: float,
    top: float,
    step: float,
    rows: int,
    columns: int,
) -> np.ndarray:
    """Bilinear samples `step` apart with one more all round, from the octave that does not alias."""
    octave = min(octave_for(2 * SAMPLES * step), len(pictures) - 1)
    picture, shrink = pictures[octave], 2.0**octave
    height, width = picture.shape[1:]
    places = np.minimum(
        np.maximum((left + (np.arange(columns + 2) - 0.5) * step) / shrink - 0.5, 0), width - 1
    )
    first, last = int(places[0]), min(int(places[-1]) + 1, width - 1)
    starts = (places.astype(np.int64) - first).astype(np.uint32)
    shares = (places - np.floor(places)).astype(np.float32)
    span, begin, one = np.uint64(last - first + 1), np.uint64(first), np.uint32(1)
    lines = np.zeros((3, last - first + 2), np.float32)
    patch = np.empty((3, rows + 2, columns + 2), np.float32)
    for y in range(rows + 2):
        place = min(max((top + (y - 0.5) * step) / shrink - 0.5, 0), height - 1)
        share = np.float32(place - int(place))
        above, below = np.uint64(place), np.uint64(min(int(place) + 1, height - 1))
        for channel in range(3):
            for x in range(span):
                upper = np.float32(picture[channel, above, begin + x])
                lines[channel, x] = upper + share * (np.float32(picture[channel, below, begin + x]) - upper)
        for x in range(columns + 2):
            start, share = starts[x], shares[x]
            for channel in range(3):
                before = lines[channel, start]
                patch[channel, y, x] = before + share * (lines[channel, start + one] - before)
    return patch


@kernel
def _sum_cells(patch: np.ndarray, motion: bool) -> np.ndarray:
    """Each fine cell's histogram of 18 gradient directions, then its motion channels."""
    rows, pitch = (patch.shape[1] - 2) // SAMPLES, patch.shape[2]
    columns = (pitch - 2) // SAMPLES
    sums = np.zeros((rows, columns, _SUMS), np.float32)
    # Rows are short, so the loops run on across their ends, and what they make there is not used.
    count = rows * SAMPLES * pitch - 2
    above, middle, below = _with_neighbours(patch[0])
    bins, (to_lower, to_upper) = np.empty(count, np.uint32), np.empty((2, count), np.float32)
    for i in range(count):
        dx, dy = middle[i + 2] - middle[i], below[i + 1] - above[i + 1]
        direction = _direction(dx, dy)
        whole = min(np.int32(direction), np.int32(_BINS - 1))
        length = np.sqrt(dx * dx + dy * dy)
        upper = length * (direction - np.float32(whole))
        bins[i], to_lower[i], to_upper[i] = whole, length - upper, upper
    out, one = sums.ravel(), np.uint64(1)
    for row in range(rows):
        for y in range(row * SAMPLES, (row + 1) * SAMPLES):
            # Neighbours often share a bin. Going from cell to cell, no sum waits for the one before.
            for x in range(SAMPLES):
                for column in range(columns):
                    at = np.uint64(y * pitch + column * SAMPLES + x)
                    slot = np.uint64((row * columns + column) * _SUMS) + bins[at]
                    out[slot] += to_lower[at]
                    out[slot + one] += to_upper[at]
        for column in range(columns):
            sums[row, column, 0] += sums[row, column, _BINS]
            sums[row, column, _BINS] = 0
    if motion:
        above, middle, below = _with_neighbours(patch[1])
        _add_up(patch[2].ravel()[pitch + 1 :], pitch, sums, FILL)
        _add_up(middle[1:], pitch, sums, STRENGTH)
        pairs = (middle[2:], middle), (below[1:], above[1:]), (below[2:], above), (below, above[2:])
        for k, (first, second) in enumerate(pairs):
            for i in range(count):
                to_lower[i] = abs(first[i] - second[i])
            _add_up(to_lower, pitch, sums, NEW_EDGES + k)
    return sums


@kernel
def _with_neighbours(plane: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Flat views of `plane` from its first, second and third row on."""
    flat, pitch = plane.ravel(), plane.shape[1]
    return flat, flat[pitch:], flat[2 * pitch :]


@kernel
def _add_up(values: np.ndarray, pitch: int, sums: np.ndarray, channel: int) -> None:
    """Give each cell's motion `channel` the mean of its samples, whose rows lie `pitch` apart."""
    for row in range(sums.shape[0]):
        for column in range(sums.shape[1]):
            total = np.float32(0)
            for y in range(SAMPLES):
                at = np.uint64((row * SAMPLES + y) * pitch + column * SAMPLES)
                for x in range(SAMPLES):
                    total += values[at + np.uint64(x)]
            sums[row, column, np.uint64(_BINS + channel - HOG_CHANNELS)] = total * np.float32(
                0.6 / 255 / SAMPLES**2
            )


@kernel
def _direction(dx: np.float32, dy: np.float32) -> np.float32:
    """The angle of (dx, dy) in bins, 0..18. A polynomial vectorises where `arctan2` does not."""
    across, down = abs(dx), abs(dy)
    slope = min(across, down) / (max(across, down) + np.float32(1e-12))
    angle = slope * (
        np.float32(2.25) + (np.float32(1) - slope) * (np.float32(0.701) + np.float32(0.19) * slope)
    )
    angle = np.float32(4.5) - angle if down > across else angle
    angle = np.float32(9) - angle if dx < 0 else angle
    return np.float32(18) - angle if dy < 0 else angle


@kernel
def _normalise(sums: np.ndarray, out: np.ndarray) -> None:
    """Divide each histogram by the energy of the four 2x2 blocks around it, clip, and project."""
    rows, columns = sums.shape[:2]
    energy = np.empty((rows, columns), np.float32)
    for y in range(rows):
        for x in range(columns):
            total = np.float32(0)
            for k in range(9):
                total += (sums[y, x, k] + sums[y, x, k + 9]) ** 2
            energy[y, x] = total
    # The floor keeps sensor noise on a blank wall from being stretched into texture.
    floor = np.float32((2 * SAMPLES**2) ** 2)
    blocks = np.float32(1) / np.sqrt(
        energy[:-1, :-1] + energy[:-1, 1:] + energy[1:, :-1] + energy[1:, 1:] + floor
    )
    clip, half, texture = np.float32(0.2), np.float32(0.5), np.float32(0.2357)
    for y in range(1, rows - 1):
        for x in range(1, columns - 1):
            n0, n1, n2, n3 = blocks[y - 1, x - 1], blocks[y - 1, x], blocks[y, x - 1], blocks[y, x]
            t0 = t1 = t2 = t3 = np.float32(0)
            for k in range(_BINS):
                h = sums[y, x, k]
                a, b, c, d = min(h * n0, clip), min(h * n1, clip), min(h * n2, clip), min(h * n3, clip)
                out[y, x, k] = half * (a + b + c + d)
                t0, t1, t2, t3 = t0 + a, t1 + b, t2 + c, t3 + d
            for k in range(9):
                h = sums[y, x, k] + sums[y, x, k + 9]
                out[y, x, _BINS + k] = half * (
                    min(h * n0, clip) + min(h * n1, clip) + min(h * n2, clip) + min(h * n3, clip)
                )
            out[y, x, 27], out[y, x, 28] = texture * t0, texture * t1
            out[y, x, 29], out[y, x, 30] = texture * t2, texture * t3
            for k in range(CHANNELS - HOG_CHANNELS):
                out[y, x, HOG_CHANNELS + k] = sums[y, x, _BINS + k]
