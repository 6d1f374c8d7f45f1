"""TF-IDF of words and word pairs, with sublinear counts."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.preprocessing import normalize

from insdif_cli.arrays import Floats
from insdif_cli.errors import InputError

_WORDS_AND_PAIRS = (1, 2)


@dataclass(frozen=True, eq=False)
class Words:
    terms: Any  # those that are in at least two texts, as lines of UTF-8
    idf: Floats

    @classmethod
    def fit(cls, texts: Any) -> Self:
        try:
            fitted = TfidfVectorizer(ngram_range=_WORDS_AND_PAIRS, min_df=2).fit(texts)
        except ValueError:
            problem = "No word occurs in two training texts, so there is nothing to learn from."
            raise InputError(problem) from None
        lines = "\n".join(fitted.get_feature_names_out()).encode()
        return cls(np.frombuffer(lines, np.uint8), fitted.idf_)

    def transform(self, texts: Any) -> sparse.csr_matrix:
        counts = self._counter.transform(texts)
        counts.data = (1 + np.log(counts.data)) * self.idf[counts.indices]
        return normalize(counts, copy=False)

    @cached_property
    def _counter(self) -> CountVectorizer:
        terms = self.terms.tobytes().decode().split("\n")
        return CountVectorizer(ngram_range=_WORDS_AND_PAIRS, vocabulary=terms, dtype=np.float64)
