"""Points, boxes, segments and polygons in the picture, where y grows downwards."""

import numpy as np


def cross(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Positive where `second` points to the right of `first`, as seen on screen."""
    return first[..., 0] * second[..., 1] - first[..., 1] * second[..., 0]


def edges(polygon: np.ndarray) -> np.ndarray:
    """The two ends of each side, (n, 2, 2)."""
    return np.stack([polygon, np.roll(polygon, -1, axis=0)], axis=1)


def inside(points: np.ndarray, polygon: np.ndarray) -> np.ndarray:
    """Which of `points`, (n, 2), lie in the polygon. A point on a side that two zones share is in one."""
    x, y = np.ascontiguousarray(points.T)
    within = np.zeros(len(points), bool)
    for (x0, y0), (x1, y1) in edges(polygon):
        if y0 != y1:
            within ^= ((y0 > y) != (y1 > y)) & (x < x0 + (y - y0) * ((x1 - x0) / (y1 - y0)))
    return within


def distance_to_outline(points: np.ndarray, polygon: np.ndarray) -> np.ndarray:
    """From each of `points`, (n, 2), to the nearest side."""
    least = np.full(len(points), np.inf)
    for start, end in edges(polygon):
        x, y, (dx, dy) = points[:, 0] - start[0], points[:, 1] - start[1], end - start
        along = ((x * dx + y * dy) / (dx * dx + dy * dy)).clip(0, 1)
        np.minimum(least, (x - along * dx) ** 2 + (y - along * dy) ** 2, out=least)
    return np.sqrt(least)


def touches(xyxy: np.ndarray, polygon: np.ndarray) -> np.ndarray:
    """Which boxes, (n, 4), share any point with the polygon."""
    low, high = xyxy[:, :2], xyxy[:, 2:]
    near = np.flatnonzero(((low <= polygon.max(0)) & (high >= polygon.min(0))).all(1))
    low, high = low[near], high[near]
    middle, half = (low + high) / 2, (high - low) / 2
    met = inside(middle, polygon)
    for start, end in edges(polygon):
        # A side misses a box only if x, y or the side's own normal separates them.
        spans = ((low <= np.maximum(start, end)) & (high >= np.minimum(start, end))).all(1)
        met |= spans & (np.abs(cross(end - start, middle - start)) <= half @ np.abs(end - start)[::-1])
    touching = np.zeros(len(xyxy), bool)
    touching[near] = met
    return touching


def crossed_sides(polygon: np.ndarray) -> tuple[int, int] | None:
    """The first two sides that cross or touch although they are not neighbours."""
    starts, ends = edges(polygon).transpose(1, 0, 2)
    along = (ends - starts)[:, None]
    straddles = cross(along, starts - starts[:, None]) * cross(along, ends - starts[:, None]) <= 0
    spans = (np.minimum(starts, ends)[:, None] <= np.maximum(starts, ends)).all(2)
    meet = np.triu(straddles & straddles.T & spans & spans.T, 2)
    meet[0, -1] = False
    return next(((first, second) for first, second in np.argwhere(meet).tolist()), None)


def area(polygon: np.ndarray) -> float:
    return abs(float(cross(polygon, np.roll(polygon, -1, axis=0)).sum())) / 2
