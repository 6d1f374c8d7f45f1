"""The parts of an experiments section: the comparison, an ablation, sweeps and times."""

from dataclasses import replace
from typing import NamedTuple

from insdif_cli.analysis.analysis import Analysis
from insdif_cli.report.titles import titled


class Section(NamedTuple):
    whole: Analysis
    main: Analysis  # the reference and its rivals
    ablation: Analysis | None  # the reference and its variants

    @property
    def study(self) -> str | None:
        return self.whole.comparison.study


def section_of(analysis: Analysis, keeps_all: bool) -> Section:
    """Variants and sweeps would crowd the tables and distort the ranks, so they stand apart."""
    whole = titled(replace(analysis, is_for_print=True))
    methods = whole.comparison.methods
    reference = methods[whole.reference]
    others = [name for name, each in methods.items() if name != whole.reference and not each.swept]
    variants = [name for name in whole.roles.variants if name in methods]
    if keeps_all:
        others = [name for name in methods if name != whole.reference]
    rivals = [name for name in others if name not in variants]
    is_plain_study = whole.comparison.study and whole.over_levels is whole  # which ranks nothing
    if reference.swept or not others or is_plain_study:
        return Section(whole, whole, None)
    if not (rivals and variants):
        return Section(whole, whole.only([whole.reference, *others]), None)
    datasets = list(whole.only(variants).comparison.datasets)
    ablation = whole.only([whole.reference, *variants], datasets)
    unquoted = replace(ablation, published=ablation.published[:0])
    return Section(whole, whole.only([whole.reference, *rivals]), unquoted)


def timed_here(analysis: Analysis) -> Analysis | None:
    """Keep only the times of the reference's machine, unless that leaves nothing to compare."""
    comparison = analysis.comparison
    results = comparison.results
    timed = results[~results.is_recorded & results.fit_seconds.notna()]
    if timed.empty:
        return None
    cpu = timed.sort_values(
        "learner", key=lambda n: n != analysis.reference, kind="stable"
    ).cpu.iloc[0]
    here = replace(comparison, results=timed[timed.cpu == cpu])
    here = here.only(list(comparison.datasets), list(comparison.methods))
    if len(here.methods) < min(2, len(comparison.methods)):
        return None
    return replace(analysis, comparison=here)
