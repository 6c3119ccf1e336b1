"""How time and memory grow: with cores, with a recording's length, and with the number of files."""

import shutil

from benchmarks.common import FOOTAGE, PETS, command, table
from benchmarks.footage import looped
from wherewhat.synthetic import street

FILES = 2000


def main(scratch):
    model, out = scratch / "model", scratch / "out"

    def run(video, *options):
        shutil.rmtree(out, ignore_errors=True)
        return command("run", video, "--model", model, "-o", out, *options)

    def row(name, cost):
        return name, f"{cost.wall:.1f}", f"{cost.memory:.0f}"

    rows = []
    for name, video, times in (
        (PETS.name, PETS.video, 317),
        ("mouse-arena", FOOTAGE / "mouse-arena.mp4", 108),
    ):
        long = looped(video, scratch / "ten hours.mp4", times)
        rows.append(row(f"`learn`, {name} looped to ten hours", command("learn", long, "-o", model)))
        long.unlink()
    command("learn", PETS.video, "-o", model)
    short, long = looped(PETS.video, scratch / "short.mp4", 2), looped(PETS.video, scratch / "long.mp4", 20)
    rows.append(row("`run`, 1,590 frames, one core", run(short, "--jobs", 1)))
    one, two = run(long, "--jobs", 1), run(long, "--jobs", 2)
    rows.append(row("`run`, 15,900 frames, one core", one))
    rows.append(row(f"the same on two cores: {one.wall / two.wall:.2f} times as fast", two))

    street(20, (320, 180), 10).write(scratch / "street.mp4")
    command("learn", scratch / "street.mp4", "-o", model)
    street(2, (320, 180), 10).write(scratch / "clip.mp4")
    (scratch / "folder").mkdir()
    for number in range(FILES):
        shutil.copyfile(scratch / "clip.mp4", scratch / "folder" / f"{number}.mp4")
    whole, apart = run(looped(scratch / "clip.mp4", scratch / "whole.mp4", FILES)), run(scratch / "folder")
    rows.append(row(f"`run`, {20 * FILES:,} frames in one file", whole))
    rows.append(
        row(f"the same in {FILES:,} files: {(apart.wall - whole.wall) / FILES:.3f} s more for each", apart)
    )
    table("Scale", ["Job", "Seconds", "Megabytes"], rows)
