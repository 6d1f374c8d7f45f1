"""Texts that are copies, whatever their case and punctuation.

Two are copies if they share 70% of the words in either. So are they if one, of five words
or more, stands whole in the other and makes up at least half of it.
"""

import re
from functools import cache
from typing import Any
from unicodedata import normalize

import numpy as np
from pandas.util import hash_array
from scipy import sparse

from insdif_cli.arrays import Indices, row_blocks, rows_of_entries
from insdif_cli.datasets.copies.sets import is_stock, linked, sets_of_equal, without_stock
from insdif_cli.datasets.hashing import text_keys
from insdif_cli.datasets.words import combining_marks, numbered_words

_SHORTEST_QUOTED = 5  # words
# A text is held against this many others for each of its rare words. Without such a bound, a file
# of templated texts would take time in the square of its rows.
_MOST_CANDIDATES = 50
_KANA_AND_HAN = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff"  # each of which counts as a word

_SPACE_OR_HAN = re.compile(rf"[\s{_KANA_AND_HAN}]")
Pairs = tuple[Indices, Indices]


def words_of(text: str) -> list[str]:
    plain = normalize("NFKC", text).casefold()
    without_apostrophes = plain.replace("'", "").replace("\N{RIGHT SINGLE QUOTATION MARK}", "")
    return _word_pattern().findall(without_apostrophes.replace("_", " "))


@cache
def _word_pattern() -> re.Pattern[str]:
    letter = rf"[^\W{_KANA_AND_HAN}]"
    return re.compile(rf"{letter}+(?:[{combining_marks()}]+{letter}*)*|\w")


def _plain(text: str) -> str:
    """Return its words. A formula, such as CC(=O)O, has none, since its case and marks matter."""
    words = words_of(text)
    is_formula = words[1:] and not _SPACE_OR_HAN.search(text)
    return "" if is_formula else " ".join(words)


def keys_of(texts: Any) -> Any:
    """Return a hash of each, which is the same whatever its case and punctuation."""
    return text_keys([_plain(text) or text for text in texts])


def word_counts(texts: list[str]) -> sparse.csr_matrix:
    counts = _numbered_words([" ".join(words_of(text)) for text in texts]).astype(float)
    counts.sum_duplicates()
    return counts


def equal_and_copies(texts: Any) -> tuple[Indices, Indices]:
    """Number each text by the first that is equal to it, and by the first of its copies."""
    plain = list(map(_plain, texts))
    equal = sets_of_equal(words or text for words, text in zip(plain, texts, strict=True))
    is_first = equal == np.arange(len(equal))
    has_words = np.array([bool(words) for words in plain])
    rows = np.flatnonzero(is_first & has_words & ~is_stock(equal))
    exact = without_stock(equal)
    if len(rows) < 2:
        return equal, exact

    distinct = [plain[row] for row in rows]
    sequences = _numbered_words(distinct)
    pairs = np.hstack([_sharing_most_words(sequences), _quoted_whole(sequences, distinct)])
    near = linked(exact, *rows[pairs])
    # Near-copies that chain into so large a set follow a template, as new rows will.
    return equal, np.where(is_stock(near), exact, near)


def _numbered_words(texts: list[str]) -> sparse.csr_matrix:
    """Return texts x words, with each row's entries in the text's order and with its repeats."""
    words, numbers, starts = numbered_words(text.split(" ") for text in texts)
    parts = np.ones(len(numbers), np.int32), numbers, starts
    return sparse.csr_matrix(parts, (len(texts), len(words)))


def _sharing_most_words(sequences: sparse.csr_matrix) -> Pairs:
    """Pair each text with the first that a chain of Jaccard indices of 7/10 links it to."""
    sets = _as_sets_from_the_rarest(sequences)
    sizes = np.diff(sets.indptr)
    words, texts = _rare_words_of(sets)
    # These stand in the order of the rare words, so that neighbours are compared by slices.
    sketches = _sketches_of(sets)[texts]
    allowance = 3 * sizes[texts]
    rows = np.arange(len(sizes))
    firsts = rows
    for step in range(1, _MOST_CANDIDATES + 1):
        # An index of 7/10 means that 3/17 of the two sizes' sum is in one text alone.
        least_difference = np.bitwise_count(sketches[step:] ^ sketches[:-step]).sum(axis=1)
        is_possible = 17 * least_difference <= allowance[step:] + allowance[:-step]
        at = np.flatnonzero(is_possible & (words[step:] == words[:-step]))
        at = at[firsts[texts[at]] != firsts[texts[at + step]]]
        one, other = texts[at], texts[at + step]
        are_copies = 17 * _n_shared(sets, one, other) >= 7 * (sizes[one] + sizes[other])
        if are_copies.any():
            firsts = linked(firsts, one[are_copies], other[are_copies])
    return rows, firsts


def _n_shared(sets: sparse.csr_matrix, one: Indices, other: Indices) -> Indices:
    shared = np.zeros(len(one), int)
    for block in row_blocks(len(one), sets.nnz // sets.shape[0]):
        shared[block] = sets[one[block]].multiply(sets[other[block]]).getnnz(axis=1)
    return shared


def _as_sets_from_the_rarest(sequences: sparse.csr_matrix) -> sparse.csr_matrix:
    sets = sequences.copy()
    sets.sum_duplicates()
    rarest_first = np.argsort(sets.getnnz(axis=0), stable=True)
    return sets[:, rarest_first].sorted_indices().astype(bool)


def _sketches_of(sets: sparse.csr_matrix) -> Any:
    """Each word flips one bit, so two sketches differ in no more bits than their sets do."""
    n_integers = min(32, 1 + sets.nnz // sets.shape[0] // 16)
    integer, bit = np.divmod(sets.indices % (64 * n_integers), 64)
    sketches = np.zeros((sets.shape[0], n_integers), np.uint64)
    flips = np.uint64(1) << bit.astype(np.uint64)
    np.bitwise_xor.at(sketches, (rows_of_entries(sets), integer), flips)
    return sketches


def _rare_words_of(sets: sparse.csr_matrix) -> Pairs:
    """Return each text's rarest words in order, with the text of each.

    Two copies of n words must share one of their 3n // 10 + 1 rarest.
    """
    texts = rows_of_entries(sets)
    places = np.arange(sets.nnz) - sets.indptr[texts]
    entries = np.flatnonzero(places <= 3 * np.diff(sets.indptr)[texts] // 10)
    # The texts of one word are ordered by their next words, so that the bound keeps the likeliest.
    last = sets.indptr[texts[entries] + 1] - 1
    following = [sets.indices[np.minimum(entries + step, last)] for step in (3, 2, 1)]
    entries = entries[np.lexsort((*following, sets.indices[entries]))]
    return sets.indices[entries], texts[entries]


def _quoted_whole(sequences: sparse.csr_matrix, texts: list[str]) -> Pairs:
    """Return the pairs in which one text stands whole in the other, and is half of it or more."""
    lengths = np.diff(sequences.indptr)
    owners, phrases = _phrases_of(sequences)
    by_phrase = np.lexsort((lengths[owners], phrases))
    owners = owners[by_phrase]
    phrases = phrases[by_phrase]
    # Whatever holds a text holds each of its phrases. The one in the fewest longer texts is used.
    n_longer = np.searchsorted(phrases, phrases, "right") - np.arange(len(phrases)) - 1
    by_owner = np.lexsort((n_longer, owners))
    rarest = by_owner[np.unique(owners[by_owner], return_index=True)[1]]

    quoted = []
    quoting = []
    for distance in range(1, _MOST_CANDIDATES + 1):
        rarest = rarest[n_longer[rarest] >= distance]
        short = owners[rarest]
        long = owners[rarest + distance]
        is_half = (lengths[short] < lengths[long]) & (2 * lengths[short] >= lengths[long])
        for one, other in zip(short[is_half].tolist(), long[is_half].tolist(), strict=True):
            if f" {texts[one]} " in f" {texts[other]} ":
                quoted.append(one)
                quoting.append(other)
    return np.array(quoted, np.intp), np.array(quoting, np.intp)


def _phrases_of(sequences: sparse.csr_matrix) -> tuple[Indices, Any]:
    """Return the text and a hash of every run of five words."""
    owners = rows_of_entries(sequences)
    n_words_left = sequences.indptr[owners + 1] - np.arange(len(owners))
    starts = np.flatnonzero(n_words_left >= _SHORTEST_QUOTED)
    phrases = np.zeros(len(starts), np.uint64)
    for step in range(_SHORTEST_QUOTED):
        phrases = hash_array(phrases + sequences.indices[starts + step].astype(np.uint64))
    return owners[starts], phrases
