"""Statuses and thresholds on outputs whose right answer can be worked out on paper."""

import numpy as np
import pytest
from scipy import sparse

from insdif_cli.model import decision, statuses
from insdif_cli.model.bounds import Bounds


def columns(*counts, n_rows=100):
    """Return labels and applications, given each label's hits, true rows and applied rows."""
    labels = np.zeros((n_rows, len(counts)), bool)
    chosen = labels.copy()
    for at, (hits, n_true, n_chosen) in enumerate(counts):
        labels[:n_true, at] = True
        chosen[n_true - hits : n_true - hits + n_chosen, at] = True
    return sparse.csr_matrix(labels), chosen


def test_the_best_of_several_tries_must_pass_at_a_lower_level():
    # Two rows of 100, chosen at random, are both among 15 with a chance of .021.
    counts = np.array([2]), np.array([2]), np.array([15])
    passes = [statuses.beats_chance(*counts, 100, n_tries)[0] for n_tries in (1, 2, 3)]
    assert passes == [True, True, False]


def test_a_label_is_frequent_only_if_applying_it_raises_the_micro_f1():
    # Micro F1 is 2 * 101 / (130 + 160), so a label pays from a precision of .35.
    labels, chosen = columns((40, 40, 40), (60, 60, 100), (1, 20, 20), (0, 10, 0))
    assert statuses.statuses_of(labels, None, chosen).tolist() == [
        "automatic", "frequent", "unlearned", "unlearned",
    ]  # fmt: skip
    assert statuses.is_worth_applying(labels, chosen).tolist() == [True, True, False, False]


def test_a_label_that_is_ranked_well_but_never_applied_is_suggested():
    labels, chosen = columns((0, 10, 0), (0, 10, 0))
    scores = np.column_stack([-np.arange(100.0), np.arange(100.0)])
    assert statuses.statuses_of(labels, scores, chosen).tolist() == ["suggest", "unlearned"]


def test_each_rules_threshold():
    scores = np.arange(100.0, 0, -1)[:, None]
    labels = sparse.csr_matrix(np.isin(scores, [*range(91, 101), 89, 88, 1]))
    micro, macro, cardinality, precise = decision.thresholds_by_rule(labels, scores, 0.8).ravel()
    assert (micro, macro, cardinality) == (87.5, 87.5, 87.5)
    assert precise == pytest.approx(91)  # 10 of 10 are safely above .8, and 12 of 13 are not


def test_few_hits_promise_less_than_their_share():
    assert decision.safe_precision(np.array([0, 1, 10]), np.array([3, 1, 10])) == pytest.approx(
        [0, 0.2, 0.2**0.1]
    )


def test_one_label_is_forced_only_where_that_does_not_lower_the_f1():
    scores = np.array([[0.9, 0.1], [0.4, 0.2]])
    for second_row, is_worth_it in (([1, 0], True), ([0, 1], False)):
        labels = sparse.csr_matrix(np.array([[1, 0], second_row], bool))
        assert decision.is_one_label_worth_forcing(labels, scores, np.full(2, 0.5)) == is_worth_it
    _, chosen = decision.decide((scores, None), 0.5, np.array([0]), Bounds(least=1))
    assert chosen.tolist() == [[False, False], [True, False]]


def test_a_faint_signal_on_many_rows_gives_a_label_no_threshold_of_its_own():
    # The second label is on 9% of the upper half and 3% of the lower: far beyond chance, but
    # neither precise nor twice its frequency.
    rows = np.arange(20_000)
    is_upper = rows < 10_000
    labels = np.column_stack([rows < 5000, rows % 100 < np.where(is_upper, 9, 3)])
    scores = np.column_stack([np.where(labels[:, 0], 0.9, 0.0), np.where(is_upper, 0.2, 0.1)])
    shared, by_label, _ = decision.thresholds_by_rule(sparse.csr_matrix(labels), scores)
    assert by_label[1] == shared[1] > 0.2
