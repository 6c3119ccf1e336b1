"""What is drawn over a recording's pictures, and the whole recording drawn so."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from wherewhat.boxes import Boxes, Incident, centres
from wherewhat.progress import Progress, silent
from wherewhat.report.drawing import WHITE, draw_box, draw_line, draw_path, track_colour
from wherewhat.video import Frame, Recording, Yuv, write_video

_TRAIL_SECONDS = 1.5


class Marks:
    """One recording's boxes in any order, the `labels` of named tracks, regions, and things left or taken."""

    def __init__(
        self,
        recording: Recording,
        boxes: Boxes,
        labels: Mapping[int, str] | None = None,
        regions: Sequence[np.ndarray] = (),
        incidents: Sequence[Incident] = (),
    ) -> None:
        self._boxes = boxes[np.argsort(boxes.frame, kind="stable")]
        self._labels, self._incidents = labels or {}, incidents
        self._outlines = [np.vstack([region, region[:1]]) for region in regions]
        # At least 2, since H.264 halves the resolution of colour.
        self._thickness = max(2, round(max(recording.width, recording.height) / 560))
        self._trail_frames = round(_TRAIL_SECONDS * recording.fps)

    def drawn_on(self, frame: Frame) -> Yuv:
        picture, thickness = frame.yuv(), self._thickness
        for outline in self._outlines:
            draw_line(picture, outline, WHITE, thickness // 2)
        for incident in self._incidents:
            if incident.start <= frame.seconds <= incident.end:
                draw_box(picture, incident.xyxy, WHITE, incident.kind, thickness)
        first, last = np.searchsorted(self._boxes.frame, [frame.index - self._trail_frames, frame.index + 1])
        recent = self._boxes[first:last]
        now, points = recent.frame == frame.index, centres(recent.xyxy)
        tracks = recent.tracker_id[now].tolist()
        for track in tracks:
            if track >= 0:
                draw_path(picture, points[recent.tracker_id == track], track, thickness)
        for xyxy, track in zip(recent.xyxy[now], tracks, strict=True):
            tag = f"{track} {self._labels.get(track, '')}".strip() if track >= 0 else ""
            draw_box(picture, xyxy, track_colour(track), tag, thickness)
        return picture


def write_overlay(
    path: str | Path,
    recording: Recording,
    boxes: Boxes,
    progress: Progress = silent,
    labels: Mapping[int, str] | None = None,
) -> None:
    """Write the recording's selected frames as H.264 with boxes, numbers, labels and trails."""
    marks = Marks(recording, boxes, labels)
    with write_video(path, (recording.width, recording.height), recording.fps) as video:
        for done, frame in enumerate(recording.read(), 1):
            video.add(marks.drawn_on(frame), frame.seconds)
            progress("Writing the overlay", done, len(recording.span))
