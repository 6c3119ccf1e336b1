"""A recording with its boxes drawn on it."""

from pathlib import Path

import numpy as np

from wherewhat.boxes import Boxes, centres
from wherewhat.progress import Progress, silent
from wherewhat.report.drawing import draw_box, draw_path
from wherewhat.video import Recording, write_video

_TRAIL_SECONDS = 1.5


def write_overlay(path: str | Path, recording: Recording, boxes: Boxes, progress: Progress = silent) -> None:
    """Write the recording's selected frames as H.264 with boxes, numbers and trails. Any order will do."""
    boxes = boxes[np.argsort(boxes.frame, kind="stable")]
    size = (recording.width, recording.height)
    thickness = max(2, round(max(size) / 560))  # H.264 halves the resolution of colour.
    trail_frames = round(_TRAIL_SECONDS * recording.fps)
    with write_video(path, size, recording.fps) as video:
        for done, frame in enumerate(recording.read(), 1):
            first, last = np.searchsorted(boxes.frame, [frame.index - trail_frames, frame.index + 1])
            picture = frame.rgb()
            _draw(picture, boxes[first:last], frame.index, thickness)
            video.add(picture, frame.seconds)
            progress("Writing the overlay", done, len(recording.span))


def _draw(picture: np.ndarray, recent: Boxes, frame: int, thickness: int) -> None:
    present = recent[recent.frame == frame]
    for track in present.tracker_id[present.tracker_id >= 0].tolist():
        draw_path(picture, centres(recent.xyxy[recent.tracker_id == track]), track, thickness)
    for xyxy, track in zip(present.xyxy, present.tracker_id.tolist(), strict=True):
        draw_box(picture, xyxy, track, thickness)
