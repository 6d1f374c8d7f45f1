import json
import os
import pickle
import subprocess
from pathlib import Path

import joblib
import numpy as np
import pytest
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.multiclass import OneVsRestClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.svm import LinearSVC

from insdif_cli import metrics
from insdif_cli.experiment.workers import pool
from insdif_cli.experiment.workers.process import Worker
from insdif_cli.learners import InsDif
from insdif_cli.model.external import External, OneVsRest
from tests.helpers import (
    COMMAND,
    flat,
    is_gone,
    metrics_of,
    problem,
    rows_of,
    run_process,
    wait_until,
    write,
    write_config,
    write_csv,
)

MINE = "{prior: , mine: {use: 'mine.py:Mine'}}"


def method(scores="self.scores(X)", fit="pass", more=""):
    write(
        "mine.py",
        f"""
        import os
        import numpy as np
        from scipy import sparse

        class Mine:
            def fit(self, X, Y):
                self.frequencies = Y.mean(axis=0)
                {fit}
            def scores(self, X):
                return np.tile(self.frequencies, (X.shape[0], 1))
            def predict_proba(self, X):
                return {scores}
            {more}
        """,
    )


def column(name):
    return [values for (*_, learner), values in metrics_of().items() if learner == name]


@pytest.mark.slow
@pytest.mark.parametrize(
    "scores",
    [
        "self.scores(X)",
        "self.scores(X).tolist()",
        "sparse.lil_matrix(self.scores(X))",
        "[np.c_[1 - p, p] for p in self.scores(X).T]",
    ],
)
def test_each_form_of_scores_is_understood(scores, insdif):
    method(scores, fit="print('noise')")
    result = insdif("run", write_config(MINE))
    assert column("mine") == [["", *values[1:]] for values in column("prior")]
    assert "N/A" in result.stdout and "noise" not in result.stdout


@pytest.mark.slow
def test_predictions_alone_give_only_hamming_loss(insdif):
    method(
        more="def predict(self, X): return 2 * (self.scores(X) > 0.5) - 1\n"
        "        del Mine.predict_proba"
    )
    insdif("run", write_config(MINE))
    assert column("mine") == [[values[0], "", "", "", ""] for values in column("prior")]


@pytest.mark.parametrize(
    ("wrapper", "estimator"),
    [(External, ExtraTreesClassifier), (OneVsRest, LinearSVC), (OneVsRest, ExtraTreesClassifier)],
)
def test_labels_with_one_class_rank_last_and_first(wrapper, estimator):
    X, Y = problem()
    labels = np.c_[np.zeros(60, bool), Y, np.ones(60, bool)]
    model = wrapper(lambda: estimator(random_state=0))
    model.fit(X, labels)
    scores, predictions = model.outputs(X)
    assert (scores[:, 0] == scores.min(axis=1)).all() and (
        scores[:, -1] == scores.max(axis=1)
    ).all()
    assert (predictions == labels).mean() > 0.9 and (predictions == labels)[:, [0, -1]].all()


@pytest.mark.slow
def test_scikit_learn_estimators_get_the_seed(insdif):
    trees = {"use": "sklearn.ensemble:ExtraTreesClassifier"}
    seeds = {"a": {}, "b": {"random_state": 7}, "c": {"random_state": 8}}
    learners = {key: trees | {"params": {"n_estimators": 3} | seed} for key, seed in seeds.items()}
    learners["d"] = {
        "use": "sklearn.linear_model:LogisticRegression",
        "one_vs_rest": True,
        "params": {"class_weight": {0: 1, 1: 2}},
    }
    insdif("run", write_config(learners, extra="seed: 7"))
    assert column("a") == column("b") != column("c")
    assert all(float(values[-1]) > 0.8 for values in column("d"))


@pytest.mark.slow
@pytest.mark.parametrize("declared", [False, True])
def test_input_is_dense_unless_declared_and_is_the_methods_own(declared, insdif):
    write_csv(density=0.5)
    insdif("data", "convert", "data.csv", "data.svm", "--label-count", 4)
    insdif("run", write_config("{insdif: }", data="data.svm"))
    expected = column("insdif")
    method(
        fit=f"assert sparse.issparse(X) == {declared}; X *= 0; Y *= 0",
        more=f"accepts_sparse = {declared}",
    )
    insdif(
        "run",
        write_config("{mine: {use: 'mine.py:Mine'}, insdif: }", data="data.svm"),
        "--force",
        "--jobs",
        1,
    )
    assert column("insdif") == expected


@pytest.mark.slow
@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"scores": "self.scores(X).T"}, "gave shape (4, 20), not examples x labels (20, 4)"),
        ({"scores": "self.scores(X) * np.nan"}, "not finite"),
        ({"scores": "None"}, "it is None"),
        ({"more": "predict = scores"}, "predict's output must be all 0/1"),
        ({"fit": "raise SystemExit(0)"}, "SystemExit"),
        ({"fit": "os.kill(os.getpid(), 9)"}, "died twice (signal 9"),
        ({"fit": "1 / 0"}, 'mine.py", line 9, in fit\n    1 / 0'),
    ],
)
def test_a_failure_is_reported_and_the_other_trials_are_kept(changes, message, insdif):
    method(**changes)
    result = insdif("run", write_config(MINE), code=1)
    assert "mine failed on data fold 0" in result.stderr and "3 of 6 trials" in result.stderr
    assert message in result.stderr and "insdif_cli" not in result.stderr
    assert "Left out, because trials failed: mine" in result.stdout
    assert "mine: data fold 0" in insdif("compare", "results/exp", code=2).stderr


@pytest.mark.slow
def test_once_a_failure_is_mended_only_its_trials_run(insdif):
    method(fit="1 / 0")
    insdif("run", write_config(MINE), code=1)
    method()
    assert "\n3 computed, 3 reused" in insdif("run", "exp.yaml").stderr


def test_a_file_that_cannot_be_imported_is_bad_input(insdif):
    write("mine.py", "import numpy\ndef broken(:\n")
    assert 'mine.py", line 2' in insdif("run", write_config(MINE), code=2).stderr


@pytest.mark.slow
def test_editing_the_file_or_its_helpers_reruns_only_its_trials(insdif):
    write("lib/signs.py", "from .unit import ONE\nSIGN = ONE")
    write("lib/unit.py", "ONE = 1")
    method("self.scores(X) * self.SIGN", more="from lib.signs import SIGN")
    insdif("run", write_config(MINE))
    before = column("mine")
    write("lib/unit.py", "ONE = -1")
    assert "\n3 computed, 3 reused" in insdif("run", "exp.yaml").stderr
    assert column("mine") != before
    write("unrelated.py", "")
    assert "\n0 computed" in insdif("run", "exp.yaml").stderr


@pytest.mark.slow
def test_nothing_fitted_sees_the_test_rows(insdif):
    """Change a fold's rows beyond recognition: the choice and the scaling for it must not move."""
    X, Y = write_csv()
    method(fit="np.save(f'seen{X.sum()!r}', X)")
    config = write_config(
        "{mine: {use: 'mine.py:Mine', scale: minmax}, "
        "insdif: {scale: standard, tune: {grid: {n_medoids: [2, 5, 9, 14]}}}}"
    )
    insdif("run", config)
    row = rows_of()[1]
    test, seen = (
        np.load(f"results/exp/trials/{row['trial']}.npz")["test_rows"],
        set(Path().glob("seen*")),
    )
    X[test], Y[test] = 1e3 * X[test], ~Y[test]
    np.savetxt("data.csv", np.hstack([X, Y]), "%.17g", ",")
    insdif("run", config)
    assert rows_of()[1]["tuned"] == row["tuned"] != ""
    assert len(set(Path().glob("seen*")) - seen) == 2  # fold 0 was fitted on the same matrix


def test_tuning_picks_the_best_mean_over_inner_folds(insdif):
    X, Y = write_csv()
    result = insdif(
        "run", write_config("{insdif: {tune: {grid: {n_medoids: [1, 4, 8, 16]}, folds: 2}}}")
    )
    assert "insdif chose n_medoids=" in flat(result.stdout)
    for row, (train, _) in zip(
        rows_of(), KFold(3, shuffle=True, random_state=0).split(X), strict=True
    ):
        inner = KFold(2, shuffle=True, random_state=0)
        search = GridSearchCV(InsDif(random_state=0), {"n_medoids": [1, 4, 8, 16]}, cv=inner)
        assert json.loads(row["tuned"]) == search.fit(X[train], Y[train]).best_params_


@pytest.mark.slow
def test_a_sweep_gives_a_column_per_value(insdif):
    config = write_config("{insdif: , r: {use: insdif, sweep: {ratio: [0.2, 0.5]}}}")
    insdif("run", config)
    assert column("insdif") == column("r(ratio=0.2)") != column("r(ratio=0.5)")
    assert "Sweep of r" in insdif("compare", "results/exp", "--format", "html").stdout


def test_a_warning_is_recorded_and_shown(insdif):
    result = insdif("run", write_config("{ranksvm: {params: {kernel: linear, max_iter: 1}}}"))
    assert "ranksvm warned in 3 of 3 trials: Rank-SVM did not converge" in flat(result.stdout)


@pytest.mark.slow
@pytest.mark.workers
def test_trials_that_do_not_fit_in_memory_together_take_turns(insdif, monkeypatch):
    monkeypatch.setattr(pool, "shared_memory", lambda: 1)
    method(fit="import time; os.mkdir('busy'); time.sleep(0.1); os.rmdir('busy')")
    assert "\n6 computed" in insdif("run", write_config(MINE), "--jobs", 3).stderr


@pytest.mark.slow
@pytest.mark.workers
def test_workers_use_one_thread_each(insdif):
    method(
        fit="import threadpoolctl as t; "
        "assert {i['num_threads'] for i in t.threadpool_info()} == {1}"
    )
    assert "\n6 computed" in insdif("run", write_config(MINE)).stderr


@pytest.mark.slow
def test_a_forked_child_that_returns_gives_no_reply(insdif):
    method(
        fit="self.frequencies *= 1 if (child := os.fork()) else -1; child and os.waitpid(child, 0)"
    )
    insdif("run", write_config(MINE), "--jobs", 1)
    assert column("mine") == [["", *values[1:]] for values in column("prior")]


@pytest.mark.workers
def test_a_reply_to_another_call_is_not_taken():
    worker = Worker()
    worker.send(pickle.dumps(os.getpid), None, None)
    worker._ticket = None
    assert worker.pipe.poll(60) and worker.receive() is None
    worker.stop()


@pytest.mark.slow
def test_a_method_may_start_processes_that_run_its_code():
    ways = [
        "joblib.Parallel(2)(joblib.delayed(helper.pid)(i) for i in range(2))",
        "mp.Pool(1).map(own_pid, range(2))",
        "mp.get_context('spawn').Pool(1).map(own_pid, range(2))",
    ]
    pids = " + ".join(ways)
    write("helper.py", "import os\ndef pid(_): return os.getpid()")
    method(
        fit=f"assert os.getpid() not in {pids} and joblib.cpu_count() == {joblib.cpu_count()}",
        more="\n        import helper, joblib, multiprocessing as mp\n"
        "        def own_pid(_): return os.getpid()",
    )
    config = write_config(MINE)
    write(config, config.read_text().replace("folds: 3", "kind: holdout"))
    done = run_process("run", config)
    assert done.returncode == 0 and b"leaked" not in done.stderr, done.stderr


@pytest.mark.slow
@pytest.mark.workers
def test_what_a_method_leaves_open_is_flushed(insdif):
    method(fit="LOG.write('fitted ')", more="\n        LOG = open('log.txt', 'a')")
    insdif("run", write_config(MINE))
    assert Path("log.txt").read_text() == "fitted " * 3


@pytest.mark.slow
def test_users_code_never_runs_in_the_caller_and_prints_nothing_in_the_table():
    method(more="\n        print('noise'); os.write(1, b'noise'); open(f'pid{os.getpid()}', 'w')")
    process = subprocess.Popen([*COMMAND, "run", write_config(MINE)], stdout=subprocess.PIPE)
    table = process.communicate()[0]
    assert b"Coverage" in table and b"noise" not in table
    pids = {path.name for path in Path().glob("pid*")}
    assert len(pids) == 4 and f"pid{process.pid}" not in pids  # the check, and each trial


@pytest.mark.slow
def test_each_trial_of_an_external_method_starts_clean(insdif):
    method(
        fit="assert not self.seen and not hasattr(np, 'seen'); self.seen.append(X); np.seen = X",
        more="seen = []",
    )
    assert "\n6 computed" in insdif("run", write_config(MINE), "--jobs", 1).stderr


@pytest.mark.slow
def test_a_trial_past_its_timeout_fails_alone_and_leaves_no_process(insdif):
    child = "subprocess.Popen(['sleep', '600'], start_new_session=True).pid"
    method(
        fit=f"len(X) == 40 and (open('pid%d' % {child}, 'w'), time.sleep(600))",
        more="\n        import subprocess, time",
    )
    write_csv(n=59)
    stderr = insdif("run", write_config(MINE, extra="timeout: 900"), "--timeout", 3, code=1).stderr
    assert "mine failed on data fold 2:\nIt was stopped at the timeout of 3 seconds" in stderr
    assert len(rows_of()) == 5
    (marker,) = Path().glob("pid*")
    wait_until(lambda: is_gone(int(marker.name[3:])), seconds=10)
    write("mine.py", "import time\ntime.sleep(600)")
    assert "timeout of 1 seconds" in insdif("run", "exp.yaml", "--timeout", 1, code=2).stderr


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("wrapper", [External, OneVsRest])
@pytest.mark.parametrize(
    "factory",
    [
        ExtraTreesClassifier,
        LinearSVC,
        KNeighborsClassifier,
        lambda: MLPClassifier(learning_rate_init=0.1),
        lambda: OneVsRestClassifier(LinearSVC()),
        lambda: OneVsRestClassifier(KNeighborsClassifier()),
    ],
)
def test_with_a_single_label_a_higher_score_still_means_likelier(wrapper, factory):
    X, Y = problem(q=1)
    model = wrapper(factory)
    model.fit(X, Y)
    assert metrics.micro_auc(Y, model.outputs(X)[0]) > 0.85


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("is_on", [False, True])
@pytest.mark.parametrize("factory", [ExtraTreesClassifier, KNeighborsClassifier])
def test_a_single_label_with_one_class_scores_as_that_class(factory, is_on):
    model, X = External(factory), problem()[0]
    model.fit(X, np.full((60, 1), is_on))
    assert (model.outputs(X)[0] == is_on).all()
