import threading
import time
import traceback

import av.logging
import numpy as np
import pytest
from live.servers import LOGIN, http_file, http_redirect, mjpeg, mpegts, rtsp

import wherewhat
from wherewhat import Stream
from wherewhat.errors import VideoError


@pytest.fixture(params=["mjpeg", "mpegts", "rtsp"])
def camera(request, jpegs, street_ts):
    cameras = {"mjpeg": mjpeg(jpegs, 50), "mpegts": mpegts(street_ts, 10), "rtsp": rtsp(street_ts, 50)}
    return "rtsp" if request.param == "rtsp" else "http", cameras[request.param]


def test_a_killed_server_is_a_gap(serve, camera):
    scheme, behaviour = camera
    server, seen = serve(behaviour), []
    with Stream(f"{scheme}://{LOGIN}@127.0.0.1:{server.port}/main", give_up=20).read() as reading:
        for frame in reading:
            seen.append(frame)
            if len(seen) == 5:
                server.kill()
                threading.Timer(0.5, serve, (behaviour, server.port)).start()
            if None in seen[:-5]:
                break
    gap, frames = seen.index(None), list(filter(None, seen))
    assert seen.count(None) == 1 and reading.size == (320, 180)
    assert seen[gap + 1].seconds - seen[gap - 1].seconds >= 0.4
    assert (np.diff([(frame.index, frame.seconds) for frame in frames], axis=0) > 0).all()
    assert reading.status == "partial" and "No pictures came from" in reading.notes[0]


def test_a_wrong_password_is_named_and_not_shown(serve, camera, caplog, capfd):
    scheme, behaviour = camera
    stream = Stream(f"{scheme}://admin:hunter@127.0.0.1:{serve(behaviour).port}/main?token=hunter")
    caplog.set_level(1)
    av.logging.set_level(av.logging.TRACE)
    try:
        with pytest.raises(VideoError, match="refuses the login") as caught:
            stream.read()
    finally:
        av.logging.set_level(None)
    assert caught.value.__context__ is None
    assert "hunter" not in "".join(
        [*traceback.format_exception(caught.value), caplog.text, *capfd.readouterr()]
    )


def test_a_stall_is_noticed_and_a_dead_server_given_up(serve, jpegs):
    server = serve(mjpeg(jpegs, 50, stall_after=5))
    with Stream(f"http://{LOGIN}@127.0.0.1:{server.port}", timeout=0.5, give_up=1).read() as reading:
        for frame in reading:
            if frame and frame.index == 6:
                server.kill()
    assert reading.frames > 6 and reading.status == "partial"
    assert "Gave up after 1 s" in reading.notes[-1]


def test_a_slow_reader_skips_frames_and_keeps_their_numbers(serve, street_ts, monkeypatch):
    monkeypatch.setattr("wherewhat.video._stream.MOST_DELAY_SECONDS", 0.1)
    frames = []
    with Stream(f"rtsp://{LOGIN}@127.0.0.1:{serve(rtsp(street_ts, 50)).port}").read(slice(70)) as reading:
        for frame in filter(None, reading):
            frames.append(frame)
            time.sleep(0.1)
    assert reading.dropped > 20 and reading.status == "complete"
    assert [frame.index for frame in frames] == pytest.approx(
        [50 * frame.seconds for frame in frames], abs=1.5
    )


@pytest.mark.parametrize("length", [True, False])
def test_a_file_is_read_once_and_whole(serve, street_ts, length):
    found = wherewhat.probe(
        Stream(f"http://127.0.0.1:{serve(http_file(street_ts.read_bytes(), length)).port}", duration=60)
    )
    assert (found.frames, found.seconds, found.status) == (200, pytest.approx(20, abs=0.1), "complete")


def test_no_frame_of_a_file_is_dropped(serve, street_video, monkeypatch):
    monkeypatch.setattr("wherewhat.video._stream.MOST_DELAY_SECONDS", 0)
    with Stream(f"http://127.0.0.1:{serve(http_file(street_video.read_bytes())).port}").read() as reading:
        time.sleep(0.3)
        assert [frame.index for frame in reading] == list(range(200))


@pytest.mark.parametrize("video", ["street_ts", "street_video"])
def test_a_file_that_breaks_off_is_partial(serve, request, video):
    content = request.getfixturevalue(video).read_bytes()
    found = wherewhat.probe(
        f"http://127.0.0.1:{serve(http_file(content, cut=len(content) // 188 // 2 * 188)).port}"
    )
    assert found.status == "partial" and 0 < found.frames < 200


def test_what_never_opens_says_why(serve):
    server = serve(http_file(b"<html><body>Log in</body></html>", kind="text/html"))
    assert "is not a video" in wherewhat.probe(f"http://127.0.0.1:{server.port}").notes[0]
    server.kill()
    assert "refuses the connection" in wherewhat.probe(f"rtsp://127.0.0.1:{server.port}").notes[0]


def test_a_server_cannot_name_a_local_file(serve, street_ts):
    playlist = f"#EXTM3U\n#EXT-X-TARGETDURATION:20\n#EXTINF:20,\nfile:{street_ts}\n#EXT-X-ENDLIST\n"
    script = f"ffconcat version 1.0\nfile file:{street_ts}\n"
    for behaviour in (
        http_file(playlist.encode()),
        http_file(script.encode()),
        http_redirect(f"file:{street_ts}"),
    ):
        assert wherewhat.probe(f"http://127.0.0.1:{serve(behaviour).port}/a.m3u8").status == "unreadable"
