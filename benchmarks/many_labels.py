"""Thousands of labels: against Omikuji on real data, and at scale on synthetic texts."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer, TfidfVectorizer

from benchmarks import omikuji_peer
from benchmarks.measure import Row, at_most, under, whole_command
from benchmarks.omikuji_peer import BONSAI, TOP, Part, precisions
from insdif_cli import Model, load_dataset, read_run
from insdif_cli.datasets.catalog.download import fetch
from insdif_cli.datasets.catalog.entries import CatalogEntry

PEERS_HEADER = "Data", "Labels", "Omikuji", "Omikuji as Bonsai", "local_ridge", "auto"
_CITEULIKE = CatalogEntry(
    ("citeulike-t-words.dat", "citeulike-t-tags.dat"),
    (25_975, 20_000, 52_946),
    "Wang, Chen & Li 2013",
    "text",
)
_CONFIG = """datasets: [{path: train.txt, test_path: test.txt}]
evaluation: {kind: train-test}
learners: {local_ridge: }
"""
_FLAGS = "--text-column=text", "--tags-column=tags"


def citeulike_rows() -> Iterator[Row]:
    train, test = _citeulike()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        omikuji_peer.write(train, folder / "train.txt")
        omikuji_peer.write(test, folder / "test.txt")
        (folder / "run.yaml").write_text(_CONFIG)
        spent, peak = whole_command("run", "run.yaml", "--jobs=1", folder=folder)
        results = read_run(folder / "results/run").results
        usual, their_time = omikuji_peer.run(folder / "train.txt", test, {})
        bonsai, _ = omikuji_peer.run(folder / "train.txt", test, BONSAI)
    ours = [results[f"precision_at_{k}"].item() for k in TOP]
    for title, theirs in (("Omikuji's defaults", usual), ("Omikuji as Bonsai", bonsai)):
        work = f"citeulike-t, precision at 1 / 3 / 5, against {title}"
        lead = np.subtract(ours, theirs).min()
        measured = f"{_shown(ours)} against {_shown(theirs)}"
        yield Row(work, measured, f"{lead:+.3f} at least", "above", "yes" if lead > 0 else "**no**")
    work = "citeulike-t, a whole `insdif run`"
    yield at_most(f"{work}, against Omikuji's defaults", spent, their_time, 0.5)
    yield under(work, peak, 1)


def scale_rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        run = partial(whole_command, folder=folder)
        trained, predicted, described = [], [], []
        for n_tags in (30_000, 300):
            texts = _synthetic(210_000, n_tags)
            texts[:200_000].to_csv(folder / "train.csv", index=False)
            texts[200_000:].to_csv(folder / "new.csv", index=False)
            trained.append(run("train", "train.csv", *_FLAGS, "--jobs=1", "--output=m"))
            predicted.append(run("predict", "m", "new.csv", "--top-k=5", "--output=out.csv"))
        for count in (100_000, 10_000):
            _synthetic(count, count).to_csv(folder / "info.csv", index=False)
            described.append(run("data", "info", "info.csv", *_FLAGS))
    yield under("`train` on 200,000 texts with 30,000 tags", trained[0][1], 4)
    yield under("`predict --top-k 5` for 10,000 more", predicted[0][1], 4)
    yield from _ratios("That `train`, 30,000 against 300 tags", trained, 1.5)
    yield from _ratios("That `predict`, 30,000 against 300 tags", predicted, 1.5)
    yield from _ratios("`data info`, 100,000 against 10,000 tags and rows", described, 12)


def peer_rows() -> Iterator[tuple[str, ...]]:
    """Omikuji and local_ridge get the same TF-IDF. `auto` gets the data as it is."""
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
        with tempfile.TemporaryDirectory() as folder:
            omikuji_peer.write(train, path := Path(folder, "train.txt"))
            found = [omikuji_peer.run(path, test, settings)[0] for settings in ({}, BONSAI)]
        for learner, seen, asked in (
            ("local_ridge", train.features, test.features),
            ("auto", raw[first], raw[later]),
        ):
            scores = Model(learner).fit(seen, train.labels).decision_function(asked)
            found.append(precisions(test.labels, scores))
        yield name, f"{len(data.label_names):,}", *map(_shown, found)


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


def _ratios(work: str, found: list[Any], target: float) -> Iterator[Row]:
    (time, peak), (base_time, base_peak) = found
    yield at_most(f"{work}: time", time, base_time, target)
    yield at_most(f"{work}: whole process", peak / 1e6, base_peak / 1e6, target, "MB")


def _shown(values: list[float]) -> str:
    return " / ".join(f"{value:.3f}" for value in values)
