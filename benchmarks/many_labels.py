"""Thousands of labels: against Omikuji on real data, and at scale on synthetic texts."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer, TfidfVectorizer

from benchmarks import omikuji_peer
from benchmarks.data import TEXT_FLAGS, saved
from benchmarks.measure import (
    INSDIF,
    Cost,
    Row,
    at_most,
    cost_of,
    cost_of_run,
    growth,
    scratch,
    under,
)
from benchmarks.omikuji_peer import BONSAI, Part, precisions
from insdif_cli import Model, load_dataset
from insdif_cli.datasets.catalog.download import fetch
from insdif_cli.datasets.catalog.entries import CatalogEntry

PEERS_HEADER = "Data", "Labels", "Omikuji", "Omikuji as Bonsai", "local_ridge", "auto"
_CITEULIKE = CatalogEntry(
    ("citeulike-t-words.dat", "citeulike-t-tags.dat"),
    (25_975, 20_000, 52_946),
    "Wang, Chen & Li 2013",
    "text",
)
_CONFIG = {
    "datasets": [{"path": "train.txt", "test_path": "test.txt"}],
    "evaluation": {"kind": "train-test"},
    "learners": {"local_ridge": None},
}


def rows() -> Iterator[Row]:
    train, test = _citeulike()
    omikuji_peer.write(train, scratch() / "train.txt")
    omikuji_peer.write(test, scratch() / "test.txt")
    ours = cost_of_run("citeulike", _CONFIG)
    theirs = omikuji_peer.run(scratch() / "train.txt", test, {})[1]
    yield at_most("`run` on citeulike-t, against Omikuji", ours.seconds, theirs, 0.5)
    yield under("`run` on citeulike-t", ours.peak, 1)

    large, with_few_tags, small = (
        _train_and_predict(*size) for size in ((200_000, 30_000), (200_000, 300), (20_000, 30_000))
    )
    for at, command in enumerate(("`train`", "`predict`")):
        work = f"{command} with 30,000 against 300 tags"
        yield from growth(work, large[at], with_few_tags[at], 1.5)
        yield from growth(f"{command} with 200,000 against 20,000 texts", large[at], small[at], 12)


def _train_and_predict(count: int, n_tags: int) -> tuple[Cost, Cost]:
    texts = _synthetic(count + 10_000, n_tags)
    known, new = saved(texts[:count], "known.csv"), saved(texts[count:], "new.csv")
    return (
        cost_of(*INSDIF, "train", known, *TEXT_FLAGS, "--text=words", "--jobs=1", "--output=m"),
        cost_of(*INSDIF, "predict", "m", new, "--top-k=5", "--output=out.csv"),
    )


def peer_rows() -> Iterator[tuple[str, ...]]:
    """Omikuji and local_ridge get the same TF-IDF. `auto` gets the data as it is."""
    train, test = _citeulike()
    found = [*_of_trees(train, test), _of("local_ridge", train, test)]
    yield "citeulike-t", f"{train.labels.shape[1]:,}", *map(_shown, found), "It picks local_ridge"
    for name in ("cooking", "bibtex", "delicious"):
        data = load_dataset(name)
        raw = data.features if data.texts is None else data.texts
        first, later = slice(data.n_train), slice(data.n_train, None)
        weigher = TfidfTransformer(sublinear_tf=True)
        if data.texts is not None:
            weigher = TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True)
        weigher.fit(raw[first])
        train, test = (
            Part(sparse.csr_matrix(weigher.transform(raw[rows])), data.sparse_labels[rows])
            for rows in (first, later)
        )
        as_given = Part(raw[first], train.labels), Part(raw[later], test.labels)
        found = [*_of_trees(train, test), _of("local_ridge", train, test), _of("auto", *as_given)]
        yield name, f"{len(data.label_names):,}", *map(_shown, found)


def _of_trees(train: Part, test: Part) -> list[list[float]]:
    omikuji_peer.write(train, path := scratch() / "train.txt")
    return [omikuji_peer.run(path, test, settings)[0] for settings in ({}, BONSAI)]


def _of(learner: str, train: Part, test: Part) -> list[float]:
    return precisions(test.labels, Model(learner).fit(*train).decision_function(test.features))


def _citeulike() -> tuple[Part, Part]:
    """Keep the tags of five articles or more, and test every fifth article that is left."""
    words_file, tags_file = fetch(_CITEULIKE)
    words, tags = _listed(words_file), _listed(tags_file).T.tocsr().astype(bool)
    tags = tags[:, tags.getnnz(axis=0) >= 5]
    kept = np.flatnonzero((tags.getnnz(axis=1) > 0) & (words.getnnz(axis=1) > 0))
    is_test = np.arange(len(kept)) % 5 == 4
    weigher = TfidfTransformer(sublinear_tf=True).fit(words[kept[~is_test]])
    train, test = (
        Part(weigher.transform(words[r]), tags[r]) for r in (kept[~is_test], kept[is_test])
    )
    return train, test


def _listed(path: Path) -> sparse.csr_matrix:
    """Each line has its count of items, and then each as `column` or `column:value`."""
    entries = [
        (row, int(column), float(value or 1))
        for row, line in enumerate(path.read_text().splitlines())
        for column, _, value in (item.partition(":") for item in line.split()[1:])
    ]
    rows, columns, values = zip(*entries, strict=True)
    return sparse.csr_matrix((values, (rows, columns)))


def _synthetic(count: int, n_tags: int) -> pd.DataFrame:
    """A text has 15 words of its three subjects, and 25 by Zipf's law. Its subjects are its tags.

    The texts do not depend on `n_tags`, and every tag occurs.
    """
    rng = np.random.default_rng(0)
    subjects = np.column_stack([np.arange(count), *rng.zipf(1.2, (2, count))])
    subjects %= max(n_tags, 30_000)
    telling = 1000 + (7 * subjects.repeat(5, axis=1) + rng.integers(10, size=(count, 15))) % 50_000
    words = np.hstack([telling, rng.zipf(1.2, (count, 25)) % 50_000])
    columns = {
        "text": [" ".join(f"w{word}" for word in row) for row in words.tolist()],
        "tags": [";".join(f"t{tag}" for tag in row) for row in (subjects % n_tags).tolist()],
    }
    return pd.DataFrame(columns)


def _shown(values: list[float]) -> str:
    return " / ".join(f"{value:.3f}" for value in values)
