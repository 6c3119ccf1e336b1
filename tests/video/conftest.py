"""Small videos whose pictures show their own number, so that any frame can be recognised."""

from fractions import Fraction

import av
import cv2
import numpy as np
import pytest

SIZE = (128, 96)
H264 = {"preset": "ultrafast", "crf": "18", "g": "20", "sc_threshold": "0", "bf": "0"}


class Films:
    def __init__(self, folder):
        self.folder = folder

    @staticmethod
    def picture(number):
        """Seven bits along the top, a red patch at the lower left and a moving textured block."""
        rgb = np.full((SIZE[1], SIZE[0], 3), 110, np.uint8)
        for bit in range(7):
            rgb[:24, bit * 16 : bit * 16 + 16] = 255 * (number >> bit & 1)
        rgb[64:, :32] = (200, 40, 30)
        texture = np.random.default_rng(0).integers(0, 255, (6, 6, 1), np.uint8)
        rgb[32:56, number % 100 : number % 100 + 24] = texture.repeat(4, 0).repeat(4, 1)
        return rgb

    @staticmethod
    def number(frame):
        return sum(int(level > 128) << bit for bit, level in enumerate(frame.planes((8, 4))[0, 0, :7]))

    def write(
        self,
        name,
        numbers=range(60),
        *,
        ticks=None,
        codec="libx264",
        options=None,
        fps=25,
        pix_fmt="yuv420p",
        layout=None,
        muxing=None,
        alter=None,
        prepare=None,
        sound_seconds=0,
    ):
        path = self.folder / name
        pictures = [alter(self.picture(n)) if alter else self.picture(n) for n in numbers]
        options = (H264 if codec == "libx264" else {"g": "20"}) | (options or {})
        with av.open(f"file:{path}", "w", layout, muxing or {}) as file:
            sound = file.add_stream("pcm_s16le", 8000, layout="mono") if sound_seconds else None
            if pictures:
                stream = file.add_stream(codec, fps, options, pix_fmt=pix_fmt)
                stream.codec_context.height, stream.codec_context.width = pictures[0].shape[:2]
                stream.codec_context.thread_count = 1
                if prepare:
                    prepare(stream)
            for second in range(sound_seconds):
                silence = av.AudioFrame.from_ndarray(np.zeros((1, 8000), np.int16), "s16", "mono")
                silence.sample_rate, silence.pts = 8000, 8000 * second
                file.mux(sound.encode(silence))
            for tick, picture in zip(ticks or range(len(pictures)), pictures, strict=True):
                frame = av.VideoFrame.from_ndarray(picture, "rgb24" if picture.ndim == 3 else pix_fmt)
                frame.pts, frame.time_base = tick, Fraction(1, fps)
                file.mux(stream.encode(frame))
            if pictures:
                file.mux(stream.encode())
        return path

    def images(self, names, alter=None):
        for number, name in enumerate(names):
            picture = self.picture(number)
            encoded = cv2.imencode(name[name.rindex(".") :], alter(picture) if alter else picture[..., ::-1])
            (self.folder / name).write_bytes(encoded[1].tobytes())
        return self.folder

    @staticmethod
    def offsets(path):
        with av.open(str(path)) as file:
            return [packet.pos for packet in file.demux(video=0) if packet.size]

    @staticmethod
    def cut_out(path, start, stop=None):
        whole = path.read_bytes()
        path.write_bytes(whole[:start] + (whole[stop:] if stop else b""))
        return path


@pytest.fixture
def films(tmp_path):
    return Films(tmp_path)
