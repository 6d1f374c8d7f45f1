"""ARFF's tokens and header.

liac-arff quotes text. Lines are split here, because its parser refuses forms that Weka accepts,
skips lines that it does not know, and can hang on a long nominal list.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

import arff

from insdif_cli.datasets.columns import Column
from insdif_cli.datasets.source import File
from insdif_cli.errors import InputError, excerpt

# A comment, a quoted text, a bare word, or any other single character.
# To Weka, only ASCII white space ends a word.
_TOKEN = re.compile(
    r"""%.*|'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|[^\s,{}%'"][^\s,{}%]*|\S""", re.ASCII
)
_ESCAPE = re.compile(r"\\(u[0-9A-Fa-f]{4}|[0-3][0-7]{0,2}|[4-7][0-7]?|.)")
_CONTROLS = dict(zip("abfnrtv", "\a\b\f\n\r\t\v", strict=True))
_NUMERIC_TYPES = ("numeric", "real", "integer")
_TEXT_TYPES = ("string", "date")


class ArffHeader(NamedTuple):
    relation: str
    columns: list[Column]
    text_types: dict[int, str]  # by position: columns that hold nothing to learn from
    roles: dict[str, list[str]]  # the names after KEEL's @inputs and @outputs


def tokens_of(line: str) -> list[str]:
    """Words, quoted texts with their quotes, commas and braces. A comment is dropped."""
    tokens = _TOKEN.findall(line)
    if tokens and tokens[-1].startswith("%"):
        tokens.pop()
    if "'" in tokens or '"' in tokens:
        raise ValueError("a quote is never closed.")
    return tokens


def unquote(token: str) -> str:
    if token[0] not in "'\"":
        return token
    return _ESCAPE.sub(_unescaped, token[1:-1])


def _unescaped(escape: re.Match[str]) -> str:
    """Drop a backslash before a sign that needs none, as Java's tokenizer does."""
    if (text := escape[1])[0] in "01234567":
        return chr(int(text, 8))
    return chr(int(text[1:], 16)) if len(text) == 5 else _CONTROLS.get(text, text)


def quote(text: str) -> str:
    quoted = arff.encode_string(text)
    return quoted if quoted != text or re.fullmatch(r"[^{}]+", text) else f"'{text}'"


def read_header(file: File, lines: Iterator[tuple[int, str]]) -> ArffHeader:
    """Consume the lines up to and including @data."""
    relation = ""
    text_types = {}
    roles = {}
    columns: dict[str, Column] = {}
    for number, line in lines:
        try:
            # A web page may leave no-break spaces where Weka would have plain ones.
            plain = line.replace("\xa0", " ") if " " not in line.strip() else line
            keyword, *rest = tokens_of(plain) or [""]
            match keyword.lower():
                case "":
                    pass
                case "@relation":
                    relation = " ".join(map(unquote, rest))
                case "@attribute":
                    column, kind = _attribute(rest)
                    if column.name in columns:
                        raise ValueError(f"attribute {column.name!r} is declared twice.")
                    if kind in _TEXT_TYPES:
                        text_types[len(columns)] = kind
                    columns[column.name] = column
                case "@inputs" | "@outputs" | "@input" | "@output":
                    roles[keyword.lower().rstrip("s")] = [unquote(t) for t in rest if t != ","]
                case "@data" if columns and not rest:
                    return ArffHeader(relation, list(columns.values()), text_types, roles)
                case _:
                    found = excerpt(line.strip())
                    raise ValueError(
                        f"expected @relation, @attribute or a lone @data, not {found}."
                    )
        except ValueError as error:
            raise file.error(number, str(error)) from error
    raise InputError(f"{file.path} ends before its @data line. It may be truncated.")


def _attribute(tokens: list[str]) -> tuple[Column, str]:
    if len(tokens) > 4 and tokens[-3::2] == ["{", "}"]:
        tokens = tokens[:-3]  # an attribute's weight, which changes no value
    match tokens:
        case [_, kind, *_] if kind.lower() == "hierarchical":
            raise ValueError(
                "this is a Clus file, whose hierarchical class insdif does not read. Give each "
                "class, and each of its parents, a {0,1} attribute."
            )
        case [_, kind, *_] if kind.lower() == "relational":
            raise ValueError("a relational attribute holds a bag of rows. Each must be one row.")
        case [name, "{", *inside, "}"]:
            categories = tuple(unquote(token) for token in inside if token != ",")
            if not categories or len(set(categories)) < len(categories) or "{" in inside:
                raise ValueError(f"attribute {name} needs a list of distinct values.")
            return Column(unquote(name), categories), "nominal"
        case [name, kind, *_] if kind.lower().partition("[")[0] in _NUMERIC_TYPES and "[" in kind:
            return Column(unquote(name)), "numeric"  # KEEL may leave out the space before a range
        case [name, kind, *rest] if kind.lower() in _NUMERIC_TYPES + _TEXT_TYPES:
            # Weka allows a date's format, and a range after a numeric type.
            if not rest or kind.lower() == "date" or rest[0][0] in "[(":
                return Column(unquote(name)), kind.lower()
    raise ValueError(
        f"cannot read attribute {excerpt(' '.join(tokens))}. It needs a name, quoted if it has "
        "spaces, and then numeric, string, date or a {list}."
    )
