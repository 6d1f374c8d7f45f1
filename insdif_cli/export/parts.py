"""The tables and pictures that an experiments section has, in their order."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from insdif_cli.analysis.analysis import Analysis
from insdif_cli.document.blocks import Legend, Picture, Table, TitledTable
from insdif_cli.export.section import Section, timed_here
from insdif_cli.report import facts, remarks, standings, tables
from insdif_cli.report.figures import convergence, critical_difference, study, sweep, time


class Captioned(NamedTuple):
    name: str
    caption: str
    table: Table


Part = tuple[str, Captioned | Picture]  # with its kind, by which the text refers to it


def _of_comparison(section: Section) -> Iterator[Part]:
    main = section.main
    aliases = remarks.other_names(main)
    yield from _captioned("datasets", facts.statistics_table(main), aliases)
    yield from _standings(main, main.comparison.metrics)
    if (ablation := section.ablation) and (lead := ablation.lead_metric):
        notes = remarks.other_names(ablation)
        yield from _captioned("ablation", tables.metric_table(ablation, lead), notes, "Ablation. ")
        yield from _captioned(
            "ablation-win-tie-loss", standings.win_tie_loss_table(ablation), (), "Ablation. "
        )
    yield from _captioned("tuned", facts.tuned_table(main), aliases)
    yield from _pictures("sweep", sweep.pictures(section.whole))
    yield from _pictures("convergence", convergence.pictures(main, prefers_reference=True))
    if timed := timed_here(main):
        yield from _captioned("times", facts.time_table(timed), remarks.other_names(timed))
        yield from _pictures("times", time.pictures(timed))
        yield from _captioned("selector-times", facts.selector_time_table(timed))


def parts_of(section: Section, is_opening: bool) -> Iterator[Part]:
    """`is_opening` says that no main comparison or other study comes before a study."""
    return _of_study(section, is_opening) if section.study else _of_comparison(section)


def _of_study(section: Section, is_opening: bool) -> Iterator[Part]:
    """After another part, a study has a table for one metric. cells.csv has them all."""
    whole = section.whole
    subject = f"{whole.comparison.study_title}. "
    if is_opening:
        yield from _captioned("datasets", facts.statistics_table(whole), remarks.other_names(whole))
    yield from _pictures("curves", study.pictures(whole))
    metrics = [name for name in whole.comparison.metrics if is_opening or name == whole.lead_metric]
    if whole.over_levels is whole:
        yield from _standings(whole, metrics, subject)
    else:
        yield from _standings(section.main.over_levels, metrics, "Means over the features kept. ")
        yield from _captioned("selector-times", facts.selector_time_table(whole))


def _standings(analysis: Analysis, metrics: list[str], subject: str = "") -> Iterator[Part]:
    notes = [*remarks.of_untuned_sets(analysis.comparison), *remarks.other_names(analysis)]
    for metric in metrics:
        quoted = analysis.quoted[analysis.quoted.metric == metric].note.unique()
        table = tables.metric_table(analysis, metric)
        yield from (
            ("metric", each) for _, each in _captioned(metric, table, [*quoted, *notes], subject)
        )
    yield from _captioned("win-tie-loss", standings.win_tie_loss_table(analysis), (), subject)
    yield from _captioned("ranks", standings.rank_table(analysis), (), subject)
    yield from _pictures("diagram", critical_difference.pictures(analysis))


def _pictures(kind: str, pictures: Iterator[Picture]) -> Iterator[Part]:
    return ((kind, picture) for picture in pictures)


def _captioned(
    name: str, titled: Iterator[TitledTable], notes: Sequence[str] = (), subject: str = ""
) -> Iterator[Part]:
    """A caption must stand alone."""
    for heading, table, legend in titled:
        best = "Bold is best. " if isinstance(legend, Legend) else ""
        caption = " ".join([f"{subject}{heading.text}. {best}{legend.text}", *notes])
        yield name, Captioned(name, caption, table)
