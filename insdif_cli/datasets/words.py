"""The characters that belong to a word, although regular expressions leave them out."""

from functools import cache
from unicodedata import category

import numpy as np


@cache
def combining_marks() -> str:
    """Return them as ranges. Hindi's vowel signs are among them."""
    is_mark = np.array([category(chr(code)) in ("Mn", "Mc") for code in range(0x1F000)])
    is_mark[0xFE00:0xFE10] = False  # these choose how an emoji looks
    edges = np.flatnonzero(np.diff(is_mark)).reshape(-1, 2)
    return "".join(f"{chr(before + 1)}-{chr(last)}" for before, last in edges)
