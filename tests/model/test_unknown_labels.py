"""An unknown label counts in no figure, and reaches every part by one path."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import io, sparse
from sklearn.linear_model import Ridge
from sklearn.metrics import f1_score, roc_auc_score

import insdif_cli
from insdif_cli import InputError, Model, evaluate, load_dataset, metrics, train
from insdif_cli.datasets.hashing import content_hash
from insdif_cli.learners import TextRidge
from insdif_cli.learners._text import solvers
from insdif_cli.metrics.definition import measure, stored_metrics
from tests.helpers import flat, problem, rows_of, write, write_config
from tests.questions import files

X, Y = problem(90, q=4)
KNOWN = np.random.default_rng(1).random(Y.shape) < 0.7
KNOWN[:, 0] = True
WITH_NAN = np.where(KNOWN, Y, np.nan)
TEXT = {"text_column": "body", "tags_column": "tags"}


def table(labels=WITH_NAN):
    return pd.DataFrame(X).add_prefix("x").join(pd.DataFrame(labels).add_prefix("y"))


def test_every_metric_is_that_of_the_known_cells():
    scores = np.random.default_rng(2).integers(6, size=Y.shape) / 5
    chosen = scores > 0.5
    found = measure(stored_metrics(), Y & KNOWN, scores, chosen, KNOWN)
    other = np.where(KNOWN, scores, 1 - scores)
    assert found == measure(stored_metrics(), Y & KNOWN, other, other > 0.5, KNOWN)

    by_row = [(y[at][None], s[at][None]) for y, s, at in zip(Y, scores, KNOWN, strict=True)]
    ranked = [(y, s) for y, s in by_row if 0 < y.sum() < y.size]
    for name in ("one_error", "normalized_coverage", "ranking_loss", "average_precision"):
        assert found[name] == pytest.approx(np.mean([getattr(metrics, name)(*r) for r in ranked]))
    by_label = [(y[at], s[at]) for y, s, at in zip(Y.T, scores.T, KNOWN.T, strict=True)]
    assert found["macro_auc"] == pytest.approx(np.mean([roc_auc_score(*each) for each in by_label]))
    assert found["micro_auc"] == pytest.approx(roc_auc_score(Y[KNOWN], scores[KNOWN]))
    assert found["micro_f1"] == pytest.approx(f1_score(Y[KNOWN], chosen[KNOWN]))
    assert found["hamming_loss"] == pytest.approx(np.mean(Y[KNOWN] != chosen[KNOWN]))
    assert found == measure(
        stored_metrics(), Y & KNOWN, sparse.csr_matrix(scores + 1), chosen, KNOWN
    )


def test_a_label_that_is_never_known_is_in_no_macro_average():
    known = np.tile([True, True, True, False], (len(Y), 1))
    assert measure(["macro_f1"], Y & known, None, Y, known)["macro_f1"] == 1


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx", "a.parquet", "a.npz", "a.mat"])
def test_a_blank_is_unknown_in_any_file_unless_it_is_said_to_be_absent(name):
    options = {"label_count": 4}
    if name == "a.npz":
        np.savez(name, X=X, Y=WITH_NAN)
    elif name == "a.mat":
        io.savemat(name, {"X": X, "Y": 2 * WITH_NAN.T - 1})
    else:
        getattr(table(), {"a.csv": "to_csv", "a.xlsx": "to_excel"}.get(name, "to_parquet"))(name)
    data = load_dataset(name, **options)
    assert (data.observed == KNOWN).all() and (data.labels == Y & KNOWN).all()
    if name != "a.mat":
        absent = load_dataset(name, blank_labels="absent", **options)
        assert absent.observed is None and content_hash(absent) != content_hash(data)


def test_only_a_column_that_writes_its_zeros_has_unknown_blanks():
    write("a.csv", "x,tick,assay\n.1,x,1\n.2,,0\n.3,x,\n.4,,\n")
    data = load_dataset("a.csv", label_count=2)
    assert data.observed.tolist() == [[True, True]] * 2 + [[True, False]] * 2
    write("a.csv", "x,a,b\n.1,1,0\n.2,,\n.3,0,1\n")
    data = load_dataset("a.csv", label_count=2)
    assert data.n_examples == 2 and data.observed is None


def test_a_label_that_one_of_several_files_lacks_is_unknown_there():
    write("a.csv", "x,rain\n.1,1\n.2,0\n.3,0\n")
    write("b.csv", "x,wind,rain\n.4,x,0\n.5,,1\n")
    model = train(["a.csv", "b.csv"], label_names=["rain", "wind"], learner="prior")
    assert list(model.fitted_.frequencies) == [2 / 5, 1 / 2]


@pytest.mark.parametrize("by_factors", [True, False])
def test_text_ridge_fits_each_label_on_its_known_rows(by_factors, monkeypatch):
    monkeypatch.setattr(solvers, "are_factors_cheaper", lambda *_: by_factors)
    monkeypatch.setattr(solvers, "_TOLERANCE", 1e-6)
    monkeypatch.setattr("insdif_cli.learners.text_ridge._LEAST_WEIGHT", 0)
    rows = X / np.linalg.norm(X, axis=1, keepdims=True)
    ridge = TextRidge((1.0,))
    held_out = ridge._fit_for_oof_scores(rows, Y & KNOWN, observed=KNOWN)()
    for label, at in enumerate(KNOWN.T):
        if by_factors:
            alone = TextRidge((1.0,))
            own = alone._fit_for_oof_scores(rows[at], Y[at][:, [label]])()
            np.testing.assert_allclose(held_out[at, label], own[:, 0], atol=1e-6)
            expected = alone.decision_function(rows).ravel()
        else:  # which centres the features on all the rows
            centred = rows - rows.mean(axis=0)
            mean = Y[at, label].mean()
            fit = Ridge(1.0, fit_intercept=False).fit(centred[at], Y[at, label] - mean)
            expected = fit.predict(centred) + mean
        np.testing.assert_allclose(ridge.decision_function(rows)[:, label], expected, atol=1e-4)


def test_a_learner_that_takes_no_mask_still_applies_a_label_that_is_seldom_known():
    features, labels = problem(900, q=4)
    thinned = labels[:600].astype(float)
    thinned[120:, 2:] = np.nan
    found = {}
    for name, given in (("masked", thinned), ("absent", np.nan_to_num(thinned))):
        model = Model("br", calibrate=True, threshold="micro_f1").fit(features[:600], given)
        found[name] = metrics.micro_f1(labels[600:, 2:], model.predict(features[600:])[:, 2:])
    assert found["masked"] > 0.8 > found["absent"]


def test_the_page_counts_known_rows_and_suspects_no_unknown_cell():
    model = train(table(), label_count=4, learner="br", threshold="micro_f1", report="page.md")
    page = flat(Path("page.md").read_text())
    assert f"{1 - KNOWN.mean():.0%} of the labels are unknown" in page and "Known rows" in page
    for result in (model.validation, evaluate(model, table(), all_rows=True)):
        assert list(result.n_known) == list(KNOWN.sum(axis=0)) and len(result.suspects)
        assert all(KNOWN[each.row, int(each.label[1])] for each in result.suspects.itertuples())
    assert result.metrics["micro_f1"] == pytest.approx(f1_score(Y[KNOWN], model.predict(X)[KNOWN]))


class Spy:
    masks = []

    def __init__(self, knob=0):
        self.knob = knob

    def fit(self, X, Y, observed=None):
        self.masks.append(observed)

    def decision_function(self, X):
        return X[:, :4]


def test_a_users_method_gets_the_mask_in_tuning_too():
    Model(Spy, tune={"grid": {"knob": [0, 1]}}).fit(X, WITH_NAN)
    *inner, last = Spy.masks
    assert (last == KNOWN).all() and len(inner) == 6 and not any(each.all() for each in inner)


@pytest.mark.slow
def test_a_run_stores_the_mask_states_its_share_and_refuses_a_blind_metric(insdif):
    table().to_csv("data.csv", index=False)
    said = flat(insdif("run", write_config("{br: , prior: }"), "--export=paper").stdout)
    sentence = f"The share of unknown labels is {1 - KNOWN.mean():.0%} in data"
    assert (
        sentence in said and sentence.replace("%", r"\%") in Path("paper/protocol.tex").read_text()
    )
    row = rows_of()[0]
    trial = np.load(f"results/exp/trials/{row['trial']}.npz")
    is_wrong = (trial["labels"] != trial["predictions"])[KNOWN[trial["test_rows"]]]
    assert float(row["hamming_loss"]) == pytest.approx(is_wrong.mean())

    write("own.py", """
        def blind(labels, predictions):
            return (labels == predictions).mean()

        def seeing(labels, predictions, observed):
            return (labels == predictions)[observed].mean()
    """)  # fmt: skip
    with pytest.raises(InputError, match="would count them as off"):
        insdif_cli.run(write_config("{br: }", "blind", extra="metrics: ['own.py:blind']"))
    assert not Path("results/blind").exists()
    results = insdif_cli.run(
        write_config("{br: }", "seeing", extra="metrics: ['own.py:seeing']")
    ).results
    assert list(results.seeing) == pytest.approx(list(1 - results.hamming_loss))


def with_a_late_tag(count, n_newest, seed=0):
    """Its topic is in a third of all the texts, but only the newest were given the tag."""
    rng = np.random.default_rng(seed)
    rows = files.texts(rng, count)
    is_about = rng.random(count) < 0.35
    rows["body"] += np.where(is_about, " refund money", "")
    rows["tags"] += np.where(is_about & (rows.index >= count - n_newest), ";late", "")
    return rows.assign(day=pd.date_range("2020-01-01", periods=count).astype(str))


@pytest.mark.slow
@pytest.mark.parametrize("n_newest", [240, 100])
def test_a_tag_that_starts_late_is_learnt_from_then_on(n_newest):
    model = train(with_a_late_tag(1200, n_newest), time_column="day", **TEXT)
    late = (
        evaluate(model, with_a_late_tag(200, 200, seed=1)).per_label.set_index("label").loc["late"]
    )
    assert late.recall > 0.9 and late.f1 > 0.7


def test_with_dates_that_are_not_the_time_a_late_tag_is_a_question():
    rows = with_a_late_tag(300, 60).sample(frac=1, random_state=0)
    with pytest.raises(
        InputError, match=r"(?s)only the newest rows have 'late'.*--time-column day"
    ):
        train(rows, learner="prior", **TEXT)
    assert train(rows, learner="prior", ignore_columns=["day"], **TEXT).time_column is None


def test_blends_scores_allow_for_the_share_that_is_known(small_blend):
    masked, as_absent = (Model("blend").fit(X, each) for each in (WITH_NAN, Y & KNOWN))
    expected = as_absent.decision_function(X) / KNOWN.mean(axis=0)
    np.testing.assert_allclose(masked.decision_function(X), expected)
