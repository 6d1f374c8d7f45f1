"""How a model differs from the one that it would replace, on the same rows."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from scipy import sparse, special

from insdif_cli.arrays import Bools, Floats, Indices
from insdif_cli.files import any_strings
from insdif_cli.metrics.outputs import Sets
from insdif_cli.model.evaluation import Evaluation

NO_LONGER_APPLIED = "no longer applied"
NEW = "new"
WORSE = "worse"
BETTER = "better"
_LEVEL = 0.05
_DRAWS = 2000
_LEAST_DIFFERING = 6  # sets of rows. Fewer could all favour one model by chance, at that level.


class Side(NamedTuple):
    """One of the two models. Both have the same labels, in the same order."""

    evaluation: Evaluation
    sets: Sets
    can_apply: Bools


@dataclass(frozen=True, eq=False, repr=False)
class Difference:
    """A model against an older one, on the rows that neither was trained on.

    Attributes:
        micro_f1: the change in micro F1, which is the new model's less the old one's.
        micro_f1_interval: the ends of a 95% interval around that change, from a paired bootstrap.
        is_worse: whether that interval lies below zero.
        per_label: a frame of label, support, old_f1, new_f1 and change. It has the labels whose
            change is "no longer applied", "new", or clearly "worse" or "better".
        old: the `Evaluation` of the older model on the same rows.
    """

    micro_f1: float
    micro_f1_interval: list[float]
    per_label: pd.DataFrame
    old: Evaluation
    n_units: int  # the sets of rows that the bootstrap drew

    @classmethod
    def of(cls, new: Side, old: Side, label_names: list[str], units: Indices) -> Self:
        """`units` numbers the sets of rows that are not independent of each other, from 0."""
        summing = sparse.csr_matrix((np.ones(len(units)), (units, np.arange(len(units)))))
        terms = [(summing @ each).tocsc() for side in (new, old) for each in _terms_of(side.sets)]
        change, margin = _paired(np.hstack([each.sum(axis=1).A for each in terms]), _LEVEL)
        interval = [max(change - margin, -1), min(change + margin, 1)]
        per_label = _per_label(new, old, label_names, terms)
        return cls(change, interval, per_label, old.evaluation, summing.shape[0])

    @property
    def is_worse(self) -> bool:
        return self.micro_f1_interval[1] < 0

    def __repr__(self) -> str:
        low, high = self.micro_f1_interval
        return f"<Difference in micro F1: {self.micro_f1:+.3f} ({low:+.3f} to {high:+.3f})>"


def _terms_of(sets: Sets) -> list[sparse.csr_matrix]:
    """Return what each cell adds to F1's numerator, and to its denominator."""
    truth, chosen = sets.truth.astype(float), sets.chosen.astype(float)
    return [2 * truth.multiply(chosen), truth + chosen]


def _paired(terms: Floats, level: float) -> tuple[float, float]:
    """Return the change in F1, and its margin. `terms` is units x the two models' two terms."""
    count = len(terms)
    kinds, sizes = np.unique(terms, axis=0, return_counts=True)
    # As in Agresti and Coull's interval, half a made-up unit in favour of each model keeps a few
    # differences, or none, from giving certainty.
    kinds = np.vstack([kinds, [[2, 2, 0, 1], [0, 1, 2, 2]]])
    chances = np.append(sizes, [0.5, 0.5]) / (count + 1)
    # Drawing how often each kind of unit comes up is the same as drawing the units, and quicker.
    drawn = np.random.default_rng(0).multinomial(count, chances, _DRAWS) @ kinds
    # Student's t, since with few groups a bootstrap's own percentiles are too narrow.
    error = _change(drawn).std() * np.sqrt(count / (count - 1))
    margin = special.stdtrit(count - 1, 1 - level / 2) * error
    return float(_change(terms.sum(axis=0))), float(margin)


def _change(sums: Floats) -> Floats:
    f1 = sums[..., ::2] / np.maximum(sums[..., 1::2], 1)
    return f1[..., 0] - f1[..., 1]


@any_strings()
def _per_label(
    new: Side, old: Side, label_names: list[str], terms: list[sparse.csc_matrix]
) -> pd.DataFrame:
    changes = np.full(len(label_names), "", object)
    changes[old.can_apply & ~new.can_apply] = NO_LONGER_APPLIED
    changes[new.can_apply & ~old.can_apply] = NEW
    n_differing = ((terms[0] != terms[2]) + (terms[1] != terms[3])).getnnz(axis=0)
    tested = np.flatnonzero((changes == "") & (n_differing >= _LEAST_DIFFERING))
    for label in tested:
        of_label = np.hstack([each[:, [label]].toarray() for each in terms])
        change, margin = _paired(of_label, _LEVEL / len(tested))  # Bonferroni's adjustment
        if abs(change) > margin:
            changes[label] = BETTER if change > 0 else WORSE
    sums = [np.ravel(each.sum(axis=0)) for each in terms]
    columns = {
        "label": label_names,
        "support": new.sets.by_label[1],
        "old_f1": sums[2] / np.where(sums[3] > 0, sums[3], np.nan),
        "new_f1": sums[0] / np.where(sums[1] > 0, sums[1], np.nan),
        "change": changes,
    }
    changed = pd.DataFrame(columns)[changes != ""]
    return changed.sort_values("support", ascending=False, kind="stable", ignore_index=True)
