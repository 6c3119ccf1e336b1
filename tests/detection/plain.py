"""Slow, plain forms of the features and the search, and small things to try them on."""

from itertools import product

import numpy as np
from scipy.ndimage import gaussian_filter

from wherewhat.detection.component import BIAS_FEATURE, SPRING_FEATURE, Component
from wherewhat.detection.evidence import octaves
from wherewhat.detection.hog import CHANNELS, fill_cells

MOVES = np.array(list(product((-1, 0, 1), repeat=2)))[:, ::-1]
"""Across and down, in reading order."""
JOINT_MOVES = np.array(list(product(range(9), repeat=4)))


def random_picture(height=64, width=96, seed=0):
    smooth = gaussian_filter(np.random.default_rng(seed).normal(size=(3, height, width)), (0, 1.5, 1.5))
    picture = (128 + 50 * smooth / smooth.std()).clip(0, 255).astype(np.uint8)
    picture[2] = 255 * (picture[2] > 128)
    return picture


def random_component(rows, columns, seed=0):
    random, extent = np.random.default_rng(seed), np.float32([columns - 1, rows - 1])
    weights = np.float32(random.normal(0, 0.1, Component.length(rows, columns)))
    size = 6 * extent.max()
    prior = np.float32([size, 0, 0, 0.2, 0.7 * size, 1.4 * size])
    component = Component(rows, columns, extent, prior, weights, np.zeros((0, 4), np.float32))
    component.split(weights)[2][:] = random.uniform(0.02, 0.5, (2, 4, 2))
    return component


def cells(picture, cell, row, column, rows, columns, motion=True):
    """The features of a window, and its fine ones with one more cell all round."""
    coarse = np.full((rows + 2, columns + 2, CHANNELS), np.nan, np.float32)
    fine = np.full((2 * rows + 4, 2 * columns + 4, CHANNELS), np.nan, np.float32)
    fill_cells(octaves(picture), float(cell), row - 1, column - 1, motion, coarse, fine)
    return coarse[1:-1, 1:-1], fine[1:-1, 1:-1]


def spring_features(moves):
    """(..., 16) for moves (..., 4): each part against its anchor, then against its neighbours."""
    shifts = MOVES[moves]
    between = shifts[..., [0, 2, 0, 1], :] - shifts[..., [1, 3, 2, 3], :]
    return -SPRING_FEATURE * np.concatenate([shifts, between], -2).reshape(*moves.shape[:-1], 16) ** 2


def part_cells(fine, part, move):
    rows, columns = (np.array(fine.shape[:2]) - 2) // 2
    left, top = 1 + MOVES[move] + (part % 2 * columns, part // 2 * rows)
    return fine[top : top + rows, left : left + columns]


def features(root, fine, moves):
    a, b, c, d = (part_cells(fine, *each) for each in enumerate(moves))
    parts = np.vstack([np.hstack([a, b]), np.hstack([c, d])])
    return np.concatenate([root.ravel(), parts.ravel(), spring_features(moves), [BIAS_FEATURE]])


JOINT_SPRINGS = spring_features(JOINT_MOVES)


def best_moves(responses, springs):
    """The best total and its moves, from all 9^4."""
    totals = responses[np.arange(4), JOINT_MOVES].sum(1) + JOINT_SPRINGS @ springs
    return totals.max(), JOINT_MOVES[totals.argmax()]


def best_score(component, weights, root, fine):
    """The root's own score, and that of the whole with its parts at their best."""
    root_weights, part_weights, springs = component.split(weights)
    quarters = [quarter for half in np.vsplit(part_weights, 2) for quarter in np.hsplit(half, 2)]
    responses = np.array(
        [[np.vdot(w, part_cells(fine, k, m)) for m in range(9)] for k, w in enumerate(quarters)]
    )
    own = np.vdot(root_weights, root)
    return own, own + best_moves(responses, springs.ravel())[0] + BIAS_FEATURE * weights[-1]
