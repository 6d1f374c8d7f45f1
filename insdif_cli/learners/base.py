"""What the learners share: scikit-learn's contract and one way in for data."""

import math
import warnings
from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted, validate_data

from insdif_cli.arrays import (
    Bools,
    Floats,
    Labels,
    Matrix,
    canonical_csr,
    dense,
    sparse_labels,
    stored_values,
    with_values,
)
from insdif_cli.errors import InputError
from insdif_cli.learners._core.memory import Size, require_memory
from insdif_cli.learners._core.offsets import offsets_of
from insdif_cli.learners._core.validation import check_values
from insdif_cli.metrics.definition import metric_named
from insdif_cli.metrics.outputs import Scores

OofScores = Callable[[], Floats]
HOW_TO_SCALE = "Scale the features: `scale: standard` in a config, or `train --scale standard`."
_LARGE_OFFSET = 100
_TINY = 1e-3
_FEW_LABELS = 20


@dataclass(eq=False, repr=False)
class Ranker(ClassifierMixin, BaseEstimator):
    """A learner that scores every label. Subclasses are dataclasses with `_fit` and `_scores`.

    A fitted attribute ends in `_` and is an array, a CSR matrix or a number. Model files store
    these attributes by name, so renaming one changes that format.
    """

    _title: ClassVar = ""  # as papers write its name
    # What follows that name in a paper's sentence. Braces take a parameter, or its {base}.
    _description: ClassVar = ""
    _stated_params: ClassVar[tuple[str, ...]] = ()  # that a reviewer asks for, even at defaults
    _transductive: ClassVar = False  # whether an example's scores depend on the rest of its batch
    _takes: ClassVar[tuple[str, ...]] = ()  # what a Model tells `_fit` of its rows and columns
    _calibrates_by_label: ClassVar = False  # whether each label's scores need a curve of their own
    _moves_with_rounding: ClassVar = (
        False  # whether rounding alone can move many of its predictions
    )
    _caveat: ClassVar = ""  # said under every table that shows it
    _tag: ClassVar = ""  # the same in a word, for charts
    _depends_on_origin: ClassVar = False  # whether adding a constant to a feature changes the fit
    _depends_on_scale: ClassVar = False  # whether multiplying all features by a constant does
    _is_sparse: ClassVar = False  # whether it takes labels and gives scores as CSR
    # The bytes that a fit takes beside `_memory`, for each example and label, and each two labels:
    _bytes_per_cell: ClassVar = 9
    _bytes_per_pair: ClassVar = 0
    _dense_from: ClassVar = 0.02  # the share of non-zeros at which dense products are quicker

    @property
    def _departures(self) -> list[str]:
        """A paper's sentences on where it differs from its authors' program."""
        return []

    @property
    def _diagnostics(self) -> dict[str, float]:
        """Numbers about the fit, which each trial records."""
        return {}

    @property
    def _is_random(self) -> bool:
        """Whether another seed may give another fit."""
        return hasattr(self, "random_state")

    @property
    def _n_labels(self) -> int:
        return len(self.twins_)

    @property
    def _most_labels(self) -> float:
        """Past this it warns, if its work grows with the square of their number or faster."""
        return math.inf

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from examples.

        Args:
            X: dense or sparse features with no missing value, shape (examples, features).
            y: labels as booleans, 0/1 or -1/+1, shape (examples, labels).
        """
        self._fit_for_oof_scores(X, y)
        return self

    def _fit_for_oof_scores(self, X: Any, y: Any, **fit_params: Any) -> OofScores | None:
        """Fit, and return any way to the training rows' out-of-fold scores that needs no refit."""
        given = {field.name: getattr(self, field.name) for field in fields(self)}
        check_values(type(self).__name__, self, given)
        features = self._features(X, reset=True)
        if y is None:
            raise InputError("fit requires y to be passed, but the target y is None.")
        labels = sparse_labels(y)
        if labels.shape[0] != features.shape[0]:
            raise InputError(f"X has {features.shape[0]} examples, but y has {labels.shape[0]}.")
        self._check_cost(size_of(features, labels))
        if not any(fit_params.get("widths", ())):  # a table beside a text is treated apart
            self._warn_if_unscaled(features)
        self.classes_ = classes_for(labels.shape[1])
        dtype = (y if sparse.issparse(y) else np.asarray(y)).dtype
        self.off_and_on_ = np.array([0, 1], dtype if dtype.kind in "biuf" else int)
        if not self._is_sparse:
            labels = labels.toarray()
            first: dict[bytes, int] = {}
            self.twins_ = np.array(
                [first.setdefault(c.tobytes(), i) for i, c in enumerate(labels.T)]
            )
        return self._fit(features, labels, **fit_params)

    def decision_function(self, X: Any) -> Floats:
        """Return the scores, shape (examples, labels). A higher score means a likelier label.

        Args:
            X: features, shape (examples, features).
        """
        check_is_fitted(self)
        features = self._features(X, reset=False)
        if self._is_sparse:
            return self._scores(features)
        what = f"Scoring {features.shape[0]:,} examples for {self._n_labels:,} labels"
        require_memory(16 * features.shape[0] * self._n_labels, what, "Score fewer at a time.")
        # Labels that were identical in training tie exactly; rounding must not order them.
        return self._scores(features)[:, self.twins_]

    def score(self, X: Any, y: Any) -> float:
        """Return the average precision, which is what `GridSearchCV` then maximises by default.
        For sparse scores, which do not rank every label, it is nDCG at 5.

        Args:
            X: features, shape (examples, features).
            y: the true labels, shape (examples, labels).
        """
        return usual_score(y, self.decision_function(X))

    def _check_cost(self, size: Size) -> None:
        """Where the labels are not the cause, the learner's own check says what to change."""
        name = type(self).__name__
        needed = self._total_memory(size)
        if needed > 2 * self._total_memory(size._replace(n_labels=_FEW_LABELS)):
            what = f"{name} on {size.n_train:,} examples with {size.n_labels:,} labels"
            require_memory(needed, what, "Use fewer labels.")
        if size.n_labels > self._most_labels:
            warnings.warn(
                f"{name}'s work grows with the square of the labels, so with {size.n_labels:,} it "
                "may take very long. That of local_ridge does not depend on them.",
                stacklevel=4,
            )

    def _warn_if_unscaled(self, features: Matrix) -> None:
        """On such features a learner can fall to chance, with no other sign of trouble."""
        if self._depends_on_origin and np.abs(offsets_of(features)).max() > _LARGE_OFFSET:
            problem = "A feature lies far from zero beside its spread, as a timestamp does"
        elif self._depends_on_scale and 0 < abs(features).max() < _TINY:
            problem = f"Every feature is below {_TINY:g}"
        else:
            return
        name = type(self).__name__
        warnings.warn(f"{problem}, so {name} may learn little. {HOW_TO_SCALE}", stacklevel=4)

    def _fit(self, features: Matrix, labels: Bools) -> OofScores | None:
        raise NotImplementedError

    def _scores(self, features: Matrix) -> Floats:
        raise NotImplementedError

    def _memory(self, size: Size) -> float:
        """Return the bytes that a fit takes beyond a few copies of its data, if many."""
        return 0

    def _total_memory(self, size: Size) -> float:
        for_a_label = self._bytes_per_cell * size.n_train + self._bytes_per_pair * size.n_labels
        return self._memory(size) + for_a_label * size.n_labels

    def _features(self, X: Any, reset: bool) -> Matrix:
        # For a single text, scikit-learn's checks would take a seventh of the time.
        is_ready = isinstance(X, sparse.csr_matrix) and X.dtype == float and X.shape[0] == 1
        if (
            is_ready
            and not reset
            and X.shape[1] == self.n_features_in_
            and np.isfinite(X.data).all()
        ):
            return self._form(X)
        checked = validate_data(self, X, reset=reset, accept_sparse="csr", dtype=np.float64)
        return self._form(checked)

    def _form(self, features: Matrix) -> Matrix:
        is_small = features.shape[0] * features.shape[1] <= 1 << 22  # or it cannot afford the space
        return choose_storage(features, self._dense_from if is_small else 0.2)

    def __sklearn_tags__(self) -> Any:
        return multi_label_tags(super().__sklearn_tags__())


def size_of(features: Matrix, labels: Labels) -> Size:
    nonzeros = features.nnz if sparse.issparse(features) else np.count_nonzero(features)
    return Size(features.shape[0], 0, features.shape[1], labels.shape[1], int(nonzeros))


def classes_for(n_labels: int) -> NDArray[Any]:
    """scikit-learn takes a single label for a binary problem, whose last class is the positive."""
    return np.arange(max(n_labels, 2))


def usual_score(labels: Any, scores: Matrix, observed: Bools | None = None) -> float:
    name = "ndcg_at_5" if sparse.issparse(scores) else "average_precision"
    return float(metric_named(name).compute(Scores(labels, scores, observed)))


def multi_label_tags(tags: Any) -> Any:
    tags.input_tags.sparse = True
    tags.target_tags.single_output = False
    tags.target_tags.multi_output = True
    tags.classifier_tags.multi_class = False
    tags.classifier_tags.multi_label = True
    return tags


class Classifier(Ranker):
    """A learner that also chooses a set of labels from its scores."""

    def predict(self, X: Any) -> NDArray[Any]:
        """Return the chosen labels as 0/1 in the type that `fit` was given, shape (examples,
        labels).

        Args:
            X: features, shape (examples, features).
        """
        chosen = self._label_sets(self.decision_function(X))
        return with_values(chosen, self.off_and_on_[stored_values(chosen).astype(np.intp)])

    def _label_sets(self, scores: Floats) -> Bools:
        return scores > 0


class Iterative:
    """For a learner whose fit records its objective after each iteration."""

    objective_curve_: Floats

    @property
    def n_iter_(self) -> int:
        """The number of iterations that the fit took."""
        return len(self.objective_curve_)

    @property
    def history_(self) -> dict[str, list[float]]:
        """The curves that a trial stores, and that a report draws."""
        return {"objective": self.objective_curve_.tolist()}


def _has_probabilities(model: Any) -> bool:
    base = getattr(model, "estimator", None)
    return base is None or hasattr(base, "predict_proba")


class Probabilistic:
    """For a learner whose scores estimate probabilities, unless its base gives none."""

    @available_if(_has_probabilities)
    def predict_proba(self: Any, X: Any) -> Floats:
        """Return the probability of each label, shape (examples, labels).

        As in scikit-learn, a single label gets two columns: off and on.

        Args:
            X: features, shape (examples, features).
        """
        return to_probability(self.decision_function(X))


def to_probability(scores: Floats) -> Floats:
    """As in scikit-learn, it is never 0 or 1, and a single label gets two columns: off and on."""
    if sparse.issparse(scores):  # an absent label's is 0
        return scores
    clipped = np.clip(scores, 1e-15, 1 - 1e-15)
    return clipped if clipped.shape[1] > 1 else np.hstack([1 - clipped, clipped])


def with_constants_outside(scores: Floats, is_constant: Bools, is_on: Bools) -> Floats:
    """Margins have no bounds, so a label with one class in training is put beyond the others."""
    beyond = np.abs(scores).max(axis=1, keepdims=True) + 1
    scores[:, is_constant] = np.where(is_on[is_constant], beyond, -beyond)
    return scores


def scores_and_predictions(model: Ranker, features: Matrix) -> tuple[Floats, Bools | None]:
    """Return both outputs, from one pass over the features."""
    scores = model.decision_function(features)
    return scores, model._label_sets(scores) if isinstance(model, Classifier) else None


def signed(labels: Bools) -> Floats:
    return np.where(labels, 1.0, -1.0)


def choose_storage(features: Matrix, share: float = 0.25) -> Matrix:
    """Return dense or CSR by the share of non-zeros, so that the input's form changes no digit."""
    if sparse.issparse(features):
        features = canonical_csr(features)
    nonzeros = features.nnz if sparse.issparse(features) else np.count_nonzero(features != 0)
    if nonzeros >= share * features.shape[0] * features.shape[1]:
        return np.ascontiguousarray(dense(features))
    return sparse.csr_matrix(features)
