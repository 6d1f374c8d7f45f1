"""Omikuji's label trees, as the peer for many labels. It reads its own kind of LibSVM file."""

import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from insdif_cli import metrics
from insdif_cli.arrays import Labels, Matrix

BONSAI = {"cluster_balanced": False, "cluster_k": 100, "max_depth": 3}
TOP = 1, 3, 5


class Part(NamedTuple):
    features: Matrix  # CSR
    labels: Labels


def write(part: Part, path: Path) -> None:
    """Write the Extreme Classification Repository's format, which insdif reads too."""
    features, labels = part
    with path.open("w") as stream:
        print(*features.shape, labels.shape[1], file=stream)
        for row, pairs in enumerate(_pairs(features)):
            tags = labels.indices[slice(*labels.indptr[row : row + 2])]
            print(",".join(map(str, tags)), *(f"{at}:{x:.6g}" for at, x in pairs), file=stream)


def precisions(labels: Labels, scores: Matrix) -> list[float]:
    return [metrics.precision_at(labels, scores, k) for k in TOP]


def run(train_file: Path, test: Part, settings: dict[str, Any]) -> tuple[list[float], float]:
    """Return its precisions, and its seconds on one core to train and to predict."""
    import omikuji

    parameters = omikuji.Model.default_hyper_param()
    for name, value in settings.items():
        setattr(parameters, name, value)
    queries = list(_pairs(test.features))
    start = time.perf_counter()
    model = omikuji.Model.train_on_data(str(train_file), parameters, n_threads=1)
    model.init_prediction_thread_pool(1)
    found = np.array([model.predict(query, top_k=max(TOP)) for query in queries])
    spent = time.perf_counter() - start
    ends = max(TOP) * np.arange(len(found) + 1)
    parts = found[..., 1].ravel(), found[..., 0].ravel().astype(int), ends
    return precisions(test.labels, sparse.csr_matrix(parts, test.labels.shape)), spent


def _pairs(features: Matrix) -> Iterator[list[tuple[int, float]]]:
    for start, end in zip(features.indptr, features.indptr[1:], strict=False):
        values = features.indices[start:end].tolist(), features.data[start:end].tolist()
        yield list(zip(*values, strict=True))
