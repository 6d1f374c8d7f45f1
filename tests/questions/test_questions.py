"""An ambiguous table is asked about, or else its estimate holds on new rows."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.metrics import roc_auc_score

from insdif_cli import InputError, Model, evaluate, load_dataset, load_model, run, train
from insdif_cli.datasets.ties import tie
from insdif_cli.files import for_the_shell
from insdif_cli.model.held_out import probe_rows
from insdif_cli.questions import probes
from insdif_cli.questions.doubts import doubts_about
from tests.helpers import flat, pasted, write
from tests.questions import files

pytestmark = pytest.mark.usefixtures("small_blend")
TAGS = {"tags_column": "tags"}


def saved(make, count=800):
    known, new, options = make(np.random.default_rng(0), count)
    known.to_csv("known.csv", index=False)
    new.to_csv("new.csv", index=False)
    return TAGS | options


def flags_of(options):
    return [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]


def flattery_of(model):
    return model.validation.metrics["micro_f1"] - evaluate(model, "new.csv").metrics["micro_f1"]


def test_a_tie_is_that_of_every_pair():
    rng = np.random.default_rng(0)
    Y = rng.random((30, 4)) < 0.25
    with_none = np.column_stack([Y, ~Y.any(axis=1)])
    first, second = np.arange(20), np.arange(1, 21)
    at_random = [(with_none[a] != with_none[b]).sum() for a in range(21) for b in range(a)]
    expected = 1 - (with_none[first] != with_none[second]).sum(axis=1).mean() / np.mean(at_random)
    assert tie(sparse.csr_matrix(Y), first, second) == pytest.approx(expected)


def test_the_auc_is_scikit_learns():
    scores = np.random.default_rng(0).integers(5, size=40)
    expected = roc_auc_score(np.arange(40) < 25, scores)
    assert probes._shares_below(scores[:25], scores[25:]).mean() == pytest.approx(expected)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("make", "answers"),
    [
        (files.patients, ["--group-column patient"]),
        (files.threads, ["--group-column thread"]),
        (files.tickets, ["--ignore-columns ticket"]),
        (files.dated_drift, ["--time-column stamp"]),
        (files.queue, ["--ignore-columns queue"]),
        (files.two_leaks, ["--ignore-columns queue", "--ignore-columns ticket"]),
        (files.untagged_end, ["--blank-labels unknown"]),
        (files.untagged_anywhere, ["--blank-labels unknown"]),
    ],
)
def test_a_leak_is_asked_about_and_the_first_answer_closes_it(make, answers, insdif):
    command = ["train", "known.csv", *flags_of(saved(make)), "--output=m", "--report=m.html"]
    message = insdif(*command, code=2).stderr
    assert not list(Path().glob("m*"))
    assert re.findall(r"^\d\. .*\n.*:  (--.*)", message, re.M) == answers
    for as_it_is, otherwise in re.findall(r"of (\d\.\d\d) as it is, and (\d\.\d\d)", message):
        assert float(as_it_is) > float(otherwise) + 0.05
    insdif(*command, *pasted(" ".join(answers)))
    assert flattery_of(load_model("m")) < 0.08


@pytest.mark.slow
@pytest.mark.parametrize(
    "make", [files.altered_texts, files.jittered, files.balanced, files.windows]
)
def test_rows_that_belong_together_need_no_question(make):
    options = saved(make, 1200)
    assert flattery_of(train("known.csv", **options)) < 0.08
    assert flattery_of(train("known.csv", keep_copies_together=False, **options)) > 0.08


@pytest.mark.parametrize(
    "make",
    [files.plain_table, files.sorted_by_tag, files.with_authors_and_birthdays],
)
def test_an_innocent_file_is_not_even_probed(make, monkeypatch):
    monkeypatch.setattr(probes, "_estimate", None)
    model = train("known.csv", learner="prior", **saved(make))
    assert model.fitted_.schema.time_column is None


@pytest.mark.slow
def test_rows_that_truly_have_no_tag_are_not_asked_about():
    assert train("known.csv", learner="prior", **saved(files.mostly_untagged)).label_names


@pytest.mark.slow
def test_a_doubt_that_does_not_matter_is_not_asked():
    known, _, _ = files.queue(np.random.default_rng(0), 400)
    for tag in files.TAGS:
        known[f"near {tag}"] = known.tags.str.contains(tag) + known.x0 / 100
    known.to_csv("known.csv", index=False)
    data = load_dataset("known.csv", **TAGS)
    assert doubts_about(data, data.unsettled)
    assert train(data, learner="prior").label_names


@pytest.mark.slow
def test_a_table_that_is_sorted_by_its_price_keeps_it():
    options = saved(files.houses)
    with pytest.raises(InputError, match="A measurement, so use it:  --trusted-columns price"):
        train("known.csv", **options)
    model = train("known.csv", trusted_columns=["price"], **options)
    assert evaluate(model, "new.csv").metrics["micro_f1"] > 0.97


@pytest.mark.slow
def test_the_only_feature_is_held_against_the_frequencies():
    known, _, _ = files.queue(np.random.default_rng(0), 300)
    with pytest.raises(InputError, match=r"'queue'.*0\.[78]\d as it is, and 0\.[45]\d without it"):
        train(known[["queue", "tags"]], **TAGS)


@pytest.mark.slow
def test_a_list_of_the_choices_beside_their_columns_is_asked_about():
    known = files.tagged(np.random.default_rng(0), 400).rename(columns={"tags": "all choices"})
    flags = known["all choices"].str.get_dummies(";")
    with pytest.raises(InputError, match=f"--ignore-columns {for_the_shell('x0,all choices')}"):
        train(known.join(flags), label_names=list(flags), ignore_columns=["x0"])


def test_a_text_that_holds_its_tags_is_asked_about_until_it_is_trusted(insdif):
    options = saved(files.text_with_its_tags, 50)
    with pytest.raises(InputError, match="Of 50 tagged texts that were looked at, 50 hold"):
        train("known.csv", **options)
    assert (
        "--trusted-columns body" in insdif("data", "info", "known.csv", *flags_of(options)).stdout
    )
    assert train("known.csv", learner="prior", trusted_columns=["body"], **options).label_names
    rows = pd.read_csv("known.csv")
    assert Model("prior").fit(rows.body, rows.tags.str.split(";")).label_names


def test_blank_tags_are_left_out_or_kept_as_the_answer_says():
    options = saved(files.untagged_end, 100)
    with pytest.raises(InputError, match="blank in 30 of 100 rows, and they stand in one run"):
        train("known.csv", **options)
    for answer, count in (("unknown", 70), ("absent", 100)):
        assert load_dataset("known.csv", blank_labels=answer, **options).n_examples == count


@pytest.mark.slow
def test_run_asks_in_the_configs_words_unless_the_splits_are_given():
    saved(files.threads, 400)
    entry = "path: known.csv, text_column: body, tags_column: tags"

    def run_with(more, evaluation="{folds: 2}"):
        text = f"datasets: [{{{entry}{more}}}]\nevaluation: {evaluation}\nlearners: {{prior: }}"
        return run(write("exp.yaml", text), force=True)

    with pytest.raises(InputError, match='group_column: "thread"'):
        run_with("")
    assert not Path("results").exists()
    assert len(run_with(', group_column: "thread"').results) == 2
    assert len(run_with(", test_path: new.csv", "{kind: train-test}").results) == 1


@pytest.mark.slow
def test_a_large_table_is_probed_on_whole_groups():
    data = load_dataset("known.csv", **saved(files.threads, 4000))
    (doubt,) = doubts_about(data, data.unsettled)
    rows = probe_rows(data.n_examples, doubt.groups)
    assert len(rows) == 3000 and set(np.unique(doubt.groups[rows], return_counts=True)[1]) == {4}


@pytest.mark.slow
def test_the_columns_that_say_that_a_machine_failed_are_asked_about(shared, insdif):
    path = shared / "datasets/ai4i2020.csv"
    said = insdif("train", path, "--label-count=5", "--output=m", code=2).stderr
    assert f"--ignore-columns {for_the_shell('Class,Machine failure')}" in flat(said)
