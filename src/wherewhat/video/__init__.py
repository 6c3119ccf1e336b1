"""Frames and their times, from a video file, a folder of numbered images or a stream; and video writers."""

from wherewhat.video._address import is_address, redacted
from wherewhat.video._folder import IMAGE_ENDINGS
from wherewhat.video._frame import Frame
from wherewhat.video._pixels import Yuv, from_jpeg, jpeg, planes_from_rgb, rgb_from_planes, yuv_from_rgb
from wherewhat.video._probe import Probe, probe
from wherewhat.video._reading import Reading
from wherewhat.video._recording import Recording, open_video
from wherewhat.video._sound import Soundtrack
from wherewhat.video._spool import Spool
from wherewhat.video._stream import Stream, StreamReading
from wherewhat.video._writers import Writer, write_masks, write_video

__all__ = [
    "IMAGE_ENDINGS",
    "Frame",
    "Probe",
    "Reading",
    "Recording",
    "Soundtrack",
    "Spool",
    "Stream",
    "StreamReading",
    "Writer",
    "Yuv",
    "from_jpeg",
    "is_address",
    "jpeg",
    "open_video",
    "planes_from_rgb",
    "probe",
    "redacted",
    "rgb_from_planes",
    "write_masks",
    "write_video",
    "yuv_from_rgb",
]
