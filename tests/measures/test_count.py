import json
from pathlib import Path

import polars as pl
import pytest
from measures.stores import recording, walk, write_store

import wherewhat
from wherewhat.errors import OutputError
from wherewhat.measures.layout import counted_layout
from wherewhat.pipeline.publishing import publish
from wherewhat.pipeline.results_folder import sole_writer
from wherewhat.progress import silent
from wherewhat.report import write_report
from wherewhat.store import amend_store, grow_store

GATE = {"lines": {"gate": [[200, 0], [200, 300]]}}
BAY = {"zones": {"bay": [[250, 0], [400, 0], [400, 300], [250, 300]]}}
EAST = walk((0, 100, 150), (9, 300, 150))


@pytest.fixture
def count(shell):
    def call(layout, *recordings, options=""):
        if recordings:
            write_store("out", *recordings)
        Path("layout.json").write_text(json.dumps(layout))
        return shell(f"count out --layout layout.json {options}")

    return call


def report():
    return Path("out/report.html").read_text()


def test_the_command_writes_tables_zones_and_the_report(count):
    assert count(GATE | BAY, recording(EAST))[:2] == (
        0,
        "gate: 1 left, 0 right\nbay: 1 in\nOpen out/report.html\n",
    )
    assert pl.read_csv("out/events.csv")["zone"].to_list() == ["bay"]
    assert all(f'href="{name}.csv"' in report() for name in ("crossings", "visits", "counts"))
    assert count(GATE).status == 0
    assert pl.read_csv("out/events.csv")["zone"].to_list() == [None]
    assert ">bay<" not in report() and report().count('id="counts"') == 1


def test_missing_video_is_said_and_gives_status_3(count):
    outcome = count(GATE, recording(EAST, observed=[(0, 20), (40, 60)]), options="--bin-minutes 0.1")
    assert outcome.status == 3 and "a.mp4: not read in full" in outcome.err
    assert "0:24: not observed" in report()


def test_a_camera_that_moved_is_noted(count):
    with amend_store(write_store("out", recording(EAST))) as store:
        store.add_change(1, 12, "camera")
        store.commit()
    assert "The camera moved at 12 s in a.mp4" in count(GATE).err


def test_several_cameras_need_a_choice(count):
    outcome = count(GATE, recording(EAST), recording(EAST, EAST, name="b.mp4", camera=2))
    assert outcome.status == 1 and "2 cameras (1 has a.mp4; 2 has b.mp4)" in outcome.err
    assert not Path("out/counts.csv").exists()
    assert "2 left" in count(GATE | {"camera": 2}).out and "camera 1, which is not counted" in report()
    assert "3 left" in count(GATE | {"camera": "all"}).out
    assert "not among" in count(GATE | {"camera": 3}).err


def test_names_stay_text(count):
    name, label = "=1+<b>x</b><!--counts-->", "@<i>car"
    layout = {"lines": {name: GATE["lines"]["gate"]}, "zones": {f"-{name}": BAY["zones"]["bay"]}}
    count(layout, recording(walk((0, 100, 150), (9, 300, 150), label=label), walk((0, 9, 9)), name=name))
    assert pl.read_csv("out/crossings.csv").select("file", "line", "label").row(0) == (
        f"'{name}",
        f"'{name}",
        f"'{label}",
    )
    assert "<b>x" not in report() and "<i>car" not in report() and "&lt;b&gt;x" in report()


def test_a_users_table_is_kept_and_our_stale_ones_go(count):
    count({"arenas": {"box": {"animals": 1}}}, recording(EAST))
    positions = pl.read_csv("out/positions.csv")
    assert positions["frame"].to_list() == list(range(600))
    assert positions["position"].to_list() == ["observed"] * 91 + ["filled"] * 509
    count(GATE)
    assert not Path("out/positions.csv").exists()
    Path("out/animals.csv").write_text("my mice")
    assert "animals.csv: is yours" in count({"arenas": {"box": {"animals": 1}}}).err
    assert Path("out/animals.csv").read_text() == "my mice" and len(pl.read_csv("out/crossings.csv")) == 1


@pytest.mark.parametrize(
    "option", ["--bin-minutes 0", "--bin-minutes nan", "--time-zone Europe", "--time-zone Mars"]
)
def test_a_wrong_option_is_a_wrong_call(count, option):
    assert count(GATE, recording(EAST), options=option).status == 2


def test_publishing_counts_again_or_removes_what_no_longer_fits(count):
    count(GATE, recording(EAST), options="--bin-minutes 0.5")
    publish(write_store(Path("out"), recording(EAST, EAST)), {}, silent)
    assert pl.read_csv("out/counts.csv")["count"].to_list() == [2, 0, 0, 0]
    publish(write_store(Path("out"), recording(size=(160, 90))), {}, silent)
    assert not Path("out/counts.csv").exists() and counted_layout("out") is None
    assert "The earlier counts no longer hold" in report() and "outside the picture" in report()


def test_a_run_keeps_a_count_out_but_a_stream_does_not(tmp_path):
    write_store(tmp_path, recording(EAST))
    with sole_writer(tmp_path):
        with pytest.raises(OutputError, match="another run"):
            wherewhat.count(tmp_path, GATE)
        with grow_store(tmp_path) as stream:
            stream.commit()
            assert len(wherewhat.count(tmp_path, GATE).tables["crossings"]) == 1
            write_report(tmp_path)
    assert ">gate<" in (tmp_path / "report.html").read_text()
