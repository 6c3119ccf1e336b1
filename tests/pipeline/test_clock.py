from pathlib import Path

import pytest

from wherewhat.pipeline.clock import clock_from_metadata, clock_from_name, series_of

LOCAL, UTC = "2024-05-01T13:30:05", "2024-05-01T13:30:05+00:00"


@pytest.mark.parametrize(
    ("name", "clock"),
    [
        ("192.168.1.64_01_20240501133005123.mp4", LOCAL),  # Hikvision
        ("NVR_ch1_main_20240501133005_20240501140000.dav", LOCAL),  # Dahua, exported
        ("2024-05-01/001/dav/13/13.30.05-13.35.00[M][0@0][0].dav", LOCAL),  # Dahua, on its card
        ("2024-05-01/RecM01_20240501_133005_133505_6D28808_1A468F9.mp4", LOCAL),  # Reolink
        ("recordings/2024-05-01/13/front/30.05.mp4", UTC),  # Frigate
        ("front-1714570205.123456-ab12cd.mp4", UTC),
        ("2024-05-01 13-30-05.mkv", LOCAL),  # OBS
        ("VID_20240501_133005.mp4", LOCAL),
        ("PXL_20240501_133005123.mp4", UTC),
        ("Screen Recording 2024-05-01 at 1.30.05\u202fPM.mov", LOCAL),
        ("vlc-record-2024-05-01-13h30m05s.mp4", LOCAL),
        ("2024/05/01/133005.mp4", LOCAL),
        ("cam_20240501T133005Z.mp4", UTC),
        ("cam_2024-05-01T13:30:05+02:00.mp4", LOCAL + "+02:00"),
        ("01-05-2024 13.30.05.mp4", None),
        ("cam1-12:00:00.mp4", None),
        ("20240501_1330.mp4", None),
        ("2024-05-01/13/0005.mp4", None),
        ("20240231_133005.mp4", None),
        ("00010000123000000.mp4", None),
        ("export 2024-05-01 13-30-05/clip.mp4", None),
        ("WhatsApp Video 2024-05-01 at 13.30.05.mp4", None),
    ],
)
def test_a_clock_comes_from_a_name_only_beyond_doubt(name, clock):
    found = clock_from_name(Path("/videos", name))
    assert (found and found.isoformat()) == clock


@pytest.mark.parametrize("text", [None, "soon", "1970-01-01T00:00:00Z", "1904-01-01T00:00:00Z"])
def test_a_clock_that_was_never_set_is_none(text):
    assert clock_from_metadata(text) is None


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        ("2024-05-01/a_20240501_235900_6D28.mp4", "2024-05-02/a_20240502_000000_1A46.mp4", True),
        ("2024-05-01/13/front/59.50.mp4", "2024-05-01/14/front/00.00.mp4", True),
        ("part9.mp4", "part10.mp4", True),
        ("2024-05-01/13/front/59.50.mp4", "2024-05-01/13/back/59.50.mp4", False),
        ("10.0.0.64_01_20240501133005.mp4", "10.0.0.64_02_20240501133005.mp4", False),
    ],
)
def test_a_series_is_a_path_less_its_time(first, second, same):
    assert (series_of(Path(first)) == series_of(Path(second))) == same
