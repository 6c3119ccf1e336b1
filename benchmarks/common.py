"""The evaluation data, its scorer, and what every benchmark needs to time a command and print a table."""

import json
import os
import runpy
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from multiprocessing import get_context
from pathlib import Path
from types import SimpleNamespace

SHARED = Path(os.environ.get("WHEREWHAT_SHARED", "../shared"))
FOOTAGE = SHARED / "data" / "footage"
score = SimpleNamespace(**runpy.run_path(str(SHARED / "tools" / "score.py")))


@dataclass(frozen=True)
class Scene:
    name: str

    @property
    def folder(self):
        return SHARED / "data" / "scenes" / self.name

    @property
    def video(self):
        return self.folder / "video.mp4"

    @property
    def facts(self):
        return json.loads((self.folder / "scene.json").read_text())

    @property
    def training(self):
        return slice(0, self.facts["test_from"] - 1)

    @property
    def testing(self):
        return slice(self.facts["test_from"] - 1, None)

    def judge(self, mot_file):
        """(score, correct) for each box of the test frames, and the number of true boxes."""
        return score.judge_scene(self.folder, score.read_rows(mot_file, 7))


SCENES = [Scene(path.name) for path in sorted((SHARED / "data" / "scenes").iterdir())]
PETS = Scene("pets09-s2l1")


@dataclass(frozen=True)
class Cost:
    """Seconds on the clock, seconds of CPU with all workers, and the largest process in megabytes."""

    wall: float
    cpu: float
    memory: float


# A process inherits its parent's peak memory, so a small one stands between this and the one measured.
_STOPWATCH = """
import os, subprocess, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL).pid, 0)
print(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
sys.exit(os.waitstatus_to_exitcode(status))
"""


def cost_of(*arguments):
    """Run Python with these arguments in a new process."""
    line = [sys.executable, "-c", _STOPWATCH, sys.executable, *map(str, arguments)]
    return Cost(*map(float, subprocess.check_output(line).split()))


def command(*arguments):
    return cost_of("-m", "wherewhat", *arguments)


def side_by_side(function, *columns):
    """`map` on every core, for figures that are not times."""
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        return list(pool.map(function, *columns))


def table(title, header, rows):
    def line(cells):
        return "| " + " | ".join(f"{c:.3f}" if isinstance(c, float) else str(c) for c in cells) + " |"

    print(
        f"\n### {title}\n", line(header), "|" + "---|" * len(header), *map(line, rows), sep="\n", flush=True
    )
