import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from wherewhat.errors import UsageError
from wherewhat.video import _decoding, _packets, open_video
from wherewhat.video._sampling import MAX_FRAMES_PER_SAMPLE, spread

REORDERED = {"options": {"bf": "3", "b_strategy": "0"}}
OPEN_GROUPS = {"options": {"bf": "3", "g": "19", "x264-params": "open-gop=1:b-adapt=0"}}
HEVC = "log-level=none:pools=none:frame-threads=1:keyint=19"
KINDS = {
    "plain.mp4": {},
    "reordered.mp4": REORDERED,
    "open.mp4": OPEN_GROUPS,
    "fragments.mp4": {**REORDERED, "muxing": {"movflags": "frag_keyframe+empty_moov"}},
    "open.mkv": OPEN_GROUPS,
    "live.mkv": {**REORDERED, "muxing": {"live": "1"}},
    "reordered.flv": REORDERED,
    "open.ts": OPEN_GROUPS,
    "program_stream.mp4": {"layout": "vob"},
    "mpeg2.mpg": {"codec": "mpeg2video", "options": {"bf": "2"}},
    "reordered.h264": REORDERED,
    "open.h264": OPEN_GROUPS,
    "reordered.avi": REORDERED,
    "mpeg4.avi": {"codec": "mpeg4", "options": {"bf": "2"}},
    "mjpeg.avi": {"codec": "mjpeg", "pix_fmt": "yuvj422p"},
    "raw.mjpeg": {"codec": "mjpeg", "pix_fmt": "yuvj420p"},
    "hevc.mp4": {"codec": "libx265", "options": {"preset": "ultrafast", "x265-params": HEVC}},
    "raw.hevc": {"codec": "libx265", "options": {"preset": "ultrafast", "x265-params": HEVC}},
}


def check_every_way_in(films, recording):
    reading = recording.read()
    whole = list(reading)
    assert [films.number(frame) for frame in whole] == [frame.index for frame in whole] == list(range(60))
    assert reading.status == "complete"
    np.testing.assert_allclose(recording.times, np.arange(60) / 25, atol=1e-3)
    for start in [1, *range(16, 23), *range(36, 42), 57, 59]:
        part = list(recording.read(start, start + 3))
        assert [(f.index, f.seconds) for f in part] == [
            (f.index, f.seconds) for f in whole[start : start + 3]
        ]
        assert np.array_equal(part[0].rgb(), whole[start].rgb())
    wanted = [2, 7, 9, 18, 20, 37, 53, 58]
    for number, frame in zip(wanted, recording.pick(wanted), strict=True):
        assert np.array_equal(frame.rgb(), whole[number].rgb())
        assert np.abs(frame.bgr()[..., ::-1] - frame.rgb().astype(int)).mean() < 2
    for count in (3, 12):
        sample = list(recording.sample(count))
        assert len(sample) == count
        assert [films.number(frame) for frame in sample] == [frame.index for frame in sample]


@pytest.mark.parametrize("name", KINDS)
def test_a_frame_is_the_same_however_it_is_reached(films, name):
    check_every_way_in(films, open_video(films.write(name, **KINDS[name])))


@pytest.mark.parametrize("name", ["plain.mp4", "reordered.mp4", "open.mp4", "mpeg4.avi", "mjpeg.avi"])
def test_large_files_are_indexed_without_a_scan(films, monkeypatch, name):
    monkeypatch.setattr(_packets, "SCAN_UP_TO_BYTES", 0)
    monkeypatch.delattr(_packets, "_scanned")
    check_every_way_in(films, open_video(films.write(name, **KINDS[name])))


def test_large_reordered_files_of_variable_rate_keep_their_true_times(films, monkeypatch):
    monkeypatch.setattr(_packets, "SCAN_UP_TO_BYTES", 0)
    ticks = [n + 3 * max(0, n - 30) for n in range(60)]
    recording = open_video(films.write("a.mp4", ticks=ticks, **REORDERED))
    np.testing.assert_allclose(recording.times * 25, ticks, atol=1e-6)


@pytest.mark.parametrize("name", ["reordered.mp4", "open.mkv", "open.ts", "reordered.h264", "mpeg4.avi"])
def test_a_late_start_does_not_read_the_earlier_packets(films, monkeypatch, name):
    recording = open_video(films.write(name, range(400), **KINDS[name]))
    seen = []
    monkeypatch.setattr(_decoding, "is_placeholder", seen.append)
    assert [frame.index for frame in recording.read(390, 392)] == [390, 391]
    assert 0 < len(seen) < 100


def test_a_selection_keeps_the_numbers_and_times_of_the_whole_file(films):
    recording = open_video(films.write("a.mp4"), frames=slice(25, -10))
    assert (recording.span, len(recording.times)) == (range(25, 50), 60)
    assert recording.seconds == pytest.approx(1.0)
    reading = recording.read(0, 1000)
    assert [films.number(frame) for frame in reading] == list(range(25, 50))
    assert reading.observed == [pytest.approx((1.0, 2.0))]
    assert [frame.index for frame in recording.sample(1000)] == list(range(25, 50))
    assert [frame.index for frame in recording.sample(1)] == [40]


def test_wrong_calls_are_refused(films):
    path = films.write("a.mp4")
    with pytest.raises(UsageError, match="step"):
        open_video(path, frames=slice(0, 10, 2))
    with pytest.raises(UsageError, match="70: selects none of its 60"):
        open_video(path, frames=slice(70, None)).read()
    with pytest.raises(UsageError, match="fps"):
        open_video(path, fps=float("nan"))


def test_a_pickled_recording_is_read_by_several_threads(films):
    recording = open_video(films.write("a.mp4", **REORDERED))
    assert len(recording.span) == 60
    copy = pickle.loads(pickle.dumps(recording))
    with ThreadPoolExecutor(3) as pool:
        parts = pool.map(
            lambda start: list(map(films.number, copy.read(start, start + 15))), range(0, 60, 15)
        )
    assert [number for part in parts for number in part] == list(range(60))


def test_samples_are_key_frames_when_there_are_enough():
    chosen = np.array(spread(range(900_000), np.arange(0, 900_000, 250), 100))
    assert len(chosen) == 100
    assert not (chosen % 250).any()
    assert np.abs(np.diff(chosen) - 9000).max() <= 250


def test_sampling_stays_cheap_without_key_frames():
    chosen = spread(range(900_000), np.array([0]), 50)
    assert len(chosen) == 50
    assert chosen[-1] <= 50 * MAX_FRAMES_PER_SAMPLE
