"""Real processes, really killed."""

import json
import os
import pickle
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import chdir, suppress
from pathlib import Path

import psutil
import pytest

import insdif_cli
from insdif_cli.experiment.methods import versions
from insdif_cli.experiment.workers import cluster
from insdif_cli.experiment.workers.pool import Job
from tests.helpers import (
    COMMAND,
    is_gone,
    metrics_of,
    wait_until,
    write,
    write_config,
    write_csv,
)

if os.name != "posix":
    pytest.skip("needs POSIX signals", allow_module_level=True)


@pytest.fixture
def start():
    started = []

    def popen(*command, **options):
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        started.append(subprocess.Popen(command, start_new_session=True, **quiet | options))
        return started[-1]

    yield popen
    for process in started:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.communicate()


def write_experiment():
    """A config of 12 trials, half of them slow."""
    write("code/pace.py", "SECONDS = 0.1")
    write(
        "code/slow.py",
        f"""
        import os, time
        import numpy as np
        from pace import SECONDS

        class Slow:
            def fit(self, X, Y):
                open("{Path.cwd()}/started-%d" % os.getpid(), "w").close()
                time.sleep(600 if os.path.exists("{Path.cwd()}/hang") else SECONDS)
                self.weights = X.T @ Y + np.random.random(Y.shape[1])

            def decision_function(self, X):
                return X @ self.weights
        """,
    )
    return write_config("{slow: {use: 'code/slow.py:Slow'}, mlknn: }", folds=6)


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    with chdir(tmp_path_factory.mktemp("unbroken")):
        return metrics_of(insdif_cli.run(write_experiment()).folder)


@pytest.fixture
def expected(unbroken):
    """Write the experiment, and return its metrics from an unbroken run."""
    write_experiment()
    return unbroken


def stored():
    return len(list(Path("results/exp/trials").glob("*.npz")))


def busy_workers():
    return [int(path.name.removeprefix("started-")) for path in Path().glob("started-*")]


@pytest.mark.slow
def test_a_run_killed_again_and_again_ends_as_an_unbroken_one(expected, start, insdif):
    moments = [Path("results/exp/manifest.json").exists, lambda: stored() >= 5]
    for index, moment in enumerate(moments):
        process = start(*COMMAND, "run", "exp.yaml", "--jobs", "2")
        wait_until(moment)
        time.sleep(0.003 * index)
        process.send_signal([signal.SIGTERM, signal.SIGKILL][index])
        process.wait()
        wait_until(lambda: all(map(is_gone, busy_workers())), seconds=10)
    kept = stored()
    assert f"{12 - kept} computed, {kept} reused" in insdif("run", "exp.yaml").stderr
    assert metrics_of() == expected
    assert not list(Path("results").rglob("*partial"))


@pytest.mark.slow
@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGKILL])
def test_no_worker_outlives_the_command_even_in_a_long_trial(sent, expected, start, insdif):
    Path("hang").touch()
    restore = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731
    process = start(
        *COMMAND, "run", "exp.yaml", "--jobs", "2", stderr=subprocess.PIPE, preexec_fn=restore
    )
    wait_until(lambda: len(busy_workers()) == 2)
    (os.killpg if sent == signal.SIGINT else os.kill)(process.pid, sent)  # Ctrl-C reaches them all
    stderr = process.communicate(timeout=30)[1].decode()
    wait_until(lambda: all(map(is_gone, busy_workers())), seconds=10)
    if sent == signal.SIGINT:
        assert process.returncode == 130 and "same command resumes" in stderr
    assert "Traceback" not in stderr
    assert "unfinished" in insdif("compare", "results/exp", code=2).stderr


@pytest.mark.slow
def test_a_killed_worker_is_replaced(expected, insdif):
    def kill_one():
        wait_until(busy_workers)
        os.kill(busy_workers()[0], signal.SIGKILL)

    with ThreadPoolExecutor() as pool:
        killing = pool.submit(kill_one)
        insdif("run", "exp.yaml", "--jobs", 2)
        killing.result()
    assert len(busy_workers()) == 7 and metrics_of() == expected


@pytest.mark.slow
def test_two_runs_into_one_folder_take_turns(expected, start, insdif):
    first = start(*COMMAND, "run", "exp.yaml", stderr=subprocess.PIPE)
    wait_until(busy_workers)
    assert "0 computed, 12 reused" in insdif("run", "exp.yaml").stderr
    assert b"12 computed" in first.communicate(timeout=90)[1] and first.returncode == 0
    assert metrics_of() == expected


@pytest.mark.slow
def test_a_cluster_that_loses_a_worker_gives_the_local_metrics(expected, start, tmp_path):
    pytest.importorskip("distributed", reason="needs the extra `cluster`")
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    dask, elsewhere = [sys.executable, "-m", "dask"], tmp_path / "elsewhere"
    elsewhere.mkdir()
    start(
        *dask,
        "scheduler",
        "--port",
        "0",
        "--scheduler-file",
        "../scheduler.json",
        *local,
        cwd=elsewhere,
    )
    wait_until(
        lambda: Path("scheduler.json").exists() and "}" in Path("scheduler.json").read_text()
    )
    address = json.loads(Path("scheduler.json").read_text())["address"]

    # The workers start only once the user's files are gone, so they cannot have read them.
    process = start(*COMMAND, "run", "exp.yaml", "--scheduler", address, stderr=subprocess.PIPE)
    assert any(b"no worker" in line for line in process.stderr)
    Path("code").rename("hidden")
    Path("data.csv").unlink()
    Path("hang").touch()

    def add_worker():
        worker = start(
            *dask, "worker", address, "--nthreads", "1", "--no-nanny", *local, cwd=elsewhere
        )
        family = lambda: {each.pid for each in psutil.Process(worker.pid).children(True)}  # noqa: E731
        wait_until(lambda: family() & set(busy_workers()))
        return worker

    doomed = add_worker()  # it hangs in its first trial, holding the data
    time.sleep(0.2)
    Path("hang").unlink()
    add_worker()
    wait_until(lambda: stored() >= 3)
    doomed.kill()
    assert process.wait(120) == 0, process.stderr.read()
    assert metrics_of() == expected


def test_a_worker_with_other_code_runs_nothing():
    packed = pickle.dumps(Job("", b"", modules={"sklearn.svm": "scikit-learn 0.1"}))
    ours = versions.of_insdif(), versions.of_libraries()
    assert "another insdif" in cluster._run(packed, None, ("other", ours[1])).message
    assert "no sklearn.svm, or another version" in cluster._run(packed, None, ours).message


@pytest.mark.slow
def test_an_unreachable_scheduler_is_a_clear_error(insdif):
    pytest.importorskip("distributed", reason="needs the extra `cluster`")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        done = insdif("run", write_config(), "--scheduler", address, code=2)
    assert done.stderr.startswith("Error: Cannot reach a scheduler")
    assert not Path("results").exists()


def test_a_missing_extra_is_a_clear_error(insdif, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert (
        ".[cluster]" in insdif("run", write_config(), "--scheduler", "127.0.0.1:1", code=2).stderr
    )


@pytest.mark.slow
def test_on_a_cluster_only_the_guilty_trial_fails(start, insdif, tmp_path):
    distributed = pytest.importorskip("distributed", reason="needs the extra `cluster`")
    dask = pytest.importorskip("dask")
    write(
        "killer.py",
        f"""
        import os

        class Killer:
            def __init__(self, victim):
                self.victim = victim

            def fit(self, X, Y):
                pids = {{"itself": os.getpid(), "dask": int(open("{tmp_path}/dask.pid").read())}}
                if len(X) == 40:  # one fold in three
                    os.kill(pids[self.victim], 9)

            def decision_function(self, X):
                return X[:, :4]
        """,
    )
    write("keep.py", "import os\nopen('dask.pid', 'w').write(str(os.getpid()))")
    write_csv(n=59)
    with dask.config.set({"distributed.scheduler.allowed-failures": 0}):
        scheduler = distributed.LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address=None)
    with scheduler:
        address = scheduler.scheduler_address
        local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        start(
            sys.executable,
            "-m",
            "dask",
            "worker",
            address,
            "--nthreads=1",
            "--preload=keep.py",
            *local,
        )
        killers = (
            f"{victim}: {{use: 'killer.py:Killer', params: {{victim: {victim}}}}}"
            for victim in ("itself", "dask")
        )
        config = write_config(f"{{{', '.join(killers)}, prior: }}")
        stderr = insdif("run", config, "--scheduler", address, code=1).stderr
    assert "itself failed on data fold 2:" in stderr and "dask failed on data fold 2:" in stderr
    assert "2 of 9 trials failed" in stderr
