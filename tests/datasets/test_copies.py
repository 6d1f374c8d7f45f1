"""What counts as a copy, and that no split divides copies."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.sparse.csgraph import connected_components

import insdif_cli
from insdif_cli.arrays import Split
from insdif_cli.datasets.columns import Inputs
from insdif_cli.datasets.copies import finding
from insdif_cli.datasets.copies.finding import Repeats, n_with_a_copy, with_copies
from insdif_cli.datasets.dataset import Examples
from insdif_cli.datasets.splits import holdouts, k_folds, time_folds
from tests.helpers import write_config

TEXT = "the printer on the third floor jams whenever it rains outside"


def copies_of_texts(texts):
    return Repeats.among(Inputs(np.empty((len(texts), 0)), None, np.array(texts, object))).copies


def n_copies_in(values):
    return n_with_a_copy(Repeats.among(Inputs(values)).copies)


@pytest.mark.parametrize(
    ("one", "other", "are_copies"),
    [
        (TEXT, TEXT.upper() + "!", True),
        (TEXT, f"FW: {TEXT}", True),
        (TEXT, TEXT.rpartition(" ")[0], True),
        (TEXT, f"{TEXT} -- kind regards from Jo at our front desk", True),
        (TEXT, f"{TEXT} {' '.join(f'w{n}' for n in range(12))}", False),
        ("it is broken again", "it is broken again said Jo", False),
        ("don't panic", "Dont panic.", True),
        ("三楼的打印机下雨就卡纸", "转发：三楼的打印机下雨就卡纸", True),  # noqa: RUF001
        ("किताब", "कातिब", False),
        ("🙂", "🙂", True),
        ("🙂", "🙁", False),
        ("", "", False),
    ],
)
def test_two_texts(one, other, are_copies):
    first, second = copies_of_texts([one, other])
    assert (first == second) == are_copies


def are_copies_by_definition(one, other):
    short, long = sorted([one.split(), other.split()], key=len)
    if 10 * len({*short} & {*long}) >= 7 * len({*short} | {*long}):
        return True
    stands_in_it = any(long[at : at + len(short)] == short for at in range(len(long)))
    return stands_in_it and len(short) >= 5 and 2 * len(short) >= len(long)


@given(st.integers(0, 10**6), st.sampled_from([12, 400]))
def test_the_search_finds_what_trying_every_pair_finds(seed, n_words):
    rng = np.random.default_rng(seed)
    stems = [rng.integers(n_words, size=rng.integers(1, 25)) for _ in range(3)]
    texts = []
    for _ in range(10):
        stem = stems[rng.integers(3)]
        words = [
            *stem[: len(stem) - rng.integers(3)],
            *rng.integers(n_words, size=rng.integers(1, 6)),
        ]
        texts.append(" ".join(f"w{word}" for word in words[rng.integers(2) :] or words))
    texts[0] = " ".join(f"w{word}" for word in stems[0])
    links = np.zeros((10, 10), bool)
    for one, other in combinations(range(10), 2):
        links[one, other] = are_copies_by_definition(texts[one], texts[other])
    expected = connected_components(links, directed=False)[1]
    assert (np.unique(copies_of_texts(texts), return_inverse=True)[1] == expected).all()


def test_a_stock_phrase_and_a_template_are_no_copies_but_a_repeat_within_a_template_is():
    template = [f"your order {n} has left our depot and is on its way" for n in range(30)]
    copies = copies_of_texts([*["Thanks!"] * 11, *template, template[0]])
    assert n_with_a_copy(copies) == 2 and copies[11] == copies[-1]


@pytest.mark.parametrize("form", [np.array, sparse.csr_matrix])
def test_equal_rows_are_copies_unless_they_recur_by_nature(form):
    rng = np.random.default_rng(0)
    noise = np.where(rng.random((100, 4)) < 0.1, np.nan, rng.normal(size=(100, 4)))
    assert n_copies_in(form(noise)) == 0
    assert n_copies_in(form(np.vstack([noise, noise, np.zeros((50, 4))]))) == 200
    assert n_copies_in(form(rng.integers(4, size=(2000, 4)).astype(float))) == 0
    profiles = pd.DataFrame(rng.integers(3, size=(2000, 6)).astype(str))
    assert n_copies_in(form(pd.get_dummies(profiles).to_numpy(float))) == 0


def examples(count=300, **more):
    labels = np.random.default_rng(0).random((count, 3)) < [0.5, 0.2, 0.05]
    return Examples(Inputs(np.zeros((count, 1))), labels, **more)


@pytest.mark.parametrize("stratified", [False, True])
@pytest.mark.parametrize("groups", [None, np.arange(300) // 4, np.arange(300) // 23])
def test_no_drawn_split_tests_on_a_copy_or_a_group_that_it_trains_on(stratified, groups):
    copies = np.random.default_rng(0).permutation(300) % 200
    data = with_copies(examples(groups=groups), copies)
    for split in k_folds(5, 0, 2, stratified)(data) + holdouts(0.3, 0, 3, stratified)(data):
        assert len(split.test) > 10
        for sets in (copies, copies if groups is None else groups):
            assert not np.isin(sets[split.test], sets[split.train]).any()


def test_stratified_folds_of_copies_share_a_rare_label_evenly():
    data = examples(100)[np.tile(np.arange(100), 3)]
    for seed in range(5):
        splits = k_folds(3, seed, stratified=True)(with_copies(data, np.arange(300) % 100))
        assert np.ptp([data.labels[split.test, 2].nnz for split in splits]) <= 3
        assert np.ptp([len(split.test) for split in splits]) <= 6


def test_in_time_a_row_whose_copy_came_before_is_not_tested_unless_none_is_left():
    data = examples(12, times=np.arange(12), copies=np.array([0, 1, 2, 3, 0, 5, 6, 1, 0, 1, 2, 3]))
    first, second = time_folds(2)(data)
    assert (list(first.train), list(first.test)) == ([0, 1, 2, 3], [5, 6])
    assert list(second.test) == [8, 9, 10, 11]


UNEQUAL = np.repeat(np.arange(30), np.arange(1, 31))


def test_repeats_and_seeds_redraw_folds_of_unequal_groups():
    data = examples(len(UNEQUAL), groups=UNEQUAL)
    splits = k_folds(5, 0, 4)(data) + k_folds(5, 1)(data)
    assert len({tuple(split.test) for split in splits}) == 25
    assert all(abs(len(split.test) / len(data) - 0.2) < 0.03 for split in splits)
    assert all(map(np.array_equal, k_folds(5, 1)(data)[0], splits[20]))


@pytest.mark.parametrize("groups", [UNEQUAL, np.maximum(np.arange(465), 250)])
def test_a_grouped_holdout_goes_by_rows(groups):
    splits = holdouts(0.3, 0, 20)(examples(len(groups), groups=groups))
    assert all(abs(len(split.test) / len(groups) - 0.3) < 0.035 for split in splits)
    assert len({tuple(split.test) for split in splits}) == 20


def test_near_copies_count_in_the_share_that_was_trained_on():
    texts = [
        "one two three four five six seven eight nine ten",
        "quite another thing",
        "one two three four five six seven eight nine ten eleven",
        "Quite another thing!",
        "something new",
        "and more that is new",
    ]
    repeats = Repeats.among(Inputs(np.empty((6, 0)), texts=np.array(texts, object)))
    assert repeats.share_trained_on([Split(np.arange(2, 6), 6)]) == 0.5


def test_the_methods_of_a_run_share_one_search_for_each_split(monkeypatch):
    sizes, search = [], Repeats.among
    monkeypatch.setattr(finding, "_searched", {})
    monkeypatch.setattr(
        Repeats, "among", lambda rows: sizes.append(len(rows.values)) or search(rows)
    )
    insdif_cli.run(write_config("{br: {threshold: micro_f1}, prior: {threshold: micro_f1}}"))
    assert sorted(sizes) == [40, 40, 40, 60]
