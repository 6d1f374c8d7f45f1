import math
from dataclasses import KW_ONLY, dataclass

import numpy as np
from sklearn.utils import check_random_state

from insdif_cli.arrays import Bools, Floats, Matrix
from insdif_cli.learners._core.memory import Size
from insdif_cli.learners._core.validation import (
    Base,
    ClassWeight,
    Count,
    Flag,
    Positive,
    Seed,
    Share,
)
from insdif_cli.learners._reduction.base import Reduction, chain_problems
from insdif_cli.learners._reduction.voting import SOFT_VOTING, Voting, squashed, votes_then_margins


@dataclass(eq=False, repr=False)
class EnsembleOfChains(Reduction):
    """An ensemble of chains in random orders, each on its own sample of rows (Read et al. 2009).

    A label's score is the mean of the chains' probabilities, as in Mulan, and labels that reach 1/2
    are predicted. With a base that has only margins, the score is the share of the chains' votes,
    and the margins break its ties.

    Args:
        estimator: any scikit-learn classifier; by default L2 logistic regression.
        C: the default base's inverse penalty; by default 1.
        class_weight: balanced gives each of the default base's classes the same total weight.
        n_chains: the number of chains.
        max_samples: each chain's rows, as a share of the training examples.
        bootstrap: draw those with replacement.
        voting: hard scores a label by its share of the votes alone, as the paper does.
        random_state: the seed; a run passes its own.

    Attributes:
        orders_: each chain's order, shape (chains, labels).
    """

    estimator: Base = None
    _: KW_ONLY
    C: Positive | None = None
    class_weight: ClassWeight | None = None
    n_chains: Count = 10
    max_samples: Share = 1.0
    bootstrap: Flag = True
    voting: Voting = "soft"
    random_state: Seed = None

    _title = "ECC"
    _description = "is an ensemble of {n_chains} chains, with {base} as its base learner"
    _most_labels = 5000
    _bytes_per_pair = 24

    @property
    def _departures(self) -> list[str]:
        return [] if self.voting == "hard" else [SOFT_VOTING]

    def _fit(self, features: Matrix, labels: Bools) -> None:
        rng = check_random_state(self.random_state)
        n_examples, count = labels.shape
        self.orders_ = np.array([rng.permutation(count) for _ in range(self.n_chains)])
        size = math.ceil(self.max_samples * n_examples)
        draws = [rng.choice(n_examples, size, self.bootstrap) for _ in self.orders_]
        samples = (np.unique(draw, return_counts=True) for draw in draws)
        self._fit_problems(
            chain_problems(features[rows], labels[rows], order)._replace(repeats=repeats)
            for order, (rows, repeats) in zip(self.orders_, samples, strict=True)
        )

    def _scores(self, features: Matrix) -> Floats:
        votes, totals = np.zeros((2, features.shape[0], self._n_labels))
        for chain, order in enumerate(self.orders_):
            first = chain * len(order)
            scores = self._chain_scores(first, order, features)
            votes += super()._label_sets(scores)
            if self._has_margins:
                constants = self.constants_[first + np.argsort(order)]
                scores = np.where(constants < 0, squashed(scores), constants)
            totals += scores
        if self.voting == "hard":
            return votes / len(self.orders_)
        if self._has_margins:
            return votes_then_margins(votes, totals, len(self.orders_))
        return totals / len(self.orders_)

    def _label_sets(self, scores: Floats) -> Bools:
        return scores >= 0.5

    def _memory(self, size: Size) -> float:
        return self.n_chains * super()._memory(size)
