"""The words and columns of some rows, each with the features that it has a part in."""

import re
import unicodedata
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from insdif_cli.arrays import Indices
from insdif_cli.datasets.copies.texts import words_of
from insdif_cli.datasets.words import numbered_words
from insdif_cli.model.features.characters import terms_in
from insdif_cli.model.features.pipeline import Features
from insdif_cli.model.label_names import LabelNames, runs_in

EMBEDDING = "(encoder)"
OTHER_WORDS = "(other words)"  # that the model knows only by some of their characters
_LONGEST_WORD = 40  # characters. A longer run is of a script that puts no space between words.


class Sources(NamedTuple):
    """In the order of their rows. A word that a row has twice, in any case, is one source."""

    rows: Indices
    names: Any  # as the row first writes each
    # How often each has each feature. Then come the runs of the labels' names, and their cosine.
    counts: sparse.csr_matrix


def sources_in(texts: Any, steps: Features, names: LabelNames | None) -> Sources:
    """A token is what stands between spaces. Each distinct one is taken apart only once."""
    tokens, numbers, starts = numbered_words(text.split() for text in texts)
    rows = np.repeat(np.arange(len(texts)), np.diff(starts))
    parts = _Parts(steps, names, tokens)

    # Each use of a part: by a token, by a pair of words, or by a column, which every row has.
    at, used = _looked_up(parts.of_tokens, numbers)
    pair_rows, pair_parts, pair_terms = parts.pairs_in(numbers, rows)
    every_row = np.repeat(np.arange(len(texts)), len(parts.of_columns))
    used = np.concatenate([used, np.tile(parts.of_columns, len(texts)), pair_parts])
    rows = np.concatenate([rows[at], every_row, pair_rows])
    n_plain = len(used) - len(pair_parts)

    spellings = np.array(parts.spellings, object)
    folded = [each.lower() for each in parts.spellings[: len(spellings) - len(parts.of_columns)]]
    _, kinds, _ = numbered_words([folded, spellings[parts.of_columns]])
    keys = rows * len(spellings) + kinds[used]
    _, firsts, sources = np.unique(keys, return_index=True, return_inverse=True)
    # In the order of the text, in which ties are then cited.
    order = np.lexsort((firsts, rows[firsts]))
    firsts, sources = firsts[order], np.argsort(order)[sources]
    uses = _counted(sources[:n_plain], used[:n_plain], (len(firsts), len(spellings)))
    pairs = _counted(sources[n_plain:], pair_terms, (len(firsts), parts.width))
    return Sources(rows[firsts], spellings[used[firsts]], uses @ parts.features() + pairs)


class _Parts:
    """What a reason can cite: a token, a stretch of one that has no spaces, or a column."""

    def __init__(self, steps: Features, names: LabelNames | None, tokens: list[str]) -> None:
        assert steps.words
        self._steps = steps
        self._words = steps.words
        self._runs = names.places if names else {}
        self._first_term, n_embedding = steps.widths
        self._first_run = steps.n_features
        self.width = self._first_run + len(self._runs) + 1
        self.spellings: list[str] = []
        self.of_tokens: list[range] = []
        self._held: list[list[int]] = []  # each part's features
        self._spaced: dict[int, str] = {}  # the token whose characters a part has, all of them
        self._word_parts: list[list[int]] = []  # of each token
        self._word_of: dict[int, str] = {}
        for token in tokens:
            start = len(self.spellings)
            self._add_token(token)
            self.of_tokens.append(range(start, len(self.spellings)))
        columns: dict[str, list[int]] = {}
        for feature in range(self._first_term):
            columns.setdefault(steps.column_of(feature), []).append(feature)
        if n_embedding:
            embedding = range(self._first_run - n_embedding, self._first_run)
            columns[EMBEDDING] = [*embedding, self.width - 1]
        self.of_columns = np.array([self._add(*each) for each in columns.items()], np.intp)

    def features(self) -> sparse.csr_matrix:
        """Return parts x features."""
        shape = len(self.spellings), self.width
        counts = _counted(*_looked_up(self._held, np.arange(shape[0])), shape)
        if not (self._steps.characters and self._spaced):
            return counts
        found = self._steps.characters.counts_in(list(self._spaced.values())).tocoo()
        parts = np.array(list(self._spaced))[found.row]
        features = self._first_term + len(self._words.places) + found.col
        return counts + sparse.csr_matrix((found.data, (parts, features)), shape)

    def pairs_in(self, tokens: Indices, rows: Indices) -> tuple[Indices, Indices, Indices]:
        """Return the row, the part and the feature of each half of a known pair of words."""
        at, parts = _looked_up(self._word_parts, tokens)
        firsts = np.flatnonzero(rows[at][1:] == rows[at][:-1])
        count = len(self.spellings)
        numbers, distinct = pd.factorize(parts[firsts] * count + parts[firsts + 1])
        words = self._word_of
        pairs = (f"{words[each // count]} {words[each % count]}" for each in distinct.tolist())
        terms = np.array([self._words.places.get(pair, -1) for pair in pairs], np.intp)[numbers]
        halves = np.concatenate([firsts[terms >= 0], firsts[terms >= 0] + 1])
        return rows[at][halves], parts[halves], self._first_term + np.tile(terms[terms >= 0], 2)

    def _add(self, spelling: str, features: list[int]) -> int:
        self.spellings.append(spelling)
        self._held.append(features)
        return len(self.spellings) - 1

    def _add_token(self, token: str) -> None:
        places = self._words.places
        has_no_spaces = is_unspaced(token)
        written = _without_punctuation(token)
        words = self._words.words_in(token)
        self._word_parts.append([])
        for word in words:
            features = [self._first_term + places[word]] if word in places else []
            part = self._add(_as_written(word, token) if has_no_spaces else written, features)
            self._word_parts[-1].append(part)
            self._word_of[part] = word

        is_known = any(word in places for word in words) or _is_a_known_symbol(self._steps, written)
        whole = written if is_known else OTHER_WORDS
        if has_no_spaces:
            for spelling, feature in self._stretches_of(token, whole):
                self._add(spelling, [feature])
        else:
            self._spaced[self._add(whole, [])] = token.lower()

        for word in (words_of(token) if has_no_spaces else [written]) if self._runs else ():
            if runs := runs_in(word) & self._runs.keys():
                self._add(word, [self._first_run + self._runs[run] for run in runs])

    def _stretches_of(self, token: str, whole: str) -> Iterator[tuple[str, int]]:
        places = self._steps.characters.places if self._steps.characters else {}
        first = self._first_term + len(self._words.places)
        for term in filter(places.__contains__, terms_in(token.lower())):
            has_a_letter = any(map(str.isalnum, term))
            yield _as_written(term.strip(), token) if has_a_letter else whole, first + places[term]


def _looked_up(lists: list[Any], numbers: Indices) -> tuple[Indices, Indices]:
    """Return the items of the list that each number names, each with that number's position."""
    items = np.array([item for each in lists for item in each], np.intp)
    sizes = np.array(list(map(len, lists)), np.intp)
    positions = np.repeat(np.arange(len(numbers)), sizes[numbers])
    shifts = sizes.cumsum()[numbers] - sizes[numbers].cumsum()
    return positions, items[np.arange(len(positions)) + shifts[positions]]


def _counted(rows: Indices, columns: Indices, shape: tuple[int, int]) -> sparse.csr_matrix:
    return sparse.csr_matrix((np.ones(len(rows)), (rows, columns)), shape)


def _is_a_known_symbol(steps: Features, token: str) -> bool:
    """Such as an emoji, which is no word but may well be a reason."""
    are_symbols = not token.isascii() and any(unicodedata.category(each) == "So" for each in token)
    return are_symbols and bool(steps.characters and token[0] in steps.characters.places)


def is_unspaced(token: str) -> bool:
    if token.isascii():
        return False
    is_wide = any(unicodedata.east_asian_width(each) == "W" for each in filter(str.isalpha, token))
    return is_wide or len(token) > _LONGEST_WORD


def _without_punctuation(token: str) -> str:
    if token.isalnum():
        return token
    marks = "".join(each for each in token if unicodedata.category(each).startswith("P"))
    return token.strip(marks) or token


def _as_written(part: str, token: str) -> str:
    if token == token.lower():
        return part
    found = re.search(re.escape(part), token, re.IGNORECASE)
    return found[0] if found else part
