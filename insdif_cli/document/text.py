"""Reports as plain text and as Markdown."""

import re
import textwrap
from collections.abc import Iterable

from tabulate import DataRow, Line, TableFormat, tabulate

from insdif_cli.document.blocks import Block, Cell, Heading, Legend, Points, Table, unfolded

_ASCII = str.maketrans({"±": "+-", "↓": "v", "↑": "^", "†": "#", "∞": "inf"})
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_PLAIN = TableFormat(
    None, Line("", "-", "  ", ""), None, None, DataRow("", "  ", ""), DataRow("", "  ", ""), 0, None
)


def as_text(blocks: Iterable[Block], width: int = 80, encoding: str = "utf-8") -> str:
    """Tables too wide for `width` are dealt into parts. Symbols that `encoding` lacks get ASCII."""
    spare = {
        code: text for code, text in _ASCII.items() if not chr(code).encode(encoding, "ignore")
    }

    def safe(text: str) -> str:
        return (
            _CONTROLS.sub(" ", text)
            .translate(spare)
            .encode(encoding, "backslashreplace")
            .decode(encoding)
        )

    def laid_out(table: Table) -> str:
        rows = [[safe(_plain_entry(entry)) for entry in row] for row in table.rows]
        return tabulate(rows, list(map(safe, table.header)), _PLAIN, disable_numparse=True)

    def fits(table: Table) -> bool:
        return len(laid_out(table).splitlines()[1]) <= width

    def filled(text: str, indent: str = "") -> str:
        whole_words = {"break_long_words": False, "break_on_hyphens": False}
        return textwrap.fill(safe(text), width, subsequent_indent=indent, **whole_words)  # type: ignore[arg-type]

    parts: list[str] = []
    for block in unfolded(blocks):
        if isinstance(block, Table):
            parts += map(laid_out, block.wrapped(fits))
        elif isinstance(block, Heading):
            title = filled(block.text)
            parts.append(f"{title}\n{'=~'[block.level > 1] * min(len(title), width)}")
        elif isinstance(block, Points):
            parts.append("\n".join(filled(f"- {text}", "  ") for text in block.texts))
        else:
            parts.append(
                filled(f"* best. {block.text}" if isinstance(block, Legend) else block.text)
            )
    return "\n\n".join(parts) + "\n"


def as_markdown(blocks: Iterable[Block]) -> str:
    parts = []
    for block in unfolded(blocks):
        if isinstance(block, Table):
            rows = [list(map(_markdown_entry, row)) for row in block.rows]
            header = list(map(_escape, block.header))
            parts.append(tabulate(rows, header, "github", disable_numparse=True))
        elif isinstance(block, Heading):
            parts.append(f"{'#' * (block.level + 1)} {_escape(block.text)}")
        elif isinstance(block, Points):
            parts.append("\n".join(f"- {_paragraph(text)}" for text in block.texts))
        else:
            best = "**Bold** is best. " if isinstance(block, Legend) else ""
            parts.append(best + _paragraph(block.text))
    return "\n\n".join(parts) + "\n"


def _plain_entry(entry: Cell) -> str:
    return f"{entry.text}{'*' if entry.is_best else ''} {entry.mark}".rstrip()


def _paragraph(text: str) -> str:
    return re.sub(r"^(\d*)([-+.)=])", r"\1\\\2", _escape(text).lstrip())  # not a list


def _markdown_entry(entry: Cell) -> str:
    text = f"**{_escape(entry.text)}**" if entry.is_best else _escape(entry.text)
    return f"{text} {entry.mark}".rstrip()


def _escape(text: str) -> str:
    text = re.sub(r"[\\`*_\[\]|~$#]", r"\\\g<0>", _CONTROLS.sub(" ", text))
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
