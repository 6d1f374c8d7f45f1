"""A list or an object that was written into a cell as text.

One grammar reads JSON, and what Python, NumPy, R and PostgreSQL print.
"""

import ast
import json
import re
import warnings
from typing import Any

_TOKEN = re.compile(
    r"""\s*+(?:
      (?P<quoted>[ub]?(?:'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"))(?P<colon>\s*:)?
    | (?P<call>(?:np\.\w+|array|tensor|list|set|frozenset|c)\()
    | (?P<open>[\[{(])
    | (?P<close>(?:,\s*dtype=[^)]*)?[\]})])
    | (?P<comma>,)
    | (?P<bare>(?:[^,\[\]{}()]|\([^\[\]{}()]*\))++)
    )""",
    re.VERBOSE | re.DOTALL,
)
_OPENS = re.compile(r"[\[{(]|(?:array|tensor|list|set|frozenset|c)\(")
_CONSTANTS = {"true": True, "false": False, "null": None, "none": None, "nan": None}
_DEEPEST = 8


class Bare(str):
    """Text that had no quotes, and so may still be several items."""


def parse_literal(text: str) -> list[Any] | dict[str, Any] | None:
    """Return None for plain text. Raise ValueError for a literal that is broken."""
    if text == "character(0)":  # R's empty list
        return []
    if not _OPENS.match(text):
        return None
    is_quoted = re.match(r"""[\[{(]+\s*['"]""", text)
    try:
        value, end = _value(text, 0, 0)
    except ValueError:
        if is_quoted or text[0] != "(":
            raise
        return None
    if end < len(text):  # such as "[draft] news"
        if is_quoted:
            raise ValueError("more follows its end")
        return None
    is_aside = text[0] == "(" and len(value) == 1 and isinstance(value[0], Bare)  # "(none listed)"
    return None if is_aside and "," not in text else value


def _value(text: str, start: int, depth: int) -> tuple[Any, int]:
    """Read the list or object that opens at `start`, and return it with its end."""
    opening = _TOKEN.match(text, start)
    if not opening or depth > _DEEPEST:
        raise ValueError("it is nested too deeply")
    keys: list[str] = []
    items: list[Any] = []
    at = opening.end()
    while (token := _TOKEN.match(text, at)) and not token["close"]:
        at = token.end()
        if token["open"] or token["call"]:
            inner, at = _value(text, token.start(), depth + 1)
            items.append(inner)
        elif token["quoted"]:
            (keys if token["colon"] else items).append(_unquoted(token["quoted"]))
        elif token["bare"]:
            items.append(_bare(token["bare"].strip()))
    if not token:
        raise ValueError("a bracket is not closed")
    if keys:
        return dict(zip(keys, items, strict=True)), token.end()
    is_wrapper = opening["call"] and len(items) == 1 and (depth or isinstance(items[0], list))
    return items[0] if is_wrapper else items, token.end()


def _bare(text: str) -> Any:
    if re.search(r"(?:^|\s)\.\.\.(?:\s|$)", text):
        raise ValueError("part of it was left out when it was printed")
    whole = re.sub(r"(?<=\d)\.(?!\S)", "", text) if re.fullmatch(r"[-\d.\s]+", text) else text
    return _CONSTANTS.get(text.lower(), Bare(whole))  # NumPy prints a whole float as "12."


def _unquoted(text: str) -> str:
    if "\\" not in text:
        return text.lstrip("ub")[1:-1]
    try:
        return json.loads(text, strict=False)
    except ValueError:
        try:
            with warnings.catch_warnings(action="ignore"):  # of an unknown escape
                value = ast.literal_eval(text)
        except SyntaxError as error:
            raise ValueError("it has a broken escape") from error
        return value.decode() if isinstance(value, bytes) else value
