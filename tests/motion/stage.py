"""A tiny textured ground with blocks on it, where every pixel's answer is known."""

import cv2
import numpy as np

from wherewhat.boxes import overlaps
from wherewhat.motion import Segmenter, survey

WIDTH, HEIGHT, FPS = 128, 96, 10
RED, BLUE = (70, 100, 190), (190, 170, 100)
"""Y, Cb and Cr."""


def ground():
    random = np.random.default_rng(0)
    tiles = random.normal(0, 1, (3, HEIGHT // 4, WIDTH // 4)).repeat(4, 1).repeat(4, 2)
    smooth = np.stack([cv2.GaussianBlur(plane, (0, 0), 1) for plane in tiles])
    return np.float32(smooth * np.reshape([14, 4, 4], (3, 1, 1)) + np.reshape([135, 116, 136], (3, 1, 1)))


def elsewhere():
    """A scene that no change of light makes of the ground."""
    blocks = np.random.default_rng(2).uniform((20, 90, 90), (235, 166, 166), (HEIGHT // 16, WIDTH // 16, 3))
    return blocks.transpose(2, 0, 1).repeat(16, 1).repeat(16, 2).astype(np.float32)


def window(box):
    left, top, right, bottom = np.maximum(box, 0).astype(int)
    return np.s_[..., top:bottom, left:right]


def painted(picture, *boxes, colour=RED):
    picture = picture.copy()
    for box in boxes:
        picture[window(box)] = np.reshape(colour, (3, 1, 1))
    return picture


def lit(picture, ratio, box=(0, 0, WIDTH, HEIGHT)):
    """Light scales red, green and blue alike, and so brightness and the distance from grey."""
    picture, black = picture.copy(), np.reshape([0, 128, 128], (3, 1, 1))
    picture[window(box)] = black + ratio * (picture[window(box)] - black)
    return picture


def passer(index, top=8):
    """The box of a block that goes to and fro."""
    left = 4 + abs(3 * index % 200 - 100)
    return np.float32([left, top, left + 14, top + 24])


def filmed(pictures, colour_noise=0.3):
    random, noise = np.random.default_rng(1), np.reshape([1.5, colour_noise, colour_noise], (3, 1, 1))
    noisy = (picture + noise * random.standard_normal(picture.shape, np.float32) for picture in pictures)
    return np.stack([picture.round().clip(0, 255).astype(np.uint8) for picture in noisy])


def surveyed(frames):
    return survey(frames[:: max(len(frames) // 30, 1)])


def segmented(frames, scenery=None, fps=FPS, held=None):
    segmenter = Segmenter(scenery or surveyed(frames))
    return [segmenter.segment(planes, index / fps, held) for index, planes in enumerate(frames)]


def shows(motion, *boxes):
    """Whether the blobs are these boxes and no others."""
    found = motion.displayed(motion.blobs.xyxy, (WIDTH, HEIGHT))
    close = overlaps(np.float32(boxes).reshape(-1, 4), found) > 0.7
    return len(found) == len(boxes) and close.any(1).all()


def frames_without_just_the_passer(motions):
    return [index for index, motion in enumerate(motions) if not shows(motion, passer(index))]
