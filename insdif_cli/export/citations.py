"""The references that an export can cite: those in references.bib, and the user's own."""

import re
from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from pathlib import Path

from insdif_cli.analysis.analysis import Analysis
from insdif_cli.experiment.methods.method import Method

# Under natbib's author-year style, \cite would run the authors into the sentence.
WITHOUT_NATBIB = r"\providecommand{\citep}{\cite}"
_KEY = re.compile(r"@\w+\{(.*?),")


def cite(subject: str) -> str:
    """Return the citation of a subject such as `learner:mlknn` or `data:yeast`, if it has one."""
    subject = re.sub(r"^(data:yahoo|data:brighter|learner:sklearn)\b.*", r"\1", subject)
    return citation_of(_entries().get(subject))


def citation_of(entry: str | None) -> str:
    return rf"~\citep{{{_key_of(entry)}}}" if entry else ""


def with_distinct_keys(analyses: list[Analysis]) -> list[Analysis]:
    """A user's entry may have the key of one of ours, or of another of theirs."""
    methods = (method for each in analyses for method in each.comparison.methods.values())
    distinct = _renamed(method.citation for method in methods if method.citation)
    changed = []
    for analysis in analyses:
        renamed = {
            name: method.model_copy(update={"citation": distinct.get(method.citation or "")})
            for name, method in analysis.comparison.methods.items()
        }
        changed.append(replace(analysis, comparison=replace(analysis.comparison, methods=renamed)))
    return changed


def _renamed(entries: Iterable[str]) -> dict[str, str]:
    """Return what each of the user's entries becomes. One whose key is taken gets a number."""
    taken = {_key_of(entry).lower() for entry in _entries().values()}
    distinct = {}
    for entry in dict.fromkeys(entries):
        key = written = _key_of(entry)
        number = 1
        while key.lower() in taken:
            number += 1
            key = f"{written}-{number}"
        taken.add(key.lower())
        distinct[entry] = entry.replace(f"{{{written},", f"{{{key},", 1)
    return distinct


def bibliography(text: str, methods: Iterable[Method]) -> str:
    """Return the entries that `text` cites."""
    cited = set(re.findall(r"\\citep\{(.*?)\}", text))
    entries = [*_entries().values(), *(each.citation for each in methods if each.citation)]
    return "\n".join(dict.fromkeys(entry for entry in entries if _key_of(entry) in cited))


def _key_of(entry: str) -> str:
    return _KEY.findall(entry)[0]


@cache
def _entries() -> dict[str, str]:
    """Return each subject's entry. A comment above an entry lists its subjects."""
    text = Path(__file__).with_name("references.bib").read_text(encoding="utf-8")
    found = re.findall(r"^% for (.*)\n(@(?s:.*?)\}\}\n)", text, re.MULTILINE)
    return {each: entry for subjects, entry in found for each in subjects.split()}
