"""What Windows and macOS need, as far as any system can show it."""

import codecs
import os
import pickle
import shutil
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import psutil
import pytest

from insdif_cli import train
from insdif_cli.experiment.methods import versions
from insdif_cli.experiment.outcome import Failure
from insdif_cli.experiment.workers import pool, process
from insdif_cli.files import PACKAGE, for_the_shell
from tests.helpers import COMMAND, flat, posts, write, write_config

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


on_windows = pytest.mark.skipif(sys.platform != "win32", reason="needs Windows")


@pytest.mark.slow
@pytest.mark.workers
def test_a_new_python_runs_no_module_of_the_current_folder(monkeypatch):
    monkeypatch.setattr(process, "_START_METHOD", "spawn")
    write("signal.py", "raise SystemExit('the folder')")
    jobs = [pool.Job(str(at), pickle.dumps(partial(answer_after, at / 10))) for at in range(2)]
    assert [result for _, result in pool.run_locally(jobs, {}, 1)] == [0, 0.1]


@pytest.mark.workers
def test_the_next_new_python_starts_while_one_works(monkeypatch):
    events = []

    class Worker:
        def __init__(self, preloads=False):
            events.append("ahead" if preloads else "late")

        def send(self, *_):
            events.append("job")

        receive = stop = lambda self, gently=False: "done"

    monkeypatch.setattr(process, "_START_METHOD", "spawn")
    monkeypatch.setattr(pool, "Worker", Worker)
    monkeypatch.setattr(pool, "_first_ready", lambda workers: (workers[0], False))
    list(pool.run_locally([pool.Job(key, b"") for key in "abc"], {}, 1))
    assert events == ["late", "job", "ahead", "job", "ahead", "job"]


@pytest.mark.parametrize(
    ("word", "quoted"),
    [
        ("results\\a", "results\\a"),
        ("my run", '"my run"'),
        ("R&D", '"R&D"'),
        ("", '""'),
        ('"a, b",c', '"""a, b"",c"'),
        ("my run\\", '"my run\\\\"'),
    ],
)
def test_a_suggested_command_has_the_quotes_that_cmd_takes(word, quoted, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        assert for_the_shell(word) == quoted
    if sys.platform == "win32":
        echo = f'"{sys.executable}" -c "import sys; print(sys.argv[1:])" {quoted}'
        assert subprocess.check_output(echo, shell=True, text=True).strip() == repr([word])


@on_windows
def test_an_output_that_is_open_elsewhere_is_named_before_any_work(insdif):
    config = write_config()
    insdif("run", config, "--export=paper")
    train = "train", "data.csv", "--label-count=4", "--learner=prior", "--output=m.model"
    insdif(*train)
    run = "run", config, "--force", "--export=paper"
    for name, command in (
        ("m.model", train),
        ("results/exp/metrics.csv", run),
        ("paper/cells.csv", run),
    ):
        with Path(name).open("rb"):
            said = flat(insdif(*command, code=2).stderr)
        assert said.startswith(f"Error: Cannot write {Path(name)}") and "Close it there" in said


@pytest.mark.slow
def test_output_that_nobody_reads_is_no_error():
    command = [*COMMAND, "compare", "yeast", "--check"]
    assert not subprocess.run(command, stdout=subprocess.DEVNULL).returncode
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as closed:
        closed.stdout.close()
        assert closed.stderr.read() == b""


def test_a_csv_file_that_is_not_ascii_has_the_mark_that_excel_needs(insdif, monkeypatch):
    rows = posts(40)
    train(rows, text_column="body", tags_column="tags", learner="br", output="m.model")
    monkeypatch.setattr(
        "insdif_cli.model.fitted.row_blocks", lambda *_: [slice(0, 9), slice(9, 40)]
    )
    for last, has_mark in (("plain", False), ("café", True)):
        rows.assign(id=[*rows.id[1:], last]).to_csv("new.csv", index=False)
        printed = insdif("predict", "m.model", "new.csv", "--keep=id").stdout_bytes
        insdif("predict", "m.model", "new.csv", "--keep=id", "--output=out.csv")
        assert printed.startswith(b"id,")
        assert Path("out.csv").read_bytes() == codecs.BOM_UTF8 * has_mark + printed
