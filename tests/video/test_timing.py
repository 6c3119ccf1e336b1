import av
import numpy as np
import pytest

from wherewhat.video import open_video, probe


@pytest.mark.parametrize(
    ("name", "ticks", "codec", "observed"),
    [
        ("slower.mp4", [n + 4 * min(max(n - 20, 0), 20) for n in range(60)], "libx264", [(0, 5.6)]),
        ("slower.ts", [n + 4 * min(max(n - 25, 0), 20) for n in range(60)], "libx264", [(0, 5.6)]),
        ("gap.mkv", [n + 125 * (n >= 30) for n in range(60)], "libx264", [(0, 1.2), (6.2, 7.4)]),
        ("empty_slots.avi", [n + n // 2 for n in range(60)], "mpeg4", [(0, 3.56)]),
        ("late_clock.ts", [n + 90_000 for n in range(60)], "libx264", [(0, 2.4)]),
    ],
)
def test_times_come_from_timestamps(films, name, ticks, codec, observed):
    recording = open_video(films.write(name, ticks=ticks, codec=codec))
    reading = recording.read()
    np.testing.assert_allclose([f.seconds * 25 for f in reading], np.subtract(ticks, ticks[0]), atol=1e-6)
    np.testing.assert_allclose(reading.observed, observed)
    assert recording.seconds == pytest.approx(observed[-1][1])
    assert (reading.status, len(reading.notes)) == ("complete", len(observed) - 1)


def test_one_picture_a_second_is_not_a_row_of_gaps(films):
    recording = open_video(films.write("slow.mp4", range(10), fps=1))
    reading = recording.read()
    assert (len(list(reading)), recording.fps, reading.observed) == (10, 1, [(0, 10)])


@pytest.mark.parametrize("reordering", ["0", "3"])
def test_time_keeps_rising_when_the_clock_restarts(films, reordering):
    first = films.write("a.ts", range(30), options={"bf": reordering})
    second = films.write("b.ts", range(30, 60), options={"bf": reordering})
    first.write_bytes(first.read_bytes() + second.read_bytes())
    recording = open_video(first)
    np.testing.assert_allclose(recording.times, np.arange(60) / 25)
    assert [films.number(frame) for frame in recording.read(25)] == list(range(25, 60))
    assert [films.number(frame) for frame in recording.read(52)] == list(range(52, 60))


def test_an_edit_list_hides_the_frames_before_its_start(films):
    whole, trimmed = films.write("whole.mp4", options={"bf": "3"}), films.folder / "trimmed.mp4"
    with av.open(whole) as source, av.open(trimmed, "w") as target:
        stream = target.add_stream_from_template(source.streams.video[0])
        for packet in source.demux():
            if packet.size:
                shift = round(15 / 25 / packet.time_base)
                packet.pts, packet.dts, packet.stream = packet.pts - shift, packet.dts - shift, stream
                target.mux(packet)
    recording = open_video(trimmed)
    assert [films.number(frame) for frame in recording.read()] == list(range(15, 60))
    assert films.number(next(recording.read(10))) == 25


def test_length_comes_from_the_video_and_not_the_sound(films):
    found = probe(films.write("a.mkv", sound_seconds=6))
    assert (found.frames, found.seconds, found.status) == (60, pytest.approx(2.4), "complete")


def test_a_given_rate_serves_only_without_timestamps(films):
    raw, timed = films.write("a.h264", fps=10), films.write("a.mp4", fps=10)
    assert [probe(raw).seconds, probe(raw, fps=30).seconds] == pytest.approx([6, 2])
    found = probe(timed, fps=30)
    assert found.seconds == pytest.approx(6)
    assert "not used" in found.notes[0]


def test_images_are_ordered_by_number_and_strays_are_named(films):
    folder = films.images([*(f"frame_{n}.png" for n in range(1, 13)), "background.png"])
    recording = open_video(folder, fps=4)
    reading = recording.read()
    assert [films.number(frame) for frame in reading] == list(range(12))
    assert recording.seconds == 3
    assert "background.png" in reading.notes[0]
    assert "assumed" in probe(folder).notes[0]
