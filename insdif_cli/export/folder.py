"""The files of an experiments section."""

import re
from collections.abc import Iterator, Sequence
from itertools import starmap
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from insdif_cli import __version__
from insdif_cli.analysis.analysis import ALL, CELL, Analysis
from insdif_cli.document.blocks import Legend, Picture, Table, TitledTable
from insdif_cli.document.latex import prose
from insdif_cli.document.style import saved
from insdif_cli.export import floats
from insdif_cli.export.citations import bibliography
from insdif_cli.export.numbers import Numbers
from insdif_cli.export.package.package import Package
from insdif_cli.export.protocol import paragraph, protocol
from insdif_cli.export.request import ExportRequest
from insdif_cli.export.results import Labels, Results
from insdif_cli.export.section import Section, section_of, timed_here
from insdif_cli.export.writing import check_folder, write_files
from insdif_cli.files import as_csv
from insdif_cli.report import facts, remarks, standings, tables
from insdif_cli.report.contents import Contents
from insdif_cli.report.figures import convergence, critical_difference, study, sweep, time
from insdif_cli.report.for_programs import cells_of
from insdif_cli.report.judging import judge
from insdif_cli.report.titles import latex_titles

_MAIN = r"""% Written by insdif compare --export. Another export replaces only the files that you
% did not edit.
% With the same run folders, insdif {version} makes these pages again by:
%   {command}
% For two columns, add the class option twocolumn. To use a part in a paper that lies elsewhere,
% load booktabs and graphicx, and say where the figures are: \newcommand{{\insdifpath}}{{FOLDER/}}
\documentclass{{article}}
\usepackage[margin=2cm]{{geometry}}
\usepackage{{booktabs,graphicx}}
% These pages are mostly floats, so let them wait in any number, and fill a page.
\extrafloats{{500}}
\setcounter{{topnumber}}{{9}}\setcounter{{dbltopnumber}}{{9}}\setcounter{{totalnumber}}{{9}}
\renewcommand{{\floatpagefraction}}{{0.75}}\renewcommand{{\dblfloatpagefraction}}{{0.75}}
\renewcommand{{\topfraction}}{{0.95}}\renewcommand{{\dbltopfraction}}{{0.95}}
\renewcommand{{\textfraction}}{{0.05}}
% With no text to stand beside, a float in one of two columns would leave the other blank.
\makeatletter\if@twocolumn
\renewenvironment{{table}}{{\@dblfloat{{table}}}}{{\end@dblfloat}}
\renewenvironment{{figure}}{{\@dblfloat{{figure}}}}{{\end@dblfloat}}
\fi\makeatother
\input{{numbers}}
\begin{{document}}
\sloppy
\section{{Experiments}}\suppressfloats[t]
{body}
\end{{document}}
"""

Files = Iterator[tuple[str, str | bytes]]


def export(contents: Contents, request: ExportRequest, folder: Path) -> list[str]:
    """Make every file before any is written. Return what the author should know, but not print."""
    check_folder(folder)
    judged = [judge(request.narrowed(each), contents.published) for each in contents.analyses]
    analyses = [part.analysis for part in judged]
    cells = list(map(cells_of, judged))
    sections = [section_of(each, bool(request.settings.learners)) for each in analyses]
    text = protocol(sections)
    table = pd.concat(map(_as_in_the_tables, cells, sections), ignore_index=True)
    files: dict[str, str | bytes] = {"cells.csv": as_csv(table), "protocol.tex": text}
    numbers = Numbers()
    paragraphs: list[str] = []
    lines = [r"\input{protocol}", r"\input{results}"]
    studies = [each.whole.comparison.study for each in sections]
    for at, section in enumerate(sections):
        number = str(studies[: at + 1].count(studies[at])) if studies.count(studies[at]) > 1 else ""
        scope = "-".join(filter(None, (number, _slug(studies[at] or ""))))
        parts = (
            _of_study(section, None not in studies and not at)
            if studies[at]
            else _of_comparison(section)
        )
        labels: Labels = {}
        for name, content in _floats(parts, section.whole, scope and f"{scope}-", labels):
            files[name] = content
            if name.endswith(".tex"):
                lines.append(rf"\input{{{name.removesuffix('.tex')}}}")
        paragraphs += starmap(paragraph, Results(section, labels, numbers, scope).paragraphs())
    files |= {"results.tex": "\n".join(paragraphs), "numbers.tex": numbers.text()}
    package = Package(sections, request)
    files |= package.files
    files["references.bib"] = bibliography(text)
    if files["references.bib"]:
        lines += [r"\clearpage", r"\bibliographystyle{abbrv}", r"{\small\bibliography{references}}"]
    command = " ".join(request.command(folder).splitlines())  # a line break would end the comment
    main = _MAIN.format(version=__version__, command=command, body="\n".join(lines))
    encoded = {
        name: each.encode(errors="backslashreplace") if isinstance(each, str) else each
        for name, each in ({"main.tex": main} | files).items()
    }
    return [*_warnings(analyses), *package.notes, *write_files(folder, encoded)]


def _as_in_the_tables(cells: pd.DataFrame, section: Section) -> pd.DataFrame:
    """Holm's adjustment counts the methods of one table, and variants have a table of their own."""
    cells = cells.copy()
    for analysis in filter(None, (section.main, section.ablation)):
        tested = analysis.cells.assign(learner=analysis.cells.learner.map(analysis.untitled))
        found = cells[CELL].fillna(ALL).merge(tested, how="left", on=CELL).set_axis(cells.index)
        is_shown = found.n.notna()
        for name in ("p_value", "outcome"):
            cells[name] = found[name].where(is_shown, cells[name])
    return cells


def _warnings(analyses: list[Analysis]) -> list[str]:
    found = []
    for comparison in (each.comparison for each in analyses):
        found += remarks.warnings(comparison)
        for name, trials in comparison.results.groupby("learner", sort=False):
            found += remarks.of_warnings(name, trials)
    return list(dict.fromkeys(found))


class _Captioned(NamedTuple):
    name: str
    caption: str
    table: Table


Part = tuple[str, _Captioned | Picture]  # with its kind, by which the text refers to it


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


def _of_study(section: Section, is_first: bool) -> Iterator[Part]:
    """After another part, a study has a table for one metric. cells.csv has them all."""
    whole = section.whole
    subject = f"{whole.comparison.study_title}. "
    if is_first:
        yield from _captioned("datasets", facts.statistics_table(whole), remarks.other_names(whole))
    yield from _pictures("curves", study.pictures(whole))
    metrics = [name for name in whole.comparison.metrics if is_first or name == whole.lead_metric]
    if whole.over_levels is whole:
        yield from _standings(whole, metrics, subject)
    else:
        yield from _standings(section.main.over_levels, metrics, "Means over the features kept. ")
        yield from _captioned("selector-times", facts.selector_time_table(whole))


def _standings(analysis: Analysis, metrics: list[str], subject: str = "") -> Iterator[Part]:
    aliases = remarks.other_names(analysis)
    for metric in metrics:
        quoted = analysis.quoted[analysis.quoted.metric == metric].note.unique()
        table = tables.metric_table(analysis, metric)
        yield from (
            ("metric", each) for _, each in _captioned(metric, table, [*quoted, *aliases], subject)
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
        yield name, _Captioned(name, caption, table)


def _floats(parts: Iterator[Part], analysis: Analysis, prefix: str, labels: Labels) -> Files:
    """Each float's label is added to `labels`."""
    titles = latex_titles(analysis.comparison.methods)

    def caption(text: str) -> str:
        """The reference is the only method that a legend names."""
        if analysis.reference not in titles:
            return prose(text)
        pieces = re.split(rf"(?<![\w-]){re.escape(analysis.reference)}(?![\w-])", text)
        return titles[analysis.reference].join(map(prose, pieces))

    used: set[str] = set()
    for kind, part in parts:
        if isinstance(part, Picture):
            slug = _slug(part.title)
            label = slug if f"{slug}-".startswith(prefix) else prefix + slug
            label += f"-{len(used)}" if label in used else ""
            used.add(label)
            labels.setdefault(kind, []).append(f"fig:{label}")
            inches = floats.TEXT_INCHES if part.needs_two_columns else floats.COLUMN_INCHES
            file = f"figures/{label}.pdf"
            text = caption(f"{part.title}. {part.caption}")
            yield file, saved(part, inches, "pdf")
            yield f"figures/{label}.tex", floats.figure_float(file, text, label, inches)
        else:
            label = prefix + _slug(part.name)
            is_taken = any(f"tab:{label}" in each for each in labels.values())
            label += f"-{sum(map(len, labels.values()))}" if is_taken or label == prefix else ""
            labels.setdefault(kind, []).append(f"tab:{label}")
            text = floats.table_float(part.table, caption(part.caption), label, titles)
            yield f"tables/{label}.tex", text


def _slug(text: str) -> str:
    return "-".join(re.findall(r"[a-z0-9]+", text.lower()))[:80]
