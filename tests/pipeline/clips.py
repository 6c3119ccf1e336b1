"""Making small recordings and reading results, for the tests of the pipeline and the command line."""

import os
import subprocess
import sys
from functools import cache

import numpy as np
import polars as pl

from wherewhat import Settings, open_video
from wherewhat.video import write_video

QUICK = Settings(latent_rounds=0, mining_rounds=1, collages=False, components=1)
TABLES = ("tracks.csv", "events.csv", "files.csv")


@cache
def pictures_of(video):
    return np.stack([frame.rgb() for frame in open_video(video).read()])


def clip(path, pictures):
    with write_video(path, pictures.shape[2:0:-1], 10) as video:
        for picture in pictures:
            video.add(np.ascontiguousarray(picture))
    return path


def still(pictures, count=20):
    return pictures[[0] * count]


def elsewhere(pictures):
    """Another camera's view of the same size."""
    return pictures[:, ::-1, ::-1]


def truncated(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 3 // 4])
    return path


def table(folder, name):
    return pl.read_csv(folder / f"{name}.csv")


def tables(folder):
    return [(folder / name).read_bytes() for name in TABLES]


def python(*arguments, **options):
    """Start Python in a process group of its own, with its standard error kept."""
    options = {"stderr": subprocess.PIPE, "text": True, "start_new_session": True} | options
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    return subprocess.Popen([sys.executable, *map(str, arguments)], env=environment, **options)
