"""TF-IDF of words and word pairs, as arrays that a model file can hold."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.preprocessing import normalize

from insdif_cli.arrays import Floats
from insdif_cli.errors import InputError

_WORDS_AND_PAIRS = (1, 2)


def fit_terms(texts: Any) -> tuple[Any, Floats]:
    """The terms in at least two texts, as UTF-8 lines, and their inverse document frequencies."""
    try:
        fitted = TfidfVectorizer(ngram_range=_WORDS_AND_PAIRS, min_df=2).fit(texts)
    except ValueError:
        raise InputError(
            "No word occurs in two training texts, so there is nothing to learn from."
        ) from None
    return np.frombuffer("\n".join(fitted.get_feature_names_out()).encode(), np.uint8), fitted.idf_


def counter_of(terms: Any) -> CountVectorizer:
    vocabulary = terms.tobytes().decode().split("\n")
    return CountVectorizer(ngram_range=_WORDS_AND_PAIRS, vocabulary=vocabulary, dtype=np.float64)


def weighted(counts: sparse.csr_matrix, idf: Floats) -> sparse.csr_matrix:
    counts.data = (1 + np.log(counts.data)) * idf[counts.indices]
    return normalize(counts, copy=False)
