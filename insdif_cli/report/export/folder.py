"""The files of an experiments section."""

import os
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from insdif_cli import __version__
from insdif_cli.files import user_path
from insdif_cli.report import facts, remarks, standings, tables
from insdif_cli.report.analysis import Analysis
from insdif_cli.report.document import Legend, Picture, Table, TitledTable
from insdif_cli.report.export import floats
from insdif_cli.report.export.citations import bibliography
from insdif_cli.report.export.protocol import protocol
from insdif_cli.report.export.request import ExportRequest
from insdif_cli.report.export.section import Section, section_of, timed_here
from insdif_cli.report.export.writing import check_folder, write_files
from insdif_cli.report.figures import convergence, critical_difference, study, sweep, time
from insdif_cli.report.figures.style import saved
from insdif_cli.report.render.latex import latex_titles, prose

_MAIN = r"""% Written by insdif compare --export. Another export replaces only the files that you
% did not edit.
% With the same run folders, insdif {version} makes these pages again by:
%   {command}
% For two columns, add the class option twocolumn. To use a part in a paper that lies elsewhere,
% load booktabs and graphicx, and say where the figures are: \newcommand{{\insdifpath}}{{FOLDER/}}
\documentclass{{article}}
\usepackage[margin=2cm]{{geometry}}
\usepackage{{booktabs,graphicx}}
% These pages are mostly floats, so let them fill a page.
\setcounter{{topnumber}}{{9}}\setcounter{{dbltopnumber}}{{9}}\setcounter{{totalnumber}}{{9}}
\renewcommand{{\floatpagefraction}}{{0.75}}\renewcommand{{\dblfloatpagefraction}}{{0.75}}
\begin{{document}}
\sloppy
\section{{Experiments}}\suppressfloats[t]
{body}
\end{{document}}
"""
_FLOATS_AT_A_TIME = 24  # LaTeX holds only so many back

Files = Iterator[tuple[str, str | bytes]]


def export(
    analyses: list[Analysis], cells: str, request: ExportRequest, folder: str | os.PathLike[str]
) -> list[str]:
    """Make every file before any is written. Return what the author should know, but not print."""
    check_folder(user_path(folder))
    sections = [section_of(each, bool(request.flags.get("learner"))) for each in analyses]
    text = protocol(sections)
    files: dict[str, str | bytes] = {"cells.csv": cells, "protocol.tex": text}
    lines = [r"\input{protocol}"]
    studies = [each.whole.comparison.study for each in sections]
    for at, section in enumerate(sections):
        number = (
            f"{studies[: at + 1].count(studies[at])}-" if studies.count(studies[at]) > 1 else ""
        )
        prefix = number + (f"{_slug(name)}-" if (name := studies[at]) else "")
        parts = _of_study(section, len(sections) == 1) if studies[at] else _of_comparison(section)
        for name, content in _floats(parts, section.whole, prefix):
            files[name] = content
            if name.endswith(".tex"):
                lines.append(rf"\input{{{name.removesuffix('.tex')}}}")
                lines += [] if len(lines) % _FLOATS_AT_A_TIME else [r"\clearpage"]
    files["references.bib"] = bibliography(text)
    if files["references.bib"]:
        lines += [r"\clearpage", r"\bibliographystyle{abbrv}", r"{\small\bibliography{references}}"]
    command = " ".join(request.command(folder).splitlines())  # a line break would end the comment
    main = _MAIN.format(version=__version__, command=command, body="\n".join(lines))
    encoded = {
        name: each.encode(errors="backslashreplace") if isinstance(each, str) else each
        for name, each in ({"main.tex": main} | files).items()
    }
    return [*_warnings(analyses), *write_files(user_path(folder), encoded)]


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


Part = _Captioned | Picture


def _of_comparison(section: Section) -> Iterator[Part]:
    main = section.main
    aliases = remarks.other_names(main)
    yield from _captioned("datasets", facts.statistics_table(main), aliases)
    for metric in main.comparison.metrics:
        quoted = main.quoted[main.quoted.metric == metric].note.unique()
        yield from _captioned(metric, tables.metric_table(main, metric), [*quoted, *aliases])
    yield from _captioned("win-tie-loss", standings.win_tie_loss_table(main))
    yield from _captioned("ranks", standings.rank_table(main))
    yield from critical_difference.pictures(main)
    if (ablation := section.ablation) and (lead := ablation.lead_metric):
        notes = remarks.other_names(ablation)
        yield from _captioned("ablation", tables.metric_table(ablation, lead), notes, "Ablation. ")
        yield from _captioned(
            "ablation-win-tie-loss", standings.win_tie_loss_table(ablation), (), "Ablation. "
        )
    yield from _captioned("tuned", facts.tuned_table(main), aliases)
    yield from sweep.pictures(section.whole)
    yield from convergence.pictures(main, prefers_reference=True)
    if timed := timed_here(main):
        yield from _captioned("times", facts.time_table(timed), remarks.other_names(timed))
        yield from time.pictures(timed)


def _of_study(section: Section, is_alone: bool) -> Iterator[Part]:
    """Beside a comparison, a study has a table for one metric. cells.csv has them all."""
    whole = section.whole
    subject = f"{str(whole.comparison.study).replace('_', ' ').capitalize()}. "
    aliases = remarks.other_names(whole)
    if is_alone:
        yield from _captioned("datasets", facts.statistics_table(whole), aliases)
    yield from study.pictures(whole)
    for metric in whole.comparison.metrics:
        if is_alone or metric == whole.lead_metric:
            yield from _captioned(metric, tables.metric_table(whole, metric), aliases, subject)
    yield from _captioned("win-tie-loss", standings.win_tie_loss_table(whole), (), subject)


def _captioned(
    name: str, titled: Iterator[TitledTable], notes: Sequence[str] = (), subject: str = ""
) -> Iterator[_Captioned]:
    """A caption must stand alone."""
    for heading, table, legend in titled:
        best = "Bold is best. " if isinstance(legend, Legend) else ""
        caption = " ".join([f"{subject}{heading.text}. {best}{legend.text}", *notes])
        yield _Captioned(name, caption, table)


def _floats(parts: Iterator[Part], analysis: Analysis, prefix: str) -> Files:
    titles = latex_titles(analysis.comparison.methods)

    def caption(text: str) -> str:
        """The reference is the only method that a legend names."""
        if analysis.reference not in titles:
            return prose(text)
        pieces = re.split(rf"(?<![\w-]){re.escape(analysis.reference)}(?![\w-])", text)
        return titles[analysis.reference].join(map(prose, pieces))

    used: set[str] = set()
    for part in parts:
        if isinstance(part, Picture):
            slug = _slug(part.title)
            label = slug if prefix == f"{slug}-" else prefix + slug
            label += f"-{len(used)}" if label in used else ""
            used.add(label)
            inches = floats.TEXT_INCHES if part.needs_two_columns else floats.COLUMN_INCHES
            file = f"figures/{label}.pdf"
            text = caption(f"{part.title}. {part.caption}")
            yield file, saved(part, inches, "pdf")
            yield f"figures/{label}.tex", floats.figure_float(file, text, label, inches)
        else:
            label = prefix + _slug(part.name)
            text = floats.table_float(part.table, caption(part.caption), label, titles)
            yield f"tables/{label}.tex", text


def _slug(text: str) -> str:
    return "-".join(re.findall(r"[a-z0-9]+", text.lower()))[:80]
