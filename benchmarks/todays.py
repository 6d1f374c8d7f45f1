"""Today's metrics and baselines, against scikit-learn and scikit-multilearn-ng."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from sklearn import metrics as theirs
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from sklearn.multioutput import ClassifierChain as TheirChain
from skmultilearn.ensemble import RakelO

from benchmarks.data import yeast_fold
from benchmarks.measure import Row, at_most, medians
from insdif_cli.learners import BinaryRelevance, BoosTexter, ClassifierChain, RAkEL, RankSVM
from insdif_cli.metrics.definition import measure, recorded


def rows() -> Iterator[Row]:
    yield at_most("All metrics, 3,000 x 1,000, against scikit-learn's", *_metric_times(), 0.2)
    X, Y, test = yeast_fold()

    def job(model: Any) -> Callable[[], Any]:
        return lambda: model.fit(X, Y.astype(int)).predict(test)

    times = medians(job(RankSVM(solver="frank-wolfe")), job(BoosTexter()), repeats=3)
    yield at_most("Rank-SVM, the solver of 2007, against BoosTexter", *times, 3)
    base = LogisticRegression(max_iter=1000)
    rakel = RakelO(base, 2 * Y.shape[1], 3, [True, True])
    for work, learner, other in [
        ("br against `OneVsRestClassifier`", BinaryRelevance, OneVsRestClassifier(base)),
        ("cc against scikit-learn's chain", ClassifierChain, TheirChain(base)),
        ("rakel against scikit-multilearn-ng", RAkEL, rakel),
    ]:
        models = learner(random_state=0), learner(base, random_state=0), other
        default, same, their = medians(*map(job, models))
        yield at_most(f"{work}, default base", default, their, 1)
        yield at_most(f"{work}, the same base", same, their, 1)


def _metric_times() -> list[float]:
    rng = np.random.default_rng(0)
    labels, scores = rng.random((3000, 1000)) < 0.02, rng.random((3000, 1000))
    sets, both = scores > 0.98, ("micro", "macro")
    of_sets = [
        theirs.hamming_loss,
        theirs.accuracy_score,
        *(partial(f, average="samples") for f in (theirs.jaccard_score, theirs.f1_score)),
        *(partial(theirs.precision_recall_fscore_support, average=each) for each in both),
    ]
    curves = theirs.roc_auc_score, theirs.average_precision_score
    of_scores = [
        theirs.coverage_error,
        theirs.label_ranking_loss,
        theirs.label_ranking_average_precision_score,
        *(partial(curve, average=each) for curve in curves for each in both),
        *(partial(theirs.ndcg_score, k=k) for k in (1, 3, 5)),
    ]
    return medians(
        lambda: measure(recorded(), labels, scores, sets),
        lambda: [f(labels, sets) for f in of_sets] + [f(labels, scores) for f in of_scores],
        repeats=1,
    )
