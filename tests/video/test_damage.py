import socket

import av
import numpy as np
import pytest

from wherewhat.errors import VideoError
from wherewhat.video import open_video, probe


@pytest.mark.parametrize(
    ("name", "settings"),
    [("a.mp4", {"muxing": {"movflags": "faststart"}}), ("a.mkv", {}), ("a.avi", {}), ("a.flv", {})],
)
@pytest.mark.parametrize("into_packet", [0, 25])
def test_a_file_cut_short_keeps_its_frames_and_says_so(films, name, settings, into_packet):
    path = films.write(name, **settings)
    found = probe(films.cut_out(path, films.offsets(path)[35] + into_packet))
    assert (found.frames, found.seconds, found.status) == (35, pytest.approx(1.4), "partial")
    assert "ends early" in found.notes[-1]


def test_frames_before_the_first_key_frame_are_skipped(films):
    path = films.write("a.ts")
    reading = open_video(films.cut_out(path, 0, films.offsets(path)[8])).read()
    assert [(frame.index, films.number(frame)) for frame in reading] == list(enumerate(range(20, 60)))
    assert reading.notes == ["The first 12 frames come before any key frame and are skipped."]


def test_pictures_are_damaged_from_a_loss_to_the_next_key_frame(films):
    path = films.write("a.ts")
    offsets = films.offsets(path)
    recording = open_video(films.cut_out(path, offsets[25], offsets[30]))
    reading = recording.read()
    assert [round(frame.seconds * 25) for frame in reading if frame.damaged] == list(range(30, 40))
    assert reading.status == "partial"
    np.testing.assert_allclose(reading.observed, [(0, 1), (1.6, 2.4)])
    assert next(recording.read(30)).damaged
    assert not any(frame.damaged for frame in recording.sample(55))


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.avi", "a.ts"])
def test_reading_goes_on_after_a_ruined_stretch(films, name):
    path = films.write(name, range(100), muxing={"cluster_time_limit": "500"} if "mkv" in name else None)
    offsets, content = films.offsets(path), bytearray(path.read_bytes())
    content[offsets[25] : offsets[33]] = bytes(offsets[33] - offsets[25])
    path.write_bytes(content)
    reading = open_video(path).read()
    clean = [films.number(frame) for frame in reading if not frame.damaged]
    assert clean[:24] == list(range(24))
    assert clean[-40:] == list(range(60, 100))
    assert reading.status == "partial"
    assert reading.notes


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.avi", "a.ts", "a.h264"])
def test_random_damage_raises_nothing_but_a_video_error(films, name):
    path = films.write(name, options={"bf": "2"})
    whole, random = np.fromfile(path, np.uint8), np.random.default_rng(1)
    for _ in range(12):
        content = whole.copy()
        content[random.integers(0, len(whole), 30)] = random.integers(0, 256, 30)
        content.tofile(path)
        try:
            recording = open_video(path)
        except VideoError:
            continue
        assert (np.diff(recording.times) > 0).all()
        reading = recording.read(30)
        numbers = [frame.index for frame in reading]
        assert numbers == list(recording.span[30:]) or reading.status == "partial"


def test_an_unreadable_image_is_skipped(films):
    folder = films.images([f"{n:03}.jpg" for n in range(5)])
    (folder / "002.jpg").write_bytes(b"")
    reading = open_video(folder, fps=1).read()
    assert [frame.index for frame in reading] == [0, 1, 3, 4]
    assert (reading.status, reading.observed) == ("partial", [(0, 2), (3, 5)])


def test_a_reading_that_was_not_finished_is_not_complete(films):
    reading = open_video(films.write("a.mp4")).read()
    next(reading)
    assert reading.status == "partial"


def test_what_is_not_a_recording_gets_one_line(films):
    folder = films.folder
    (folder / "empty.mp4").touch()
    (folder / "nothing").mkdir()
    for name in ("notes.txt", "notes.mp4", "notes.h264"):
        (folder / name).write_text("Some words about a camera.\n" * 200)
    films.write("sound.wav", [], sound_seconds=1)
    films.cut_out(films.write("cut.mp4"), 3000)
    causes = {
        "absent.mp4": "does not exist",
        "empty.mp4": "is empty",
        "nothing": "no readable numbered images",
        "notes.txt": "not a video",
        "notes.mp4": "not a video",
        "notes.h264": "not a video",
        "sound.wav": "no video",
        "cut.mp4": "without a usable index",
    }
    for name, cause in causes.items():
        with pytest.raises(VideoError, match=rf"^.*{name}: .*{cause}.*\Z"):
            open_video(folder / name)
        assert probe(folder / name).status == "unreadable"


@pytest.mark.parametrize("name", ["cam1-12:00:00.mp4", "entrée 门口 [cam 1] 100%d.mp4", "pipe:0"])
def test_names_are_only_names(films, monkeypatch, name):
    films.write(name, range(5), layout="mp4")
    monkeypatch.chdir(films.folder)
    assert probe(name).frames == 5


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("list.m3u8", "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{}\n#EXT-X-ENDLIST\n"),
        ("list.mp4", "ffconcat version 1.0\nfile '{}'\n"),
    ],
)
def test_playlists_are_not_followed(films, name, text):
    films.write("a.ts")
    with socket.create_server(("127.0.0.1", 0)) as server:
        for target in ("a.ts", f"http://127.0.0.1:{server.getsockname()[1]}/a.ts"):
            (films.folder / name).write_text(text.format(target))
            assert probe(films.folder / name).status == "unreadable"
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_a_title_that_is_not_utf_8_does_no_harm(tmp_path):
    path = tmp_path / "a.avi"
    with av.open(path, "w") as file:
        file.metadata["title"] = "Cafe"
        stream = file.add_stream("mpeg4", 10, width=32, height=32)
        file.mux(stream.encode(av.VideoFrame(32, 32)) + stream.encode())
    path.write_bytes(path.read_bytes().replace(b"Cafe", b"Caf\xe9"))
    assert probe(path).status == "complete"
