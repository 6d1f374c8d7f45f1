"""Perfect scores from another program stay perfect, or are refused."""

import json

import numpy as np
import pandas as pd
import pytest

from tests.helpers import flat, problem, rows_of, write

X, Y = problem(q=3)
NAMES = ["a", "b-c", "d"]
REVERSED = {"columns": [2, 1, 0]}


def prepare(insdif, names=NAMES, given=False):
    pd.DataFrame(np.c_[X, Y], columns=[*"vwxyz", *names]).to_csv("data.csv", index=False)
    config = {
        "datasets": [{"path": "data.csv", "label_count": 3}],
        "evaluation": {"kind": "given", "path": "splits.csv"} if given else {"folds": 2},
        "learners": {"theirs": {"scores": "{split}.csv", "threshold": 0.5}},
    }
    insdif("splits", write("exp.yaml", json.dumps(config)), "--output", "folds.csv")
    return pd.read_csv("folds.csv")


def save(splits, header=NAMES, columns=(0, 1, 2), row=None, **how):
    for split, rows in splits.groupby("split").row:
        frame = pd.DataFrame(Y[rows][:, columns] * 0.75 + 0.125, rows.to_numpy(), header)
        frame.to_csv(f"{split}.csv", index=row is not None, index_label=row, **how)


def is_perfect():
    return {(row["macro_auc"], row["micro_f1"]) for row in rows_of()} == {("1.0", "1.0")}


@pytest.mark.parametrize(
    "how",
    [
        {"header": ["p_d", "p_b-c", "p_a"], **REVERSED},
        {"header": ["D (score)", "B-C (score)", "A (score)"], **REVERSED},
        {"header": ["prob.d", "prob.b.c", "prob.a"], "sep": ";", "decimal": ",", **REVERSED},
        {"header": ["V1", "V2", "V3"]},
        {"header": None},
    ],
)
def test_columns_are_matched_by_name_or_else_only_numbered(how, insdif):
    save(prepare(insdif), **how)
    insdif("run", "exp.yaml")
    assert is_perfect()


@pytest.mark.parametrize("header", [["d", "b", "a"], ["V3", "V2", "V1"], ["p_d", "q_b-c", "p_a"]])
def test_a_header_that_does_not_match_is_refused(header, insdif):
    save(prepare(insdif), header, **REVERSED)
    assert "cannot be matched to the labels (a, b-c, d)" in insdif("run", "exp.yaml", code=2).stderr


@pytest.mark.slow
def test_rows_follow_the_given_files_order(insdif):
    splits = prepare(insdif)
    for seed in (0, 1):
        shuffled = splits.sample(frac=1, random_state=seed)
        shuffled.to_csv("splits.csv", index=False)
        assert prepare(insdif, given=True).equals(
            shuffled.sort_values("split", kind="stable", ignore_index=True)
        )
        save(shuffled)
        assert "Nothing ties" not in insdif("run", "exp.yaml").output and is_perfect()
    splits.to_csv("splits.csv", index=False)
    assert "\n2 computed" in insdif("run", "exp.yaml").stderr and not is_perfect()


@pytest.mark.parametrize("row", ["row", "Row", ""])
def test_a_row_column_orders_the_rows_and_ties_them_to_the_split(row, insdif):
    save(prepare(insdif).sample(frac=1, random_state=0), row=row)
    assert "Nothing ties" not in insdif("run", "exp.yaml").output and is_perfect()
    said = insdif("run", "exp.yaml", "--seed", 1, code=2 if row else 0).stderr
    assert ("may be for another seed" if row else "Nothing ties") in said


@pytest.mark.slow
def test_files_that_nothing_ties_to_the_splits_get_a_warning(insdif):
    save(prepare(insdif))
    for _ in range(2):
        assert "Warning: theirs: Nothing ties its files" in insdif("run", "exp.yaml").stderr
    assert "Nothing ties its files" in flat(insdif("compare", "results/exp").stdout)


def test_swapping_two_labels_names_reads_the_files_again(insdif):
    save(prepare(insdif))
    insdif("run", "exp.yaml")
    prepare(insdif, NAMES[::-1])
    assert "\n2 computed" in insdif("run", "exp.yaml").stderr and not is_perfect()
