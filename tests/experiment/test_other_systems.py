"""What Windows and macOS need, as far as any system can show it."""

import os
import pickle
import shutil
import sys
import time
from functools import partial
from pathlib import Path

import psutil
import pytest

from insdif_cli.experiment.methods import versions
from insdif_cli.experiment.outcome import Failure
from insdif_cli.experiment.workers import pool, process
from insdif_cli.files import PACKAGE

ACCELERATE = "VECLIB_MAXIMUM_THREADS"


def answer_after(seconds, *_):
    time.sleep(seconds)
    return seconds


def limit_at_start_and_now(*_):
    return psutil.Process().environ().get(ACCELERATE), os.environ.get(ACCELERATE)


@pytest.mark.slow
@pytest.mark.workers
def test_the_pool_waits_on_no_more_handles_than_the_system_takes(monkeypatch):
    wait = pool.wait

    def limited(handles, timeout):
        assert len(handles) <= 3
        return wait(handles, timeout)

    monkeypatch.setattr(pool, "wait", limited)
    monkeypatch.setattr(pool, "_MOST_HANDLES", 3)
    jobs = [
        pool.Job(key, pickle.dumps(partial(answer_after, seconds)), timeout=timeout)
        for key, seconds, timeout in [("late", 600, 0.5), ("slow", 0.2, None), ("fast", 0, None)]
    ]
    results = {job.key: result for job, result in pool.run_locally(jobs, {}, 3)}
    assert results == {
        "late": Failure("It was stopped at the timeout of 0.5 seconds."),
        "slow": 0.2,
        "fast": 0,
    }


@pytest.mark.slow
@pytest.mark.workers
@pytest.mark.parametrize("start_method", {process._START_METHOD: None, "spawn": None})
def test_accelerate_has_one_thread_before_a_worker_loads_it(start_method, monkeypatch):
    monkeypatch.setattr(process, "_START_METHOD", start_method)
    monkeypatch.setenv(ACCELERATE, "8")
    job = pool.Job("limit", pickle.dumps(limit_at_start_and_now))
    assert [result for _, result in pool.run_locally([job], {}, 1)] == [("1", "1")]
    assert os.environ[ACCELERATE] == "8"


def test_jobs_limits_accelerate_on_macos(insdif, monkeypatch):
    monkeypatch.setenv(ACCELERATE, "8")
    monkeypatch.setattr(sys, "platform", "darwin")
    insdif("train", "--jobs=3", code=2)
    assert os.environ[ACCELERATE] == "3"


def test_a_checkout_with_crlf_is_the_same_code(monkeypatch):
    def hashes():
        own = versions.of_own_code.__wrapped__("insdif_cli.experiment.trial")
        return own, versions.of_insdif.__wrapped__()

    before = hashes()
    shutil.copytree(PACKAGE, "insdif_cli", ignore=shutil.ignore_patterns("__pycache__"))
    for file in Path("insdif_cli").rglob("*.py"):
        file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
    monkeypatch.setattr(versions, "PACKAGE", Path("insdif_cli").absolute())
    assert hashes() == before
