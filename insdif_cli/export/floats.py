"""LaTeX floats that fit one column or two. They need booktabs and graphicx."""

from collections.abc import Iterator
from dataclasses import replace

from insdif_cli.document.blocks import Table
from insdif_cli.document.latex import SMALL_TABLE, Titles, points_wide, tabular

COLUMN_INCHES = 3.3
TEXT_INCHES = 6.9
# In points. A table wider than the text is shrunk to it. Past _LEGIBLE its deviations go under the
# means, and past _WIDEST it is dealt into parts.
_COLUMN = 320  # by an estimate that errs high, so that one column shrinks it by a sixth at most
_LEGIBLE = 630
_WIDEST = 760
_MOST_ROWS = 40
_MOST_STACKED_ROWS = 28
_FIT = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}"


def table_float(table: Table, caption: str, label: str, titles: Titles) -> str:
    """The caption is LaTeX."""
    is_stacked = points_wide(table) > max(_LEGIBLE, points_wide(table, is_stacked=True))
    floats = []
    for number, part in enumerate(_parts(table, is_stacked)):
        kind = "table" if points_wide(part, is_stacked) <= _COLUMN else "table*"
        text, again = ("Continued.", "\\addtocounter{table}{-1}\n") if number else (caption, "")
        floats.append(
            f"\\begin{{{kind}}}[tp]\n\\centering\\sloppy\n{again}\\caption{{{text}}}\n"
            f"\\label{{tab:{label}{f'-{number + 1}' if number else ''}}}\n"
            f"\\smallskip{SMALL_TABLE}\n"
            f"{_FIT}{{%\n{tabular(part, titles, is_stacked)}}}\n\\end{{{kind}}}\n"
        )
    return "\n".join(floats)


def figure_float(file: str, caption: str, label: str, inches: float) -> str:
    """The caption is LaTeX."""
    kind = "figure" if inches <= COLUMN_INCHES else "figure*"
    size = f"width={inches}in,height=0.8\\textheight,keepaspectratio"
    return (
        f"\\providecommand{{\\insdifpath}}{{}}\n\\begin{{{kind}}}[tp]\n\\centering\\sloppy\n"
        f"{_FIT}{{\\includegraphics[{size}]{{\\insdifpath {file}}}}}\n"
        f"\\caption{{{caption}}}\n\\label{{fig:{label}}}\n\\end{{{kind}}}\n"
    )


def _parts(table: Table, is_stacked: bool) -> Iterator[Table]:
    most = _MOST_STACKED_ROWS if is_stacked else _MOST_ROWS
    for part in table.wrapped(lambda each: points_wide(each, is_stacked) <= _WIDEST):
        for start in range(0, len(part.rows), most):
            has_total = part.has_total and start + most >= len(part.rows)
            yield replace(part, rows=part.rows[start : start + most], has_total=has_total)
