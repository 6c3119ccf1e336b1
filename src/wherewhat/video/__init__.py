"""Frames and their times, from a video file or a folder of numbered images; and video writers."""

from wherewhat.video._folder import IMAGE_ENDINGS
from wherewhat.video._frame import Frame
from wherewhat.video._pixels import from_jpeg, jpeg, planes_from_rgb, rgb_from_planes
from wherewhat.video._probe import Probe, probe
from wherewhat.video._reading import Reading
from wherewhat.video._recording import Recording, open_video
from wherewhat.video._writers import Writer, write_masks, write_video

__all__ = [
    "IMAGE_ENDINGS",
    "Frame",
    "Probe",
    "Reading",
    "Recording",
    "Writer",
    "from_jpeg",
    "jpeg",
    "open_video",
    "planes_from_rgb",
    "probe",
    "rgb_from_planes",
    "write_masks",
    "write_video",
]
