"""TF-IDF of words and word pairs."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import pairwise
from typing import Any, Self

import numpy as np
from scipy import sparse

from insdif_cli.arrays import Floats
from insdif_cli.datasets.words import combining_marks
from insdif_cli.model.features.tfidf import as_lines, counts_of, idf_of, places_in, weighted


def _terms_in(text: str, keeps_marks: bool) -> list[str]:
    words = _word_pattern(keeps_marks).findall(text.lower())
    return [*words, *map(" ".join, pairwise(words))]


@cache
def _word_pattern(keeps_marks: bool) -> re.Pattern[str]:
    return re.compile(rf"\w[\w{combining_marks() if keeps_marks else ''}]+")


@dataclass(frozen=True, eq=False)
class Words:
    terms: Any  # those that are in at least two texts, as lines of UTF-8
    idf: Floats
    keeps_marks: bool = False  # Models from before 0.4.0 split words at combining marks.

    @classmethod
    def fit(cls, texts: Any) -> Self:
        found = Counter(term for text in texts for term in set(_terms_in(text, keeps_marks=True)))
        terms = sorted(term for term, count in found.items() if count > 1)
        idf = idf_of(np.array([found[term] for term in terms]), len(texts))
        return cls(as_lines(terms), idf, keeps_marks=True)

    def transform(self, texts: Any) -> sparse.csr_matrix:
        rows = (_terms_in(text, self.keeps_marks) for text in texts)
        return weighted(counts_of(rows, self.places), self.idf)

    def words_in(self, text: str) -> list[str]:
        return _word_pattern(self.keeps_marks).findall(text.lower())

    @cached_property
    def places(self) -> dict[str, int]:
        return places_in(self.terms)
