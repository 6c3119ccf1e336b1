"""Recordings in which a white square jumps about and each frame shows its own number, and their stores."""

from fractions import Fraction

import av
import cv2
import numpy as np

from wherewhat import Boxes, open_video
from wherewhat.boxes import Track
from wherewhat.pipeline.inputs import find_inputs
from wherewhat.pipeline.reopening import source_of
from wherewhat.store import create_store

SIZE, FRAMES = (160, 96), 200
VISITS = [range(5, 40), range(30, 70), range(125, 150), range(175, 198)]
HIDDEN = 15
"""The frame in which the first track is filled in."""


def square(frame, track):
    """Far from where it is in the frames before and after, and from the other tracks."""
    left, top = 4 + 16 * (frame * 4 % 9), 20 + 18 * track
    return [left, top, left + 12, top + 12]


def picture(frame, shade):
    pixels = np.full((*SIZE[::-1], 3), shade, np.uint8)
    for bit in range(10):
        pixels[:16, 16 * bit : 16 * bit + 16] = 255 * (frame >> bit & 1)
    for track, visit in enumerate(VISITS):
        if frame in visit:
            left, top, right, bottom = square(frame, track)
            pixels[top:bottom, left:right] = 255
    return pixels


def number_in(path):
    pixels = cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)
    assert pixels.shape == SIZE[::-1]
    return sum(int(pixels[8, 16 * bit + 8] > 128) << bit for bit in range(10))


def squares_in(frame):
    return [square(frame, track) for track, visit in enumerate(VISITS) if frame in visit]


def record(path, shade=60):
    """H.264 with B-frames, at an uneven rate, and stored on its side."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(path, "w") as file:
        options = {"x264-params": "bframes=3:b-adapt=0:keyint=24:scenecut=0", "crf": "14"}
        stream = file.add_stream("libx264", 10, options, width=SIZE[1], height=SIZE[0])
        stream.codec_context.time_base = Fraction(1, 1000)
        stream.set_display_rotation(90)
        for frame in range(FRAMES):
            stored = av.VideoFrame.from_ndarray(np.rot90(picture(frame, shade), -1).copy(), format="rgb24")
            stored.pts, stored.time_base = 100 * frame + 17 * (frame % 4), Fraction(1, 1000)
            file.mux(stream.encode(stored))
        file.mux(stream.encode())
    return path


def scanned(folder, videos, labels=("cat", "dog", "cat", "cat"), frames=None, cameras=None):
    """The results folder of a faultless scan. A track labelled None is rejected."""
    with create_store(folder) as store:
        for source, camera in zip(find_inputs(videos, frames), cameras or [1] * len(videos), strict=True):
            recording = open_video(source.path, frames=frames)
            span, times = recording.span, recording.times
            file = store.add_file(source.name, *SIZE, recording.fps, camera)
            store.set_source(file, source_of(source))
            store.add_observed(file, times[span[0]], times[span[0]] + recording.seconds)
            store.finish_file(file, "complete", recording.seconds, len(span))
            for track, (visit, label) in enumerate(zip(VISITS, labels, strict=True)):
                if len(shown := np.intersect1d(visit, span)):
                    boxes = Boxes(
                        [square(n, track) for n in shown], 0.9, shown, times[shown], -1, shown != HIDDEN
                    )
                    store.add_track(
                        file, Track(boxes, np.zeros(1), b""), label=label or "object", rejected=not label
                    )
    return folder
