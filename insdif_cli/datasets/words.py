"""What all readers of words share."""

from array import array
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from itertools import count
from unicodedata import category

import numpy as np

from insdif_cli.arrays import Indices


@cache
def combining_marks() -> str:
    """Return, as ranges, the characters of a word that `\\w` leaves out, such as Hindi's vowels."""
    categories = map(category, map(chr, range(0x1F000)))
    is_mark = np.fromiter(map({"Mn", "Mc"}.__contains__, categories), bool)
    is_mark[0xFE00:0xFE10] = False  # these choose how an emoji looks
    edges = np.flatnonzero(np.diff(is_mark)).reshape(-1, 2)
    return "".join(f"{chr(before + 1)}-{chr(last)}" for before, last in edges)


def numbered_words(rows: Iterable[Iterable[str]]) -> tuple[list[str], Indices, Indices]:
    """Return the distinct words as they first occur, each word's number, and where rows start."""
    places: dict[str, int] = defaultdict(count().__next__)
    numbers = array("i")
    starts = [0]
    for words in rows:
        numbers.extend(map(places.__getitem__, words))
        starts.append(len(numbers))
    return list(places), np.array(numbers), np.array(starts)
