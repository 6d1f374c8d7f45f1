"""Each learner on one Yeast fold, fitting and predicting; and the metrics."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from sklearn import metrics as theirs
from sklearn.multiclass import OneVsRestClassifier
from sklearn.svm import SVC
from skmultilearn.adapt import MLkNN as TheirMLkNN

from benchmarks import baselines
from benchmarks.data import yeast_fold
from benchmarks.measure import Row, at_least, at_most, medians, seconds
from insdif_cli import metrics
from insdif_cli.learners import BSVM, CNMF, ADTBoostMH, BoosTexter, InsDif, MLkNN, RankSVM
from tests.literal import boostexter_by_cumulative_sums


def rows() -> Iterator[Row]:
    X, Y, test = yeast_fold()

    def job(model: Any) -> Callable[[], Any]:
        return lambda: model.fit(X, Y).decision_function(test)

    insdif, boostexter = job(InsDif(random_state=0)), job(BoosTexter())
    times = _against_slow(lambda: baselines.insdif_with_bags(X, Y, test), insdif)
    yield at_least("INSDIF against literal bags", *times, 100)
    times = medians(insdif, lambda: baselines.insdif_floor(X, len(X) // 5), repeats=21)
    yield at_most("INSDIF against its floor", *times, 2.5)

    times = _against_slow(lambda: boostexter_by_cumulative_sums(X, Y, test), boostexter)
    yield at_least("BoosTexter against NumPy cumulative sums", *times, 60)
    others = map(job, (ADTBoostMH(), RankSVM(random_state=0), CNMF()))
    base, adtboost, ranksvm, cnmf = medians(boostexter, *others)
    yield at_most("ADTBoost.MH against BoosTexter", adtboost, base, 2)
    yield at_most("Rank-SVM against BoosTexter", ranksvm, base, 1)
    yield at_most("CNMF (reconstruction) against BoosTexter", cnmf, base, 1)

    times = medians(job(OneVsRestClassifier(SVC(kernel="linear"))), job(BSVM()))
    yield at_least("BSVM against one-vs-rest `SVC`", *times, 5)
    times = medians(
        lambda: TheirMLkNN(k=10).fit(X, Y.astype(int)).predict_proba(test), job(MLkNN())
    )
    yield at_least("ML-kNN against scikit-multilearn-ng", *times, 30)
    yield at_least("Ranking metrics, 3,000 x 40, against scikit-learn", *_metric_times(), 10)


def _against_slow(slow: Callable[[], Any], fast: Callable[[], Any]) -> list[float]:
    """The slow one runs once, between turns of the fast one. The two must give the same scores."""
    scores: list[Any] = []
    before, slow_time, after = (
        *medians(fast, repeats=3),
        seconds(lambda: scores.append(slow())),
        *medians(fast, repeats=3),
    )
    np.testing.assert_allclose(fast(), scores[0], atol=1e-5)
    return [slow_time, (before + after) / 2]


def _metric_times() -> list[float]:
    rng = np.random.default_rng(0)
    case = rng.random((3000, 40)) < 0.15, rng.random((3000, 40))
    slow = (
        theirs.coverage_error,
        theirs.label_ranking_loss,
        theirs.label_ranking_average_precision_score,
    )
    fast = metrics.coverage, metrics.ranking_loss, metrics.average_precision
    return medians(lambda: [each(*case) for each in slow], lambda: [each(*case) for each in fast])
