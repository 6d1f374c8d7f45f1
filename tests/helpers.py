import csv
import os
import shlex
import subprocess
import sys
import textwrap
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
from scipy import stats

from insdif_cli.metrics.definition import DEFAULT

ROOT = Path(__file__).parent.parent
SHARED = ROOT.parent / "shared"
RECORD = ROOT / "results" / "reference"
WORDS = {"cats": ["purr", "kitten"], "=dogs": ["bark", "puppy"], "fish": ["fin", "tank"]}
COMMAND = [sys.executable, "-m", "insdif_cli"]


def problem(n=60, d=5, q=4, seed=0, density=1.0):
    """Features, and labels that depend on them."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, d)) * (rng.random((n, d)) < density)
    return X, X @ rng.normal(size=(d, q)) + 0.5 * rng.normal(size=(n, q)) > 0.2


def posts(count, seed=0):
    random, rows = np.random.default_rng(seed), []
    for at in range(count):
        tags = [tag for tag in WORDS if random.random() < 0.4]
        words = [random.choice(WORDS[tag]) for tag in tags if random.random() < 0.8]
        words += list(random.choice(["my", "the", "old", "new", "is", "here"], 4))
        rows.append([f"{at:03}", " ".join(words), random.random(), ";".join(tags)])
    return pd.DataFrame(rows, columns=["id", "body", "score", "tags"])


def corrected_p(ours, theirs):
    """Nadeau and Bengio's test, over the folds of one cross-validation."""
    count = len(ours)
    t = stats.ttest_rel(ours, theirs).statistic / np.sqrt(1 + count / (count - 1))
    return 2 * stats.t.sf(abs(t), count - 1)


def oof_scores(learner, X, Y):
    """Fit it, and return its own out-of-fold scores."""
    return learner._fit_for_oof_scores(X, Y)()


def write(name, text):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(textwrap.dedent(text), encoding="utf-8")
    return path


def write_csv(name="data.csv", **sizes):
    X, Y = problem(**sizes)
    header = [f"x{j}" for j in range(X.shape[1])] + [f"y{j}" for j in range(Y.shape[1])]
    np.savetxt(name, np.hstack([X, Y]), "%.17g", ",", header=",".join(header), comments="")
    return X, Y


def write_config(learners="{insdif: , prior: }", name="exp", folds=3, extra="", data="data.csv"):
    if not Path(data).exists():
        write_csv(data)
    return write(
        f"{name}.yaml",
        f"datasets: [{{path: {data}, label_count: 4}}]\nevaluation: {{folds: {folds}}}\n"
        f"learners: {learners}\n{extra}",
    )


def rows_of(folder="results/exp"):
    with Path(folder, "metrics.csv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def metrics_of(folder="results/exp"):
    """Everything in metrics.csv that must repeat exactly."""
    return {
        (r["dataset"], r["split"], r["learner"]): [r[m] for m in DEFAULT] for r in rows_of(folder)
    }


def flat(text):
    """Undo line wrapping."""
    return " ".join(text.split())


def pasted(command):
    """Split a suggested command as this system's shell would."""
    if sys.platform != "win32":
        return shlex.split(command)
    return next(csv.reader([command.strip()], delimiter=" "))


def run_process(*arguments, env=None, **options):
    command = [*COMMAND, *map(str, arguments)]
    environment = os.environ | (env or {})
    return subprocess.run(command, capture_output=True, env=environment, timeout=300, **options)


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.01)


def is_gone(pid):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    return True
