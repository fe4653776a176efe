"""A real Dask scheduler and workers, all on loopback."""

import os
import subprocess
import sys
from contextlib import ExitStack

import pytest

from paretoscope.benchmarks.faults import essence
from paretoscope.engine.data.importing import import_data
from paretoscope.engine.errors import UserError
from paretoscope.engine.results.reading import read_run, read_runs
from paretoscope.engine.search import runs
from paretoscope.engine.search.settings import Settings

from drawing import draw_shades
from driving import answers, document, free_port, until

LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


@pytest.fixture
def dask(tmp_path):
    """Starts a `dask` command, which ends with the test. It cannot find the test's home."""
    with ExitStack() as stack:

        def start(*arguments):
            command = (sys.executable, "-m", "dask", *map(str, arguments), *LOOPBACK)
            apart = os.environ | {"PARETOSCOPE_HOME": str(tmp_path / "nowhere")}
            process = stack.enter_context(subprocess.Popen(command, cwd=tmp_path, env=apart))
            stack.callback(process.kill)
            return process

        yield start


def test_a_cluster_gives_the_local_front_though_workers_join_and_die(dask, tmp_path):
    address = f"tcp://127.0.0.1:{(port := free_port())}"
    scheduler = dask("scheduler", "--port", port)

    def worker(name):
        return dask("worker", address, "--no-nanny", "--nthreads", 1, "--local-directory", name)

    info = import_data(str(draw_shades(tmp_path / "patients"))).info
    budget = {"generations": 3, "population": 5, "steps": 80, "device": "cpu"}
    local = runs.start(info, Settings(limits={"flops": 1e6}, **budget))
    until(lambda: answers(port))
    options = [f"--{name}={value}" for name, value in budget.items()]
    where = ("--limit=flops=1M", "--cluster", address, "--detach")
    run_id = document("search", info.id, *options, *where)["run"]
    until(lambda: "Waiting for a worker" in read_run(run_id).row.activity)
    first, _ = worker("first"), worker("second")
    until(lambda: "2 workers" in read_run(run_id).row.device and read_run(run_id).models)
    first.kill()
    until(lambda: "1 worker" in read_run(run_id).row.device)
    assert read_run(run_id).active
    runs.wait(run_id)
    runs.wait(local)

    assert essence(run_id) == essence(local)
    (copy,) = tmp_path.glob(f"second/**/{info.id}")
    assert {file.name for file in copy.iterdir()} == {"index.npz", "info.json", "pixels.bin"}
    assert tmp_path.name not in (copy / "info.json").read_text()

    sent = (copy / "pixels.bin").stat().st_mtime_ns
    runs.resume(run_id, minutes=30)
    count = len(read_run(run_id).models)
    until(lambda: len(read_run(run_id).models) > count)
    assert (copy / "pixels.bin").stat().st_mtime_ns == sent
    scheduler.kill()
    runs.wait(run_id)
    assert read_run(run_id).resumable
    assert "--cluster none" in read_run(run_id).row.message


def test_an_address_that_is_none_is_refused_before_a_run_is_made():
    with pytest.raises(UserError, match="Cannot reach a Dask scheduler"):
        runs.start(import_data("digits").info, Settings(cluster="nonsense://127.0.0.1:1"))
    assert read_runs() == []
