"""Why a linear model scores a row as it does: what each word and each column adds."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from insdif_cli.arrays import Floats, Indices
from insdif_cli.datasets.columns import Inputs
from insdif_cli.datasets.copies.texts import words_of
from insdif_cli.errors import InputError
from insdif_cli.model.features.characters import terms_in
from insdif_cli.model.features.pipeline import Features
from insdif_cli.model.features.tfidf import counts_of
from insdif_cli.model.fitted import Fitted
from insdif_cli.model.label_names import LabelNames, runs_in, weighted_sum

BIAS = "(bias)"
EMBEDDING = "(encoder)"
OTHER_WORDS = "(other words)"  # that the model knows only by some of their characters
_LONGEST_WORD = 40  # characters. A longer run is of a script that puts no space between words.


class Reason(NamedTuple):
    row: int
    label: str
    source: str
    contribution: float


def obstacle_to(fitted: Fitted) -> str | None:
    if not getattr(fitted.learner, "is_linear_", False) or fitted.features.words is None:
        return (
            f"{fitted.picked or fitted.method.use} is not a linear model of a text, so it cannot "
            "explain its tags. One that auto or text_ridge fits to texts can, short of many labels"
        )
    if fitted.features.widths[0] and not fitted.features.column_blocks:
        return "A model of an earlier release cannot explain its columns. Train it again"
    return None


def check_explains(fitted: Fitted) -> None:
    if obstacle := obstacle_to(fitted):
        raise InputError(f"{obstacle}.")


def reasons_for(fitted: Fitted, inputs: Inputs, chosen: Any, k: int | None) -> Iterator[Reason]:
    """Yield the k greatest for each applied label. All, with the bias, give its raw score."""
    features = fitted.features.transform(inputs)
    applied = sparse.csr_matrix(chosen).sorted_indices()
    for row in np.flatnonzero(applied.getnnz(axis=1)).tolist():
        labels = applied.indices[applied.indptr[row] : applied.indptr[row + 1]]
        used, by_feature = fitted.learner._contributions(features[row], labels)
        sources, shares = _shares(fitted.features, inputs.texts[row], used)
        by_source: dict[str, Any] = defaultdict(float)
        for source, added in zip(sources, shares @ by_feature, strict=True):
            by_source[source] += added  # a column may have the name of a word
        if fitted.names:
            spellings = {each.lower(): each for each in by_source}
            for source, added in _of_names(fitted.names, inputs.texts[row], features[row], labels):
                by_source[spellings.setdefault(source.lower(), source)] += added
        if k is not None:
            by_source.pop(OTHER_WORDS, None)
        sources = list(by_source)
        by_label = np.reshape(list(by_source.values()), (-1, len(labels))).T
        for label, sums in zip(labels, by_label, strict=True):
            name = fitted.label_names[label]
            order = np.argsort(-sums, stable=True)
            for at in order[sums[order] != 0] if k is None else order[sums[order] > 0][:k]:
                yield Reason(row, name, sources[at], float(sums[at]))
            if k is None:
                yield Reason(row, name, BIAS, float(fitted.learner.intercept_[label]))


def _of_names(
    names: LabelNames, text: str, features: Any, labels: Indices
) -> Iterator[tuple[str, Floats]]:
    """Yield what each word adds by holding runs of these labels' names, and the encoder's part."""
    words = []
    runs: list[set[str]] = []
    for token in text.split():
        parts = words_of(token) if _is_unspaced(token) else [_without_punctuation(token)]
        words += parts
        runs += map(runs_in, parts)
    held = counts_of(runs, names.places)
    n_holders = np.maximum(held.getnnz(axis=0), 1)
    parts_of_mentions = (held @ sparse.diags(1 / n_holders) @ names.shares).toarray()
    mentions = parts_of_mentions.sum(axis=0)
    linear, cubic = (np.repeat(each, len(mentions) // len(each)) for each in names.weights[:2])
    by_column = parts_of_mentions * (linear + cubic * mentions**2)
    by_word = np.sum(np.hsplit(by_column, names.weights.shape[1]), axis=0)[:, labels]
    yield from ((word, added) for word, added in zip(words, by_word, strict=True) if added.any())
    if names.weights[2:].any():
        no_mention = sparse.csr_matrix((1, len(mentions)))
        yield (
            EMBEDDING,
            weighted_sum(names.weights, names.evidence(no_mention, features))[0, labels],
        )


def strongest_words(fitted: Fitted, labels: Indices, count: int) -> dict[str, list[str]]:
    """Return the terms with the greatest weights. Only a script without spaces shows n-grams."""
    steps = fitted.features
    assert steps.words
    terms = [*steps.words.places, *(steps.characters.places if steps.characters else ())]
    is_shown = np.array([term.isalpha() and _is_unspaced(term) for term in terms])
    is_shown[: len(steps.words.places)] = True
    weights = sparse.csc_matrix(fitted.learner.coef_[: len(terms)])
    found = {}
    for label in labels:
        column = weights[:, label]
        places = column.indices[np.argsort(-column.data, stable=True)[: (column.data > 0).sum()]]
        words = dict.fromkeys(terms[at] for at in places[is_shown[places]][: 2 * count])
        found[fitted.label_names[label]] = list(words)[:count]
    return found


def _shares(steps: Features, text: str, used: Indices) -> tuple[list[str], sparse.csr_matrix]:
    """Return the sources, and each one's share of each used feature, sources x features."""
    n_table, _ = steps.widths
    names: dict[Any, str] = {}
    counts: dict[tuple[Any, int], float] = defaultdict(float)
    for word, term in _terms_of_words(steps, text):
        names.setdefault(word.lower(), word)
        counts[word.lower(), n_table + term] += 1
    in_text = {feature for _, feature in counts}
    for feature in set(used.tolist()) - in_text:
        column = steps.column_of(feature) if feature < n_table else None
        names[column, None] = EMBEDDING if column is None else column
        counts[(column, None), feature] = 1
    places = {key: at for at, key in enumerate(names)}
    cells = [places[key] for key, _ in counts], [feature for _, feature in counts]
    width = max([*cells[1], 0]) + 1
    shares = sparse.csc_matrix((list(counts.values()), cells), (len(names), width))[:, used]
    totals: Floats = np.ravel(shares.sum(axis=0))
    return list(names.values()), sparse.csr_matrix(shares.multiply(1 / totals))


def _terms_of_words(steps: Features, text: str) -> Iterator[tuple[str, int]]:
    """Yield a word, as it is written, with the place of each term that it has a part in."""
    assert steps.words
    places = steps.words.places
    words = []
    for token in text.split():
        is_unspaced = _is_unspaced(token)
        written = _without_punctuation(token)
        own = steps.words.words_in(token)
        is_known = any(word in places for word in own) or _is_a_known_symbol(steps, written)
        for word in own:
            words.append((_as_written(word, token) if is_unspaced else written, word))
        for term in terms_in(token.lower()) if steps.characters else ():
            if steps.characters and (place := steps.characters.places.get(term)) is not None:
                source = written if is_known else OTHER_WORDS
                if is_unspaced and any(map(str.isalnum, term)):
                    source = _as_written(term.strip(), token)
                yield source, len(places) + place
    for source, word in words:
        if word in places:
            yield source, places[word]
    for (source, word), (next_source, next_word) in pairwise(words):
        if (place := places.get(f"{word} {next_word}")) is not None:
            yield from ((source, place), (next_source, place))


def _is_a_known_symbol(steps: Features, token: str) -> bool:
    """Such as an emoji, which is no word but may well be a reason."""
    are_symbols = any(unicodedata.category(each) == "So" for each in token)
    return are_symbols and bool(steps.characters and token[0] in steps.characters.places)


def _is_unspaced(token: str) -> bool:
    if token.isascii():
        return False
    is_wide = any(unicodedata.east_asian_width(each) == "W" for each in filter(str.isalpha, token))
    return is_wide or len(token) > _LONGEST_WORD


def _without_punctuation(token: str) -> str:
    marks = "".join(each for each in token if unicodedata.category(each).startswith("P"))
    return token.strip(marks) or token


def _as_written(part: str, token: str) -> str:
    found = re.search(re.escape(part), token, re.IGNORECASE)
    return found[0] if found else part
