"""What a run prints as it ends."""

from collections.abc import Iterable, Iterator

from insdif_cli.analysis.analysis import Analysis, analyse
from insdif_cli.analysis.comparison import join
from insdif_cli.document.blocks import Block, Heading, Paragraph, Points
from insdif_cli.errors import listing
from insdif_cli.experiment.storage.run import Run
from insdif_cli.files import for_the_shell
from insdif_cli.report import remarks, standings, tables
from insdif_cli.report.judging import judge
from insdif_cli.report.paper import sections as paper
from insdif_cli.report.parts import is_pooled, main_tables, notes_below
from insdif_cli.report.titles import titled

_MOST_SETS_IN_FULL = 4  # with more, a run ends with a summary


def brief(run: Run, failed: Iterable[str]) -> Iterator[Block]:
    """Yield the tables that a run ends with. `failed` names the methods whose trials failed."""
    (comparison,) = join([run])
    if failed := dict.fromkeys(failed):
        comparison.notes.append(f"Left out, because trials failed: {listing(failed)}.")
    if not comparison.methods:
        return
    named, verdicts = judge(analyse([comparison], run.manifest.config.report)[0])
    # A dozen recorded baselines would bury what was just fitted, so they are summed up apart.
    fitted = list(comparison.results[~comparison.results.is_recorded].learner.unique())
    is_beside_a_record = named.reference in fitted and len(fitted) < len(comparison.methods)
    is_beside_a_record &= not comparison.study  # whose point is how the baselines fare too
    analysis = titled(named.only(fitted) if is_beside_a_record else named)
    is_long = len(comparison.datasets) > _MOST_SETS_IN_FULL or run.manifest.is_study
    if is_long and not is_pooled(analysis, verdicts, "dataset"):
        yield from _summary(analysis)
        yield Paragraph(f"For the full tables: insdif compare {for_the_shell(run.folder)}")
    else:
        by = "metric" if len(comparison.datasets) > len(comparison.metrics) else "dataset"
        by = "dataset" if run.manifest.config.paper_table else by
        yield from main_tables(analysis, verdicts, by, with_summary=False)
        yield from notes_below(analysis, verdicts, by)
    for each in verdicts:
        yield from paper.misses_section(each)
    if is_beside_a_record:
        yield Heading(f"Beside the record {listing(comparison.records)}", level=2)
        yield Points(list(remarks.summary(titled(named))))


def _summary(analysis: Analysis) -> Iterator[Block]:
    """Yield the ranks, or else one metric's table, with only the notes that may change a mind."""
    comparison = analysis.comparison
    yield Heading(tables.title_of(comparison))
    yield Points([*remarks.summary(analysis), *remarks.warnings(comparison)])
    yield from map(Paragraph, remarks.of_the_levels(analysis))
    if analysis.over_levels.rankings:
        yield from standings.rank_table(analysis.over_levels)
    elif analysis.lead_metric:
        yield from tables.metric_table(analysis.over_levels, analysis.lead_metric)
        if comparison.study:
            yield from standings.win_tie_loss_table(analysis.over_levels.against_baselines)
    notes = [*remarks.of_methods(comparison), *remarks.of_data(comparison)]
    notes += [*remarks.of_records(comparison), *comparison.notes]
    for name, trials in comparison.results.groupby("learner", sort=False):
        notes += remarks.of_warnings(name, trials)
    yield from map(Paragraph, notes)
