import warnings
from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import Any, Self

import numpy as np
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_random_state

from insdif_cli.arrays import Bools, Floats, Matrix, as_labels
from insdif_cli.errors import InputError
from insdif_cli.learners._core.memory import Size
from insdif_cli.learners._core.validation import Count, NotNegative, Positive, Seed
from insdif_cli.learners._glocal.descent import descend
from insdif_cli.learners._glocal.problem import Problem, Start, Weights
from insdif_cli.learners.base import Classifier, Iterative, signed

_WARM_UP_TOLERANCE = 1e-3
_MAIN_TOLERANCE = 1e-6


@dataclass(eq=False, repr=False)
class GLOCAL(Iterative, Classifier):
    """GLOCAL: a low-rank linear model with global and local label correlations (Zhu et al. 2018).

    It can learn from labels of which some are missing. There is no bias, so the features should not
    be centred. Its descents magnify rounding, so scores differ a little between machines.

    Args:
        ridge: the L2 penalty, which the paper calls lambda2.
        fit_weight: the weight of the fit from features to latent labels, or lambda.
        global_weight: the weight of the global correlations, or lambda3.
        local_weight: the weight of the local correlations, or lambda4.
        n_components: the latent labels, k.
        n_factors: the rank of each group's label Laplacian.
        n_groups: the clusters of examples that have correlations of their own, g.
        max_iter: the most rounds of the warm-up, and of the main phase.
        max_steps: the most steps of each descent within a round.
        random_state: the seed; a run passes its own.

    Attributes:
        coef_: the weights, shape (features, labels).
    """

    ridge: NotNegative = 0.125
    _: KW_ONLY
    fit_weight: Positive = 1.0
    global_weight: NotNegative = 1e-3
    local_weight: NotNegative = 1e-5
    n_components: Count = 20
    n_factors: Count = 20
    n_groups: Count = 3
    max_iter: Count = 15
    max_steps: Count = 60
    random_state: Seed = None

    _title = "GLOCAL"
    _moves_with_rounding = True
    _description = (
        "is a low-rank linear model with label correlations, stopped after at most {max_iter} "
        "rounds of each phase"
    )
    _stated_params = ("ridge", "n_components", "n_groups")
    _most_labels = 5000
    _depends_on_origin = True
    _depends_on_scale = True
    _dense_from = 0.2
    _bytes_per_cell = 32
    _bytes_per_pair = 40

    def fit(self, X: Any, y: Any, observed: Any = None) -> Self:
        """Learn from examples.

        Args:
            X: dense or sparse features with no missing value, shape (examples, features).
            y: labels as booleans, 0/1 or -1/+1, shape (examples, labels).
            observed: which of those labels are known, shape (examples, labels). By default all.
        """
        self._fit_for_oof_scores(X, y, observed=observed)
        return self

    @property
    def _departures(self) -> list[str]:
        return ["Its authors' program only ranks, and we predict the labels that score above 0."]

    def _fit(self, features: Matrix, labels: Bools, observed: Any = None) -> None:
        mask = np.ones_like(labels) if observed is None else as_labels(observed, "observed")
        if mask.shape != labels.shape:
            raise InputError(f"observed has shape {mask.shape}, but y has {labels.shape}.")
        weights = Weights(self.fit_weight, self.ridge, self.global_weight, self.local_weight)
        start = self._start(features, labels.shape[1])
        problem = Problem(features, signed(labels), mask, weights, start)
        warm_up = self._run_phase(problem, is_main=False)
        self.objective_curve_ = np.array(warm_up + self._run_phase(problem, is_main=True))
        self.coef_ = problem.W @ problem.U.T

    def _start(self, features: Matrix, n_labels: int) -> Start:
        rng = check_random_state(self.random_state)
        count = min(self.n_groups, features.shape[0])
        with warnings.catch_warnings():  # with duplicate rows a group is empty, which is harmless
            warnings.filterwarnings("ignore", "Number of distinct clusters", ConvergenceWarning)
            groups = KMeans(count, n_init=1, random_state=rng).fit_predict(features)
        return Start(
            groups,
            U=rng.random_sample((n_labels, self.n_components)),
            V=rng.random_sample((len(groups), self.n_components)),
            Z=list(rng.random_sample((count, n_labels, self.n_factors))),
        )

    def _run_phase(self, problem: Problem, is_main: bool) -> list[float]:
        """Return the objective after each round. The warm-up leaves out the label correlations."""
        descended = partial(descend, max_steps=self.max_steps)
        tolerance = _MAIN_TOLERANCE if is_main else _WARM_UP_TOLERANCE
        losses: list[float] = []
        objectives = []
        for _ in range(self.max_iter):
            if is_main:
                problem.Z = list(map(descended, problem.in_each_Z()))
                problem.V = descended(problem.in_V())
                problem.U = descended(problem.in_U(with_correlations=True))
            else:
                problem.U = descended(problem.in_U(with_correlations=False))
                problem.V = descended(problem.in_V())
            problem.W = descended(problem.in_W(with_correlations=is_main))
            loss = problem.loss()
            losses.append(loss)
            objectives.append(loss + problem.penalty(with_correlations=is_main))
            if len(losses) >= 5 and all(abs(loss - old) < tolerance for old in losses[-5:-2]):
                break
        return objectives

    def _scores(self, features: Matrix) -> Floats:
        return features @ self.coef_

    def _memory(self, size: Size) -> float:
        return 8 * (10 + 2 * self.n_groups) * self.n_components * (size.n_features + size.n_train)
