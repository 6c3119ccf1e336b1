"""Things left and taken in `run` with no options. A clip played backwards must give the opposite event."""

import wherewhat
from benchmarks.common import PETS, SHARED, side_by_side, table
from wherewhat.video import write_video

CARRIED = SHARED / "data" / "carried"
CLIPS = {
    "aboda-video4": CARRIED / "aboda-video4" / "video4.avi",
    "lobby-left-backpack": CARRIED / "lobby-left-backpack" / "cut.mp4",
    "plaza-left-object": CARRIED / "plaza-left-object" / "aban3.mp4",
    PETS.name: PETS.video,
}


def backwards(source, target):
    recording = wherewhat.open_video(source)
    size = recording.width // 2, recording.height // 2
    with write_video(target, size, recording.fps) as video:
        for picture in reversed([frame.rgb(size) for frame in recording.read()]):
            video.add(picture)
    return target


def incidents(video, folder):
    wherewhat.run(video, folder, jobs=1)
    with wherewhat.open_store(folder) as store:
        found = store.incidents().sort("start")
    return [", ".join(f"{start:.0f}" for start in found.filter(kind=k)["start"]) for k in ("left", "taken")]


def main(scratch):
    reversed_clips = {
        f"{name}, backwards at half size": backwards(CLIPS[name], scratch / f"{name}.mp4")
        for name in ("aboda-video4", "lobby-left-backpack")
    }
    clips = CLIPS | reversed_clips
    found = side_by_side(incidents, clips.values(), [scratch / name for name in clips])
    rows = [(name, *(each or "none" for each in row)) for name, row in zip(clips, found, strict=True)]
    table("Things left and taken", ["Clip", "Left at, s", "Taken at, s"], rows)
