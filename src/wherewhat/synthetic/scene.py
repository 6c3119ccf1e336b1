"""Actors in the street, as a recording and as the true boxes."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np

from wherewhat.boxes import Boxes, sizes
from wherewhat.progress import Progress, silent
from wherewhat.synthetic.actors import Actor
from wherewhat.synthetic.backdrop import backdrop, street_camera
from wherewhat.synthetic.camera import Camera
from wherewhat.synthetic.solids import Body, bounds, paint
from wherewhat.video import write_video

_EXPOSURE_PERIOD_SECONDS = 8


@dataclass(frozen=True)
class Scene:
    """A recording whose answers are known. The same arguments give the same pictures.

    Attributes
    ----------
    size : width and height in pixels.
    noise : standard deviation of the sensor's noise, in grey levels.
    exposure_swing : brightness swings by this fraction either way, once in eight seconds.
    clock : whether the time is burnt into the top left corner.
    """

    actors: Sequence[Actor] = ()
    seconds: float = 10
    size: tuple[int, int] = (640, 360)
    fps: float = 15
    seed: int = 0
    noise: float = 2.0
    exposure_swing: float = 0.0
    clock: bool = False

    @property
    def frame_count(self) -> int:
        return round(self.seconds * self.fps)

    @cached_property
    def camera(self) -> Camera:
        return street_camera(self.size)

    def background(self) -> np.ndarray:
        """The scene with no actors and no noise: RGB, read-only."""
        return backdrop(self.size, self.seed)

    def frame(self, index: int) -> np.ndarray:
        """One picture, (height, width, 3) uint8 RGB."""
        seconds = index / self.fps
        picture = paint(self.background(), list(self._bodies(seconds).values()), self.camera)
        exposure = 1 + self.exposure_swing * math.sin(math.tau * seconds / _EXPOSURE_PERIOD_SECONDS)
        offset = np.random.default_rng([self.seed, index]).integers(picture.size)
        grain = self._grain[offset : offset + picture.size].reshape(picture.shape)
        picture = cv2.addWeighted(picture, exposure, grain, self.noise, 0, dtype=cv2.CV_8U)
        if self.clock:
            _burn_clock(picture, seconds)
        return picture

    def frames(self) -> Iterator[np.ndarray]:
        return map(self.frame, range(self.frame_count))

    def truth(self) -> Boxes:
        """Each actor's box in each frame, clipped to the picture, hidden parts included and shadows not.

        `tracker_id` is the actor's place in `actors`, from 1.
        """
        rows = [
            (index, number, *bounds(body, self.camera))
            for index in range(self.frame_count)
            for number, body in sorted(self._bodies(index / self.fps).items())
        ]
        table = np.array(rows).reshape(-1, 6)
        corners = table[:, 2:].clip(0, self.size * 2)
        boxes = Boxes(corners, frame=table[:, 0], seconds=table[:, 0] / self.fps, tracker_id=table[:, 1])
        return boxes[sizes(corners).min(axis=1) >= 1]

    def write(self, path: str | Path, progress: Progress = silent) -> None:
        """Write the recording as a video file."""
        with write_video(path, self.size, self.fps) as video:
            for done, picture in enumerate(self.frames(), 1):
                video.add(picture)
                progress("Rendering the scene", done, self.frame_count)

    @cached_property
    def _grain(self) -> np.ndarray:
        """Two pictures' worth of noise. Each frame takes a different stretch, which beats drawing anew."""
        return np.random.default_rng(self.seed).standard_normal(2 * self.background().size, np.float32)

    def _bodies(self, seconds: float) -> dict[int, Body]:
        """The bodies of those present and ahead of the camera, by number, from back to front."""
        present = [
            pair for pair in enumerate(self.actors, 1) if pair[1].route.start <= seconds <= pair[1].route.end
        ]
        # Cars lie along x, so y orders them against walkers where distance to their middle would not.
        present.sort(key=lambda pair: -pair[1].route.place(seconds)[1])
        bodies = {number: actor.body(seconds, self.camera.position) for number, actor in present}
        return {n: body for n, body in bodies.items() if self.camera.project(body.balls[:, :3])[1].min() > 0}


def _burn_clock(picture: np.ndarray, seconds: float) -> None:
    minutes, second = divmod(int(seconds), 60)
    text = f"2024-05-17 {12 + minutes // 60:02}:{minutes % 60:02}:{second:02}"
    scale = picture.shape[1] / 640
    left, bottom = round(8 * scale), round(20 * scale)
    for offset, colour in ((1, (0, 0, 0)), (0, (255, 255, 255))):
        place = (left + offset, bottom + offset)
        cv2.putText(picture, text, place, cv2.FONT_HERSHEY_SIMPLEX, 0.5 * scale, colour, 1, cv2.LINE_AA)
