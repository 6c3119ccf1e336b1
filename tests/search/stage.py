"""Recordings whose pictures show their own number, and stores of them that need no scan."""

from datetime import datetime
from fractions import Fraction

import av
import numpy as np
from video.conftest import H264, SIZE, Films

from wherewhat.boxes import Boxes, Incident, Track
from wherewhat.pipeline.inputs import find_inputs
from wherewhat.pipeline.reopening import source_of
from wherewhat.store import create_store
from wherewhat.video import jpeg, open_video

FPS = 10
PICTURE = jpeg(np.zeros((8, 8, 3), np.uint8))


def film(
    path, numbers, beep=None, codec="aac", rate=8000, channels="mono", late=0, options=None, layout=None
):
    """With sound if there is a `beep`: a tone from that second on. The file's clock starts `late` seconds."""
    with av.open(f"file:{path}", "w", layout) as file:
        video = file.add_stream("libx264", FPS, H264 | (options or {}), width=SIZE[0], height=SIZE[1])
        sound = None if beep is None else file.add_stream(codec, rate, layout=channels)
        for tick, number in enumerate(numbers):
            frame = av.VideoFrame.from_ndarray(Films.picture(number))
            frame.pts, frame.time_base = late * FPS + tick, Fraction(1, FPS)
            file.mux(video.encode(frame))
            if sound:
                times = (tick * rate // FPS + np.arange(rate // FPS)) / rate
                tone = 0.5 * np.sin(2 * np.pi * 440 * times) * ((beep <= times) & (times < beep + 0.2))
                samples = np.tile(tone.astype(np.float32), (sound.codec_context.layout.nb_channels, 1))
                run = av.AudioFrame.from_ndarray(samples, "fltp", channels)
                run.sample_rate, run.pts = rate, frame.pts * rate // FPS
                file.mux(sound.encode(run))
        for stream in file.streams:
            file.mux(stream.encode())
    return path


def shown(clip):
    return [Films.number(frame) for frame in open_video(clip).read()]


def heard(clip):
    """When each tone starts, in seconds, and how long the sound is."""
    with av.open(f"file:{clip}") as file:
        assert file.streams.audio[0].codec_context.name == "aac"
        runs = list(file.decode(audio=0))
    rate, level = runs[0].sample_rate, np.abs(np.hstack([run.to_ndarray()[0] for run in runs]))
    loud = runs[0].time + np.flatnonzero(level > 0.15) / rate
    return loud[np.diff(loud, prepend=-1) > 0.1].tolist(), len(level) / rate


def walk(frames, lefts=0.0, top=30):
    """Boxes of 10 by 20 pixels."""
    frames = np.array(frames)
    lefts = np.broadcast_to(lefts, frames.shape)[:, None]
    return Boxes(lefts * (1, 0, 1, 0) + (0, top, 10, top + 20), 0.9, frames, frames / FPS)


def stored(folder, files, tracks=(), incidents=()):
    """Tracks are (file, boxes, keywords of `add_track`); incidents (file, kind, start, end, track)."""
    with create_store(folder) as store:
        for file in files:
            _add_file(store, **file)
        for file, boxes, *more in tracks:
            store.add_track(file, Track(boxes, np.zeros(2), PICTURE), **dict(*more))
        for file, kind, start, end, track in incidents:
            store.add_incident(file, Incident(kind, start, end, np.array([60.0, 60, 80, 80]), PICTURE, track))
        store.set_info("lengths", [file.get("seconds", 10) for file in files if "status" not in file])
    return folder


def _add_file(
    store, name="a.mp4", video=None, seconds=10, clock=None, camera=1, seen=None, status="complete"
):
    if status == "unreadable":
        return store.finish_file(store.add_file(name), status, 0, 0, ["It is empty."])
    file = store.add_file(name, *SIZE, FPS, camera)
    store.set_clock(file, clock and datetime.fromisoformat(clock))
    store.add_background(file, 0, 0, PICTURE)
    if video:
        store.set_source(file, source_of(find_inputs(video, None, None)[0]))
    for interval in seen or [(0, seconds)]:
        store.add_observed(file, *interval)
    store.finish_file(
        file, status, seconds, seconds * FPS, [] if status == "complete" else ["It ends early."]
    )
