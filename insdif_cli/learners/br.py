from dataclasses import KW_ONLY, dataclass

import numpy as np

from insdif_cli.arrays import Bools, Floats, Matrix
from insdif_cli.learners._core.validation import Base, ClassWeight, Positive, Seed
from insdif_cli.learners._reduction.base import Problems, Reduction
from insdif_cli.learners.base import Probabilistic


@dataclass(eq=False, repr=False)
class BinaryRelevance(Probabilistic, Reduction):
    """Binary relevance: one classifier per label (Boutell et al. 2004).

    The scores are the base's probabilities, or its margins if it has none.

    Args:
        estimator: any scikit-learn classifier; by default L2 logistic regression.
        C: the default base's inverse penalty; by default 1.
        class_weight: balanced gives each of the default base's classes the same total weight.
        random_state: the seed; a run passes its own.
    """

    estimator: Base = None
    _: KW_ONLY
    C: Positive | None = None
    class_weight: ClassWeight | None = None
    random_state: Seed = None

    _title = "BR"
    _description = "fits {base} for each label"

    @property
    def _is_random(self) -> bool:
        return self.estimator is not None

    def _fit(self, features: Matrix, labels: Bools) -> None:
        self._fit_problems([Problems(features, labels.T.astype(np.intp))])

    def _scores(self, features: Matrix) -> Floats:
        labels = range(len(self.constants_))
        scores = np.column_stack([self._binary_scores(label, features) for label in labels])
        return self._with_constants_outside(scores, self.constants_)
