import cv2
import pytest

import wherewhat
from wherewhat.synthetic import Route, Scene, Walker
from wherewhat.video import write_video


def kinds_and_places(folder):
    with wherewhat.open_store(folder) as store:
        return store.incidents().select("file", "kind", "start", "end", "left", "top").rows()


def test_a_bag_is_followed_over_files(street_scene, street_model, tmp_path):
    there = (0, -5)
    route = Route([(1, -7, -5), (5, *there), (7, *there), (12, 9, -5)])
    scene = Scene([Walker(route)], 28, street_scene.size, 10)
    truth = scene.truth()
    left, _, _, bottom = truth.xyxy[truth.frame == 60][0].astype(int)
    names = ["cam_20240501_120000.mp4", "cam_20240501_120014.mp4"]
    for name, frames in zip(names, (range(140), range(140, 280)), strict=True):
        with write_video(tmp_path / name, scene.size, 10) as video:
            for frame in frames:
                picture = scene.frame(frame)
                if frame >= 60:
                    cv2.rectangle(picture, (left, bottom - 7), (left + 7, bottom), (200, 30, 30), -1)
                video.add(picture)
    wherewhat.run([tmp_path / name for name in names], tmp_path / "out", model=street_model, jobs=1)
    ((file, kind, start, end, *corner),) = kinds_and_places(tmp_path / "out")
    assert (file, kind) == (1, "left") and (start, end) == pytest.approx((6, 28), abs=2)
    assert corner == pytest.approx((left, bottom - 7), abs=2)


def test_the_backpack_in_the_lobby(shared, tmp_path):
    quick = wherewhat.Settings(label_rounds=0, latent_rounds=0, mining_rounds=1)
    wherewhat.run(shared / "data/carried/lobby-left-backpack/cut.mp4", tmp_path, settings=quick)
    ((_, kind, start, end, *corner),) = kinds_and_places(tmp_path)
    assert kind == "left" and 8 < start < 16 and end > 38 and corner == pytest.approx((128, 320), abs=20)
