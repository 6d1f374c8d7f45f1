"""ARFF's tokens and header.

liac-arff quotes and unescapes text. Lines are split here, because its parser refuses forms that
Weka accepts, skips lines that it does not know, and can hang on a long nominal list.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import arff

from insdif_cli.datasets.dataset import Column
from insdif_cli.datasets.source import File
from insdif_cli.errors import InputError, excerpt

# A comment, a quoted text, a bare word, or any other single character.
_TOKEN = re.compile(r"""%.*|'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|[^\s,{}%'"][^\s,{}%]*|\S""")
_NUMERIC_TYPES = ("numeric", "real", "integer")
_TEXT_TYPES = ("string", "date")


class Header(NamedTuple):
    relation: str
    columns: list[Column]
    text_types: dict[int, str]  # by position: columns that hold nothing to learn from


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
    return _unescape(token) if "\\" in token else token[1:-1]


@lru_cache(maxsize=1024)
def _unescape(token: str) -> str:
    try:
        return arff.loads(f"@relation r\n@attribute a string\n@data\n{token}")["data"][0][0]
    except (arff.ArffException, ValueError) as error:
        raise ValueError(f"{excerpt(token)} has an unknown escape. Write \\\\ for \\.") from error


def quote(text: str) -> str:
    quoted = arff.encode_string(text)
    return quoted if quoted != text or re.fullmatch(r"[^{}]+", text) else f"'{text}'"


def read_header(file: File, lines: Iterator[tuple[int, str]]) -> Header:
    """Consume the lines up to and including @data."""
    relation, text_types = "", {}
    columns: dict[str, Column] = {}
    for number, line in lines:
        try:
            keyword, *rest = tokens_of(line) or [""]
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
                case "@data" if columns and not rest:
                    return Header(relation, list(columns.values()), text_types)
                case _:
                    found = excerpt(line.strip())
                    raise ValueError(
                        f"expected @relation, @attribute or a lone @data, not {found}."
                    )
        except ValueError as error:
            raise file.error(number, str(error)) from error
    raise InputError(f"{file.path} ends before its @data line. It may be cut.")


def _attribute(tokens: list[str]) -> tuple[Column, str]:
    match tokens:
        case [name, "{", *inside, "}"]:
            categories = tuple(unquote(token) for token in inside if token != ",")
            if not categories or len(set(categories)) < len(categories) or "{" in inside:
                raise ValueError(f"attribute {name} needs a list of distinct values.")
            return Column(unquote(name), categories), "nominal"
        case [name, kind, *rest] if kind.lower() in _NUMERIC_TYPES + _TEXT_TYPES:
            # Weka allows a date's format, and a range after a numeric type.
            if not rest or kind.lower() == "date" or rest[0][0] in "[(":
                return Column(unquote(name)), kind.lower()
    raise ValueError(
        f"cannot read attribute {excerpt(' '.join(tokens))}. It needs a name, quoted if it has "
        "spaces, and then numeric, string, date or a {list}."
    )
