from dataclasses import KW_ONLY, dataclass

import numpy as np

from insdif_cli.arrays import Bools, Floats, Matrix, dense, row_blocks
from insdif_cli.learners._boosting.stumps import BestSplit, StumpSearch
from insdif_cli.learners._boosting.tails import Tails
from insdif_cli.learners._boosting.weights import LEFT, RIGHT, Weights
from insdif_cli.learners._core.memory import Size
from insdif_cli.learners._core.validation import (
    Count,
    Positive,
)
from insdif_cli.learners.base import Classifier


@dataclass(eq=False, repr=False)
class ADTBoostMH(Classifier):
    """ADTBoost.MH: a multi-label alternating decision tree (De Comité et al. 2003).

    Precondition 0 holds everywhere. Rule r adds preconditions 2r + 1 (its test fails) and
    2r + 2 (its test holds).

    Args:
        rounds: boosting rounds, one rule each.
        smoothing: e = smoothing / examples; matched to the paper.

    Attributes:
        parents_: each rule's precondition, shape (rules,).
        features_, thresholds_: each rule's test `x[feature] > threshold`, shape (rules,).
        votes_: what each precondition adds where it holds, shape (2 rules + 1, labels).
    """

    rounds: Count = 50
    _: KW_ONLY
    smoothing: Positive = 1.0

    _title = "ADTBoost.MH"
    _description = "boosts an alternating decision tree"
    _stated_params = ("rounds",)
    _bytes_per_cell = 40

    @property
    def _departures(self) -> list[str]:
        return ["We lacked its paper, and follow the general account of alternating trees."]

    def _fit(self, features: Matrix, labels: Bools) -> None:
        search = StumpSearch(features, labels.shape[1], for_weak_rules=False)
        weights = Weights(labels)
        smoothing = self.smoothing / len(labels)
        preconditions = [search.everyone]
        votes = [weights.boost(search.everyone.sides, smoothing)[LEFT]]
        parents = []
        tested = []
        thresholds = []
        for _ in range(self.rounds):
            parent, split = _best_rule(search, preconditions, weights)
            if split is None:  # every feature is constant
                break
            feature, threshold, sides = search.apply(preconditions[parent], split)
            parents.append(parent)
            tested.append(feature)
            thresholds.append(threshold)
            votes.extend(weights.boost(sides, smoothing))
            for side in (LEFT, RIGHT):
                preconditions.append(preconditions[parent].restricted_to(sides == side))
        self.parents_ = np.array(parents, np.intp)
        self.features_ = np.array(tested, np.intp)
        self.thresholds_ = np.array(thresholds, float)
        self.votes_ = np.array(votes)

    def _scores(self, features: Matrix) -> Floats:
        blocks = row_blocks(features.shape[0], len(self.votes_))
        return np.vstack([self._preconditions(features[rows]).T @ self.votes_ for rows in blocks])

    def _preconditions(self, features: Matrix) -> Bools:
        """Whether each precondition holds, preconditions x examples."""
        passed = dense(features[:, self.features_]) > self.thresholds_
        holds = [np.ones(len(passed), bool)]
        for parent, test in zip(self.parents_, passed.T, strict=True):
            holds += [holds[parent] & ~test, holds[parent] & test]
        return np.array(holds)

    def _memory(self, size: Size) -> float:
        return (64 + 5 * self.rounds) * size.nonzeros


def _best_rule(
    search: StumpSearch, preconditions: list[Tails], weights: Weights
) -> tuple[int, BestSplit | None]:
    parent = 0
    best = None
    for index, precondition in enumerate(preconditions):
        if split := search.best_split(precondition, weights, to_beat=best.z if best else np.inf):
            parent = index
            best = split
    return parent, best
