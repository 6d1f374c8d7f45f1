import math
from dataclasses import KW_ONLY, dataclass

import numpy as np
from sklearn.utils import check_random_state

from insdif_cli.arrays import Bools, Floats, Indices, Matrix
from insdif_cli.errors import InputError
from insdif_cli.learners._core.costs import Cost, Size
from insdif_cli.learners._core.parameters import Base, Count, Seed
from insdif_cli.learners._reduction.base import Problems, Reduction


@dataclass(eq=False, repr=False)
class RAkEL(Reduction):
    """RAkEL: classifiers of the label sets of random groups (Tsoumakas & Vlahavas 2007).

    A label's score is its share of the votes of the groups that hold it, and those above 1/2 are
    predicted. Every label is in a group.

    Args:
        estimator: any multi-class scikit-learn classifier; by default L2 logistic regression.
        k: the labels in a group.
        n_groups: the number of groups; by default twice the number of labels.
        random_state: the seed; a run passes its own.

    Attributes:
        groups_: each group's labels, shape (groups, k).
    """

    estimator: Base = None
    _: KW_ONLY
    k: Count = 3
    n_groups: Count | None = None
    random_state: Seed = None

    def _fit(self, features: Matrix, labels: Bools) -> None:
        self.groups_ = self._groups(labels.shape[1])
        found = [_label_sets_of(labels[:, group]) for group in self.groups_]
        self.sets_ = np.vstack([sets for sets, _ in found])
        self.first_sets_ = np.cumsum([0, *(len(sets) for sets, _ in found)])
        self._fit_problems([Problems(features, np.array([classes for _, classes in found]))])

    def _groups(self, n_labels: int) -> Indices:
        rng, k = check_random_state(self.random_state), min(self.k, n_labels)
        count, least = min(self.n_groups or 2 * n_labels, math.comb(n_labels, k)), -(-n_labels // k)
        if count < least:
            problem = f"n_groups must be at least {least} for groups of {k} to cover every label."
            raise InputError(problem, key="n_groups")
        covering = np.resize(rng.permutation(n_labels), (least, k))
        groups = dict.fromkeys(tuple(sorted(group)) for group in covering)
        while len(groups) < count:
            groups[tuple(sorted(rng.choice(n_labels, k, replace=False)))] = None
        return np.array(list(groups), np.intp)

    def _scores(self, features: Matrix) -> Floats:
        votes = np.zeros((features.shape[0], len(self.classes_)))
        for at, group in enumerate(self.groups_):
            votes[:, group] += self.sets_[self.first_sets_[at] + self._classes(at, features)]
        return votes / np.bincount(self.groups_.ravel())

    def _label_sets(self, scores: Floats) -> Bools:
        return scores > 0.5

    def _cost(self, size: Size) -> Cost:
        return self._cost_of(5 * (self.n_groups or 2 * size.n_labels), size)


def _label_sets_of(labels: Bools) -> tuple[Bools, Indices]:
    """The distinct rows, and which of them each example has. Several times faster than `axis=0`."""
    packed = np.ascontiguousarray(np.packbits(labels, axis=1))
    keys = packed.view("u1" if packed.shape[1] == 1 else f"V{packed.shape[1]}").ravel()
    _, first, classes = np.unique(keys, return_index=True, return_inverse=True)
    return labels[first], classes
