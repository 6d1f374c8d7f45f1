"""Whole commands, start-up included."""

import shutil
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import pandas as pd

from benchmarks.measure import INSDIF, Row, at_least, at_most, command, medians, parts, seconds
from docs.pages import ROOT
from insdif_cli import read_run
from insdif_cli.datasets.catalog.download import is_at_hand
from insdif_cli.datasets.catalog.entries import CATALOG
from insdif_cli.metrics.definition import recorded

_FIRST_RELEASE = "292a1eb"


def paper_rows() -> Iterator[Row]:
    papers = [entry for name, entry in CATALOG.items() if name.startswith(("scene", "yahoo"))]
    has_all = all(map(is_at_hand, papers))
    run = *INSDIF, "run", *(["yeast", "scene", "yahoo"] if has_all else ["yeast"])
    work = "The whole paper" if has_all else "Yeast (the other data is not at hand)"
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory() as first:
        _check_out(_FIRST_RELEASE, first)  # `python -m` there finds that code before ours
        for place in (folder, first):
            command(*INSDIF, "run", "yeast", folder=place)()  # compiles

        def anew(place: str, jobs: int) -> float:
            for name in run[len(INSDIF) + 1 :]:
                shutil.rmtree(Path(place, "results", name), ignore_errors=True)
            return seconds(command(*run, "--jobs", jobs, folder=place, on_one_core=jobs == 1))

        then, now = anew(first, 1), anew(folder, 1)
        yield at_most(f"{work}, against commit {_FIRST_RELEASE}", now, then, 2 / 3)
        in_trials = _trial_seconds(folder)
        yield from parts(now, in_trials.sort_values(ascending=False).to_dict())
        two = anew(folder, 2)
        yield at_least(f"{work}, 2 cores against 1", now, two, 1.8)
        alone, together = in_trials.sum() / 2, _trial_seconds(folder).sum() / 2
        slowing = {"their slowing while the other core is busy": together - alone}
        yield from parts(two, {"half of the trials, at their speed alone": alone} | slowing)
        (again,) = medians(command(*run, folder=folder), repeats=3)
        yield at_most(f"{work}, rerun against first run", again, two, 0.1)


def _trial_seconds(folder: str) -> pd.Series:
    trials = pd.concat(read_run(each).results for each in Path(folder, "results").iterdir())
    return (trials["fit_seconds"] + trials["predict_seconds"]).groupby(trials["learner"]).sum()


def short_rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        job = partial(command, folder=folder)
        compare = job(*INSDIF, "compare", "benchmark", *(f"--metric={m}" for m in recorded()))
        times = medians(compare, job(sys.executable, "-c", "import pandas, scipy.stats"), repeats=3)
        yield at_most(
            "`compare benchmark`, all metrics, against importing pandas and scipy.stats", *times, 3
        )
        times = medians(job(*INSDIF, "--help"), job(sys.executable, "-c", "import click"))
        yield at_most("`insdif --help` against `import click`", *times, 3)


def first_run_rows() -> Iterator[Row]:
    """`make yeast` in a fresh clone of the last commit, step by step."""
    with tempfile.TemporaryDirectory() as folder:
        _check_out("HEAD", folder)
        make, insdif = partial(command, "make", folder=folder), Path(folder, ".venv/bin/insdif")
        python, libraries, first = (
            seconds(make(target)) for target in (".venv/bin/python", ".venv/.base", "yeast")
        )
        later = seconds(command(insdif, "run", "yeast", "--force", folder=folder))
    steps = {
        "Making the environment": python,
        "pip, and compiling the libraries to bytecode": libraries,
        "Compiling insdif's inner loops, once": first - later,
        "Start-up and 60 trials, on 2 cores": later,
        "`make yeast` in all": (whole := python + libraries + first),
    }
    return (Row(step, f"{time:.1f} s", f"{time / whole:.0%}") for step, time in steps.items())


def _check_out(commit: str, folder: str) -> None:
    command("git", "clone", "--no-checkout", ROOT, ".", folder=folder)()
    command("git", "checkout", commit, folder=folder)()
