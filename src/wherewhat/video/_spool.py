"""A queue of frames on disk, which is also a folder of numbered images."""

from collections import deque
from itertools import pairwise
from pathlib import Path

import cv2
from av import VideoFrame

from wherewhat.video._display import Display
from wherewhat.video._frame import Frame
from wherewhat.video._pixels import Size, from_jpeg

_FAITHFUL = [
    cv2.IMWRITE_JPEG_QUALITY,
    97,
    cv2.IMWRITE_JPEG_SAMPLING_FACTOR,
    cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444,
]


class Spool:
    """Keeps frames that are displayed at `size` in an empty `folder`, scaled to `kept_size`.

    A None among them stands for unobserved time, as in a stream's reading.

    Attributes
    ----------
    pictures : how many frames it holds.
    """

    def __init__(self, folder: Path, size: Size, kept_size: Size) -> None:
        self.folder, self._display = folder, Display(*size, kept_size)
        self._moments: deque[tuple[int, float] | None] = deque()
        self.pictures = 0

    def __bool__(self) -> bool:
        return bool(self._moments)

    def mean_fps(self) -> float:
        """The rate of the frames held, without the unobserved time."""
        steps = [later[1] - earlier[1] for earlier, later in pairwise(self._moments) if earlier and later]
        return len(steps) / sum(steps) if steps else 1.0

    def push(self, frame: Frame | None) -> None:
        self._moments.append((frame.index, frame.seconds) if frame else None)
        if frame:
            bgr = cv2.cvtColor(frame.rgb(self._display.stored_size), cv2.COLOR_RGB2BGR)
            self._file(frame.index).write_bytes(cv2.imencode(".jpg", bgr, _FAITHFUL)[1].tobytes())
            self.pictures += 1

    def pop(self) -> Frame | None:
        """Take out the oldest."""
        if (moment := self._moments.popleft()) is None:
            return None
        file = self._file(moment[0])
        picture = VideoFrame.from_ndarray(from_jpeg(file.read_bytes()), "rgb24")
        file.unlink()
        self.pictures -= 1
        return Frame(*moment, False, picture, self._display, (0, 255))

    def _file(self, number: int) -> Path:
        return self.folder / f"{number:010}.jpg"
