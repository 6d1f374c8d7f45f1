"""Why a linear model scores a row as it does: what each word and each column adds."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from insdif_cli.arrays import Indices, rows_of_entries, values_at
from insdif_cli.datasets.columns import Inputs
from insdif_cli.errors import InputError
from insdif_cli.model.fitted import Fitted
from insdif_cli.model.label_names import weighted_sum
from insdif_cli.model.sources import OTHER_WORDS, is_unspaced, sources_in

BIAS = "(bias)"
_BLOCK = 1 << 20  # characters that are explained at a time, once for each applied label


class Reason(NamedTuple):
    row: int
    label: str
    source: str
    contribution: float


def obstacle_to(fitted: Fitted) -> str | None:
    if not getattr(fitted.learner, "is_linear_", False) or fitted.features.words is None:
        return (
            f"{fitted.picked or fitted.method.use} is not a linear model of a text, so it cannot "
            "explain its tags. One that auto or text_ridge fits to texts can, short of many labels"
        )
    if fitted.features.widths[0] and not fitted.features.column_blocks:
        return "A model of an earlier release cannot explain its columns. Train it again"
    return None


def check_explains(fitted: Fitted) -> None:
    if obstacle := obstacle_to(fitted):
        raise InputError(f"{obstacle}.")


def reasons_for(fitted: Fitted, inputs: Inputs, chosen: Any, k: int | None) -> Iterator[Reason]:
    """Yield the k greatest for each applied label. All, with the bias, give its raw score."""
    applied = sparse.csr_matrix(chosen).sorted_indices()
    tagged = np.flatnonzero(applied.getnnz(axis=1))
    sizes = [len(inputs.texts[row]) + 1 for row in tagged] * applied.getnnz(axis=1)[tagged]
    for rows in np.split(tagged, np.flatnonzero(np.diff(sizes.cumsum() // _BLOCK)) + 1):
        if len(rows):
            yield from _reasons(fitted, inputs[rows], applied[rows], rows, k)


def _reasons(
    fitted: Fitted, inputs: Inputs, applied: sparse.csr_matrix, numbers: Indices, k: int | None
) -> Iterator[Reason]:
    """A case is a row with one of its applied labels. `numbers` are the rows' own."""
    rows, labels = rows_of_entries(applied), applied.indices
    sources = sources_in(inputs.texts, fitted.features, fitted.names)
    places = np.arange(len(sources.rows))
    of_rows = sparse.csr_matrix(
        (np.ones(len(places)), (sources.rows, places)), (len(numbers), len(places))
    )
    totals = (of_rows @ sources.counts).sorted_indices()

    # What a feature adds is shared evenly among its uses in the row.
    added = _by_feature(fitted, inputs, totals, rows, labels)
    for_each_use = added.multiply(totals.power(-1)[rows]).tocsr().sorted_indices()
    pairs = of_rows[rows]
    cases, cited = rows_of_entries(pairs), pairs.indices
    uses = sources.counts[cited]
    amounts = values_at(for_each_use, cases[rows_of_entries(uses)], uses.indices)
    sums = np.bincount(rows_of_entries(uses), uses.data * amounts, len(cited))

    names = sources.names[cited]
    found = np.flatnonzero(sums != 0 if k is None else (sums > 0) & (names != OTHER_WORDS))
    found = found[np.lexsort((-sums[found], cases[found]))]
    starts = np.searchsorted(cases[found], np.arange(len(rows) + 1)).tolist()
    for case, (row, label) in enumerate(zip(numbers[rows].tolist(), labels.tolist(), strict=True)):
        name = fitted.label_names[label]
        for at in found[starts[case] : starts[case + 1]][:k].tolist():
            yield Reason(row, name, names[at], float(sums[at]))
        if k is None:
            yield Reason(row, name, BIAS, float(fitted.learner.intercept_[label]))


def _by_feature(
    fitted: Fitted, inputs: Inputs, totals: sparse.csr_matrix, rows: Indices, labels: Indices
) -> sparse.csr_matrix:
    """Return what each of the sources' features adds to each case's score."""
    features = fitted.features.transform(inputs)
    added = fitted.learner._contributions(features[rows], labels)
    if not (names := fitted.names):
        return sparse.hstack([added, sparse.csr_matrix((len(rows), 1))], "csr")
    mentions = (totals[:, features.shape[1] : -1] > 0) @ names.shares
    by_run = sparse.csr_matrix((len(rows), len(names.places)))
    for kind, (linear, cubic) in enumerate(names.weights[:2].T):  # names, and any descriptions
        columns = labels + kind * len(fitted.label_names)
        factors = linear + cubic * values_at(mentions, rows, columns) ** 2
        by_run += sparse.diags(factors) @ names.shares.T.tocsr()[columns]
    by_cosine = np.zeros(len(rows))
    if names.weights[2:].any():
        evidence = names.evidence(sparse.csr_matrix(mentions.shape), features)
        by_cosine = weighted_sum(names.weights, evidence)[rows, labels]
    return sparse.hstack([added, by_run, sparse.csr_matrix(by_cosine[:, None])], "csr")


def strongest_words(fitted: Fitted, labels: Indices, count: int) -> dict[str, list[str]]:
    """Return the terms with the greatest weights. Only a script without spaces shows n-grams."""
    steps = fitted.features
    assert steps.words
    terms = [*steps.words.places, *(steps.characters.places if steps.characters else ())]
    is_shown = np.array([term.isalpha() and is_unspaced(term) for term in terms])
    is_shown[: len(steps.words.places)] = True
    weights = sparse.csc_matrix(fitted.learner.coef_[: len(terms)])
    found = {}
    for label in labels:
        column = weights[:, label]
        places = column.indices[np.argsort(-column.data, stable=True)[: (column.data > 0).sum()]]
        words = dict.fromkeys(terms[at] for at in places[is_shown[places]][: 2 * count])
        found[fitted.label_names[label]] = list(words)[:count]
    return found
