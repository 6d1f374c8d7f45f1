"""The estimate, probabilities, a precision for each label, and the model's page."""

import io
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import special, stats

import insdif_cli
from insdif_cli import InputError, Model
from insdif_cli.model.calibration import Calibration
from insdif_cli.model.decision import thresholds_by_rule
from tests.helpers import flat, problem

OPTIONS = {"text_column": "body", "tags_column": "tags"}
FLAGS = "--text-column=body", "--tags-column=tags"


def tickets(count=600, seed=0, cue="invoice"):
    """`billing` has a sure cue, `urgent` a weak one, and `lucky` none."""
    rng = np.random.default_rng(seed)
    rows = []
    for day in pd.date_range("2020-01-01", periods=count):
        billing, hurry, lucky = rng.random(3) < 0.3
        urgent = rng.random() < (0.6 if hurry else 0.1)
        words = [*(f"w{n}" for n in rng.integers(40, size=5)), *[cue] * int(billing)]
        tags = np.array(["billing", "urgent", "lucky"])[[billing, urgent, lucky]]
        body = " ".join(words + ["hurry"] * int(hurry))
        rows.append({"day": f"{day:%d/%m/%Y}", "body": body, "tags": ";".join(tags)})
    return pd.DataFrame(rows)


@pytest.fixture(scope="module")
def careful():
    return insdif_cli.train(tickets(), **OPTIONS, time_column="day", precision=0.9)


@pytest.mark.slow
def test_each_label_gets_its_status_and_only_an_automatic_one_is_applied(careful):
    labels = careful.validation.per_label.set_index("label")
    assert list(labels) == ["support", "precision", "recall", "f1", "auc", "threshold", "status"]
    assert dict(labels.status) == {
        "billing": "automatic",
        "urgent": "suggest",
        "lucky": "unlearned",
    }
    assert list(labels.threshold.dropna().index) == ["billing"]
    assert {tag for row in careful.predict_labels(tickets(seed=1)) for tag in row} == {"billing"}


@pytest.mark.slow
def test_with_times_the_estimate_is_from_the_newest_rows(careful):
    assert careful.validation.n_examples == 100 and "to 2021-08-22" in careful.validation.how
    drifting = pd.concat([tickets()[:500], tickets(cue="bill")[500:]])
    shuffled, in_time = (
        insdif_cli.train(drifting, **OPTIONS, **how).validation.per_label.set_index("label").f1
        for how in ({}, {"time_column": "day"})
    )
    assert shuffled["billing"] > 0.95 and in_time["billing"] < 0.7


@pytest.mark.slow
def test_the_estimate_is_near_the_figure_on_new_rows_and_beside_a_baseline():
    model = insdif_cli.train(tickets(1000), **OPTIONS)
    later = insdif_cli.evaluate(model, tickets(1000, seed=1))
    for figures in ("metrics", "baseline"):
        ours, theirs = (getattr(each, figures)["micro_f1"] for each in (model.validation, later))
        assert ours == pytest.approx(theirs, abs=0.03)
    assert later.metrics["micro_f1"] > later.baseline["micro_f1"] + 0.1


def test_thresholds_are_not_scored_on_the_rows_that_chose_them(monkeypatch):
    sizes = []

    def noting(labels, *others):
        sizes.append(labels.shape[0])
        return thresholds_by_rule(labels, *others)

    monkeypatch.setattr("insdif_cli.model.estimate.thresholds_by_rule", noting)
    assert insdif_cli.train(tickets(80), **OPTIONS).validation.n_examples == 80
    assert sizes == [80, 60, 60, 60, 60]


@pytest.mark.parametrize("settings", [{}, {"learner": "br", "threshold": "micro_f1"}])
def test_copies_of_a_text_do_not_flatter_the_estimate(settings):
    frame = pd.concat([tickets(150)] * 3).drop(columns="day")
    model = insdif_cli.train(frame, **OPTIONS, **settings, report="r.md")
    assert model.validation.per_label.set_index("label").auc["lucky"] < 0.6


def test_a_report_does_not_change_a_named_learner():
    frame, settings = pd.concat([tickets(60)] * 2), {"learner": "ridge", "threshold": "macro_f1"}
    plain = insdif_cli.train(frame, **OPTIONS, **settings)
    reported = insdif_cli.train(frame, **OPTIONS, **settings, report="r.md")
    assert plain.validation is None and list(plain.thresholds_) == list(reported.thresholds_)


@pytest.mark.parametrize(
    "squash", [np.positive, special.expit, lambda s: special.expit(5 * s - 30)]
)
def test_calibration_recovers_the_true_chances_and_keeps_every_order(squash):
    rng = np.random.default_rng(0)
    margins = rng.normal(-1, 2, (4000, 10))
    chances = special.expit(margins)
    calibration = Calibration.fit(rng.random(chances.shape) < chances, squash(margins))
    assert np.abs(calibration.transform(squash(margins)) - chances).mean() < 0.01
    wider = calibration.transform(squash(np.linspace(-8, 10, 2000)))
    assert (np.diff(wider) > 0).all() and wider[0] > 0 and wider[-1] < 1


@pytest.mark.filterwarnings("ignore:BSVM predicts at least one")
@pytest.mark.parametrize("learner", ["bsvm", "blend", "insdif", "prior"])
def test_any_method_can_be_calibrated_with_no_loss_in_ranking(learner):
    features, labels = problem(400)
    plain, calibrated = (
        Model(learner, calibrate=c).fit(features[:200], labels[:200]) for c in (False, True)
    )
    calibrated.save("m")
    chances = insdif_cli.load_model("m").predict_proba(features[200:])
    np.testing.assert_array_equal(chances, calibrated.decision_function(features[200:]))
    ranks = stats.rankdata(plain.decision_function(features[200:]), axis=1)
    np.testing.assert_array_equal(stats.rankdata(chances, axis=1), ranks)
    assert chances.mean() == pytest.approx(labels.mean(), abs=0.05)


@pytest.mark.parametrize("seed", range(5))
def test_a_precisions_threshold_is_the_lowest_safe_one(seed):
    rng = np.random.default_rng(seed)
    scores = rng.normal(size=(300, 4)).round(1)
    labels = rng.random(scores.shape) < special.expit(scores * [0, 2, 4, 8])
    for at, threshold in enumerate(thresholds_by_rule(labels, scores, 0.8)[-1]):
        truth, column = labels[:, at], scores[:, at]
        safe = [
            value
            for value in column[truth]
            if stats.beta.ppf(
                0.2, truth[column >= value].sum(), (~truth[column >= value]).sum() + 1
            )
            >= 0.8
        ]
        assert list(column > threshold) == list(column >= min(safe, default=np.inf))


@pytest.mark.slow
def test_a_run_scores_a_precision_as_train_ships_it():
    tickets(300).to_csv("a.csv", index=False)
    tickets(100, seed=1).to_csv("b.csv", index=False)
    careful = {"use": "br", "calibrate": True, "threshold": {"precision": 0.9}}
    config = {
        "datasets": [{"path": "a.csv", "test_path": "b.csv", **OPTIONS}],
        "evaluation": {"kind": "train-test"},
        "learners": {"careful": careful, "bold": careful | {"threshold": {"precision": 0.3}}},
    }
    done = insdif_cli.run(config)
    results = done.results.set_index("learner").micro_f1
    for name in results.index:
        model = insdif_cli.train("a.csv", **OPTIONS, **_as_arguments(config["learners"][name]))
        assert insdif_cli.evaluate(model, "b.csv").metrics["micro_f1"] == results[name]
    assert results["careful"] != results["bold"]
    insdif_cli.compare(done, export="out")
    assert "for a precision of 0.9" in flat(Path("out/protocol.tex").read_text())


def _as_arguments(entry):
    return {"learner" if key == "use" else key: value for key, value in entry.items()}


def test_a_target_that_no_label_reaches_is_said_plainly(insdif):
    tickets(100).to_csv("a.csv", index=False)
    said = flat(insdif("train", "a.csv", *FLAGS, "--precision=0.999", "--output=m").stdout)
    assert "No label safely reaches a precision of 0.999" in said
    assert "Label frequencies alone" in said


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--precision=90"], "above 0 and below 1, such as 0.9"),
        (["--precision=0.9", "--threshold=micro_f1"], "precision or threshold, not both"),
        (["--report=a.csv"], "is an input of this command"),
        (["--report=m"], "is an input of this command"),
        (["--report=r.pdf"], "cannot write .pdf"),
    ],
)
def test_a_wrong_flag_is_refused_before_any_work(flags, message, insdif):
    tickets(20).to_csv("a.csv", index=False)
    assert message in flat(insdif("train", "a.csv", *FLAGS, *flags, "--output=m", code=2).stderr)
    assert not Path("m").exists()


def test_top_k_suggests_what_is_not_applied(careful, insdif):
    careful.save("m")
    later = tickets(30, seed=1).drop(columns=["day", "tags"])
    later.to_csv("b.csv", index=False)
    table = pd.read_csv(io.StringIO(insdif("predict", "m", "b.csv", "--top-k=2").stdout))
    assert list(table) == ["predicted_labels", "label_1", "score_1", "label_2", "score_2"]
    names, scores = np.array(careful.top_labels(later, k=2), object).T
    assert list(table.label_2) == list(names[1])
    assert list(table.score_1) == pytest.approx(list(scores[0]))


@pytest.mark.slow
def test_the_page_names_the_planted_rows_and_the_model_file_holds_no_text(insdif):
    frame = tickets(300)
    frame.loc[7, ["body", "tags"]] = "invoice <script>secret phrase</script>", "lucky"
    frame.loc[9, ["body", "tags"]] = "w1 w2\nw3", "billing"
    frame.to_csv("a.csv", index=False)
    insdif("train", "a.csv", *FLAGS, "--output=m", "--report=r.html")
    page = Path("r.html").read_text()
    assert "line 9: invoice &lt;script&gt;secret" in page and "line 11: w1 w2 w3" in page
    assert page.count("<img") == 2 and b"secret" not in Path("m").read_bytes()
    suspects = insdif_cli.load_model("m").validation.suspects
    assert list(suspects) == ["row", "label", "given", "probability"]
    billing = suspects[suspects.label == "billing"]
    assert set(zip(billing.row, billing.given, strict=True)) == {(7, False), (9, True)}


@pytest.mark.parametrize("suffix", ["md", "tex", "txt", "json", "csv"])
def test_the_page_takes_the_other_formats(suffix):
    insdif_cli.train(tickets(120), **OPTIONS, report=f"r.{suffix}")
    text = Path(f"r.{suffix}").read_text()
    assert "billing" in text and "automatic" in text.lower() and "<html" not in text


def test_a_label_that_has_fallen_below_its_promise_comes_first(careful, insdif):
    careful.save("m")
    later = tickets(200, seed=1)
    later.to_csv("same.csv", index=False)
    assert "fell below" not in insdif("evaluate", "m", "same.csv").stdout
    later.loc[::2, "tags"] = later.tags[::2].str.replace("billing", "lucky")
    later.to_csv("b.csv", index=False)
    said = insdif("evaluate", "m", "b.csv", "--report=r.html").stdout
    for text in (said, Path("r.html").read_text()):
        assert text.index("1 label fell below") < text.index("Precision")
    report = json.loads(insdif("evaluate", "m", "b.csv", "--per-label", "--format=json").stdout)
    assert report["labels"][0]["label"] == "billing"


def test_columns_of_times_need_a_frame():
    with pytest.raises(InputError, match="time_column does not apply to X, which is no frame"):
        Model(time_column="day").fit(["a b", "b c"], [["x"], ["y"]])


@pytest.mark.slow
def test_planted_errors_lead_the_suspects_on_real_abstracts(catalog_data):
    data = insdif_cli.load_dataset("hallmarks")
    labels, rng = data.labels[: data.n_train].copy(), np.random.default_rng(0)
    count = round(0.05 * labels.sum())
    planted = [
        rng.choice(np.flatnonzero(cells), count, replace=False) for cells in (labels, ~labels)
    ]
    labels.ravel()[np.concatenate(planted)] ^= True
    model = Model().fit(data.texts[: data.n_train], pd.DataFrame(labels, columns=data.label_names))
    top = model.validation.suspects[:50]
    cells = top.row * labels.shape[1] + top.label.map(data.label_names.index)
    assert np.isin(cells, planted).sum() >= 40
