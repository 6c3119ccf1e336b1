"""Choosing frames that are spread evenly and cheap to reach."""

import numpy as np

# Frames decoded for each one sampled, at most. Encoders seldom leave more between key frames.
MAX_FRAMES_PER_SAMPLE = 300


def spread(span: range, keys: np.ndarray, count: int) -> list[int]:
    """Rising frame numbers, one from each of `count` equal parts of `span`: a key frame if it has one."""
    if count >= len(span):
        return list(span)
    edges = span.start + np.arange(count + 1) * len(span) // count
    middles = (edges[:-1] + edges[1:] - 1) // 2
    place = np.maximum(keys.searchsorted(middles, "right") - 1, 0)
    before, after = keys[place], keys[np.minimum(place + 1, len(keys) - 1)]
    nearest = np.where(np.abs(after - middles) < middles - before, after, before)
    chosen = np.where((edges[:-1] <= nearest) & (nearest < edges[1:]), nearest, middles)

    # Where key frames are too far apart, even spacing gives way: samples move towards their key frames.
    starts = np.maximum(keys[np.maximum(keys.searchsorted(chosen, "right") - 1, 0)], span.start)
    last_after_its_key = np.append(np.diff(starts) > 0, True)
    cost = int((chosen - starts)[last_after_its_key].sum())
    if cost > MAX_FRAMES_PER_SAMPLE * count:
        chosen = starts + (chosen - starts) * (MAX_FRAMES_PER_SAMPLE * count) // cost
    return np.unique(chosen).tolist()
