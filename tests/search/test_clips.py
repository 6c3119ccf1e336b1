import csv
import shutil
import subprocess

import av
import numpy as np
import pytest
from search.stage import film, heard, shown, stored, walk

from wherewhat import find_events
from wherewhat.report.clips import Piece, write_clips
from wherewhat.report.drawing import track_colour
from wherewhat.video import open_video, probe


def clips_of(found):
    return [name and found.folder / name for name in found.events["clip"]]


@pytest.mark.parametrize(
    ("name", "how"),
    [
        ("a.mp4", {"options": {"bf": "2"}}),
        ("a.mp4", {"rate": 96000, "channels": "5.1"}),
        ("a.mkv", {"codec": "pcm_s16le", "late": 7}),
        ("a.mov", {"codec": "pcm_alaw"}),
        ("a.avi", {"codec": "pcm_mulaw"}),
        ("a.ts", {"rate": 44100, "channels": "stereo", "late": 3600, "options": {"bf": "2"}}),
        ("a.mp4", {"codec": "pcm_s16be", "rate": 48000, "layout": "vob"}),
    ],
)
def test_a_clip_has_the_exact_frames_and_their_sound(tmp_path, name, how):
    recording = open_video(film(tmp_path / name, range(70), beep=5.5, **how))
    write_clips({tmp_path / "clip.mp4": [Piece(recording, 4.3, 6.0)]})
    assert shown(tmp_path / "clip.mp4") == list(range(43, 61))
    tones, seconds = heard(tmp_path / "clip.mp4")
    assert tones == pytest.approx([1.2], abs=0.005) and seconds == pytest.approx(1.8, abs=0.13)


def test_sound_stays_in_place_in_a_file_that_is_listed_from_its_own_index(tmp_path, monkeypatch):
    monkeypatch.setattr("wherewhat.video._packets.SCAN_UP_TO_BYTES", 0)
    recording = open_video(film(tmp_path / "a.mp4", range(70), beep=5.5, options={"bf": "2"}))
    write_clips({tmp_path / "clip.mp4": [Piece(recording, 5, 6)]})
    assert heard(tmp_path / "clip.mp4")[0] == pytest.approx([0.5], abs=0.005)


def test_sound_follows_timestamps_that_start_again(tmp_path):
    halves = [
        film(tmp_path / f"{n}.ts", range(30 * n, 30 * n + 30), 2 - n, rate=48000, late=9) for n in (0, 1)
    ]
    (tmp_path / "both.ts").write_bytes(b"".join(half.read_bytes() for half in halves))
    write_clips({tmp_path / "clip.mp4": [Piece(open_video(tmp_path / "both.ts"), 1, 5)]})
    assert heard(tmp_path / "clip.mp4")[0] == pytest.approx([1, 3], abs=0.03)


@pytest.fixture
def evening(tmp_path):
    """Three files of 4 s. The second carries on from the first, and the third comes a minute later."""
    (tmp_path / "card").mkdir()
    files = [
        {
            "video": film(tmp_path / f"card/{n}.mp4", range(40 * n, 40 * n + 40), beep),
            "seconds": 4,
            "clock": clock,
        }
        for n, (beep, clock) in enumerate(
            [(3, "2024-05-01T20:00:00"), (1, "2024-05-01T20:00:04"), (None, "2024-05-01T20:01:00")]
        )
    ]
    tracks = [
        (1, walk(range(35, 40), 50), {"continued": [(2, 4.0, walk(range(6), 50))], "label": "van"}),
        (2, walk(range(3, 8))),
        (3, walk(range(2, 4))),
    ]
    return stored(tmp_path / "out", files, tracks)


@pytest.mark.parametrize("jobs", [1, 3])
def test_clips_run_through_files_that_carry_on_and_no_others(evening, jobs):
    spanning, early, later = clips_of(find_events(evening, lead_in=1, lead_out=1, jobs=jobs))
    assert shown(spanning) == list(range(25, 56))
    assert heard(spanning)[0] == pytest.approx([0.5, 2.5], abs=0.005)
    assert shown(early) == list(range(33, 58))
    assert shown(later) == list(range(80, 94))
    with av.open(later) as file:
        assert [stream.codec_context.name for stream in file.streams] == ["h264"]


def test_the_number_and_length_of_clips_are_bounded_and_start_at_the_asked_time(evening):
    found = find_events(evening, clips=1, longest_clip=0.2, lead_in=0, lead_out=0, since="20:00:03.9")
    assert shown(clips_of(found)[0]) == [39, 40, 41] and clips_of(found)[1:] == [None, None]
    assert found.complete and "last 2" in found.summary()[-1]


def test_boxes_and_labels_are_drawn_only_when_asked_and_on_their_own_frames(evening):
    def pictures(**options):
        clip = clips_of(find_events(evening, labels="van", lead_in=0.2, lead_out=0.2, **options))[0]
        return np.array([frame.rgb() for frame in open_video(clip).read()], int)

    plain, drawn = pictures(), pictures(boxes=True)
    changed = np.abs(drawn - plain).max(3) > 60
    assert changed[:, 30:50, 49:51].any((1, 2)).tolist() == [False] * 2 + [True] * 11 + [False] * 2
    tag = drawn[5, 18:29, 52:80].reshape(-1, 3)  # Wider than the number alone.
    np.testing.assert_allclose(np.percentile(tag, 75, axis=0), track_colour(1), atol=40)
    assert changed[5, 20:28, 72:76].any()


def test_moved_and_changed_recordings_cost_only_their_clips(evening, shell):
    (evening.parent / "card").rename("elsewhere")
    status, out, _ = shell("events out -o a")
    assert status == 3 and "3 events found" in out and "0.mp4: is no longer there" in out
    assert shell("events out -o a --recordings elsewhere").status == 0
    film("elsewhere/0.mp4", range(5))
    found = find_events(evening, recordings="elsewhere")
    assert not found.complete and "0.mp4: has changed" in found.summary()[-1]
    assert clips_of(found)[0] is None and shown(clips_of(found)[1])[0] == 40


def test_a_search_replaces_only_a_search_that_it_is_pointed_at(evening):
    first, second = find_events(evening), find_events(evening, labels="van")
    assert first.folder != second.folder and all(clip.exists() for clip in clips_of(first))
    (first.folder / "clips/mine.mp4").touch()
    find_events(evening, first.folder, labels="van")
    assert sorted(path.name for path in first.folder.glob("clips/*")) == ["001-presence.mp4", "mine.mp4"]


@pytest.mark.skipif(not shutil.which("ffprobe"), reason="needs the ffmpeg command line")
def test_every_awkward_recording_gives_a_clip_of_its_own_pictures(shared, tmp_path):
    source = film(tmp_path / "source.mp4", range(100))
    subprocess.run([shared / "tools/make_awkward.sh", source, tmp_path], check=True, capture_output=True)
    with (tmp_path / "expected.csv").open(encoding="utf-8") as table:
        names = [row["file"] for row in csv.DictReader(table) if row["frames"] != "0"]
    for name in names:
        recording, clip = open_video(tmp_path / name), tmp_path / "clip.mp4"
        write_clips({clip: [Piece(recording, *recording.times[[27, 48 if "interlaced" in name else 55]])]})
        assert probe(clip).status == "complete"
        made, size = list(open_video(clip).read()), (recording.width, recording.height)
        assert len(made) == (22 if "interlaced" in name else 29), name
        for copy, frame in zip(made, recording.read(27), strict=False):
            assert copy.seconds == pytest.approx(frame.seconds - recording.times[27], abs=1e-3), name
            assert np.abs(copy.rgb()[: size[1], : size[0]].astype(int) - frame.rgb()).mean() < 3, name
