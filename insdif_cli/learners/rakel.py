import math
from copy import copy
from dataclasses import KW_ONLY, dataclass

import numpy as np
from scipy.special import softmax
from sklearn.utils import check_random_state

from insdif_cli.arrays import Bools, Floats, Indices, Matrix
from insdif_cli.errors import InputError
from insdif_cli.learners._core.memory import Size
from insdif_cli.learners._core.validation import Base, ClassWeight, Count, Positive, Seed
from insdif_cli.learners._reduction.base import Problems, Reduction
from insdif_cli.learners._reduction.voting import SOFT_VOTING, Voting, squashed, votes_then_margins


@dataclass(eq=False, repr=False)
class RAkEL(Reduction):
    """RAkEL: classifiers of the label sets of random groups (Tsoumakas & Vlahavas 2007).

    A label's score is its mean probability in the groups that hold it, and labels that reach 1/2
    are predicted. With a base that has only margins, the score is the share of those groups' votes,
    and the margins break its ties. Every label is in a group.

    Args:
        estimator: any multi-class scikit-learn classifier; by default L2 logistic regression.
        C: the default base's inverse penalty; by default 1.
        class_weight: balanced gives each of the default base's classes the same total weight.
        k: the labels in a group.
        n_groups: the number of groups; by default twice the number of labels.
        voting: hard scores a label by its share of the votes alone, as the paper does.
        random_state: the seed; a run passes its own.

    Attributes:
        groups_: each group's labels, shape (groups, k).
    """

    estimator: Base = None
    _: KW_ONLY
    C: Positive | None = None
    class_weight: ClassWeight | None = None
    k: Count = 3
    n_groups: Count | None = None
    voting: Voting = "soft"
    random_state: Seed = None

    _title = "RAkEL"
    _description = "learns random sets of {k} labels, with {base} as its base learner"
    _bytes_per_cell = 48

    @property
    def _departures(self) -> list[str]:
        return [] if self.voting == "hard" else [SOFT_VOTING]

    def _fit(self, features: Matrix, labels: Bools) -> None:
        self.groups_ = self._groups(labels.shape[1])
        found = [np.unique(labels[:, group], axis=0, return_inverse=True) for group in self.groups_]
        self.sets_ = np.vstack([sets for sets, _ in found])
        self.first_sets_ = np.cumsum([0, *(len(sets) for sets, _ in found)])
        self._fit_problems([Problems(features, np.array([classes for _, classes in found]))])

    def _groups(self, n_labels: int) -> Indices:
        rng = check_random_state(self.random_state)
        k = min(self.k, n_labels)
        count = min(self.n_groups or 2 * n_labels, math.comb(n_labels, k))
        least = -(-n_labels // k)
        if count < least:
            problem = f"n_groups must be at least {least} for groups of {k} to cover every label."
            raise InputError(problem, key="n_groups")
        covering = np.resize(rng.permutation(n_labels), (least, k))
        groups = dict.fromkeys(tuple(sorted(group)) for group in covering)
        while len(groups) < count:
            groups[tuple(sorted(rng.choice(n_labels, k, replace=False)))] = None
        return np.array(list(groups), np.intp)

    def _scores(self, features: Matrix) -> Floats:
        votes, totals = np.zeros((2, features.shape[0], self._n_labels))
        has_probabilities = self.estimator is None or hasattr(self.estimator, "predict_proba")
        by_probability = self.voting == "soft" and has_probabilities
        by_margin = self.voting == "soft" and self._has_margins
        for at, group in enumerate(self.groups_):
            sets = self.sets_[self.first_sets_[at] : self.first_sets_[at + 1]]
            if len(sets) == 1:
                votes[:, group] += sets
                totals[:, group] += sets
            elif by_probability:
                totals[:, group] += self._set_probabilities(at, features) @ sets
            else:
                votes[:, group] += sets[self._likeliest_set(at, features)]
                if by_margin:
                    totals[:, group] += squashed(self._label_margins(at, features, sets))
        members = np.bincount(self.groups_.ravel())
        if by_probability:
            return (totals / members).round(15)  # a label that is in every set gets exactly 1
        return votes_then_margins(votes, totals, members) if by_margin else votes / members

    def _set_probabilities(self, group: int, features: Matrix) -> Floats:
        """Return the probability of each of the group's label sets, examples x sets."""
        if self.estimator is not None:
            return np.asarray(self.estimators_[group].predict_proba(features))
        weights = self.coef_[self.starts_[group] : self.starts_[group + 1]]
        return softmax(_by_class(features @ weights[:, :-1].T + weights[:, -1]), axis=1)

    def _likeliest_set(self, group: int, features: Matrix) -> Indices:
        if self.estimator is None:
            return self._set_probabilities(group, features).argmax(axis=1)
        return np.ravel(self.estimators_[group].predict(features)).astype(np.intp)

    def _label_margins(self, group: int, features: Matrix, sets: Bools) -> Floats:
        """Return how far the best set with each label is ahead of the best set without it."""
        model = self.estimators_[group]
        if getattr(model, "decision_function_shape", None) == "ovo":  # one for each pair of sets
            model = copy(model).set_params(decision_function_shape="ovr")
        margins = _by_class(model.decision_function(features))[:, :, None]
        with_label = np.where(sets, margins, -np.inf).max(axis=1)
        without_label = np.where(sets, -np.inf, margins).max(axis=1)
        return with_label - without_label

    def _label_sets(self, scores: Floats) -> Bools:
        return scores >= 0.5

    def _memory(self, size: Size) -> float:
        return 5 * (self.n_groups or 2 * size.n_labels) / size.n_labels * super()._memory(size)


def _by_class(margins: Floats) -> Floats:
    """Give each class a column. Of two classes, a classifier has only the second one's margin."""
    margins = np.reshape(margins, (len(margins), -1))
    return margins if margins.shape[1] > 1 else np.hstack([np.zeros_like(margins), margins])
