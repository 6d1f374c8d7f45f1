from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from insdif_cli.analysis.friedman import friedman
from insdif_cli.analysis.significance import holm, paired_test

seeds = st.integers(0, 10**6)


@given(seeds, st.integers(2, 30))
def test_paired_tests_equal_scipys(seed, count):
    a, b = np.random.default_rng(seed).normal(size=(2, count))
    assert paired_test("paired-t", a - b).p_value == pytest.approx(stats.ttest_rel(a, b).pvalue)
    assert paired_test("wilcoxon", a - b).p_value == pytest.approx(stats.wilcoxon(a, b).pvalue)


def test_the_corrected_test_by_hand():
    # Mean 3, variance 2.5, factor 1/5 + 1/4: t = 3 / sqrt(1.125) = 2.828 on 4 degrees of freedom.
    gains = np.arange(1.0, 6)
    assert paired_test("corrected-t", gains, 1 / 4).p_value == pytest.approx(0.04742, abs=1e-5)
    assert paired_test("paired-t", gains, 1 / 4).p_value == pytest.approx(0.01324, abs=1e-5)


def test_wilcoxons_direction_follows_the_ranks_and_not_the_mean():
    assert paired_test("wilcoxon", np.array([*range(1, 12), -500.0])).direction > 0


@pytest.mark.parametrize("test", ["paired-t", "corrected-t", "wilcoxon"])
def test_equal_differences_never_give_nan(test):
    assert paired_test(test, np.zeros(10))[:2] == (1, 0)
    assert paired_test(test, np.full(10, 0.1 + 0.2 - 0.3))[:2] == (1, 0)
    assert paired_test(test, np.full(10, 0.25)).p_value < 0.01


def test_holm_by_hand():
    assert holm([0.01, 0.04, 0.03, 0.005, 0.6]) == pytest.approx([0.04, 0.09, 0.09, 0.025, 0.6])
    assert holm([0.7, 0.8]) == [1, 1] and holm([]) == []


@given(seeds, st.integers(6, 8))
def test_friedman_on_many_sets_equals_scipys_with_ties(seed, count):
    merits = np.random.default_rng(seed).integers(0, 4, (11, count)).astype(float)
    ours, theirs = friedman(pd.DataFrame(merits), 0.05), stats.friedmanchisquare(*merits.T)
    assert (ours.statistic, ours.p_value) == pytest.approx((theirs.statistic, theirs.pvalue))


def test_ranks_and_the_critical_difference_by_hand():
    # Nemenyi's q for four learners is 2.569, and 2.569 sqrt(4 * 5 / (6 * 14)) = 1.25.
    result = friedman(pd.DataFrame([[0.9, 0.5, 0.5, 0.1]] * 14), 0.05)
    assert list(result.ranks.values()) == [1, 2.5, 2.5, 4]
    assert result.critical_difference == pytest.approx(1.2536, abs=1e-3)
    assert friedman(pd.DataFrame(np.ones((5, 3))), 0.05).p_value == 1


@given(seeds, st.integers(2, 15))
def test_wilcoxons_p_is_the_share_of_all_signs_that_lead_as_far(seed, count):
    gains = np.append(np.random.default_rng(seed).integers(-2, 4, count - 1), 1.0)
    kept = np.delete(gains, np.flatnonzero(gains == 0)[: (gains == 0).sum() % 2])
    signed = stats.rankdata(np.abs(kept)) * np.sign(kept)
    leads = np.array(list(product([1, -1], repeat=len(kept)))) @ signed
    expected = np.mean(np.abs(leads) >= abs(signed.sum()))
    assert paired_test("wilcoxon", gains).p_value == pytest.approx(expected)


def test_six_wins_and_24_ties_are_significant():
    gains = np.append(np.arange(1.0, 7), np.zeros(24))
    assert paired_test("wilcoxon", gains).p_value == 2 / 2**6


def test_wilcoxon_on_very_many_pairs_equals_scipys():
    gains = np.random.default_rng(0).normal(0.1, size=400)
    assert paired_test("wilcoxon", gains).p_value == pytest.approx(stats.wilcoxon(gains).pvalue)


def test_the_bonferroni_dunn_difference_by_hand():
    # Demšar 2006: q is 2.394 for four learners, and 2.394 sqrt(4 * 5 / (6 * 14)) = 1.168.
    result = friedman(pd.DataFrame([[0.9, 0.5, 0.5, 0.1]] * 14), 0.05)
    assert result.control_difference == pytest.approx(1.168, abs=1e-3)
