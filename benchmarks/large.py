"""forest and blend on many labels and many examples."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from benchmarks.data import like_yeast
from benchmarks.measure import Row, at_most, in_fresh_process, seconds, under
from insdif_cli import load_dataset
from insdif_cli.datasets.catalog.download import is_at_hand
from insdif_cli.datasets.catalog.entries import CATALOG
from insdif_cli.learners import Blend, Forest

_FEATURES = 16  # of Yeast's, to keep it to minutes


def rows() -> Iterator[Row]:
    if is_at_hand(CATALOG["delicious"]):
        for name, learner, limit in [("forest", Forest, 2), ("blend", Blend, 4)]:
            peak = in_fresh_process(partial(_on_delicious, learner))[1]
            yield under(f"{name} on delicious", peak, limit)
    times, peaks = zip(
        *(in_fresh_process(partial(_blend, n)) for n in (170_000, 17_000)), strict=True
    )
    work = f"blend, 170,000 against 17,000 examples of {_FEATURES} features"
    yield at_most(f"{work}: time", *times, 12)
    yield at_most(f"{work}: whole process", *(peak / 1e6 for peak in peaks), 12, "MB")


def _on_delicious(learner: Any) -> float:
    data, model = load_dataset("delicious"), learner(random_state=0)
    X, Y, count = data.features, data.labels, data.n_train
    return seconds(lambda: model.fit(X[:count], Y[:count]).predict(X[count:]))


def _blend(count: int) -> float:
    features, labels = like_yeast(count)
    return seconds(partial(Blend(random_state=0).fit, features[:, :_FEATURES].copy(), labels))
