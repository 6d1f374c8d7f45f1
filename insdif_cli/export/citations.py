"""The references that an export can cite, from references.bib."""

import re
from functools import cache
from pathlib import Path


def cite(subject: str) -> str:
    """Return the citation of a subject such as `learner:mlknn` or `data:yeast`, if it has one."""
    subject = re.sub(r"^(data:yahoo|data:brighter|learner:sklearn)\b.*", r"\1", subject)
    return rf"~\cite{{{_entries()[subject][0]}}}" if subject in _entries() else ""


def bibliography(text: str) -> str:
    """Return the entries that `text` cites."""
    cited = set(re.findall(r"\\cite\{(\w+)\}", text))
    return "\n".join(dict.fromkeys(entry for key, entry in _entries().values() if key in cited))


@cache
def _entries() -> dict[str, tuple[str, str]]:
    """Return the key and the text of each subject's entry.

    A comment above an entry lists its subjects.
    """
    text = Path(__file__).with_name("references.bib").read_text(encoding="utf-8")
    found = re.findall(r"^% for (.*)\n(@\w+\{(\w+),(?s:.*?)\}\}\n)", text, re.MULTILINE)
    return {each: (key, entry) for subjects, entry, key in found for each in subjects.split()}
