import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import f1_score
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.svm import SVC

import insdif_cli
from insdif_cli import metrics
from insdif_cli.learners import BSVM, ClassifierChain, MLkNN
from insdif_cli.model.decision import thresholds_by_rule
from tests.helpers import flat, problem, rows_of, write, write_config, write_csv

X, Y = problem()
FOLDS = KFold(3, shuffle=True, random_state=0)


def column(name, metric):
    return [row[metric] for row in rows_of() if row["learner"] == name]


@pytest.mark.slow
@given(st.integers(0, 10**6), st.sampled_from([1, 4, 1000]))
def test_each_cut_is_the_best_of_all(seed, levels):
    rng = np.random.default_rng(seed)
    labels, scores = rng.random((30, 4)) < [0, 0.05, 0.4, 1], rng.integers(levels, size=(30, 4)) / 7
    micro, macro, size = thresholds_by_rule(labels, scores)
    tried = [-1, *np.unique(scores)]
    best = max(metrics.micro_f1(labels, scores > cut) for cut in tried)
    assert metrics.micro_f1(labels, scores > micro) == pytest.approx(best)
    for truth, own, cut in zip(labels.T, scores.T, macro, strict=True):
        best = max(metrics.micro_f1(truth[:, None], own[:, None] > each) for each in tried)
        assert cut == micro[0] or (
            truth.sum() >= 5 and f1_score(truth, own > cut) == pytest.approx(best)
        )
    miss = min(abs((scores > cut).sum() - labels.sum()) for cut in tried)
    assert abs((scores > size).sum() - labels.sum()) == miss


def test_a_label_has_its_own_threshold_only_if_it_is_learnt():
    rng = np.random.default_rng(0)
    labels = rng.random((600, 42)) < [0.3, 0.05, *[0.02] * 40]
    scores = 0.1 * rng.random(labels.shape)
    scores[:, :2] += labels[:, :2] * [0.8, 0.2]
    scores[:, 2:22] = 0.02 - 1e-4 * labels[:, 2:22]  # as leaving a row out moves a frequency
    micro, macro, _ = thresholds_by_rule(labels, scores)
    assert ((scores > macro) == labels)[:, :2].all() and macro[1] != micro[1]
    assert (macro[2:22] == micro[0]).all() and (scores > macro)[:, 2:].mean(axis=0).max() < 0.5


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("rule", ["micro_f1", "macro_f1"])
@pytest.mark.parametrize("name", ["br", "ridge", "forest", "mlknn", "prior", "insdif"])
def test_one_positive_in_all_does_not_switch_every_label_on(name, rule, insdif):
    np.savetxt("data.csv", np.c_[X, np.eye(60, 4) * [1, 0, 0, 0]], "%.17g", ",")
    config = write_config(f"{{{name}: {{threshold: {rule}}}}}")
    insdif("train", "data.csv", "--config", config, "--learner", name, "--output", "m")
    assert insdif_cli.load_model("m").predict(problem(seed=1)[0]).mean() < 0.25


@pytest.mark.slow
def test_a_trials_file_holds_the_predictions_that_the_table_used(insdif):
    entries = "{own: {use: ridge}, low: {use: ridge, threshold: %s}, ridge: {threshold: micro_f1}}"
    for number, computed in [(-0.9, "9 computed"), (0.7, "\n0 computed")]:
        assert computed in insdif("run", write_config(entries % number)).stderr
        assert len({row["micro_f1"] for row in rows_of()[:3]}) == 3
        for row in rows_of():
            trial = np.load(f"results/exp/trials/{row['trial']}.npz")
            assert metrics.micro_f1(trial["labels"], trial["predictions"]) == float(row["micro_f1"])
    own = column("own", "micro_f1")
    insdif("run", write_config("{low: {use: ridge, threshold: 0.7}}"))
    insdif("prune", "results/exp")
    assert "\n0 computed" in insdif("run", write_config("{own: {use: ridge}}")).stderr
    assert column("own", "micro_f1") == own
    insdif("run", "exp.yaml", "--force")
    assert len(list(Path("results/exp/trials").iterdir())) == 3


@pytest.mark.slow
@pytest.mark.parametrize("use", ["mlknn", "insdif_cli.learners:MLkNN"])
def test_a_threshold_is_cut_on_inner_folds_and_leaves_the_scores(use, insdif):
    insdif(
        "run",
        write_config(f"{{plain: {{use: mlknn}}, cut: {{use: '{use}', threshold: macro_f1}}}}"),
    )
    assert column("plain", "coverage") == column("cut", "coverage")
    for found, (train, test) in zip(column("cut", "macro_f1"), FOLDS.split(X), strict=True):
        held_out = np.empty((40, 4))
        for inner, rest in FOLDS.split(train):
            held_out[rest] = (
                MLkNN().fit(X[train][inner], Y[train][inner]).decision_function(X[train][rest])
            )
        scores = MLkNN().fit(X[train], Y[train]).decision_function(X[test])
        assert float(found) == metrics.macro_f1(
            Y[test], scores > thresholds_by_rule(Y[train], held_out)[1]
        )


@pytest.mark.slow
def test_changing_a_threshold_refits_only_where_no_cuts_are_stored(insdif):
    def computed(rule):
        learners = f"{{ridge: {{threshold: {rule}}}, cnmf: {{threshold: {rule}}}}}"
        return insdif("run", write_config(learners)).stderr.split(" computed")[0].split()[-1]

    assert computed("null") == "6" and column("cnmf", "micro_f1") == [""] * 3
    assert computed(-9) == "0" and column("cnmf", "micro_recall") == ["1.0"] * 3
    assert computed("micro_f1") == "3"  # ridge's came free
    before = column("ridge", "micro_f1")
    assert computed("cardinality") == "0" and column("ridge", "micro_f1") != before


@pytest.mark.slow
@pytest.mark.parametrize("name", ["ridge", "forest", "blend", "br"])
def test_cuts_never_see_the_test_rows(name, insdif):
    def cuts():
        insdif("run", write_config(f"{{{name}: {{threshold: macro_f1}}}}"))
        return np.load(f"results/exp/trials/{rows_of()[0]['trial']}.npz")

    features, labels = write_csv()
    first = cuts()
    rows = first["test_rows"]
    features[rows], labels[rows] = 1e3 * features[rows], ~labels[rows]
    np.savetxt("data.csv", np.hstack([features, labels]), "%.17g", ",")
    assert (cuts()["cuts"] == first["cuts"]).all()


@pytest.mark.slow
def test_tuning_by_a_set_metric_judges_the_thresholded_sets(insdif):
    entry = "{cnmf: {threshold: micro_f1, tune: {grid: {iterations: [1, 3]}, metric: micro_f1}}}"
    assert "cnmf chose iterations" in flat(insdif("run", write_config(entry)).stdout)


@pytest.mark.slow
def test_use_nests_and_a_grid_reaches_into_it(insdif):
    write("mine.py", "from sklearn.svm import SVC as Mine")
    svm = {"use": "sklearn.svm:SVC", "params": {"kernel": "linear"}}
    learners = {
        "named": {
            "use": "cc",
            "params": {"estimator": svm},
            "tune": {"grid": {"estimator__C": [1e-5, 2]}},
        },
        "file": {
            "use": "cc",
            "params": {"estimator": svm | {"use": "mine.py:Mine"}, "estimator__C": 2},
        },
        "default": {"use": "br", "sweep": {"estimator__C": [1e-5, 1]}},
        "outer": {"use": "sklearn.multiclass:OneVsRestClassifier", "params": {"estimator": svm}},
        "bsvm": {"params": {"C": 1}},
    }
    insdif("run", write_config(json.dumps(learners)))
    assert column("named", "tuned") == ['{"estimator__C": 2}'] * 3
    model = ClassifierChain(SVC(kernel="linear", C=2))
    expected = cross_val_predict(model, X, Y, cv=FOLDS)
    losses = [str(metrics.hamming_loss(Y[test], expected[test])) for _, test in FOLDS.split(X)]
    assert column("named", "hamming_loss") == column("file", "hamming_loss") == losses
    assert column("outer", "coverage") == column("bsvm", "coverage")
    assert column("default(estimator__C=1)", "coverage") != column(
        "default(estimator__C=1e-05)", "coverage"
    )
    write("mine.py", "from sklearn.svm import SVC as Mine\nEDITED = 1")
    assert "\n3 computed" in insdif("run", "exp.yaml").stderr
    config = {
        "name": "py",
        "datasets": [{"path": "data.csv", "label_count": 4}],
        "evaluation": {"folds": 3},
    }
    done = insdif_cli.run(config | {"learners": {"a": model, "b": BSVM()}})
    assert list(map(str, done.results.query("learner == 'a'").hamming_loss)) == losses


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        (
            "br: {params: {estimator: {use: 'sklearn.svm:SVC', params: {kernal: rbf}}}}",
            "Did you mean 'kernel'",
        ),
        (
            "br: {params: {estimator: {use: 'sklearn.svm:SVC', params: {C: -1}}}}",
            "The 'C' parameter",
        ),
        ("br: {params: {estimator: {use: 'nowhere:SVC'}}}", "cannot find the module"),
        ("br: {params: {estimator: svm}}", "estimator must be a classifier"),
        ("br: {tune: {grid: {estimator__D: [1]}}}", "cannot take estimator__D"),
        ("br: {threshold: macrof1}", "Did you mean 'macro_f1'"),
        ("a: {use: 'sklearn.linear_model:LinearRegression', threshold: 0.5}", "gives no scores"),
    ],
)
def test_a_mistake_is_refused_before_any_work(entry, message, insdif):
    assert message in insdif("run", write_config(f"{{{entry}}}"), code=2).stderr
    assert not Path("results").exists()


@pytest.mark.parametrize(
    "flags",
    [
        ["--learner=br", "--set=estimator={use: 'sklearn.ensemble:RandomForestClassifier'}"],
        ["--learner=sklearn.svm:SVC"],
    ],
)
def test_train_refuses_what_cannot_be_saved_and_points_to_python(flags, insdif):
    assert "Fit it in Python" in insdif("train", "nothing.csv", *flags, "--output=m", code=2).stderr
