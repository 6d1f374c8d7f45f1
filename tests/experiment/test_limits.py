"""Cost follows the data that is there, or the request is refused at once."""

import sys
import tracemalloc

import numpy as np
import pytest
from scipy import sparse

from insdif_cli.arrays import Split, dense
from insdif_cli.datasets.columns import Inputs
from insdif_cli.datasets.dataset import Examples
from insdif_cli.experiment.trial import run_trial
from insdif_cli.learners import ADTBoostMH, BoosTexter
from insdif_cli.learners._core import memory
from insdif_cli.learners.registry import LEARNERS
from insdif_cli.model.settings import MethodSettings
from tests.helpers import problem, run_process, write

X, Y = problem(30)
NARROW = sparse.csr_matrix(X)
WIDE = sparse.csr_matrix(
    (NARROW.data, NARROW.indices * 12_000_000, NARROW.indptr), (30, 49_000_000)
)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", LEARNERS)
def test_empty_columns_cost_a_trial_nothing_and_change_no_score(name):
    method, split = MethodSettings(use=name, scale="minmax"), Split(np.arange(5), 30)
    expected = run_trial(method, Examples(Inputs(NARROW), Y), split, 0).scores
    tracemalloc.start()
    scores = run_trial(method, Examples(Inputs(WIDE), Y), split, 0).scores
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20e6 and (dense(scores) == dense(expected)).all()


@pytest.mark.parametrize("booster", [BoosTexter, ADTBoostMH])
def test_a_booster_searches_only_the_columns_that_hold_a_value(booster):
    assert (booster().fit(WIDE, Y).features_ == 12_000_000 * booster().fit(X, Y).features_).all()


def test_too_many_trials_are_refused_at_once(insdif):
    text = "datasets: [yeast]\nevaluation: {folds: 2417, repeats: 1000}\nlearners: {prior: }"
    assert (
        "line 2: evaluation: that is 2,417,000 trials"
        in insdif("run", write("a.yaml", text), code=2).stderr
    )


@pytest.mark.parametrize(
    ("line", "folder", "limit", "used"),
    [
        ("0::/slurm/job/step", "", "memory.max", "anon"),
        ("4:memory:/slurm/job/step", "memory", "memory.limit_in_bytes", "total_rss"),
    ],
)
def test_a_limit_on_a_parent_cgroup_counts(line, folder, limit, used, monkeypatch, tmp_path):
    monkeypatch.setattr(memory, "_PROC", write("cgroup", f"9:cpu:/\n{line}\n"))
    monkeypatch.setattr(memory, "_CGROUPS", tmp_path)
    write(tmp_path / folder / "slurm/job/step" / limit, "max\n")
    write(tmp_path / folder / "slurm/job" / limit, "5000\n")
    write(tmp_path / folder / "slurm/job/memory.stat", f"file 3000\n{used} 1000\n")
    assert memory.available_memory() == 4000


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's limits")
def test_ridge_beyond_ulimit_is_refused_before_it_starts():
    import resource

    rows = np.random.default_rng(0).random((14_000, 3))
    np.savetxt("a.csv", np.c_[rows[:, :2], rows[:, 2] > 0.5], delimiter=",")
    arguments = ["--label-count=1", "--learner=ridge", "--set=max_centres=14000", "--output=m"]
    done = run_process(
        "train",
        "a.csv",
        *arguments,
        env={"OPENBLAS_NUM_THREADS": "1"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (4 << 30, 4 << 30)),
    )
    assert done.returncode == 1 and b"Lower `max_centres`" in done.stderr
