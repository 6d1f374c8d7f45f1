"""BOOMER's scores alone: in version 0.12.3, asking for its predicted sets too can crash it."""

from typing import Any

from mlrl.boosting import BoomerClassifier
from sklearn.feature_selection import VarianceThreshold


class Boomer:
    accepts_sparse = True

    def fit(self, X: Any, Y: Any) -> None:
        threads = ("parallel_prediction", "parallel_rule_refinement", "parallel_statistic_update")
        # It stops at the first sample of features that are all constant: on genbase, at once.
        self.varying = VarianceThreshold().fit(X)
        self.model = BoomerClassifier(**dict.fromkeys(threads, "false"))
        self.model.fit(self.varying.transform(X), Y)

    def decision_function(self, X: Any) -> Any:
        return self.model.predict(self.varying.transform(X), predict_scores=True)
