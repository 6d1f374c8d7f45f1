"""Reports as LaTeX that needs only booktabs."""

import re
import textwrap
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from insdif_cli.document.blocks import Block, Cell, Heading, Legend, Points, Table, unfolded

Titles = Mapping[str, str]  # by a method's title, the LaTeX that its user gave for it

SMALL_TABLE = r"\footnotesize\setlength{\tabcolsep}{3pt}"
_PAGE = 440  # points that a table may take, on a page with margins of 2.5 cm
_ROWS = 56  # of a table, on such a page
_CHARACTER, _SMALL_CHARACTER, _GAP = 4.4, 3.6, 6  # points
_COLUMN_NAME, _ROW_NAME = 14, 28  # the characters at which a name wraps
_OPENING = r"""% Compile this file as it is, or \input it in a document that loads booktabs.
\expandafter\ifx\csname @nodocument\endcsname\relax \def\insdifend{}\else
  \documentclass{article}\usepackage{booktabs}\usepackage[margin=2.5cm]{geometry}
  \def\insdifend{\end{document}}\begin{document}
\fi"""
_SYMBOLS = {
    **{character: "\\" + character for character in "#$%&_{}"},
    **{character: f"{{{character}}}" for character in "[]*`"},  # these would extend \\ or join up
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\texttt{\char34}",
    "±": r"$\pm$",
    "↓": r"$\downarrow$",
    "↑": r"$\uparrow$",
    "†": r"\dag{}",
    "•": r"$\bullet$",
    "◦": r"$\circ$",
    "∞": r"$\infty$",
    "ß": r"\ss{}",
    "ø": r"\o{}",
    "æ": r"\ae{}",
    "ł": r"\l{}",
}
_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327",
        "`'^~=u.\"rHvc",
        strict=True,
    )
)


def as_latex(blocks: Iterable[Block], titles: Titles) -> str:
    parts = [_OPENING]
    for block in unfolded(blocks):
        if isinstance(block, Table):
            parts_of_it = block.wrapped(lambda each: points_wide(each) <= _PAGE)
            for part in (page for each in parts_of_it for page in _paged(each)):
                parts.append(
                    f"\\begin{{center}}{SMALL_TABLE}\n{tabular(part, titles)}\n\\end{{center}}"
                )
        elif isinstance(block, Heading):
            parts.append(rf"\{'sub' * block.level}section*{{{escape(block.text)}}}")
        elif isinstance(block, Points):
            items = "".join(f"\\item {prose(text)}\n" for text in block.texts)
            parts.append(f"\\begin{{itemize}}\\raggedright\n{items}\\end{{itemize}}")
        else:
            best = r"\textbf{Bold} is best. " if isinstance(block, Legend) else ""
            parts.append(rf"{{\noindent\footnotesize \sloppy {best}{prose(block.text)}\par}}")
    return "\n\n".join([*parts, r"\insdifend"]) + "\n"


def _paged(table: Table) -> Iterator[Table]:
    """A tabular cannot break across pages."""
    for start in range(0, len(table.rows) or 1, _ROWS):
        is_last = start + _ROWS >= len(table.rows)
        rows = table.rows[start : start + _ROWS]
        yield replace(table, rows=rows, has_total=table.has_total and is_last)


def escape(text: str) -> str:
    return "".join(map(_character, unicodedata.normalize("NFC", text))).replace("--", "-{}-{}")


def prose(text: str) -> str:
    """Escape the text, and add places to break a name that is too long for a line."""
    pieces = re.split(r"(\S{20,})", text)
    pieces[1::2] = (
        r"\allowbreak{}".join(map(escape, re.findall(".{1,6}", w))) for w in pieces[1::2]
    )
    pieces[::2] = map(escape, pieces[::2])
    return "".join(pieces)


def _character(character: str) -> str:
    if character in _SYMBOLS:
        return _SYMBOLS[character]
    if character.isascii():
        return character if character.isprintable() else " "
    letter, *accents = list(unicodedata.normalize("NFD", character))
    if letter.isascii() and letter.isalpha() and len(accents) == 1 and accents[0] in _ACCENTS:
        return rf"\{_ACCENTS[accents[0]]}{{{letter}}}"
    greek = re.fullmatch(r"GREEK SMALL LETTER ([A-Z]+)", unicodedata.name(character, ""))
    if greek and "\N{GREEK SMALL LETTER ALPHA}" <= character <= "ω" and greek[1] != "OMICRON":
        return rf"$\{greek[1].lower().replace('lamda', 'lambda')}$"
    return f"{{[U+{ord(character):04X}]}}"  # pdflatex has no glyph for it


def tabular(table: Table, titles: Titles, is_stacked: bool = False) -> str:
    """Stacked, each deviation stands under its mean, which takes half the width."""

    def name(text: str, most: int, alignment: str) -> str:
        return titles.get(text) or _name(text, most, alignment)

    rows = []
    for first, *rest in table.rows:
        cells = (_cell(cell, with_std=not is_stacked) for cell in rest)
        rows.append(" & ".join([name(first.text, _ROW_NAME, "t"), *cells]) + r" \\")
        deviations = [_deviation(cell) for cell in rest]
        if is_stacked and any(deviations):
            rows[-1] += "[-3pt]\n" + " & ".join(["", *deviations]) + r" \\"
    if table.has_total:
        rows.insert(-1, r"\midrule")
    header = " & ".join(name(text, _COLUMN_NAME, "b") for text in table.header) + r" \\"
    opening = rf"\begin{{tabular}}{{{'l' * len(table.header)}}}"
    return "\n".join(
        [opening, r"\toprule", header, r"\midrule", *rows, r"\bottomrule", r"\end{tabular}"]
    )


def points_wide(table: Table, is_stacked: bool = False) -> float:
    """Estimate the width of its `tabular`."""

    def of_cell(cell: Cell) -> float:
        mean, sign, std = cell.text.partition("±")
        parts = _CHARACTER * len(mean + cell.mark), _SMALL_CHARACTER * len(sign + std)
        return max(parts) if is_stacked else sum(parts)

    def of_name(text: str, most: int) -> float:
        return _CHARACTER * max(map(len, _lines(text, most)))

    rows = [[of_name(first.text, _ROW_NAME), *map(of_cell, rest)] for first, *rest in table.rows]
    rows.append([of_name(text, _COLUMN_NAME) for text in table.header])
    return sum(max(column) + _GAP for column in zip(*rows, strict=True))


def _lines(text: str, most: int) -> list[str]:
    """A sweep's name may break before its values."""
    return textwrap.wrap(text if len(text) <= most else text.replace("(", " (", 1), most) or [""]


def _name(text: str, most: int, alignment: str) -> str:
    lines = list(map(escape, _lines(text, most)))
    if len(lines) == 1:
        return lines[0]
    stacked = r"\\".join(lines)
    return rf"\begin{{tabular}}[{alignment}]{{@{{}}l@{{}}}}{stacked}\end{{tabular}}"


def _cell(cell: Cell, with_std: bool) -> str:
    mean = escape(cell.text.partition("±")[0])
    text = rf"\textbf{{{mean}}}" if cell.is_best else mean
    mark = f"$^{{{cell.mark}}}$" if cell.mark in ("+", "-") else escape(cell.mark)
    return text + (_deviation(cell) if with_std else "") + mark


def _deviation(cell: Cell) -> str:
    _, sign, std = cell.text.partition("±")
    return rf"{{\tiny{escape(sign + std)}}}" if sign else ""
