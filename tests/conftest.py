import gc
import os
import pickle
import socket
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import joblib
import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings
from threadpoolctl import threadpool_limits

from insdif_cli.commands.main import main
from insdif_cli.experiment.workers import pool, process
from insdif_cli.learners import Forest
from tests.helpers import SHARED

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=25,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
threadpool_limits(1)  # the tests themselves run side by side


def pytest_addoption(parser):
    parser.addoption("--spawn", action="store_true", help="Start workers as Windows does.")


def pytest_configure(config):
    if config.getoption("spawn"):
        process._START_METHOD = "spawn"


def pytest_collection_finish():
    gc.freeze()  # or every full collection would walk through all the imported libraries


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    """Every test gets an empty folder, an empty data folder, and no network beyond loopback."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("INSDIF_DATA", str(tmp_path / "downloads"))
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)  # no test outlives a power cut
    resolve = socket.getaddrinfo

    def loopback_only(host, *args, **kwargs):
        assert host in ("127.0.0.1", "localhost"), f"a test tried to reach {host}"
        return resolve(host, *args, **kwargs)

    monkeypatch.setattr(socket, "getaddrinfo", loopback_only)


@pytest.fixture(autouse=True)
def built_in_trials_run_here(request, monkeypatch):
    """Starting workers would take longer than most tests. A user's method still gets its own."""
    if request.node.get_closest_marker("workers"):
        return
    in_workers = pool.run_locally

    def run_locally(jobs, examples, limit, folder=None):
        needs_workers = [job for job in jobs if job.is_external or job.timeout]
        with TemporaryDirectory() as scratch:
            for job in (job for job in jobs if job not in needs_workers):
                data = Path(scratch, job.key)
                joblib.dump(examples[job.dataset], data)
                call = partial(pool._call, job.call, 1, Path(scratch), data)
                yield job, process._result_of(pickle.dumps(call))
        yield from in_workers(needs_workers, examples, limit, folder)

    monkeypatch.setattr(pool, "run_locally", run_locally)


@pytest.fixture
def small_blend(monkeypatch):
    """Blend's hundred trees would take most of a test's time."""
    monkeypatch.setattr("insdif_cli.learners.blend.Forest", partial(Forest, n_estimators=8))


@pytest.fixture
def shared():
    if not SHARED.is_dir():
        pytest.skip("needs the reference files in ../shared")
    return SHARED


@pytest.fixture
def catalog_data(shared, monkeypatch):
    monkeypatch.setenv("INSDIF_DATA", str(shared / "datasets"))


@pytest.fixture
def insdif():
    """Run the command in this process, and check its exit code."""

    def invoke(*arguments, code=0):
        result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == code, result.output
        return result

    return invoke
