"""The two job pages, followed on rendered recordings."""

import shutil
from pathlib import Path

import cv2
import numpy as np
import polars as pl
import pytest

from wherewhat import Settings
from wherewhat.boxes import centres
from wherewhat.synthetic import Route
from wherewhat.video import write_video


def test_the_traffic_page(follow_page, monkeypatch, street_scene, street_video, street_model):
    monkeypatch.setattr("wherewhat.pipeline.running.learn_camera", lambda *_: street_model)
    Path("junction").mkdir()
    shutil.copy(street_video, "junction")
    follow_page("traffic.md")
    truth = street_scene.truth()
    beyond = [centres(truth.xyxy[rows])[:, 0] > 1000 / 4 for rows in truth.rows_by_track()]
    true = [sum((np.diff(each.astype(int)) == way).sum() for each in beyond) for way in (-1, 1)]
    east = pl.read_csv("survey/counts.csv").filter(kind="line", name="east")
    assert east["count"].to_list() == true
    assert east.select("clock", "seconds_observed").row(0) == ("2024-05-14T07:00:00+02:00", 20)
    assert 4 < pl.read_csv("survey/speeds.csv")["speed_km_h"].median() < 24


def test_the_animals_page(follow_page, monkeypatch):
    brief = Settings(components=1, latent_rounds=0, mining_rounds=1, collages=False)
    monkeypatch.setattr("wherewhat.pipeline.running.Settings", lambda: brief)
    routes = [
        Route([(0, 30, 40), (4, 130, 40), (8, 130, 140), (12, 130, 140), (16, 30, 100)]),
        Route([(0, 290, 140), (5, 190, 140), (11, 280, 40), (16, 190, 40)]),
    ]
    floor = cv2.GaussianBlur(np.random.default_rng(0).integers(150, 220, (180, 320, 3), np.uint8), (0, 0), 2)
    with write_video("trials/day 1.mp4", (320, 180), 8) as video:
        for seconds in np.arange(129) / 8:
            picture = floor.copy()
            for route in routes:
                body = route.place(seconds).tolist(), (26, 14), np.degrees(route.heading(seconds))
                cv2.ellipse(picture, body, (50, 40, 35), cv2.FILLED, cv2.LINE_AA)
            video.add(picture)
    follow_page("animals.md")
    animals = pl.read_csv("study/animals.csv")
    true = [route.distance(16) * 40 / 140 for route in routes]
    assert animals["distance_cm"].to_list() == pytest.approx(true, rel=0.05)
    assert animals["seconds_immobile"].to_list() == pytest.approx([4, 0], abs=1)
