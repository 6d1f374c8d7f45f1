"""The order of a report's sections."""

from collections.abc import Iterator

from insdif_cli.report import paper_sections, tables
from insdif_cli.report.analysis import Analysis
from insdif_cli.report.document import Block


def brief(analysis: Analysis) -> Iterator[Block]:
    """What a run ends with: the main table, and any others that have tests of their own."""
    yield from tables.main_table(analysis)
    if analysis.comparison.evaluation.n_splits > 1:
        yield from tables.per_dataset_tables(analysis)


def full(analysis: Analysis) -> Iterator[Block]:
    yield from tables.main_table(analysis)
    yield from details(analysis)
    yield from tables.per_dataset_tables(analysis)


def details(analysis: Analysis) -> Iterator[Block]:
    if analysis.verdicts:
        yield from paper_sections.numbers_section(analysis.verdicts)
        yield from paper_sections.claims_section(analysis.verdicts)
    yield from tables.rank_table(analysis)
