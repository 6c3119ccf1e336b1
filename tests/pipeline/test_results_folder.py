"""A run replaces what an earlier one wrote, and nothing of the user's."""

import shutil
from dataclasses import replace

import pytest
from pipeline.clips import clip, still, table

import wherewhat
from wherewhat.errors import OutputError


@pytest.fixture
def video(pictures, tmp_path):
    return clip(tmp_path / "in" / "a.mp4", pictures[40:55])


@pytest.fixture
def still_video(pictures, tmp_path):
    return clip(tmp_path / "still.mp4", still(pictures))


@pytest.mark.parametrize("folder", ["in", "in/out"])
def test_results_among_the_inputs_are_not_read_as_input(video, street_model, tmp_path, folder):
    (tmp_path / folder / "overlays").mkdir(parents=True)
    mine = shutil.copy(video, tmp_path / folder / "overlays" / "mine.mp4")
    before = video.read_bytes()
    for _ in range(2):
        results = wherewhat.run(video.parent, tmp_path / folder, model=street_model, overlay=True, jobs=1)
        assert {file.file for file in results.files} == {str(video), str(mine)}
    assert video.read_bytes() == mine.read_bytes() == before


def test_a_still_video_leaves_nothing_of_an_earlier_run(video, still_video, street_model, tmp_path):
    folder = wherewhat.run(video, tmp_path / "out", model=street_model, overlay=True).folder
    made = ("model*", "overlays/*", "thumbnails/*.jpg")
    assert all(any(folder.glob(pattern)) for pattern in made)
    assert "Nothing moved" in wherewhat.run(still_video, folder).message
    assert not any(any(folder.glob(pattern)) for pattern in made)
    assert table(folder, "tracks").is_empty() and table(folder, "events").is_empty()


def test_a_given_model_in_the_folder_stays_the_users(video, still_video, street_model, tmp_path):
    street_model.save(mine := tmp_path / "model.safetensors")
    before = mine.stat().st_ino, mine.read_bytes()
    wherewhat.run(video, tmp_path, model=mine)
    with pytest.raises(OutputError, match="is yours"):
        wherewhat.run(still_video, tmp_path)
    assert (mine.stat().st_ino, mine.read_bytes()) == before


def test_a_model_saved_over_that_of_a_run_is_the_users(video, street_model, tmp_path):
    wherewhat.run(video, tmp_path, model=street_model)
    replace(street_model, counts=[7] * len(street_model.counts)).save(tmp_path / "model.safetensors")
    with pytest.raises(OutputError, match="is yours"):
        wherewhat.run(video, tmp_path, model=street_model)


@pytest.mark.parametrize("name", ["model.safetensors", "thumbnails/1.jpg", "overlays/1-a.mp4"])
def test_a_users_file_is_found_in_the_way_before_the_scan(video, street_model, tmp_path, scanned, name):
    (mine := tmp_path / name).parent.mkdir(exist_ok=True)
    mine.write_text("mine")
    with pytest.raises(OutputError, match="is yours"):
        wherewhat.run(video, tmp_path, model=street_model, overlay=True)
    assert mine.read_text() == "mine" and not scanned


def test_two_runs_cannot_write_one_folder(video, street_model, tmp_path):
    refusals = []

    def intrude(stage, done, total):
        if stage == "Writing the report" and not done:
            with pytest.raises(OutputError) as refusal:
                wherewhat.run(video, tmp_path, model=street_model)
            refusals.append(str(refusal.value))

    assert wherewhat.run(video, tmp_path, model=street_model, progress=intrude).tracks
    assert "another run" in refusals[0]
