from dataclasses import KW_ONLY, dataclass

import numpy as np

from insdif_cli.arrays import Bools, Floats, Matrix, dense, row_blocks
from insdif_cli.learners._boosting.stumps import StumpSearch
from insdif_cli.learners._boosting.weights import LEFT, RIGHT, Weights
from insdif_cli.learners._core.memory import Size
from insdif_cli.learners._core.validation import (
    Count,
    Positive,
)
from insdif_cli.learners.base import Classifier


@dataclass(eq=False, repr=False)
class BoosTexter(Classifier):
    """BoosTexter: real AdaBoost.MH with decision stumps (Schapire & Singer 2000).

    Args:
        rounds: boosting rounds.
        smoothing: e = smoothing / (examples x labels); matched to the paper.

    Attributes:
        features_, thresholds_: each round's test `x[feature] > threshold`, shape (rounds,).
        votes_: what a round adds where its test fails and holds, shape (rounds, 2, labels).
    """

    rounds: Count = 500
    _: KW_ONLY
    smoothing: Positive = 0.5

    _title = "BoosTexter"
    _description = "boosts decision stumps"
    _stated_params = ("rounds",)

    def _fit(self, features: Matrix, labels: Bools) -> None:
        search = StumpSearch(features, labels.shape[1], for_weak_rules=True)
        weights = Weights(labels)
        everyone = search.everyone
        rules = []
        for _ in range(self.rounds):
            split = search.best_split(everyone, weights)
            # Where every feature is constant, a test that nobody passes still learns the prior.
            feature, threshold, sides = (
                search.apply(everyone, split) if split else (0, np.inf, everyone.sides)
            )
            rules.append((feature, threshold, weights.boost(sides, self.smoothing / labels.size)))
        self.features_, self.thresholds_, self.votes_ = map(np.array, zip(*rules, strict=True))

    def _scores(self, features: Matrix) -> Floats:
        left = self.votes_[:, LEFT]
        right = self.votes_[:, RIGHT]
        blocks = (features[rows] for rows in row_blocks(features.shape[0], len(left)))
        passed = (dense(block[:, self.features_]) > self.thresholds_ for block in blocks)
        return left.sum(axis=0) + np.vstack([tests @ (right - left) for tests in passed])

    def _memory(self, size: Size) -> float:
        return 64 * size.nonzeros + 32 * size.n_train * size.n_labels
