"""Masks from `motion` on the DAVIS sequences, with no label and no prompt."""

from functools import partial

import av
import numpy as np
from PIL import Image

import wherewhat
from benchmarks.common import SHARED, score, side_by_side, table

SEQUENCES = sorted((SHARED / "data" / "segment").glob("davis-*"))


def overlap(scratch, sequence):
    file, folder = scratch / f"{sequence.name}.mkv", scratch / sequence.name
    (result,) = wherewhat.find_motion(sequence / "video.mp4", file, jobs=1)
    folder.mkdir()
    with av.open(file) as masks:
        for number, frame in enumerate(masks.decode(video=0)):
            picture = Image.fromarray(frame.to_ndarray(format="gray") // 255)
            picture.putpalette([0, 0, 0, 255, 255, 255])
            picture.save(folder / f"{number:05}.png")
    return (
        sequence.name,
        "flow" if result.notes else "background",
        score.mean_overlap(sequence, folder, set()),
    )


def main(scratch):
    rows = side_by_side(partial(overlap, scratch), SEQUENCES)
    mean = "mean", "", float(np.mean([row[2] for row in rows]))
    table("Moving cameras", ["Sequence", "Cues chosen", "J"], [*rows, mean])
