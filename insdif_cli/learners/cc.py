from dataclasses import KW_ONLY, dataclass

import numpy as np
from sklearn.utils import check_random_state

from insdif_cli.arrays import Bools, Floats, Matrix
from insdif_cli.errors import InputError
from insdif_cli.learners._core.validation import Base, ClassWeight, Order, Positive, Seed
from insdif_cli.learners._reduction.base import Reduction, chain_problems
from insdif_cli.learners.base import Probabilistic


@dataclass(eq=False, repr=False)
class ClassifierChain(Probabilistic, Reduction):
    """A classifier chain: each label's classifier also sees those before it (Read et al. 2009).

    They are the true labels in training, and the predicted ones after. The scores are the base's
    probabilities, or its margins if it has none.

    Args:
        estimator: any scikit-learn classifier; by default L2 logistic regression.
        C: the default base's inverse penalty; by default 1.
        class_weight: balanced gives each of the default base's classes the same total weight.
        order: the labels' positions in chain order, or random; by default the file's order.
        random_state: the seed; a run passes its own.

    Attributes:
        order_: the order used, shape (labels,).
    """

    estimator: Base = None
    _: KW_ONLY
    C: Positive | None = None
    class_weight: ClassWeight | None = None
    order: Order | None = None
    random_state: Seed = None

    _title = "CC"
    _description = "is a chain, with {base} as its base learner"
    _most_labels = 5000
    _bytes_per_pair = 24

    @property
    def _is_random(self) -> bool:
        return self.estimator is not None or isinstance(self.order, str)

    def _fit(self, features: Matrix, labels: Bools) -> None:
        count = labels.shape[1]
        if isinstance(self.order, str):
            self.order_ = check_random_state(self.random_state).permutation(count)
        else:
            self.order_ = np.array(range(count) if self.order is None else self.order, np.intp)
        if sorted(self.order_) != list(range(count)):
            raise InputError(f"order must hold each of 0 to {count - 1} once.", key="order")
        self._fit_problems([chain_problems(features, labels, self.order_)])

    def _scores(self, features: Matrix) -> Floats:
        scores = self._chain_scores(0, self.order_, features)
        return self._with_constants_outside(scores, self.constants_[np.argsort(self.order_)])
