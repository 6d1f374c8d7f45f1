"""The files of an experiments section."""

from pathlib import Path

import pandas as pd

from insdif_cli import __version__
from insdif_cli.analysis.analysis import ALL, CELL, Analysis
from insdif_cli.document.style import saved
from insdif_cli.export.citations import bibliography, with_distinct_keys
from insdif_cli.export.package.package import FOLDER, Package, layout_for
from insdif_cli.export.pages import Pages, judged_for_print
from insdif_cli.export.protocol import protocol
from insdif_cli.export.request import ExportRequest
from insdif_cli.export.section import Section, section_of
from insdif_cli.export.writing import check_folder, write_files
from insdif_cli.files import as_csv
from insdif_cli.report import remarks
from insdif_cli.report.contents import Contents
from insdif_cli.report.for_programs import cells_of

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


def export(contents: Contents, request: ExportRequest, folder: Path) -> list[str]:
    """Make every file before any is written. Return what the author should know, but not print."""
    check_folder(folder)
    layout = layout_for(contents.runs)
    judged = judged_for_print(contents, request, layout)
    analyses = with_distinct_keys([part.analysis for part in judged])
    sections = [section_of(each, bool(request.settings.learners)) for each in analyses]
    cells = pd.concat(map(_as_in_the_tables, map(cells_of, judged), sections), ignore_index=True)
    pages = Pages(sections)
    package = Package(analyses, sections, request.settings, layout)
    protocol_text = protocol(sections)
    methods = (method for each in analyses for method in each.comparison.methods.values())
    references = bibliography(protocol_text, methods)
    files: dict[str, str | bytes] = {
        "main.tex": _main(request.command(folder), pages.floats, bool(references)),
        "cells.csv": as_csv(cells),
        "protocol.tex": protocol_text,
        "references.bib": references,
        **pages.texts,
        **{name: saved(*drawing, "pdf") for name, drawing in pages.drawings.items()},
        **{f"{FOLDER}/{name}": content for name, content in package.files.items()},
    }
    encoded = {
        name: each.encode(errors="backslashreplace") if isinstance(each, str) else each
        for name, each in files.items()
    }
    return [*_warnings(analyses), *package.notes, *write_files(folder, encoded)]


def _main(command: str, floats: list[str], has_references: bool) -> str:
    lines = [rf"\input{{{name}}}" for name in ("protocol", "results", *floats)]
    if has_references:
        lines += [r"\clearpage", r"\bibliographystyle{abbrv}", r"{\small\bibliography{references}}"]
    command = " ".join(command.splitlines())  # a line break would end the comment
    return _MAIN.format(version=__version__, command=command, body="\n".join(lines))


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
