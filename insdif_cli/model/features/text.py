"""TF-IDF of words and word pairs, with sublinear counts."""

from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, Self
from unicodedata import category

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.preprocessing import normalize

from insdif_cli.arrays import Floats
from insdif_cli.errors import InputError


def _options(keeps_marks: bool) -> dict[str, Any]:
    pattern = rf"\w[\w{_combining_marks()}]+" if keeps_marks else r"\w\w+"
    return {"ngram_range": (1, 2), "token_pattern": pattern}


@cache
def _combining_marks() -> str:
    """Return them as ranges. Hindi's vowel signs are among them, and \\w leaves them out."""
    is_mark = np.array([category(chr(code)) in ("Mn", "Mc") for code in range(0x1F000)])
    is_mark[0xFE00:0xFE10] = False  # these choose how an emoji looks
    edges = np.flatnonzero(np.diff(is_mark)).reshape(-1, 2)
    return "".join(f"{chr(before + 1)}-{chr(last)}" for before, last in edges)


@dataclass(frozen=True, eq=False)
class Words:
    terms: Any  # those that are in at least two texts, as lines of UTF-8
    idf: Floats
    keeps_marks: bool = False  # Models from before 0.4.0 split words at combining marks.

    @classmethod
    def fit(cls, texts: Any) -> Self:
        try:
            fitted = TfidfVectorizer(**_options(keeps_marks=True), min_df=2).fit(texts)
        except ValueError:
            problem = "No word occurs in two training texts, so there is nothing to learn from."
            raise InputError(problem) from None
        lines = "\n".join(fitted.get_feature_names_out()).encode()
        return cls(np.frombuffer(lines, np.uint8), fitted.idf_, keeps_marks=True)

    def transform(self, texts: Any) -> sparse.csr_matrix:
        counts = self._counter.transform(texts)
        counts.data = (1 + np.log(counts.data)) * self.idf[counts.indices]
        return normalize(counts, copy=False)

    @cached_property
    def _counter(self) -> CountVectorizer:
        terms = self.terms.tobytes().decode().split("\n")
        return CountVectorizer(**_options(self.keeps_marks), vocabulary=terms, dtype=np.float64)
