"""Writing the folder."""

import re
from collections.abc import Iterator
from pathlib import Path

from insdif_cli.errors import InputError, InsdifError
from insdif_cli.files import atomic_writer
from insdif_cli.report import tables
from insdif_cli.report.analysis import Analysis
from insdif_cli.report.document import Block, Legend
from insdif_cli.report.export import floats, protocol
from insdif_cli.report.figures import pictures_of
from insdif_cli.report.figures.style import saved

_MARK = "% Written by insdif compare --export, which replaces it."
_MAIN = r"""{mark}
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
_FLOATS_AT_A_TIME = 12  # LaTeX holds only so many back


def export(analyses: list[Analysis], cells: str, folder: Path) -> None:
    """All is made before any is written, and only an earlier export is replaced."""
    earlier = _earlier_files(folder)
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
    files = {"main.tex": _MAIN.format(mark=_MARK, body="\n".join(lines))} | files
    try:
        for part in ("tables", "figures"):
            (folder / part).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InsdifError(f"Cannot write to {folder}: {error.strerror}.") from error
    for name, content in files.items():
        with atomic_writer(folder / name) as stream:
            stream.write(content.encode() if isinstance(content, str) else content)
    for name in earlier - files.keys():
        (folder / name).unlink(missing_ok=True)


def _earlier_files(folder: Path) -> set[str]:
    main = folder / "main.tex"
    text = main.read_text(encoding="utf-8", errors="replace") if main.is_file() else ""
    if not text.startswith(_MARK) and (folder.is_file() or any(folder.glob("[!.]*"))):
        raise InputError(f"{folder} holds something else than an export. Choose a new folder.")
    stems = re.findall(r"\\input\{((?:tables|figures)/[a-z0-9-]+)\}", text)
    return {f"{stem}.{ending}" for stem in stems for ending in ("tex", "pdf")}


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
            caption = " ".join([f"{heading.text}. {best}{legend.text}", *quoted])  # type: ignore[union-attr]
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
