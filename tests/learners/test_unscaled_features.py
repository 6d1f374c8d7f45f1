"""Timestamps and tiny units change no learner's quality, or else it says to scale them."""

import os
import signal
import subprocess
import time
import warnings
from functools import partial

import numpy as np
import pytest

from insdif_cli import InputError, learners, metrics
from insdif_cli.learners import bsvm
from insdif_cli.learners.registry import LEARNERS, learner_class
from tests.helpers import COMMAND, problem

X, Y = problem(200)
THIN = problem(200, d=100, density=0.02, seed=1)[0]
CHANGES = {
    "tiny": (X, X * 1e-8),
    "offset": (X, X + 1.7e9),
    "offset beside sparse": (np.c_[X, THIN], np.c_[X + 1.7e9, THIN]),
}
INVARIANT = {"insdif", "boostexter", "adtboost", "mlknn", "ridge", "forest", "blend", "prior"}


def auc(name, features, **params):
    model = learner_class(name)(**params)
    if "random_state" in model.get_params():
        model.set_params(random_state=0)
    return metrics.macro_auc(
        Y[120:], model.fit(features[:120], Y[:120]).decision_function(features[120:])
    )


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("name", LEARNERS)
def test_a_learner_does_as_well_or_says_to_scale(name, change):
    plain, changed = CHANGES[change]
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        found = auc(name, changed)
    if any("Scale the features" in str(each.message) for each in caught):
        assert name not in INVARIANT and (name, change) != ("lift", "offset")
    else:
        assert found > auc(name, plain) - 0.03


def test_a_forest_tells_timestamps_apart_where_some_are_zero():
    features = np.where(np.arange(200)[:, None] % 20, X + 1.7e9, 0)
    assert auc("forest", features) > 0.8


@pytest.mark.filterwarnings("ignore")
def test_bsvm_with_a_given_penalty_does_not_depend_on_the_origin():
    assert auc("bsvm", X + 1.7e9, C=1) == pytest.approx(auc("bsvm", X, C=1), abs=1e-3)


@pytest.mark.filterwarnings("ignore")
def test_bsvm_that_cannot_converge_ends_and_says_to_scale(monkeypatch):
    monkeypatch.setattr(bsvm, "_MOST_STEPS", 100_000)
    with pytest.raises(InputError, match=r"did not converge in 100,000 steps.*--scale standard"):
        learners.BSVM(C=1).fit(X * [1e5, 1, 1, 1, 1], Y)


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="sends a POSIX signal")
def test_train_ends_at_the_first_ctrl_c():
    features, labels = problem(3000)
    np.savetxt("data.csv", np.c_[features * [1e5, 1, 1, 1, 1], labels], delimiter=",")
    flags = "--label-count=4", "--learner=bsvm", "--set=C=1", "--output=m"
    as_in_a_terminal = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    command = [*COMMAND, "train", "data.csv", *flags]
    with subprocess.Popen(command, stderr=subprocess.PIPE, preexec_fn=as_in_a_terminal) as process:
        assert any(b"Fitting" in line for line in process.stderr)
        time.sleep(2)  # so that it is inside the solver
        process.send_signal(signal.SIGINT)
        assert process.wait(10) == 130 and b"Interrupted" in process.stderr.read()
