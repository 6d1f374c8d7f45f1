"""An analysis with the verdicts of every published table that is about its data."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from insdif_cli.analysis.analysis import Analysis
from insdif_cli.analysis.published import PublishedTable
from insdif_cli.analysis.verdicts import Verdicts, datasets_for, verdicts_on
from insdif_cli.report.insdif2007 import tables as insdif2007


class Judged(NamedTuple):
    analysis: Analysis
    verdicts: list[Verdicts]


def judge(analysis: Analysis, published: Sequence[PublishedTable] = ()) -> Judged:
    """The tables are the published ones, and any of INSDIF's paper that a run names."""
    comparison = analysis.comparison
    subjects = {table: datasets_for(table, comparison.datasets) for table in published}
    verdicts = []
    for table, datasets in (subjects | insdif2007.named_by_runs(comparison)).items():
        if datasets:
            narrowed = comparison.only(datasets, list(comparison.methods))
            its_own = table.paper.testing_beside(analysis.testing)
            verdicts.append(verdicts_on(narrowed, table, insdif2007.testing_for(narrowed, its_own)))
    testing = insdif2007.testing_for(comparison, analysis.testing)
    return Judged(replace(analysis, testing=testing), verdicts)
