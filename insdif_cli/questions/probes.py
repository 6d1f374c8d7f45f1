"""Whether a doubt matters: `auto`'s estimate with the table read in either way."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np
import scipy  # loads scipy.stats on first use

from insdif_cli.arrays import Bools, Floats, Indices, dense
from insdif_cli.datasets.columns import Inputs
from insdif_cli.datasets.dataset import Dataset, Examples
from insdif_cli.errors import InputError
from insdif_cli.model import evaluation, fitting
from insdif_cli.model.held_out import PROBE_ROWS, probe_rows
from insdif_cli.model.settings import AUTO, MethodSettings
from insdif_cli.questions.doubts import Doubt

_MATTERS = 0.05  # of micro F1
_AUTO = MethodSettings(use=AUTO)


class Estimate(NamedTuple):
    micro_f1: float
    half_width: float

    def is_above(self, other: "Estimate") -> bool:
        margin = max(_MATTERS, math.hypot(self.half_width, other.half_width))
        return self.micro_f1 - other.micro_f1 > margin


class Finding(NamedTuple):
    doubt: Doubt
    as_it_is: float
    otherwise: float
    n_rows: int
    is_after_others: bool  # whether both figures are with the other doubts settled


def that_matter(doubts: list[Doubt], data: Dataset) -> Iterator[Finding]:
    """One leak can stand in for another, so each is also tried with the others closed."""
    known = (data.groups, *(doubt.groups for doubt in doubts))
    rows = probe_rows(data.n_examples, next((each for each in known if each is not None), None))

    @cache
    def estimate(settled: frozenset[int]) -> Estimate | None:
        return _estimate(_read_otherwise(data, [doubts[at] for at in sorted(settled)], rows), data)

    every = frozenset(range(len(doubts)))
    for at, doubt in enumerate(doubts):
        for settled in (frozenset[int](), every - {at}):
            before, after = estimate(settled), estimate(settled | {at})
            if before and after and before.is_above(after):
                yield Finding(doubt, before.micro_f1, after.micro_f1, len(rows), bool(settled))
                break


def auc_of_tagged(data: Dataset, is_blank: Bools) -> tuple[float, float] | None:
    """Return how well a row's best held-out score tells whether it is tagged, with its error."""
    # Each kind is sampled apart, since a hundred tagged rows may stand among thousands.
    shuffled = np.random.default_rng(0).permutation(data.n_examples)
    kinds = shuffled[is_blank[shuffled]], shuffled[~is_blank[shuffled]]
    rows = np.sort(np.concatenate([each[: PROBE_ROWS // 2] for each in kinds]))
    try:
        held = fitting.held_out_by_folds(_AUTO, data.examples[rows])
    except InputError:  # too few rows or words to learn from, as the fit itself will say
        return None
    best = dense(held.scored.scores.max(axis=1)).ravel()
    blank, tagged = best[is_blank[rows][held.rows]], best[~is_blank[rows][held.rows]]
    if min(len(blank), len(tagged)) < 2:
        return None
    # DeLong's variance, from the share of the other kind that each row outranks.
    of_tagged, of_blank = _shares_below(tagged, blank), _shares_below(blank, tagged)
    variance = of_tagged.var(ddof=1) / len(tagged) + of_blank.var(ddof=1) / len(blank)
    return float(of_tagged.mean()), math.sqrt(variance)


def _shares_below(scores: Floats, others: Floats) -> Floats:
    among_all = scipy.stats.rankdata(np.append(scores, others))[: len(scores)]
    return (among_all - scipy.stats.rankdata(scores)) / len(others)


def _read_otherwise(data: Dataset, doubts: list[Doubt], rows: Indices) -> Examples:
    examples = data.examples
    for doubt in doubts:
        if doubt.groups is not None:
            examples = replace(examples, groups=doubt.groups)
        if doubt.times is not None:
            examples = replace(examples, times=doubt.times)
    examples = examples[rows]
    left_out = {at for doubt in doubts for at in doubt.left_out}
    kept = [at for at in range(data.values.shape[1]) if at not in left_out]
    columns = data.schema.columns and tuple(data.schema.columns[at] for at in kept)
    inputs = Inputs(examples.inputs.values[:, kept], columns, examples.inputs.texts)
    return replace(examples, inputs=inputs)


def _estimate(examples: Examples, data: Dataset) -> Estimate | None:
    """Return None where there is none, and so no figure that could flatter."""
    labels = examples.labels
    if examples.inputs.texts is None and not examples.inputs.values.shape[1]:
        parts = [(labels, examples.observed, examples.frequencies)]
        return Estimate(evaluation.baseline_of(parts, ["micro_f1"], False)["micro_f1"] or 0, 0)
    try:
        found = fitting.fit(_AUTO, examples, 0, label_names=data.label_names).estimate
    except InputError:  # too few rows, words or groups, as the fit itself will say
        return None
    if not (found and found.micro_f1_interval):
        return None
    low, high = found.micro_f1_interval
    return Estimate(found.metrics["micro_f1"] or 0, (high - low) / 2)
