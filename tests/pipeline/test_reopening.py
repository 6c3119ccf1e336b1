import shutil

import pytest

import wherewhat
from wherewhat.errors import VideoError
from wherewhat.pipeline.reopening import reopen


def test_a_recording_is_found_again_until_it_changes(street_video, street_model, tmp_path):
    (tmp_path / "day").mkdir()
    video = shutil.copy(street_video, tmp_path / "day" / "a.mp4")
    wherewhat.run(video, tmp_path / "out", model=street_model, frames=slice(10, 20))
    with wherewhat.open_store(tmp_path / "out") as store:
        assert reopen(store, 1).span == range(10, 20)
        shutil.copytree(tmp_path / "day", tmp_path / "backup" / "day", copy_function=shutil.copyfile)
        video.write_bytes(video.read_bytes()[:-1])
        with pytest.raises(VideoError, match="has changed since"):
            reopen(store, 1)
        video.unlink()
        with pytest.raises(VideoError, match="--recordings"):
            reopen(store, 1)
        assert reopen(store, 1, tmp_path / "backup").path == tmp_path / "backup" / "day" / "a.mp4"
