"""A page's numbers and marks, held in order against those of the same page written again.

No LaTeX is parsed. What only styles a page is dropped, and the rest is words, numbers and marks.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path

from insdif_cli.export.verification.findings import FAILED, ROUNDING, UNCHECKED, Finding

_GROUP = r"\{(?:\\.|[^{}\\])*\}"
for _ in range(4):  # braces within braces
    _GROUP = rf"\{{(?:\\.|[^{{}}\\]|{_GROUP})*\}}"
_OPTION = r"(?:\[[^\]\n]*\])?"
_STYLE = re.compile(
    "|".join(
        [
            rf"\\begin\{{tabular[x*y]\}}{_GROUP}\s*{_GROUP}",
            rf"\\begin\{{(?:tabular|longtable|adjustbox)\}}{_OPTION}\s*{_GROUP}",
            rf"\\(?:begin|end)\{{[\w*]+\}}{_OPTION}",
            rf"\\(?:multicolumn|multirow|addtocounter|rule|fontsize){_GROUP}{_GROUP}",
            rf"\\(?:renewcommand|def)\s*\{{?\\arraystretch\}}?{_GROUP}",
            rf"\\(?:label|ref|citep?|cline|scalebox|captionsetup|\w*color){_OPTION}{_GROUP}",
            rf"\\cmidrule{_OPTION}(?:\(\w+\))?{_GROUP}",
            r"-?\d*\.?\d+\s*(?:(?:pt|em|ex|mm|cm|in)(?=\s*[\]}\\\n])|\\(?:line|text|column)width)",
            r"\\allowbreak\{\}|(?<=\d)(?:\{,\}|\\,)(?=\d{3})",
        ]
    ),
    re.DOTALL,
)
_TOKEN = re.compile(
    r"(?P<bold>\\(?:textbf|mathbf|bm|boldsymbol|bfseries|bf)(?![A-Za-z])[\s{$]*)?"
    r"(?P<number>-?(?:\d{1,3}(?:,\d{3})+(?![\d.])|\d*\.\d+|\d+)(?:e[-+]?\d+)?)"
    r"|(?P<win>\\(?:text)?bullet|•)|(?P<loss>\\circ|\\textopenbullet|◦)"
    r"|\\[A-Za-z]+|\\.|(?P<word>[^\W\d_][^\W_]*)"
)
_CAPTION = re.compile(rf"\\caption\*?{_OPTION}({_GROUP})", re.DOTALL)
_DEFINITION = re.compile(r"\\insdifdefine\{(.*?)\}\{(.*?)\}")
_COLUMN_END = re.compile(r"(?<!\\)&")
# Times are the machine's own. So is the sentence that refers to them, among other floats.
_OF_TIMES = re.compile(r"tables/(.*-)?times(-\d+)?\.tex")
_REFERRAL = re.compile(r"We give the (?:\\ref\{.*?\}|[^\d.])*\.")
_SHARE_OF_A_FIGURE = 0.25


@dataclass
class _Number:
    text: str
    start: int
    is_bold: bool
    mark: str = ""

    @property
    def value(self) -> float:
        return float(self.text.replace(",", ""))

    @property
    def decimals(self) -> int:
        return 0 if "e" in self.text else len(self.text.partition(".")[2])

    def __str__(self) -> str:
        return f"{self.text}{self.mark}{' in bold' if self.is_bold else ''}"


class _Text:
    def __init__(self, text: str) -> None:
        self.text = _STYLE.sub(lambda found: "\n" * found[0].count("\n"), text)
        self.numbers: list[_Number] = []
        self.words = [""]  # those before each number, and after the last
        for token in _TOKEN.finditer(self.text):
            if token["number"]:
                self.numbers.append(_Number(token["number"], token.start(), bool(token["bold"])))
                self.words.append("")
            elif token["word"]:
                self.words[-1] += token["word"].casefold()
            elif (token["win"] or token["loss"]) and self.numbers:
                self.numbers[-1].mark += "•" if token["win"] else "◦"

    def line_of(self, number: _Number) -> int:
        return self.text.count("\n", 0, number.start) + 1

    def name_of(self, number: _Number) -> str:
        """Say what a number is. The text is one that insdif wrote, with a row on each line."""
        *earlier, start = self.text[: number.start].split("\n")
        if defined := _DEFINITION.match(self.text, number.start - len(start)):
            return defined[1]
        rows = [_COLUMN_END.split(line) for line in (*earlier, start) if _COLUMN_END.search(line)]
        if not _COLUMN_END.search(start):
            return f'after "{" ".join(_plain(start).split()[-6:])}"'
        row = next((each[0] for each in reversed(rows) if _plain(each[0])), "")
        header = [each for each in rows if each[0] == rows[0][0]][-1]
        column = header[min(len(rows[-1]), len(header)) - 1]
        return f"{_plain(row)}, {_plain(column)}"


def check_pages(folder: Path, expected: dict[str, str], slack: float) -> Iterator[Finding]:
    """`expected` are the pages written again. A figure may be as far from theirs as `slack`."""
    names = [name for name in expected if is_checked(name)]
    found = {path.relative_to(folder).as_posix() for path in folder.glob("tables/*.tex")}
    for name in sorted(found.difference(names)):
        if is_checked(name) and not name.endswith(".new.tex"):
            yield Finding(UNCHECKED, name, "the package gives no such table")
    pages = {name: _read(folder / name) for name in [*names, "main.tex"]}
    if r"\insdifdefine" in (pages.pop("main.tex") or ""):
        yield Finding(UNCHECKED, "main.tex", "it defines figures of its own")
    for name, page in pages.items():
        if page is None:
            yield Finding(UNCHECKED, name, "it is missing")
            continue
        theirs = _expanded(page, pages["numbers.tex"] or "")
        ours = _expanded(_without_comments(expected[name]), expected["numbers.tex"])
        yield from _check_page(name, theirs, ours, slack)


def is_checked(name: str) -> bool:
    return not name.startswith("figures/") and not _OF_TIMES.fullmatch(name)


def _check_page(name: str, theirs: str, ours: str, slack: float) -> Iterator[Finding]:
    their_body, their_caption = _body_and_caption(theirs)
    our_body, our_caption = _body_and_caption(ours)
    if their_body.words == our_body.words:
        yield from _differences(name, their_body, our_body, slack)
    else:
        pairs = zip_longest(their_body.words, our_body.words)
        at = next(at for at, pair in enumerate(pairs) if len(set(pair)) > 1)
        near = their_body.numbers[: at + 1][-1:]
        line = "".join(f" near line {their_body.line_of(number)}" for number in near)
        yield Finding(UNCHECKED, name, f"its words or its count of numbers differ{line}")
    known = {number.value for number in our_caption.numbers}
    if their_caption.words == our_caption.words:
        yield from _differences(name, their_caption, our_caption, 0)
    elif others := [each.text for each in their_caption.numbers if each.value not in known]:
        yield Finding(UNCHECKED, name, f"its caption has {others[0]}, which insdif did not write")


def _differences(name: str, theirs: _Text, ours: _Text, slack: float) -> Iterator[Finding]:
    has_bold = any(number.is_bold for number in theirs.numbers)  # or it calls none the best
    for their, our in zip(theirs.numbers, ours.numbers, strict=True):
        gap = abs(their.value - our.value)
        is_shortened = 2 <= their.decimals < our.decimals
        is_equal = gap <= 1e-12 + (0.5 / 10**their.decimals if is_shortened else 0)
        is_marked_alike = their.mark == our.mark and (their.is_bold == our.is_bold or not has_bold)
        if not (is_equal and is_marked_alike):
            is_near = our.decimals and is_within(their.value, our.value, our.decimals, slack)
            yield Finding(
                ROUNDING if is_near and is_marked_alike else FAILED,
                f"{name}, line {theirs.line_of(their)}, {ours.name_of(our)}",
                f"it has {their}, where the results give {our}",
            )


def is_within(theirs: float, ours: float, decimals: int, slack: float) -> bool:
    """A small figure, such as a deviation, may move only by a share of itself or its last digit."""
    most = max(_SHARE_OF_A_FIGURE * abs(ours), 10**-decimals)
    return abs(theirs - ours) <= min(most, slack * max(1, abs(ours))) + 1e-12


def _body_and_caption(page: str) -> tuple[_Text, _Text]:
    """Both keep the page's line numbers."""
    pieces = _CAPTION.split(_REFERRAL.sub("", page))
    blanks = ["\n" * piece.count("\n") for piece in pieces]
    body = (blanks[at] if at % 2 else piece for at, piece in enumerate(pieces))
    captions = (piece if at % 2 else blanks[at] for at, piece in enumerate(pieces))
    return _Text("".join(body)), _Text("".join(captions))


def _expanded(page: str, numbers: str) -> str:
    values = dict(_DEFINITION.findall(numbers))
    return re.sub(r"\\insdif\{(.*?)\}", lambda found: values.get(found[1], found[0]), page)


def _read(path: Path) -> str | None:
    return _without_comments(path.read_text("utf-8-sig", "replace")) if path.is_file() else None


def _without_comments(page: str) -> str:
    return re.sub(r"(\\.)|%.*", lambda found: found[1] or "", page)


def _plain(latex: str) -> str:
    return " ".join(re.sub(r"\\[A-Za-z]+|\\\\|[{}$~\\]", " ", latex).split())
