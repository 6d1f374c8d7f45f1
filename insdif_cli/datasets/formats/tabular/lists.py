"""A column of lists, such as `Ann Lee, Bo Chen`, or of one name among very many."""

from collections import Counter
from typing import Any
from unicodedata import normalize

from insdif_cli.datasets.formats.tabular.literals import Bare
from insdif_cli.datasets.formats.tabular.tag_cells import items_of, nesting_of, value_of

USUAL_SEPARATOR = ","
_SEPARATORS = "|;\n,"  # A comma comes last, since it may stand within items that others separate.
_MOST_WORDS = 4  # of an item, on average, unless most items recur
_LEAST_RECURRING = 0.05  # of the items' mentions


def items_in(cell: Any, separator: str | None) -> list[str]:
    """Return them distinct and sorted. Case and spacing vary too often to tell names apart."""
    found = items_of(value_of(cell)) if nesting_of(cell) else map(Bare, items_of(cell))
    items = set()
    for text in found:
        for item in text.split(separator) if separator and isinstance(text, Bare) else [text]:
            items.add(" ".join(normalize("NFKC", item).casefold().split()))
    return sorted(items - {""})


def separator_of(counts: Counter[str]) -> str | None:
    """Return one by which different cells come to share items. `counts` has each text's rows."""
    for separator in _SEPARATORS:
        if sum(separator in text for text in counts) < max(2, len(counts) / 50):
            continue
        items = [item for text in counts for item in items_in(text, separator)]
        if len(set(items)) < len(items) and can_be_learnt(counts, separator):
            return separator
    return None


def can_be_learnt(counts: Counter[str], separator: str | None) -> bool:
    """Whether its items recur, and are names and not sentences."""
    mentions = Counter[str]()
    for text, count in counts.items():
        mentions.update(dict.fromkeys(items_in(text, separator), count))
    recurring = sum(count for count in mentions.values() if count > 1) / max(mentions.total(), 1)
    n_words = sum(len(item.split()) for item in mentions)
    return recurring >= (_LEAST_RECURRING if n_words <= _MOST_WORDS * len(mentions) else 0.5)
