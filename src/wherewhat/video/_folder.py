"""A folder of numbered images as a source of pictures."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import cv2
import numpy as np
from av import VideoFrame

from wherewhat.errors import VideoError
from wherewhat.video._display import Display, is_deep_grey
from wherewhat.video._source import ASSUMED_FPS, ASSUMED_FPS_NOTE, Picture, Timeline

IMAGE_ENDINGS = {".bmp", ".jpeg", ".jpg", ".pgm", ".png", ".ppm", ".tif", ".tiff", ".webp"}
_MAX_IMAGES_TO_FIRST_PICTURE = 100


class ImageFolder:
    def __init__(self, path: Path, fps: float | None) -> None:
        self._path = path.absolute()
        self.names, left_out = _numbered_images(path)
        count = len(self.names)
        first = next(self.pictures(range(min(count, _MAX_IMAGES_TO_FIRST_PICTURE))), None)
        if first is None:
            raise VideoError(
                f"{path}: holds no readable numbered images. "
                "Give a video file, or a folder with names such as 0001.png."
            )
        self.display = Display.of(first.pixels)
        self.created: str | None = None
        self.deep_grey = is_deep_grey(first.pixels)
        self.fps = float(fps or ASSUMED_FPS)
        notes = [] if fps else [ASSUMED_FPS_NOTE]
        if left_out:
            notes.append(
                f"Images named unlike the rest are left out: {len(left_out)}, such as {min(left_out)}."
            )
        self.timeline = Timeline(np.arange(count) / self.fps, count / self.fps, np.arange(count), notes=notes)

    def pictures(
        self, wanted: Sequence[int], *, exact: bool = True, rough: bool = False
    ) -> Iterator[Picture]:
        for number in wanted:
            if (pixels := _load(self._path / self.names[number])) is not None:
                yield Picture(number, pixels, False)


def _numbered_images(folder: Path) -> tuple[list[str], set[str]]:
    """The longest series of names that differ only in numbers, in order; and the other images."""
    try:
        images = {p.name for p in folder.iterdir() if p.suffix.lower() in IMAGE_ENDINGS and p.name[0] != "."}
    except OSError as error:
        raise VideoError(f"{folder}: cannot be listed ({error.strerror}). Check the permissions.") from error
    series: dict[tuple[str, ...], list[tuple[list[int], str]]] = {}
    for name in sorted(images):
        parts = re.split(r"(\d+)", name.lower())
        if len(parts) > 1:
            series.setdefault(tuple(parts[::2]), []).append(([int(part) for part in parts[1::2]], name))
    longest = max(series.values(), key=len, default=[])
    names = [name for _, name in sorted(longest)]
    return names, images.difference(names)


def _load(path: Path) -> VideoFrame | None:
    try:
        image: np.ndarray | None = cv2.imdecode(
            np.fromfile(path, np.uint8), cv2.IMREAD_ANYDEPTH | cv2.IMREAD_ANYCOLOR
        )
    except (OSError, cv2.error):
        return None
    if image is None:
        return None
    layouts = {
        ("uint8", 2): "gray",
        ("uint8", 3): "bgr24",
        ("uint16", 2): "gray16le",
        ("uint16", 3): "bgr48le",
    }
    layout = layouts.get((image.dtype.name, image.ndim))
    return VideoFrame.from_ndarray(image, layout) if layout else None
