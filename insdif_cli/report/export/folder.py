"""The files of an experiments section."""

import re
from collections.abc import Iterator
from pathlib import Path

from insdif_cli.report import remarks, tables
from insdif_cli.report.analysis import Analysis
from insdif_cli.report.document import Block, Legend
from insdif_cli.report.export import floats, protocol
from insdif_cli.report.export.files import MARK, check_folder, write_files
from insdif_cli.report.figures import pictures_of
from insdif_cli.report.figures.style import saved

_MAIN = r"""{mark}. Another export replaces only the files that you did not edit.
% For two columns, add the class option twocolumn. To use a part in a paper that lies elsewhere,
% load booktabs and graphicx, and say where the figures are: \newcommand{{\insdifpath}}{{FOLDER/}}
\documentclass{{article}}
\usepackage[margin=2cm]{{geometry}}
\usepackage{{booktabs,graphicx}}
\begin{{document}}
\sloppy
\section{{Experiments}}
{body}
\end{{document}}
"""
_SUMMARIES = ("ranks", "win-tie-loss")  # the tables that name no data set
_FLOATS_AT_A_TIME = 12  # LaTeX holds only so many back


def export(analyses: list[Analysis], cells: str, folder: Path) -> list[str]:
    """Make every file before any is written. Return notes on the user's files that were kept."""
    check_folder(folder)
    files: dict[str, str | bytes] = {"cells.csv": cells}
    text = files["protocol.tex"] = "\n".join(map(protocol.paragraphs, analyses))
    lines = [r"\input{protocol}"]
    for number, analysis in enumerate(analyses, 1):
        prefix = f"{number}-" if len(analyses) > 1 else ""
        for name, content in _floats(analysis, prefix):
            files[name] = content
            if name.endswith(".tex"):
                lines.append(rf"\input{{{name.removesuffix('.tex')}}}")
                lines += [] if len(lines) % _FLOATS_AT_A_TIME else [r"\clearpage"]
    files["references.bib"] = protocol.bibliography(text)
    if files["references.bib"]:
        lines += [r"\clearpage", r"\bibliographystyle{plain}", r"\bibliography{references}"]
    files = {"main.tex": _MAIN.format(mark=MARK, body="\n".join(lines))} | files
    encoded = {
        name: each.encode() if isinstance(each, str) else each for name, each in files.items()
    }
    return write_files(folder, encoded)


def _floats(analysis: Analysis, prefix: str) -> Iterator[tuple[str, str | bytes]]:
    sections: dict[str, Iterator[Block]] = {
        "datasets": tables.statistics_table(analysis),
        **{name: tables.metric_table(analysis, name) for name in analysis.comparison.metrics},
        "ranks": tables.rank_table(analysis),
        "win-tie-loss": tables.record_table(analysis),
        "times": tables.time_table(analysis),
    }
    for name, blocks in sections.items():
        for heading, table, legend in zip(blocks, blocks, blocks, strict=True):
            best = "Bold is best. " if isinstance(legend, Legend) else ""
            quoted = analysis.quoted[analysis.quoted.metric == name].note.unique()
            notes = [*quoted, *(remarks.other_names(analysis) if name not in _SUMMARIES else ())]
            caption = " ".join([f"{heading.text}. {best}{legend.text}", *notes])  # type: ignore[union-attr]
            label = prefix + _slug(name)
            yield f"tables/{label}.tex", floats.table_float(table, caption, label)  # type: ignore[arg-type]
    used: set[str] = set()
    for picture in (each for each in pictures_of(analysis) if each.is_for_print):
        label = prefix + _slug(picture.title)
        label += f"-{len(used)}" if label in used else ""
        used.add(label)
        caption, file = f"{picture.title}. {picture.caption}", f"figures/{label}.pdf"
        yield file, saved(picture, floats.COLUMN_INCHES, "pdf")
        yield f"figures/{label}.tex", floats.figure_float(file, caption, label)


def _slug(text: str) -> str:
    return "-".join(re.findall(r"[a-z0-9]+", text.lower()))[:80]
