"""`auto` on the projects that people have: few rows, and labels that are unknown."""

import json
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.measure import Row, at_most, medians, scratch
from insdif_cli import Model, evaluate, load_dataset, metrics, train
from insdif_cli.datasets.catalog.download import data_folder
from insdif_cli.datasets.dataset import Dataset, rows_of, tested_part, with_used_tags

HEADER = "Training rows", "Estimate", "Test", "Without names or the mask"
ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
_DRAWS = 10


def rows() -> Iterator[tuple[str, ...]]:
    cooking = load_dataset("cooking")
    listed = load_dataset("cooking", label_list=cooking.label_names)
    yield _of_draws("100 of cooking", cooking, 100)
    yield _of_draws("100 of cooking, with a list of its labels", listed, 100)
    yield _of_draws("500 of cooking", cooking, 500)
    yield _of_draws("100 of ValueEval, with an encoder and descriptions", _values(), 100, ENCODER)

    tox21 = pd.read_csv(data_folder() / "tox21.csv.gz")
    is_tested = np.arange(len(tox21)) % 5 == 4
    assays = tox21.drop(columns=["smiles", "mol_id"])
    parts = [(list(tox21.smiles[at]), assays[at].to_numpy()) for at in (~is_tested, is_tested)]
    yield _row("Tox21, with `smiles` as its text", [_with_unknown(*parts[0], *parts[1])])
    for names in (
        "yeast emotions enron mulan-scene",
        "semeval2018 hallmarks brighter-deu brighter-hin",
    ):
        found = [_with_unknown(*_thinned(load_dataset(name))) for name in names.split()]
        yield _row(
            f"{names.replace(' ', ', ')}: half the labels known on a fifth of the rows", found
        )


def time_rows() -> Iterator[Row]:
    for name, count in (("semeval2018", 6000), ("cooking", 5000)):
        data = load_dataset(name)
        named = with_used_tags(rows_of(data, np.arange(count)))
        texts, labels = list(named.texts), named.labels
        settings: dict[str, Any] = {"text": "words+characters", "calibrate": True, "jobs": 1}
        plain = Model("text_ridge", threshold={"precision": 0.5}, **settings)
        auto = Model(threshold={"precision": 0.5}, jobs=1)
        frame = pd.DataFrame(labels, columns=named.label_names)
        where = f"on {count:,} of {name}, with {labels.shape[1]} labels"
        with_names, without = _times_to_fit((auto, frame), (plain, frame), texts=texts)
        yield at_most(f"`train` with names, {where}", with_names, without, 1.25)
        asked = list(data.texts[count:])
        yield at_most(
            f"`predict` with names, {where}", *_times_to_predict(auto, plain, asked), 1.25
        )
        scattered = frame.astype(float).mask(np.random.default_rng(0).random(frame.shape) < 0.2)
        (unknown,) = _times_to_fit((auto, scattered), texts=texts)
        yield at_most(f"`train` with a fifth unknown, {where}", unknown, with_names, 3)


def _times_to_fit(*jobs: tuple[Model, pd.DataFrame], texts: list[str]) -> list[float]:
    return medians(*(lambda job=job: job[0].fit(texts, job[1]) for job in jobs), repeats=1)


def _times_to_predict(auto: Model, plain: Model, texts: list[str]) -> list[float]:
    return medians(lambda: auto.predict(texts), lambda: plain.predict(texts), repeats=3)


def _row(title: str, figures: list[list[float]]) -> tuple[str, ...]:
    return title, *(f"{each:.3f}" for each in np.mean(figures, axis=0))


def _of_draws(title: str, data: Dataset, count: int, encoder: str | None = None) -> tuple[str, ...]:
    tested = rows_of(tested_part(data), np.arange(1000))
    plain: dict[str, Any] = {"text": "words+characters", "calibrate": True, "threshold": "micro_f1"}
    figures = []
    for seed in range(_DRAWS):
        drawn = np.sort(np.random.default_rng(seed).permutation(data.n_train or 0)[:count])
        known = replace(with_used_tags(rows_of(data, drawn)), unsettled=None)
        auto = train(known, encoder=encoder)
        assert auto.validation
        without = train(known, learner="text_ridge", encoder=encoder, **plain)
        results = auto.validation, evaluate(auto, tested), evaluate(without, tested)
        figures.append([each.metrics["micro_f1"] or 0 for each in results])
    return _row(title, figures)


def _values() -> Dataset:
    """Its code book has the examples of its 54 values under their 20 categories."""
    folder = data_folder()
    categories = json.loads((folder / "values-descriptions.json").read_text(encoding="utf-8"))
    descriptions = {name: examples for own in categories.values() for name, examples in own.items()}
    for part in ("train", "test"):
        texts, values = (
            pd.read_csv(folder / f"values-{kind}-{part}.tsv", sep="\t", index_col=0)
            for kind in ("arguments", "labels")
        )
        texts[["Premise"]].join(values).to_csv(scratch() / f"{part}.csv", index=False)
    return load_dataset(
        scratch() / "train.csv",
        test_path=scratch() / "test.csv",
        text_column="Premise",
        label_names=list(descriptions),
        label_list=descriptions,
    )


def _thinned(data: Dataset) -> tuple[Any, ...]:
    """Return a training part in which every other label is mostly unknown, and a test part."""
    rng = np.random.default_rng(0)
    order = np.arange(data.n_examples) if data.n_train else rng.permutation(data.n_examples)
    known, tested = np.split(order, [data.n_train or 2 * data.n_examples // 3])
    inputs = data.features if data.texts is None else data.texts
    labels = data.labels[known].astype(float)
    labels[np.ix_(rng.random(len(known)) > 0.2, range(0, labels.shape[1], 2))] = np.nan
    return inputs[known], labels, inputs[tested], data.labels[tested].astype(float)


def _with_unknown(inputs: Any, labels: Any, asked: Any, truth: Any) -> list[float]:
    masked, as_absent = (Model().fit(inputs, each) for each in (labels, np.nan_to_num(labels)))
    assert masked.validation
    is_known = ~np.isnan(truth)
    tested = (
        metrics.micro_f1(truth == 1, model.predict(asked) & is_known)
        for model in (masked, as_absent)
    )
    return [masked.validation.metrics["micro_f1"] or 0, *tested]
