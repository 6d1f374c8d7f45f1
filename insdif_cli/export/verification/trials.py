"""The authors' result on each split, held against the rerun's."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import pandas as pd

from insdif_cli.analysis.analysis import ALL, CELL, Analysis
from insdif_cli.analysis.tolerance import deviation_margin, margin_of, may_tip
from insdif_cli.errors import InsdifError
from insdif_cli.experiment.methods.method import Method
from insdif_cli.experiment.storage.run import PLACE
from insdif_cli.export.section import Section
from insdif_cli.export.verification.findings import FAILED, ROUNDING, Finding
from insdif_cli.learners.registry import learner_class
from insdif_cli.metrics.definition import metric_named

# For a method whose descents stop elsewhere on another processor. Other BLAS kernels have moved
# GLOCAL's ranking metrics by 0.01, and its label sets by more.
_UNSTABLE_SETS = 0.1
_UNSTABLE_RANKING = 0.02
_RETUNED_SHARE = 0.2  # of a data set's splits, on which rounding may change what tuning chose
_LAST_BITS = 1e-9
_CLAIMS = {"worse": "beats", "better": "loses to"}  # by the rival's outcome


def rerun_and_claimed(rerun: Analysis, trials: pd.DataFrame) -> tuple[Analysis, Analysis]:
    """Return the rerun as far as the authors reported it, and the same with their results."""
    comparison = rerun.comparison
    metrics = [name for name in comparison.metrics if name in trials]
    comparison = replace(comparison, metrics=metrics).only(
        [name for name in comparison.datasets if name in {*trials.dataset}],
        [name for name in comparison.methods if name in {*trials.learner}],
    )
    ours = comparison.results.set_index(PLACE)
    theirs = trials.set_index(PLACE)
    odd = [*ours.index.symmetric_difference(theirs.index), *theirs.index[theirs.index.duplicated()]]
    if odd or rerun.reference not in comparison.methods:
        which = "{}, split {}, {}".format(*odd[0]) if odd else rerun.reference
        raise InsdifError(f"Not verified: the config and trials.csv have other trials ({which}).")
    results = ours.assign(**theirs.loc[ours.index, ["tuned", *metrics]]).reset_index()
    claimed = replace(comparison, results=results)
    return replace(rerun, comparison=comparison), replace(rerun, comparison=claimed)


def paired_cells(rerun: Analysis, claimed: Analysis) -> pd.DataFrame:
    """Return a row for each cell of one data set, with the authors' figures beside ours."""
    both = rerun.cells.merge(claimed.cells, how="outer", on=CELL, suffixes=("", "_claimed"))
    by_column = rerun.comparison.results.groupby(["dataset", "learner"])
    facts = by_column.agg(n_tested=("n_test", "sum"), is_recorded=("is_recorded", "all"))
    return both[both.dataset != ALL].join(facts, on=["dataset", "learner"])


def check_section(rerun: Section, claimed: Section) -> Iterator[Finding]:
    yield from _check_cells(rerun.whole, claimed.whole)
    yield from _check_tuning(rerun.whole, claimed.whole)
    yield from _check_tests(rerun.main.over_levels, claimed.main.over_levels)
    if rerun.ablation and claimed.ablation:
        yield from _check_tests(rerun.ablation, claimed.ablation)


def _check_cells(rerun: Analysis, claimed: Analysis) -> Iterator[Finding]:
    digits = max(rerun.digits, 3)
    for cell in paired_cells(rerun, claimed).itertuples():
        shift = abs(cell.mean - cell.mean_claimed)
        margin = margin_of(cell.mean, cell.n_tested)
        if not shift <= margin:
            what, theirs, ours = "mean", cell.mean_claimed, cell.mean
        else:
            what, theirs, ours = "deviation", cell.std_claimed, cell.std
            margin = deviation_margin(cell.std, shift, margin, int(cell.n)) + _LAST_BITS
            if cell.n == 1 or abs(theirs - ours) <= margin:
                continue
        text = f"the authors' {what} is {theirs:.{digits}f}, and the rerun's {ours:.{digits}f}"
        room = _UNSTABLE_RANKING if metric_named(cell.metric).needs_scores else _UNSTABLE_SETS
        if _is_unstable(rerun, cell) and abs(theirs - ours) <= room:
            text += f". Rounding moves this method's results, so {room} is allowed"
            yield Finding(ROUNDING, _place(cell), text)
        else:
            yield Finding(FAILED, _place(cell), text)


def _check_tuning(rerun: Analysis, claimed: Analysis) -> Iterator[Finding]:
    results = rerun.comparison.results
    differs = results.tuned.to_numpy() != claimed.comparison.results.tuned.to_numpy()
    for (dataset, learner), rows in results.assign(differs=differs).groupby(["dataset", "learner"]):
        if count := rows.differs.sum():
            kind = ROUNDING if count <= math.ceil(_RETUNED_SHARE * len(rows)) else FAILED
            text = f"tuning chose other values on {count} of {len(rows)} splits"
            yield Finding(kind, f"{dataset}, {learner}", text)


def _check_tests(rerun: Analysis, claimed: Analysis) -> Iterator[Finding]:
    both = rerun.cells.merge(claimed.cells, on=CELL, suffixes=("", "_claimed"))
    for cell in both.itertuples():
        ours, theirs = _CLAIMS.get(cell.outcome), _CLAIMS.get(cell.outcome_claimed)
        if ours == theirs:
            continue
        p_values = cell.p_value, cell.p_value_claimed
        is_tipped = not (ours and theirs) and all(may_tip(p, rerun.testing.alpha) for p in p_values)
        text = (
            f"for the authors {rerun.reference} {theirs or 'ties'} it (p = {p_values[1]:.2g}), and "
            f"in the rerun {ours or 'ties'} it (p = {p_values[0]:.2g})"
        )
        is_allowed = is_tipped or _is_unstable(rerun, cell)
        yield Finding(ROUNDING if is_allowed else FAILED, _place(cell), text)


def _is_unstable(rerun: Analysis, cell: Any) -> bool:
    """Whether the cell is of a refitted method that rounding is known to move."""
    results = rerun.comparison.results
    rows = results[(results.learner == cell.learner) & ~results.is_recorded]
    is_refitted = len(rows) if cell.dataset == ALL else (rows.dataset == cell.dataset).any()
    return bool(is_refitted) and _moves(rerun.comparison.methods[cell.learner])


def _moves(method: Method) -> bool:
    return (
        method.is_built_in and not method.is_auto and learner_class(method.use)._moves_with_rounding
    )


def _place(cell: Any) -> str:
    return f"{cell.dataset or 'across the data sets'}, {cell.learner}, {cell.metric}"
