"""Recordings made for the benchmarks."""

import av
import cv2
import numpy as np


def looped(source, target, times):
    with av.open(target, "w") as output:
        stream, offset = None, 0
        for _ in range(times):
            with av.open(source) as file:
                stream = stream or output.add_stream_from_template(file.streams.video[0])
                end = 0
                for packet in file.demux(video=0):
                    if packet.size:
                        end = max(end, packet.pts + packet.duration)
                        packet.pts, packet.dts, packet.stream = (
                            packet.pts + offset,
                            packet.dts + offset,
                            stream,
                        )
                        output.mux(packet)
                offset += end
    return target


def quiet_yard(source, target, seconds=16, fps=25):
    """A grainy 1080p view of the first picture of `source`, which one figure crosses in the first quarter."""
    with av.open(source) as file:
        view = next(file.decode(video=0)).reformat(1920, 1080, "yuv420p").to_ndarray()
    random = np.random.default_rng(0)
    grains = random.normal(0, 2, (7, *view.shape)).astype(np.int16)
    with av.open(target, "w") as file:
        options = {"preset": "veryfast", "crf": "23", "g": str(4 * fps)}
        stream = file.add_stream("libx264", fps, options, width=1920, height=1080)
        for number in range(seconds * fps):
            picture = cv2.add(view, grains[number % len(grains)], dtype=cv2.CV_8U)
            if (way := 4 * number / (seconds * fps)) < 1:
                x, y = int(1960 * way - 20), int(800 + 100 * way)
                stride = int(22 * np.sin(number / 3))
                cv2.circle(picture[:1080], (x, y - 52), 12, 190, cv2.FILLED)
                for end, wide in (((x, y - 30), 30), ((x + stride, y + 60), 12), ((x - stride, y + 60), 12)):
                    cv2.line(picture[:1080], (x, y), end, 30, wide)
            file.mux(stream.encode(av.VideoFrame.from_ndarray(picture, "yuv420p")))
        file.mux(stream.encode())
    return target
