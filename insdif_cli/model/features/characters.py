"""TF-IDF of character n-grams within words, as scikit-learn's `char_wb`.

They carry inflection, typos, and scripts that put no space between words. An n-gram is looked up by
a 64-bit hash of its characters, so that NumPy can find all of them at once.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse

from insdif_cli.arrays import Floats, Indices, row_blocks
from insdif_cli.datasets.words import numbered_words
from insdif_cli.model.features.tfidf import as_lines, counted_rows, idf_of, places_in, weighted

_LONGEST = 5
_MOST_TERMS = 100_000
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_FEW_TEXTS = 4  # among which it does not pay to find the words that repeat


@dataclass(frozen=True, eq=False)
class Characters:
    terms: Any  # the most frequent of those that are in at least two texts, as lines of UTF-8
    idf: Floats

    @classmethod
    def fit(cls, texts: Any) -> Self:
        words, uses = distinct_tokens(texts)
        lines = _padded(words)
        keys, starts = _windows(lines)
        places, distinct = pd.factorize(keys.ravel())
        by_word = counted_rows(places, _LONGEST * starts, len(distinct))
        n_texts = np.zeros(len(distinct), int)
        for rows in row_blocks(len(texts), 1, 10_000):
            n_texts += np.bincount((uses[rows] @ by_word).indices, minlength=len(distinct))
        windows = np.empty(len(distinct), int)
        windows[places] = np.arange(len(places))
        found = {}
        for place in np.flatnonzero((n_texts > 1) & (distinct != 0)):
            start, more = divmod(int(windows[place]), _LONGEST)
            found[lines[start : start + more + 1]] = n_texts[place]
        terms = sorted(sorted(sorted(found), key=found.__getitem__, reverse=True)[:_MOST_TERMS])
        return cls(as_lines(terms), idf_of(np.array([found[each] for each in terms]), len(texts)))

    def transform(self, texts: Any) -> sparse.csr_matrix:
        if len(texts) <= _FEW_TEXTS:
            lines = [_padded(text.lower().split()) for text in texts]
            return weighted(
                self._counts("".join(lines), np.cumsum([0, *map(len, lines)])), self.idf
            )
        words, uses = distinct_tokens(texts)
        counts = uses @ self.counts_in(words)
        return weighted(counts.tocsc().tocsr(), self.idf)  # which sorts each row in linear time

    def counts_in(self, words: Sequence[str]) -> sparse.csr_matrix:
        return self._counts(_padded(words))

    def _counts(self, lines: str, starts: Indices | None = None) -> sparse.csr_matrix:
        """Count the terms of each line, or of each stretch between two starts."""
        keys, line_starts = _windows(lines)
        places = self._keys.get_indexer(keys.ravel())
        starts = line_starts if starts is None else starts
        return counted_rows(places, _LONGEST * starts, len(self.idf))

    @cached_property
    def _keys(self) -> pd.Index:
        lines = self.terms.tobytes().decode(errors="surrogatepass")
        keys, starts = _windows(lines + "\n" if lines else "")
        return pd.Index(keys[starts[:-1], np.diff(starts) - 2])

    @cached_property
    def places(self) -> dict[str, int]:
        return places_in(self.terms)


def terms_in(word: str) -> list[str]:
    padded = f" {word} "
    return [
        padded[start : start + length]
        for length in range(1, _LONGEST + 1)
        for start in range(len(padded) - length + 1)
    ]


def distinct_tokens(texts: Any) -> tuple[list[str], sparse.csr_matrix]:
    """Return the distinct words, and how often each text has each."""
    words, numbers, starts = numbered_words(text.lower().split() for text in texts)
    return words, counted_rows(numbers, starts, len(words))


def _padded(words: Sequence[str]) -> str:
    return " " + " \n ".join(words) + " \n" if words else ""


def _windows(lines: str) -> tuple[Any, Indices]:
    """Return the keys of the n-grams, characters x lengths, and where each line starts.

    One that passes the end of its line has the key 0.
    """
    codes = np.frombuffer(lines.encode("utf-32-le", errors="surrogatepass"), "<u4")
    is_inside = np.append(codes != ord("\n"), np.zeros(_LONGEST, bool))
    values = np.append(codes + 1, np.zeros(_LONGEST, np.uint32)).astype(np.uint64)
    keys = np.empty((len(codes), _LONGEST), np.uint64)
    key = np.zeros(len(codes), np.uint64)
    is_whole = np.ones(len(codes), bool)
    for more in range(_LONGEST):
        key = key * _MULTIPLIER + values[more : more + len(codes)]
        is_whole &= is_inside[more : more + len(codes)]
        keys[:, more] = key * is_whole
    return keys, np.append(0, np.flatnonzero(codes == ord("\n")) + 1)
