import numpy as np
import pytest

from wherewhat.boxes import Boxes, Track
from wherewhat.store import create_store
from wherewhat.video import jpeg


@pytest.fixture
def scan(tmp_path):
    """Write a store of 160x90 files at 10 fps, each given by keywords, with tracks as frame ranges."""

    def add(
        writer,
        name="a.mp4",
        tracks=(),
        status="complete",
        seconds=18,
        observed=None,
        notes=(),
        camera=1,
        clock=None,
    ):
        if status == "unreadable":
            return writer.finish_file(writer.add_file(name), status, 0, 0, notes)
        file = writer.add_file(name, 160, 90, 10, camera)
        writer.set_clock(file, clock)
        writer.add_background(file, 0, 0, jpeg(np.full((90, 160, 3), 120, np.uint8)))
        for interval in [(0, seconds)] if observed is None else observed:
            writer.add_observed(file, *interval)
        for frames in map(np.array, tracks):
            left = np.linspace(20, 60, len(frames))[:, None]
            boxes = Boxes(left * (1, 0, 1, 0) + (0, 10, 10, 30), 0.75, frames, frames / 10)
            writer.add_track(file, Track(boxes, np.zeros(2), jpeg(np.full((8, 8, 3), frames[0], np.uint8))))
        writer.finish_file(file, status, seconds, 10 * seconds, notes)

    def write(*files, **info):
        with create_store(tmp_path) as writer:
            for file in files:
                add(writer, **file)
            for key, value in info.items():
                writer.set_info(key, value)
        return tmp_path

    return write
