"""Real processes, real kernels, and a real Dask scheduler on loopback."""

import os
import signal
import subprocess
import sys

import pandas as pd
import psutil
import pytest
import yaml

from support import command_line, copy_lists, started, wait_until

pytestmark = pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")


def write_sweep(folder, model, **more):
    parameters = {"corpus": "speech", "language": "cmn", "models": str(model), "repeats": 1}
    (folder / "s.yaml").write_text(
        yaml.safe_dump({"chapter": "tone_encoding", "parameters": parameters, "grid": {"seed": [0, 1]}} | more)
    )


def kernels(process):
    found = []
    for child in psutil.Process(process.pid).children(recursive=True):
        try:
            found += [child] * ("ipykernel_launcher" in child.cmdline())
        except psutil.NoSuchProcess:
            continue
    return found


def have_ended(processes):
    return all(not each.is_running() or each.status() == psutil.STATUS_ZOMBIE for each in processes)


@pytest.fixture(scope="module")
def local(tmp_path_factory, tiny_models):
    """A sweep on two jobs, of which one run cannot succeed."""
    folder = tmp_path_factory.mktemp("sweep")
    copy_lists(folder / "speech", 7)
    write_sweep(folder, tiny_models["wav2vec2"], grid={}, runs=[{"seed": 0}, {"target": "<i>x"}, {"seed": 1}])
    return folder, command_line("sweep", "s.yaml", "--out", "out", "--jobs", 2, cwd=folder)


def test_one_failure_stops_nothing_and_shows_in_the_status(local):
    folder, finished = local
    runs, page = pd.read_csv(folder / "out/runs.csv"), (folder / "out/index.html").read_text("utf-8")
    assert finished.returncode == 1 and runs["status"].tolist() == ["done", "failed", "done"], finished.stderr
    accuracy = pd.read_csv(folder / "out/results/tone_encoding/accuracy.csv")
    assert accuracy.groupby("run")["seed"].unique().map(list).sort_values().tolist() == [[0], [1]]
    assert "no column &#x27;&lt;i&gt;x" in page and "<i>" not in page and "<img" in page


def test_running_again_does_only_what_is_missing(local, tiny_models):
    folder, _ = local
    write_sweep(folder, tiny_models["wav2vec2"])
    again = command_line("sweep", "s.yaml", "--out", "out", cwd=folder)
    assert again.returncode == 0 and "2 of 2 runs are up to date" in again.stderr


def test_ctrl_c_leaves_no_kernel(local):
    sweep = started("sweep", "s.yaml", "--out", "interrupted", cwd=local[0], start_new_session=True,
                    preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler))  # fmt: skip
    running = wait_until(lambda: kernels(sweep))
    os.killpg(sweep.pid, signal.SIGINT)
    assert sweep.wait(30) != 0 and wait_until(lambda: have_ended(running), 5)


def test_a_cluster_that_loses_a_worker_gives_the_local_tables(local, tiny_models, cache):
    from distributed import LocalCluster

    folder, _ = local
    write_sweep(folder, tiny_models["wav2vec2"])
    with LocalCluster(n_workers=0, host="127.0.0.1", protocol="tcp", dashboard_address="127.0.0.1:0") as cluster:
        command = [sys.executable, "-m", "distributed.cli.dask_worker", cluster.scheduler_address, "--nthreads", "1"]
        command += ["--no-nanny", "--no-dashboard", "--host", "127.0.0.1"]
        workers = [subprocess.Popen(command, env=os.environ | {"OMP_NUM_THREADS": "1"}) for _ in range(2)]
        try:
            cluster.wait_for_workers(2)
            sweep = started("sweep", "s.yaml", "--out", "cluster", "--scheduler", cluster.scheduler_address, cwd=folder)
            orphans = wait_until(lambda: kernels(workers[0]))
            workers[0].kill()
            assert sweep.wait(400) == 0 and have_ended(orphans)
        finally:
            for worker in workers:
                worker.kill()
    assert len(list(folder.glob("cluster/logs/encode-*"))) == 6  # The model and two untrained ones, each in halves.
    for name in ("accuracy", "best_layers", "comparisons"):
        here, there = (pd.read_csv(folder / out / f"results/tone_encoding/{name}.csv") for out in ("out", "cluster"))
        pd.testing.assert_frame_equal(here[list(there)], there)
