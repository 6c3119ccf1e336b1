import csv
from pathlib import Path

import pytest

from wherewhat.video import open_video, probe

FOOTAGE = Path(__file__).parents[3] / "shared" / "data" / "footage"
pytestmark = pytest.mark.skipif(not FOOTAGE.is_dir(), reason="needs the real footage beside the repository")


def test_real_footage_has_its_listed_frames_size_and_length():
    for row in csv.DictReader((FOOTAGE / "index.csv").read_text().splitlines()):
        recording, stored = open_video(FOOTAGE / row["file"]), (int(row["width"]), int(row["height"]))
        assert (recording.width, recording.height) == (stored[::-1] if "thermal" in row["file"] else stored)
        assert len(recording.span) == int(row["frames"])
        assert recording.seconds == pytest.approx(float(row["seconds"]), abs=0.06)


def test_xvid_placeholders_are_not_lost_frames():
    found = probe(FOOTAGE / "motorway-cctv-text.avi")
    assert (found.frames, found.status) == (748, "complete")
