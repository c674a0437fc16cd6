"""Against a real scheduler and worker processes, on loopback."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd
import pytest
from toy import Toy, prepared

import pqdse
from pqdse.explore.run_study import execute

distributed = pytest.importorskip("distributed")

SPACE = {"unroll": [1, 2, 4, 8], "cache_ports": list(range(1, 17)), "cache_size": [1024, 2048]}
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


class Dask:
    """Its processes start in an empty folder, with an empty cache, so traces must be sent to them."""

    def __init__(self, folder, until):
        self.folder, self.until, self.processes = folder, until, []
        file = folder / "scheduler.json"
        self._start("distributed.cli.dask_scheduler", "--port", "0", "--scheduler-file", file)
        self.address = json.loads(until(lambda: file.exists() and file.read_text()))["address"]
        self.client = distributed.Client(self.address, set_as_default=False)

    def _start(self, module, *arguments):
        environment = os.environ | {
            "PYTHONPATH": str(Path(__file__).parent),
            "PQDSE_CACHE": str(self.folder),
            "DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES": "1",
        }
        command = [sys.executable, "-m", module, *arguments, *LOOPBACK]
        self.processes.append(
            subprocess.Popen(command, cwd=self.folder, env=environment, stderr=subprocess.DEVNULL)
        )

    def add_workers(self, count, nanny="--no-nanny"):
        wanted = len(self.client.nthreads()) + count
        for _ in range(count):
            self._start("distributed.cli.dask_worker", self.address, "--nthreads", "1", nanny)
        self.until(lambda: len(self.client.nthreads()) == wanted)

    def close(self):
        self.client.close()
        for process in reversed(self.processes):
            process.terminate()
            process.wait()


@pytest.fixture(scope="module")
def dask(tmp_path_factory, until):
    cluster = Dask(tmp_path_factory.mktemp("dask"), until)
    try:
        cluster.add_workers(2)
        yield cluster
    finally:
        cluster.close()


def test_static_designs_of_the_default_technology_reach_the_workers(dask, tmp_path):
    study = {"kernels": ["mlkem_noise"], "space": {"unroll": [1, 2], "masking": [0, 1], "memory": "dma"}}
    remote = pqdse.run(study, tmp_path / "remote", scheduler=dask.address, report=False)
    pd.testing.assert_frame_equal(remote.points, pqdse.run(study, tmp_path / "local", report=False).points)


def test_a_cluster_gives_the_local_table(dask, write_study, tmp_path):
    study = write_study(space=SPACE)
    remote = pqdse.run(study, tmp_path / "remote", scheduler=dask.address, report=False)
    pd.testing.assert_frame_equal(remote.points, pqdse.run(study, tmp_path / "local", report=False).points)
    assert all(dask.client.run(lambda dask_worker: dask_worker.state.executed_count).values())
    plugins = dask.client.run(lambda dask_worker: [name for name in dask_worker.plugins if "pqdse" in name])
    assert not any(plugins.values())


def test_another_version_is_refused(dask, write_study, tmp_path):
    def become(version):
        from pqdse.explore.runner.dask_worker import build

        sys.modules["pqdse"].__version__ = version
        build.cache_clear()

    worker = min(dask.client.nthreads())
    dask.client.run(become, "0.0.1", workers=[worker])
    try:
        with pytest.raises(pqdse.PqdseError, match=f"{worker} is refused.*0.0.1"):
            pqdse.run(write_study(), tmp_path / "out", scheduler=dask.address)
    finally:
        dask.client.run(become, pqdse.__version__)
    assert not (tmp_path / "out" / "manifest.json").exists()


def test_losing_a_worker_loses_no_row(dask, tmp_path, until):
    folder = tmp_path / "remote"
    with ThreadPoolExecutor(1) as thread:
        running = thread.submit(
            execute, prepared(Toy(delay=0.03), space=SPACE), folder, 1, dask.address, False
        )
        until(lambda: running.done() or list(folder.glob("parts/*/*.parquet")))
        dask.processes[-1].kill()
        assert not running.done()
    local = execute(prepared(Toy(), space=SPACE), tmp_path / "local", 1)
    pd.testing.assert_frame_equal(running.result().points, local.points)


@pytest.mark.services
def test_a_point_that_kills_workers_is_a_failed_row(tmp_path, until):
    cluster = Dask(tmp_path, until)
    try:
        cluster.add_workers(1, "--nanny")
        study = prepared(Toy(broken=5, fatal=True), space={"unroll": list(range(1, 7))})
        points = execute(study, tmp_path / "out", 1, cluster.address).points
    finally:
        cluster.close()
    assert list(points.loc[points["status"] == "failed", "unroll"]) == [5]
