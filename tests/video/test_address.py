from pathlib import Path

import pytest

from wherewhat import Stream, UsageError, is_address, open_video, redacted


@pytest.mark.parametrize(
    ("address", "shown"),
    [
        ("rtsp://admin:SECRET@cam:554/main", "rtsp://***@cam:554/main"),
        ("rtsp://admin:SE@CR%40/ET@cam/main", "rtsp://***@cam/main"),
        ("rtsp://admin:SECRET=SECRET@cam/main", "rtsp://***"),
        ("http://cam/video?channel=1&subtype=0", "http://cam/video?channel=1&subtype=0"),
        ("http://cam/video?channel=1&pwd=SE&CRET", "http://cam/video?channel=1&pwd=***"),
        ("http://cam/video?token=SE@CRET", "http://***"),
        ("http://cam/video?SECRET", "http://cam/video?***"),
        ("rtsp://cam/user=admin_password=SECRET_channel=1.sdp", "rtsp://cam/user=***"),
        ("rtps://admin:SECRET@cam/", "rtps://***@cam/"),
        ("rtsp:/admin:SECRET@cam", "rtsp:/***@cam"),
        ("admin:SECRET@cam/main", "***@cam/main"),
        ("--model=rtsp://admin:SECRET@cam", "--model=rtsp://***@cam"),
        ("cam/video?password=SECRET", "cam/video?password=***"),
        ("/dev/video0", "/dev/video0"),
    ],
)
def test_secrets_are_hidden(address, shown):
    assert is_address(address)
    assert redacted(address) == shown


def test_files_are_not_addresses(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("12:00@door.mp4").touch()
    for name in ("cam1-12:00:00.mp4", "12:00@door.mp4", "C:/films/a.mp4", "camera=3/a.mp4"):
        assert not is_address(name)
        assert redacted(name) == name


@pytest.mark.parametrize("refuse", [Stream, open_video])
@pytest.mark.parametrize("address", ["ftp://a:SECRET@127.0.0.1/x", "file:///x?token=SECRET"])
def test_other_schemes_are_refused_without_their_secrets(refuse, address):
    with pytest.raises(UsageError) as caught:
        refuse(address)
    assert "SECRET" not in str(caught.value)
