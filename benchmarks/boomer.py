"""BOOMER's scores alone: in version 0.12.3, asking for its predicted sets too can crash it."""

from typing import Any

from mlrl.boosting import BoomerClassifier


class Boomer:
    accepts_sparse = True

    def fit(self, X: Any, Y: Any) -> None:
        threads = ("parallel_prediction", "parallel_rule_refinement", "parallel_statistic_update")
        self.model = BoomerClassifier(**dict.fromkeys(threads, "false")).fit(X, Y)

    def decision_function(self, X: Any) -> Any:
        return self.model.predict(X, predict_scores=True)
