"""Reports as LaTeX that needs only booktabs."""

import re
import unicodedata
from collections.abc import Callable, Iterable

from insdif_cli.report.document import Block, Entry, Heading, Legend, Points, Table, unfolded

_WIDTH = 104  # characters of \footnotesize that fit a page with 2.5 cm margins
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


def as_latex(blocks: Iterable[Block]) -> str:
    parts = [_OPENING]
    for block in unfolded(blocks):
        if isinstance(block, Table):
            parts += map(_centred, block.wrapped(_fits))
        elif isinstance(block, Heading):
            parts.append(rf"\{'sub' * block.level}section*{{{escape(block.text)}}}")
        elif isinstance(block, Points):
            items = "".join(f"\\item {prose(text)}\n" for text in block.texts)
            parts.append(f"\\begin{{itemize}}\\raggedright\n{items}\\end{{itemize}}")
        else:
            best = r"\textbf{Bold} is best. " if isinstance(block, Legend) else ""
            parts.append(rf"{{\noindent\footnotesize \sloppy {best}{prose(block.text)}\par}}")
    return "\n\n".join([*parts, r"\insdifend"]) + "\n"


def escape(text: str) -> str:
    return "".join(map(_character, unicodedata.normalize("NFC", text))).replace("--", "-{}-{}")


def prose(text: str) -> str:
    """Escaped, and with places to break a name that is too long for a line."""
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


def _fits(table: Table) -> bool:
    rows = [table.header, *([entry.text + entry.mark for entry in row] for row in table.rows)]
    return sum(max(map(len, column)) + 2 for column in zip(*rows, strict=True)) <= _WIDTH


def _centred(table: Table) -> str:
    opening = r"\begin{center}\footnotesize\setlength{\tabcolsep}{4pt}"
    return "\n".join(
        [opening, tabular(table, _entry, lambda text, _: escape(text)), r"\end{center}"]
    )


def tabular(table: Table, cell: Callable[[Entry], str], name: Callable[[str, bool], str]) -> str:
    rows = [
        " & ".join([name(first.text, False), *map(cell, rest)]) + r" \\"
        for first, *rest in table.rows
    ]
    if table.has_total:
        rows.insert(-1, r"\midrule")
    header = " & ".join(name(text, True) for text in table.header) + r" \\"
    opening = rf"\begin{{tabular}}{{{'l' * len(table.header)}}}"
    return "\n".join(
        [opening, r"\toprule", header, r"\midrule", *rows, r"\bottomrule", r"\end{tabular}"]
    )


def _entry(entry: Entry) -> str:
    text = rf"\textbf{{{escape(entry.text)}}}" if entry.is_best else escape(entry.text)
    return text + (f"$^{{{entry.mark}}}$" if entry.mark else "")
