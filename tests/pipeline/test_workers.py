import os
import signal
import subprocess
import time
from contextlib import ExitStack

import pytest
from pipeline.clips import python, tables

import wherewhat
from wherewhat.motion import units
from wherewhat.pipeline.faults import CRASH
from wherewhat.pipeline.workers import Workers

BUSY_PARENT = """
import os, time
from wherewhat.pipeline.workers import Workers
def work(task):
    os.write(1, b"busy\\n")
    time.sleep(600)
with Workers(2) as workers:
    list(workers.map(work, range(2)))
"""


def test_two_processes_give_the_tables_of_one(parts, parts_tables, street_model, tmp_path):
    assert tables(wherewhat.run(parts, tmp_path, model=street_model, jobs=2).folder) == parts_tables


def test_two_units_on_threads_give_the_tables_of_one_core(street_video, street_model, tmp_path, monkeypatch):
    monkeypatch.setattr(units, "UNIT_FRAMES", 30)
    one, two = (
        tables(
            wherewhat.run(
                street_video, tmp_path / f"{n}", model=street_model, frames=slice(60), jobs=n
            ).folder
        )
        for n in (1, 2)
    )
    assert one == two


def test_tasks_on_threads_end_once_their_results_are_not_wanted():
    def work(endless):
        while endless:
            workers.check_wanted()
            time.sleep(0.01)
        return "done"

    with Workers(2) as workers:
        results = workers.threads(work, [False, True])
        assert next(results) == "done"
        results.close()


def test_a_task_that_kills_its_process_spares_the_others():
    with Workers(2) as workers:
        results = list(workers.map(lambda n: os._exit(1) if n == 2 else 12 // n, range(9)))
    assert "ZeroDivisionError" in results[0].reason and results[1:] == [12, CRASH, 4, 3, 2, 2, 1, 1]


def test_no_worker_outlives_a_killed_parent():
    with python("-c", BUSY_PARENT, stdout=subprocess.PIPE) as parent:
        assert parent.stdout.readline() == "busy\n"
        parent.kill()
        try:
            parent.communicate(timeout=60)  # Returns once every process has let go of the pipes.
        except subprocess.TimeoutExpired:
            os.killpg(parent.pid, signal.SIGKILL)
            raise


def test_a_cluster_that_loses_a_worker_gives_the_same_tables(parts, parts_tables, street_model, tmp_path):
    distributed = pytest.importorskip("distributed")
    with ExitStack() as stack:
        local = {"host": "127.0.0.1", "protocol": "tcp://", "dashboard_address": "127.0.0.1:0"}
        cluster = distributed.LocalCluster(n_workers=0, scheduler_kwargs={"dashboard": False}, **local)
        address = stack.enter_context(cluster).scheduler_address
        command = f"-m distributed.cli.dask_worker {address} --host 127.0.0.1 --nthreads 1 --no-nanny"
        command += " --no-dashboard --dashboard-address 127.0.0.1:0"
        workers = [stack.enter_context(python(*command.split(), stderr=subprocess.DEVNULL)) for _ in range(2)]
        for worker in workers:
            stack.callback(worker.kill)
        while len(cluster.scheduler.workers) < 2:
            assert all(worker.poll() is None for worker in workers)
            time.sleep(0.05)

        def kill_one(stage, done, total):
            if stage == "Scanning" and done:
                workers[0].kill()

        wherewhat.run(parts, tmp_path, model=street_model, cluster=address, progress=kill_one)
        assert workers[0].poll() == -signal.SIGKILL
    assert tables(tmp_path) == parts_tables
