"""LaTeX floats that fit one column or two. They need booktabs and graphicx."""

from collections.abc import Iterator
from dataclasses import replace

from insdif_cli.report.document import Table
from insdif_cli.report.render.latex import SMALL_TABLE, points_wide, prose, tabular

COLUMN_INCHES = 3.3
# In points. A table wider than the text is shrunk to it, and past this it is dealt into parts.
_COLUMN, _WIDEST = 230, 660
_MOST_ROWS = 40
_FIT = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}"


def table_float(table: Table, caption: str, label: str) -> str:
    floats = []
    for number, part in enumerate(_parts(table)):
        kind = "table" if points_wide(part) <= _COLUMN else "table*"
        text, again = (
            ("Continued.", "\\addtocounter{table}{-1}\n") if number else (prose(caption), "")
        )
        floats.append(
            f"\\begin{{{kind}}}[tp]\n\\centering\\sloppy\n{again}\\caption{{{text}}}\n"
            f"\\label{{tab:{label}{f'-{number + 1}' if number else ''}}}\n"
            f"\\smallskip{SMALL_TABLE}\n"
            f"{_FIT}{{%\n{tabular(part)}}}\n\\end{{{kind}}}\n"
        )
    return "\n".join(floats)


def figure_float(file: str, caption: str, label: str) -> str:
    size = f"width={COLUMN_INCHES}in,height=0.75\\textheight,keepaspectratio"
    return (
        "\\providecommand{\\insdifpath}{}\n\\begin{figure}[tp]\n\\centering\\sloppy\n"
        f"{_FIT}{{\\includegraphics[{size}]{{\\insdifpath {file}}}}}\n"
        f"\\caption{{{prose(caption)}}}\n\\label{{fig:{label}}}\n\\end{{figure}}\n"
    )


def _parts(table: Table) -> Iterator[Table]:
    for part in table.wrapped(lambda each: points_wide(each) <= _WIDEST):
        for start in range(0, len(part.rows), _MOST_ROWS):
            has_total = part.has_total and start + _MOST_ROWS >= len(part.rows)
            yield replace(part, rows=part.rows[start : start + _MOST_ROWS], has_total=has_total)
