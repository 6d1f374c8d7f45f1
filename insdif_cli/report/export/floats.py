"""LaTeX floats that fit one column or two. They need booktabs and graphicx."""

from collections.abc import Iterator
from dataclasses import replace

from insdif_cli.report.document import Entry, Table
from insdif_cli.report.render.latex import escape, prose, tabular

COLUMN_INCHES = 3.3
# In points. A table wider than the text is shrunk to it, and past this it is dealt into parts.
_COLUMN, _WIDEST, _CHARACTER, _SMALL_CHARACTER, _GAP = 230, 660, 4.4, 3.6, 6
_MOST_ROWS = 50
_FIT = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}"


def table_float(table: Table, caption: str, label: str) -> str:
    floats = []
    for number, part in enumerate(_parts(table)):
        kind = "table" if _width(part) <= _COLUMN else "table*"
        text = f"{prose(caption)}" if not number else rf"Table~\ref{{tab:{label}}}, continued."
        floats.append(
            f"\\begin{{{kind}}}[tp]\n\\centering\\sloppy\n\\caption{{{text}}}\n"
            f"\\label{{tab:{label}{f'-{number + 1}' if number else ''}}}\n"
            f"\\smallskip\\footnotesize\\setlength{{\\tabcolsep}}{{3pt}}\n"
            f"{_FIT}{{%\n{tabular(part, _entry)}}}\n\\end{{{kind}}}\n"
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
    for part in table.wrapped(lambda each: _width(each) <= _WIDEST):
        for start in range(0, len(part.rows), _MOST_ROWS):
            has_total = part.has_total and start + _MOST_ROWS >= len(part.rows)
            yield replace(part, rows=part.rows[start : start + _MOST_ROWS], has_total=has_total)


def _width(table: Table) -> float:
    def points(entry: Entry) -> float:
        mean, _, std = entry.text.partition("±")
        return _CHARACTER * len(mean + entry.mark) + _SMALL_CHARACTER * (len(std) + bool(std))

    rows = [list(map(Entry, table.header)), *table.rows]
    return sum(max(map(points, column)) + _GAP for column in zip(*rows, strict=True))


def _entry(entry: Entry) -> str:
    mean, sign, std = entry.text.partition("±")
    text = rf"\textbf{{{escape(mean)}}}" if entry.is_best else escape(mean)
    small = rf"{{\tiny{escape(sign + std)}}}" if sign else ""
    return text + small + (f"$^{{{entry.mark}}}$" if entry.mark else "")
