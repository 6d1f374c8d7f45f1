"""What a reader needs beside the tables: a summary of them, and the caveats."""

import json
from collections import Counter
from collections.abc import Iterator

import pandas as pd

from insdif_cli.analysis.analysis import ALL, Analysis
from insdif_cli.analysis.comparison import Comparison
from insdif_cli.analysis.significance import TOO_FEW
from insdif_cli.datasets.catalog.entries import CATALOG
from insdif_cli.datasets.unknown import as_percentage
from insdif_cli.errors import counted, listing
from insdif_cli.experiment.origin import changed_files
from insdif_cli.experiment.storage.manifest import warnings_about
from insdif_cli.experiment.studies.change import STUDIES
from insdif_cli.metrics.definition import Edge, metric_named

_LARGE_SHARE = 0.05  # of the test rows


def summary(analysis: Analysis) -> Iterator[str]:
    comparison = analysis.comparison
    analysis = analysis.over_levels
    cells = analysis.cells
    levels = f" at {counted(len(comparison.levels), 'level')}" if comparison.study else ""
    yield (
        f"{counted(len(comparison.methods), 'method')} on {'up to ' if comparison.partial else ''}"
        f"{counted(len(comparison.plain_datasets), 'data set')}{levels}, in "
        f"{counted(len(comparison.results), 'trial')}."
    )
    if analysis.whole == ALL:
        rankings = analysis.rankings.items()
        if level := [metric_named(metric).title for metric, each in rankings if not each.rejects]:
            yield f"Friedman's test finds no difference among the methods in: {listing(level, 30)}."
        ranks = {metric: pd.Series(each.ranks) for metric, each in rankings if each.rejects}
        best = [
            (name, m)
            for m, column in ranks.items()
            for name in column.index[column == column.min()]
        ]
    else:
        best = list(zip(cells[cells.best].learner, cells[cells.best].metric, strict=True))
    leaders = Counter(name for name, _ in best).most_common()
    leads = [
        f"{n} ({listing(metric_named(m).title for o, m in best if o == n)})" for n, _ in leaders
    ]
    if leads:
        yield f"Best {'average rank' if analysis.whole == ALL else 'mean'}: {'; '.join(leads)}."
    yield from _tallies(analysis.against_baselines)


def _tallies(analysis: Analysis) -> Iterator[str]:
    cells = analysis.cells[analysis.cells.dataset != ALL]
    rivals = cells.learner.where(cells.learner.isin(analysis.counted_apart), "")
    for rival, outcomes in cells.outcome.groupby(rivals):
        wins, losses = ((outcomes == each).sum() for each in ("worse", "better"))
        if tested := outcomes.isin(["better", "level", "worse"]).sum():
            tests = counted(tested, "paired test")
            opening = f"Counted apart: in {tests}" if rival else f"In {tests}"
            yield (
                f"{opening}, {analysis.reference} is significantly better than "
                f"{rival or 'its rival'} in {wins} and worse in {losses}."
            )


def warnings(comparison: Comparison) -> list[str]:
    """Return what may make the whole comparison mislead."""
    of_datasets = (f"Warning: {text}" for text in warnings_about(comparison.datasets))
    return [*of_datasets, *of_stale_runs(comparison)]


def of_stale_runs(comparison: Comparison) -> Iterator[str]:
    for run in comparison.runs:
        if changed := list(changed_files(run)):
            yield (
                f"Warning: the run {run.manifest.config.name} is older than {listing(changed)}, "
                "which changed after it. These results may be stale: run its config again."
            )


def caveats(analysis: Analysis) -> Iterator[str]:
    comparison = analysis.comparison
    yield from of_methods(comparison)
    if study := STUDIES.get(comparison.study or ""):
        yield f"{comparison.study}: {study.DESCRIPTION} Test examples are not changed."
    if analysis.unranked and analysis.is_across_datasets:
        names = listing(analysis.unranked, 30)
        yield f"Not ranked, as variants or sweeps of another method: {names}."
    yield from of_data(comparison)
    yield from of_the_correction(analysis)
    yield from _of_tests(analysis)
    yield from _of_metrics(analysis)
    for name, trials in comparison.results.groupby("learner", sort=False):
        if len(comparison.datasets) == 1:  # several have a table of their tuned values
            yield from _of_tuning(name, trials)
        yield from _of_diagnostics(name, trials)
        yield from _of_unscored(name, trials)
        yield from of_warnings(name, trials)
    yield from analysis.quoted.note.unique()
    yield from _of_figures_not_shown(analysis)
    yield from other_names(analysis)
    yield from of_records(comparison)
    yield from comparison.notes


def of_records(comparison: Comparison) -> Iterator[str]:
    results = comparison.results
    for record in () if comparison.is_recorded else comparison.records:
        names = listing(results[results.record == record].learner.unique(), 30)
        yield (
            f"Recorded in {record}, not run here: {names}. Their times are from another machine, "
            "and do not compare with yours."
        )


def of_methods(comparison: Comparison) -> Iterator[str]:
    for caveat in dict.fromkeys(each.caveat for each in comparison.methods.values() if each.caveat):
        names = (name for name, method in comparison.methods.items() if method.caveat == caveat)
        yield f"{listing(names)}: {caveat}."
    yield from of_untuned_sets(comparison)


def of_untuned_sets(comparison: Comparison) -> Iterator[str]:
    methods: dict[str, list[str]] = {}
    for name in comparison.methods:
        if sets := comparison.untuned_sets(name):
            methods.setdefault(listing(sets, 30), []).append(name)
    for where, names in methods.items():
        yield f"Not tuned on {where}: {listing(names, 30)}."


def other_names(analysis: Analysis) -> list[str]:
    """Notes on the data sets, shown or quoted, that other papers know by another name."""
    sources = [data.source for data in analysis.comparison.datasets.values()]
    sources += [name for name in analysis.published.dataset if name not in analysis.quotable]
    entries = (CATALOG[name] for name in dict.fromkeys(sources) if name in CATALOG)
    return [entry.caveat for entry in entries if entry.caveat]


def _of_figures_not_shown(analysis: Analysis) -> Iterator[str]:
    published = analysis.published
    if len(published) and analysis.quoted.empty:
        metrics, sets = (listing(published[key].unique()) for key in ("metric", "dataset"))
        yield f"No published figure fits these tables. The file has {metrics} on {sets}."
    elif unknown := [name for name in published.dataset.unique() if name not in analysis.quotable]:
        yield (
            f"The quoted figures for {listing(unknown, 30)} are not shown, since these tables have "
            f"no data set of that name. They have {listing(analysis.comparison.datasets, 30)}."
        )


def of_the_levels(analysis: Analysis) -> Iterator[str]:
    if analysis.over_levels is not analysis:
        levels = listing((f"{level:g}" for level in analysis.comparison.levels), 20)
        yield f"Ranks and tests are of each split's mean over these levels: {levels}."


def of_data(comparison: Comparison) -> Iterator[str]:
    """Say what the methods were trained on, where that is not plain."""
    sets = comparison.plain_datasets
    if names := [name for name, data in sets.items() if data.train_on == "candidates"]:
        yield (
            f"On {listing(names, 30)}, methods are trained and tuned on the candidate labels, and "
            "tested on the true ones."
        )
    if names := [name for name, data in sets.items() if data.train_on == "truth"]:
        yield (
            f"On {listing(names, 30)}, methods are trained on the true labels and not on the "
            "candidates, so the figures are an upper bound."
        )
    shares = {name: data.share_unknown for name, data in sets.items() if data.share_unknown}
    if shares:
        found = listing((f"{as_percentage(each)} in {name}" for name, each in shares.items()), 30)
        yield (
            f"The share of unknown labels is {found}. No figure counts those, and an example's "
            "ranking over its known labels does not compare with one over all labels."
        )
    yield from _of_copies(comparison)


def _of_copies(comparison: Comparison) -> Iterator[str]:
    """Say which splits keep copies together, and how many test rows were trained on even so."""
    sets = comparison.plain_datasets
    if kept := [name for name, data in sets.items() if data.n_with_a_copy]:
        yield f"Copies of a row are kept together in the splits of {listing(kept, 30)}."
    shares = []
    for name, data in sets.items():
        # Where copies are kept together, or the splits are the field's, a few say nothing new.
        is_expected = data.copy_rule == "catalog" or (
            data.copy_rule == "all" and data.evaluation.is_drawn
        )
        share = data.share_trained_on or 0
        if share > (_LARGE_SHARE if is_expected else 0):
            shares.append(f"{share:.0%} in {name}" if share >= 0.01 else f"under 1% in {name}")
    if shares:
        yield (
            "The share of test rows that have a copy or an equal row in training is "
            f"{listing(shares, 30)}."
        )


def of_the_correction(analysis: Analysis) -> Iterator[str]:
    if analysis.testing.within == "corrected-t":
        return
    n_marks, n_kept = analysis.marks_if_corrected()
    if n_marks:
        yield (
            f"Of these {counted(n_marks, 'mark')} of significance, the corrected t-test would keep "
            f"{n_kept}. It allows for the training rows that splits share."
        )


def _of_tests(analysis: Analysis) -> Iterator[str]:
    cells = analysis.cells
    testing = analysis.testing
    for name, data in analysis.comparison.plain_datasets.items():
        n_distinct = len(analysis.comparison.distinct_splits(data.name if data.study else name))
        if n_distinct < data.n_splits and not data.evaluation.repeats_seeds:
            yield (
                f"Only {n_distinct} of {name}'s {data.n_splits} splits are distinct, and a test "
                "counts each of those once."
            )
    # Where Wilcoxon's test is only the default across data sets, the table's legend says this.
    if testing.test and (too_few := (cells.outcome == TOO_FEW).sum()):
        yield (
            f"{counted(too_few, 'test')} had too few pairs, and count as neither a tie nor a win: "
            f"with under {testing.least_pairs} that differ, Wilcoxon's test cannot reach "
            f"significance at {testing.alpha:g}."
        )


def _of_metrics(analysis: Analysis) -> Iterator[str]:
    comparison = analysis.comparison
    # A study's levels share their test examples, so each data set counts once.
    plain = {data.name: name for name, data in comparison.plain_datasets.items() if data.study}
    results = comparison.results
    if plain:
        results = results.assign(dataset=results.dataset.map(plain)).dropna(subset="dataset")
    by_edge = dict[Edge, list[str]]()
    for name in comparison.metrics:
        if edge := metric_named(name).edge:
            by_edge.setdefault(edge, []).append(name)
    for edge, names in by_edge.items():
        titles = listing(metric_named(name).title for name in names)
        # A method's own predictions may add to the count, so take the most.
        touched = results.groupby(["dataset", "split"])[edge.column].max().dropna()
        if touched.any():
            where = listing(touched[touched > 0].index.unique("dataset"), 4)
            yield f"{titles}: {edge.rule} ({int(touched.sum()):,} over all splits of {where})."
        # Every version counts unranked examples, whether or not a learner gives scores.
        is_emptied = results[edge.column] > 0
        if edge.column == "n_unranked":
            is_emptied = results.n_unranked == results.n_test
        undefined = results[is_emptied & results[names[0]].isna()].drop_duplicates(
            ["dataset", "split"]
        )
        if len(undefined):
            places = listing(undefined.dataset + " fold " + undefined.split.astype(str), 4)
            yield (
                f"{titles}: undefined on {places}, where that leaves nothing. A mean over the "
                "other folds would mislead, so such a data set has N/A there, and is left out of "
                "that metric's ranks."
            )
    if partial := [f"{name} ({count})" for name, count in comparison.partial.items()]:
        ranks = " Ranks and tests across data sets use those that every method ran on."
        yield (
            f"Not run on all {len(comparison.datasets)} data sets: {listing(partial)}."
            f"{'' if comparison.study else ranks}"
        )


def _of_tuning(name: str, trials: pd.DataFrame) -> Iterator[str]:
    if choices := Counter(filter(None, trials.tuned)):
        chosen = (f"{_setting(text)} in {count}" for text, count in choices.most_common())
        yield f"{name} chose {listing(chosen, 5)} of {counted(len(trials), 'trial')}."


def _of_unscored(name: str, trials: pd.DataFrame) -> Iterator[str]:
    if count := int(trials.get("n_unscored", pd.Series()).sum()):
        yield (
            f"{name} scores only its likeliest labels, and left out {counted(count, 'true one')}. "
            "Where it did, it has the metrics of the top few and of the predicted sets, but N/A "
            "for any that needs a full ranking, such as average precision or AUC."
        )


def _of_diagnostics(name: str, trials: pd.DataFrame) -> Iterator[str]:
    found = pd.DataFrame(map(json.loads, filter(None, trials.diagnostics)))
    for picked, count in Counter(found.get("picked", pd.Series()).dropna()).items():
        yield f"{name} picked {picked} in {count} of {counted(len(trials), 'trial')}."
    means = []
    for what, values in found.select_dtypes("number").items():
        spread = (
            f" ({values.min():.3g} to {values.max():.3g})"
            if len(found.columns) == 1 < len(values)
            else ""
        )
        means.append(f"{what.replace('_', ' ')} of {values.mean():.2g}{spread}")
    if means:
        opening = " ended at a mean" if len(means) == 1 else ", on average, had a"
        yield f"{name}{opening} {', '.join(means)}."


def of_warnings(name: str, trials: pd.DataFrame) -> Iterator[str]:
    if caught := list(filter(None, trials.warnings)):
        yield f"{name} warned in {len(caught)} of {len(trials)} trials: {caught[0][:300]}"


def _setting(text: str) -> str:
    return " ".join(f"{name}={value}" for name, value in json.loads(text).items())
