"""The inputs of the benchmarks, as files in the scratch folder."""

from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.measure import scratch
from insdif_cli import load_dataset

TEXT_FLAGS = "--text-column=text", "--tags-column=tags"


def saved(frame: pd.DataFrame, name: str) -> str:
    frame.to_csv(scratch() / name, index=False)
    return name


@cache
def like_yeast(count: int) -> str:
    """Yeast's rows over and over, each with noise of half a feature's deviation."""
    data = load_dataset("yeast")
    rows = np.arange(count) % data.n_examples
    shape = count, data.features.shape[1]
    noise = np.random.default_rng(0).normal(0, data.features.std() / 2, shape)
    features = pd.DataFrame((data.features[rows] + noise).round(6)).add_prefix("x")
    labels = pd.DataFrame(data.labels[rows].astype(int)).add_prefix("label:y")
    return saved(features.join(labels), f"table-{count}.csv")


def training_part(name: str) -> tuple[list[str], Any]:
    data = load_dataset(name)
    return list(data.texts[: data.n_train]), data.labels[: data.n_train]


@cache
def texts_of(name: str) -> str:
    return saved(_tagged(*training_part(name)), f"{name}.csv")


@cache
def like_goemotions(count: int) -> str:
    """Each text is the first half of one of GoEmotions' and the second half of another."""
    texts, labels = training_part("goemotions")
    words = [text.split() for text in texts]
    firsts, seconds = np.random.default_rng(0).integers(len(texts), size=(2, count))
    mixed = [
        " ".join(words[a][: len(words[a]) // 2] + words[b][len(words[b]) // 2 :])
        for a, b in zip(firsts, seconds, strict=True)
    ]
    return saved(_tagged(mixed, labels[firsts]), f"texts-{count}.csv")


def _tagged(texts: list[str], labels: Any) -> pd.DataFrame:
    tags = [";".join(f"t{label}" for label in np.flatnonzero(row)) for row in labels]
    return pd.DataFrame({"text": texts, "tags": tags})
