"""Filling a model's memory with a fair sample of all that it has learned from, and reading it back."""

from dataclasses import fields
from typing import Any

import cv2
import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load, save

from wherewhat.boxes import clipped
from wherewhat.detection.learning.examples import Snapshot
from wherewhat.detection.learning.training import Mapper
from wherewhat.detection.memory import Memory
from wherewhat.errors import ModelError
from wherewhat.motion import Blobs

REMEMBERED = 100
HEAD_START = 12
"""How many more frames a generation keeps if they hold a user's labels or rejections."""
_SCENE_QUALITY, _DIFFERENCE_QUALITY = 75, 88


def remembered(memory: Memory, snapshots: list[Snapshot], seed: int, mapper: Mapper = map) -> Memory:
    """`memory` with one more generation.

    Each generation numbers its frames in a random order, and the lowest numbers of all are kept. So each
    has an equal share, and once there are more generations than frames, an equal chance.
    """
    random = np.random.default_rng([seed, memory.generations])
    taught = np.array([snapshot.complete or len(snapshot.rejected) > 0 for snapshot in snapshots])
    order = random.permutation(len(snapshots))
    favoured = order[taught[order]][:HEAD_START]
    order = np.concatenate([favoured, order[~np.isin(order, favoured)]])
    ranks = np.concatenate([memory.ranks, np.argsort(order) - len(favoured) + random.random()])
    kept, old = np.sort(np.argsort(ranks)[:REMEMBERED]), memory.frames()
    frames = [old[row] for row in kept if row < len(old)]
    frames += mapper(_packed, [snapshots[row - len(old)] for row in kept[len(frames) :]])
    return Memory.of(frames, ranks[kept], memory.generations + 1)


def recalled(memory: Memory, size: tuple[int, int]) -> list[Snapshot]:
    """The frames of a model whose working size is `size`."""
    try:
        return [_unpacked(frame, size) for frame in memory.frames()]
    except (SafetensorError, cv2.error, AttributeError, KeyError, TypeError, ValueError) as error:
        raise ModelError("The model's memory is damaged. Learn a model afresh.") from error


def _packed(snapshot: Snapshot) -> bytes:
    """The frame is kept as its difference from the empty scene, so that JPEG's errors do not add to that."""
    difference = ((snapshot.planes.astype(np.int16) - snapshot.expected) / 2 + 128).round().clip(0, 255)
    arrays = vars(snapshot) | {f"blobs.{name}": value for name, value in vars(snapshot.blobs).items()}
    del arrays["blobs"]
    arrays["planes"] = _jpeg(difference.astype(np.uint8), _DIFFERENCE_QUALITY)
    arrays["expected"] = _jpeg(snapshot.expected, _SCENE_QUALITY)
    arrays["blobs.labels"] = cv2.imencode(".png", snapshot.blobs.labels, [cv2.IMWRITE_PNG_COMPRESSION, 3])[1]
    return save({name: np.asarray(value, order="C") for name, value in arrays.items()})


def _jpeg(planes: np.ndarray, quality: int) -> np.ndarray:
    return cv2.imencode(".jpg", np.vstack(list(planes)), [cv2.IMWRITE_JPEG_QUALITY, quality])[1]


def _unpacked(frame: bytes, size: tuple[int, int]) -> Snapshot:
    values: dict[str, Any] = {name: a.copy() if a.ndim else a.item() for name, a in load(frame).items()}
    for name, planes in {"planes": (3,), "expected": (3,), "blobs.labels": ()}.items():
        values[name] = np.asarray(cv2.imdecode(values[name], cv2.IMREAD_UNCHANGED)).reshape(
            *planes, *size[::-1]
        )
    values["planes"] = (values["expected"] + 2.0 * values["planes"] - 256).clip(0, 255).astype(np.uint8)
    blobs = Blobs(**{field.name: values.pop(f"blobs.{field.name}") for field in fields(Blobs)})
    # Compiled code does not check its indices.
    if blobs.labels.max() > len(blobs) or not np.array_equal(blobs.xyxy, clipped(blobs.xyxy, size)):
        raise ValueError("the blobs do not fit their picture")
    return Snapshot(blobs=blobs, **values)
