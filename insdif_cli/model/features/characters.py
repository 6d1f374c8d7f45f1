"""TF-IDF of character n-grams within words, as scikit-learn's `char_wb`.

They carry inflection, typos, and scripts that put no space between words.
"""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy import sparse

from insdif_cli.arrays import Floats, row_blocks
from insdif_cli.model.features.tfidf import as_lines, counts_of, idf_of, places_in, weighted

_LONGEST = 5
_MOST_TERMS = 100_000
_MOST_REMEMBERED = 50_000  # words
_NONE = np.empty(0, np.int32)


@dataclass(frozen=True, eq=False)
class Characters:
    terms: Any  # the most frequent of those that are in at least two texts, as lines of UTF-8
    idf: Floats

    @classmethod
    def fit(cls, texts: Any) -> Self:
        words, uses = _words_of(texts)
        n_texts_with_word = np.bincount(uses.indices, minlength=len(words))
        # A term that is in one word of one text needs no place, and in Chinese most are.
        bounds = Counter(term for word in words for term in {*_terms_in(word)})
        repeated = (word for word, count in zip(words, n_texts_with_word, strict=True) if count > 1)
        terms = sorted(
            {term for term, count in bounds.items() if count > 1}.union(*map(_terms_in, repeated))
        )
        by_word = counts_of(map(_terms_in, words), {term: at for at, term in enumerate(terms)})
        n_texts = np.zeros(len(terms), int)
        for rows in row_blocks(len(texts), 1, 10_000):
            n_texts += np.bincount((uses[rows] @ by_word).indices, minlength=len(terms))
        kept = np.sort(np.argsort(-n_texts, stable=True)[: min(_MOST_TERMS, (n_texts > 1).sum())])
        return cls(as_lines([terms[at] for at in kept]), idf_of(n_texts[kept], len(texts)))

    def transform(self, texts: Any) -> sparse.csr_matrix:
        """Each distinct word is taken apart only once."""
        if len(texts) == 1:
            places = np.concatenate([_NONE, *map(self._places_of, texts[0].lower().split())])
            found, repeats = np.unique(places, return_counts=True)
            parts = repeats.astype(float), found, [0, len(found)]
            return weighted(sparse.csr_matrix(parts, (1, len(self.idf))), self.idf)
        words, uses = _words_of(texts)
        counts = uses @ counts_of(map(_terms_in, words), self._places)
        counts.sort_indices()
        return weighted(counts, self.idf)

    def _places_of(self, word: str) -> Any:
        """A service asks for one text at a time, and meets the same words again and again."""
        if (found := self._remembered.get(word)) is None:
            known = self._places
            found = np.array([known[term] for term in _terms_in(word) if term in known], np.int32)
            if len(self._remembered) < _MOST_REMEMBERED:
                self._remembered[word] = found
        return found

    @cached_property
    def _remembered(self) -> dict[str, Any]:
        return {}

    @cached_property
    def _places(self) -> dict[str, int]:
        return places_in(self.terms)


def _words_of(texts: Any) -> tuple[list[str], sparse.csr_matrix]:
    """Return the distinct words, and how often each text has each."""
    words = list(dict.fromkeys(word for text in texts for word in text.lower().split()))
    places = {word: at for at, word in enumerate(words)}
    return words, counts_of((text.lower().split() for text in texts), places)


def _terms_in(word: str) -> list[str]:
    padded = f" {word} "
    return [
        padded[start : start + length]
        for length in range(1, _LONGEST + 1)
        for start in range(len(padded) - length + 1)
    ]
