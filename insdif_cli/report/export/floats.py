"""LaTeX floats that fit one column or two. They need booktabs and graphicx."""

import textwrap
from collections.abc import Iterator
from dataclasses import replace

from insdif_cli.report.document import Entry, Table
from insdif_cli.report.render.latex import escape, prose, tabular

COLUMN_INCHES = 3.3
# In points. A table wider than the text is shrunk to it, and past this it is dealt into parts.
_COLUMN, _WIDEST, _CHARACTER, _SMALL_CHARACTER, _GAP = 230, 660, 4.4, 3.6, 6
_MOST_ROWS, _NAME = 40, 14  # a column's name wraps at this many characters, and a row's at twice
_FIT = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}"


def table_float(table: Table, caption: str, label: str) -> str:
    floats = []
    for number, part in enumerate(_parts(table)):
        kind = "table" if _width(part) <= _COLUMN else "table*"
        text, again = (
            ("Continued.", "\\addtocounter{table}{-1}\n") if number else (prose(caption), "")
        )
        floats.append(
            f"\\begin{{{kind}}}[tp]\n\\centering\\sloppy\n{again}\\caption{{{text}}}\n"
            f"\\label{{tab:{label}{f'-{number + 1}' if number else ''}}}\n"
            f"\\smallskip\\footnotesize\\setlength{{\\tabcolsep}}{{3pt}}\n"
            f"{_FIT}{{%\n{tabular(part, _entry, _name)}}}\n\\end{{{kind}}}\n"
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

    def name(text: str, most: int) -> Entry:
        return Entry(max(_lines(text, most), key=len))

    rows = [[name(first.text, _NAME * 2), *rest] for first, *rest in table.rows]
    rows.append([name(text, _NAME) for text in table.header])
    return sum(max(map(points, column)) + _GAP for column in zip(*rows, strict=True))


def _lines(text: str, most: int) -> list[str]:
    """A sweep's name may break before its values."""
    return textwrap.wrap(text if len(text) <= most else text.replace("(", " (", 1), most) or [""]


def _name(text: str, is_header: bool) -> str:
    lines = list(map(escape, _lines(text, _NAME if is_header else _NAME * 2)))
    stacked, place = r"\\".join(lines), "b" if is_header else "t"
    return (
        rf"\begin{{tabular}}[{place}]{{@{{}}l@{{}}}}{stacked}\end{{tabular}}"
        if lines[1:]
        else stacked
    )


def _entry(entry: Entry) -> str:
    mean, sign, std = entry.text.partition("±")
    text = rf"\textbf{{{escape(mean)}}}" if entry.is_best else escape(mean)
    small = rf"{{\tiny{escape(sign + std)}}}" if sign else ""
    return text + small + (f"$^{{{entry.mark}}}$" if entry.mark else "")
