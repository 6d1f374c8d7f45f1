"""Whole commands, start-up included."""

import shutil
import statistics
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import pandas as pd

from benchmarks.measure import INSDIF, Row, at_most, command, parts, seconds
from docs.pages import ROOT
from insdif_cli import read_run
from insdif_cli.datasets.catalog.download import is_at_hand
from insdif_cli.datasets.catalog.entries import CATALOG

_LAST_RELEASE = "87c8e43"


def paper_rows() -> Iterator[Row]:
    papers = [entry for name, entry in CATALOG.items() if name.startswith(("scene", "yahoo"))]
    has_all = all(map(is_at_hand, papers))
    run = *INSDIF, "run", *(["yeast", "scene", "yahoo"] if has_all else ["yeast"])
    work = "The whole paper" if has_all else "Yeast (the other data is not at hand)"
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory() as last:
        _check_out(_LAST_RELEASE, last)  # `python -m` there finds that code before ours
        for place in (folder, last):
            command(*INSDIF, "run", "yeast", folder=place)()  # compiles

        def anew(place: str, jobs: int) -> float:
            for name in run[len(INSDIF) + 1 :]:
                shutil.rmtree(Path(place, "results", name), ignore_errors=True)
            return seconds(command(*run, "--jobs", jobs, folder=place, on_one_core=jobs == 1))

        turns = [(anew(last, 2), anew(folder, 2)) for _ in range(3)]
        then, two = map(statistics.median, zip(*turns, strict=True))
        yield at_most(f"{work} on 2 cores, against commit {_LAST_RELEASE}", two, then, 1.25)
        one = anew(folder, 1)
        yield Row(f"{work} on 1 core", f"{one:.3g} s", f"{one / two:.2f}x of 2 cores")
        yield from parts(one, _trial_seconds(folder).sort_values(ascending=False).to_dict())


def _trial_seconds(folder: str) -> pd.Series:
    trials = pd.concat(read_run(each).results for each in Path(folder, "results").iterdir())
    return (trials["fit_seconds"] + trials["predict_seconds"]).groupby(trials["learner"]).sum()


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
