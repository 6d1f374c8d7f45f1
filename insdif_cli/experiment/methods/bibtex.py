"""The BibTeX entry that a method's `cite` names."""

import re
from collections.abc import Iterator
from pathlib import Path

from insdif_cli.datasets.source import File
from insdif_cli.errors import InputError

# A reference manager adds others, such as `file`, which has a path of the user's machine.
_PRINTED_FIELDS = (
    "author", "editor", "title", "booktitle", "journal", "series", "edition", "volume", "number",
    "chapter", "pages", "publisher", "institution", "organization", "school", "address", "type",
    "howpublished", "month", "year", "doi", "eprint", "archiveprefix", "primaryclass",
)  # fmt: skip
_MONTH = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
_NO_ENTRIES = ("comment", "string", "preamble")


def entry_in(path: Path) -> str:
    """Return the file's one entry, with only the fields that a bibliography prints."""
    text = re.sub(r"^\s*%.*", "", File(path).text, flags=re.MULTILINE)
    starts = re.finditer(r"^\s*@(\w+)\s*\{", text, re.MULTILINE)
    entries = [each for each in starts if each[1].lower() not in _NO_ENTRIES]
    if len(entries) != 1:
        raise InputError(f"{path.name} must hold one BibTeX entry, and it has {len(entries)}.")
    key, *parts = _parts(text[entries[0].end() :], path)
    if not re.fullmatch(r"[^\s{}\\%#~=\"]+", key):
        raise InputError(f"{path.name}'s entry needs a key without spaces, such as xie2022.")
    fields = dict(_field(part, path) for part in parts if part)
    for names in (("author", "editor"), ("title",), ("year",)):
        if fields.keys().isdisjoint(names):
            raise InputError(f"{path.name}'s entry has no {names[0]}, which BibTeX needs.")
    lines = []
    for name in filter(fields.__contains__, _PRINTED_FIELDS):
        if not re.fullmatch(rf'\{{.*\}}|".*"|\d+|(?i:{_MONTH})[a-z]*', fields[name]):
            raise InputError(
                f"{path.name}: write out the {name} in braces, in place of {fields[name]}."
            )
        lines.append(f"  {name} = {fields[name]}")
    return f"@{entries[0][1].lower()}{{{key},\n" + ",\n".join(lines) + "}\n"


def _parts(text: str, path: Path) -> Iterator[str]:
    """Yield what stands between an entry's commas, up to its closing brace."""
    depth = start = 0
    is_quoted = False
    for mark in re.finditer(r'[{},"]', text):
        depth += (mark[0] == "{") - (mark[0] == "}")
        is_quoted ^= mark[0] == '"' and depth == 0
        if depth < 0 or (mark[0] == "," and depth == 0 and not is_quoted):
            yield " ".join(text[start : mark.start()].split())
            start = mark.end()
        if depth < 0:
            return
    raise InputError(f"{path.name}'s entry lacks a closing brace.")


def _field(part: str, path: Path) -> tuple[str, str]:
    name, _, value = part.partition("=")
    if not value.strip():
        raise InputError(f"{path.name}: {part[:40]!r} is not a field, such as year = {{2022}}.")
    return name.strip().lower(), value.strip()
