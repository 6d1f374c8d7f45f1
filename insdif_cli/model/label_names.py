"""What a label's name and description say of a text, before any row does.

A text's *mention* of a name is the share of the name's runs of four characters that it has, each
weighted by its inverse document frequency. With an encoder there is also their cosine.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy import sparse

from insdif_cli.arrays import Floats, Indices, Labels, dense, with_values
from insdif_cli.datasets.copies.sets import label_counts_of
from insdif_cli.datasets.copies.texts import words_of
from insdif_cli.datasets.dataset import Examples
from insdif_cli.model.features.characters import distinct_tokens
from insdif_cli.model.features.encoder import Encoder
from insdif_cli.model.features.tfidf import as_lines, counts_of, idf_of, places_in

_RUN = 4
_FEW_RUNS = 300
_BEFORE_A_CAPITAL = re.compile(r"(?<=[a-z])(?=[A-Z])")


def runs_in(text: str) -> set[str]:
    """They lie within words, with a space at each end. A shorter word is one run."""
    padded = [f" {word} " for word in words_of(text)]
    return {word[at : at + _RUN] for word in padded for at in range(max(1, len(word) - _RUN + 1))}


@dataclass(frozen=True, eq=False)
class LabelNames:
    """It has a column for each label's name, and then for any descriptions."""

    runs: Any  # as lines of UTF-8
    shares: sparse.csr_matrix  # of each run in each column
    embeddings: Floats  # columns x dimensions, of which there may be none
    # Rows for m, m^3 and any cos+ and its square, with a weight for names and any for descriptions.
    weights: Floats

    @classmethod
    def fit(cls, examples: Examples, encoder: Encoder | None) -> tuple[Self, sparse.csr_matrix]:
        """Also return the examples' mentions. The learner has yet to choose the weights."""
        assert examples.names
        # In a run, the names of the tags that only test rows have must stay unknown.
        is_used = examples.labels.getnnz(axis=0) > 0
        known = [
            each if used or each.is_listed else None
            for each, used in zip(examples.names, is_used, strict=True)
        ]
        texts = [_BEFORE_A_CAPITAL.sub(" ", each.name) if each else "" for each in known]
        descriptions = [each.description if each else "" for each in known]
        texts += descriptions if any(descriptions) else []

        of_texts = list(map(runs_in, texts))
        runs = as_lines(sorted(set().union(*of_texts)))
        places = places_in(runs)
        found = _runs_found(examples.inputs.texts, places)
        idf = idf_of(found.getnnz(axis=0), len(examples))
        weighted = counts_of(of_texts, places) @ sparse.diags(idf)
        totals = np.ravel(weighted.sum(axis=1))
        shares = (sparse.diags(1 / np.where(totals > 0, totals, 1)) @ weighted).T.tocsr()

        embeddings: Any = np.empty((len(texts), 0), np.float32)
        if encoder:
            filled = [at for at, text in enumerate(texts) if text]
            spelt_out = np.array([re.sub("[-_]", " ", texts[at]) for at in filled], object)
            embeddings = np.zeros((len(texts), len(encoder.centre)), np.float32)
            embeddings[filled] = encoder.transform(spelt_out) if filled else 0
        weights = np.zeros((4 if encoder else 2, len(texts) // len(known)))
        return cls(runs, shares, embeddings, weights), found @ shares

    def mentions_in(self, texts: Any) -> sparse.csr_matrix:
        return _runs_found(texts, self.places) @ self.shares

    def evidence(self, mentions: sparse.csr_matrix, features: Any) -> Iterator[Any]:
        """Yield what each weight multiplies, as rows x labels."""
        kinds = [mentions, with_values(mentions, mentions.data**3)]
        if width := self.embeddings.shape[1]:
            cosines = np.maximum(dense(features[:, -width:]) @ self.embeddings.T, 0)
            kinds += [cosines, cosines**2]
        n_labels = mentions.shape[1] // self.weights.shape[1]
        for kind in kinds:
            for start in range(0, kind.shape[1], n_labels):
                yield kind[:, start : start + n_labels] if kind.shape[1] > n_labels else kind

    def added_to(self, scores: Floats, texts: Any, features: Any) -> Floats:
        return scores + weighted_sum(self.weights, self.evidence(self.mentions_in(texts), features))

    @cached_property
    def places(self) -> dict[str, int]:
        return places_in(self.runs)


@dataclass(frozen=True, eq=False)
class TrainingEvidence:
    """The evidence on a learner's training rows."""

    names: LabelNames
    mentions: sparse.csr_matrix
    features: Any
    founding: Labels  # the cells without which their label would not be known at all

    @classmethod
    def of(cls, examples: Examples, features: Any, encoder: Encoder | None, groups: Any) -> Self:
        """A held-out row must not gain from the name of a tag that only it brought."""
        assert examples.names
        labels = examples.labels
        groups = np.arange(len(examples)) if groups is None else groups
        n_groups = label_counts_of(groups, labels).getnnz(axis=0)
        is_unlisted = np.array([not each.is_listed for each in examples.names])
        founding = sparse.csr_matrix(labels.multiply((n_groups == 1) & is_unlisted))
        return cls(*LabelNames.fit(examples, encoder), features, founding)

    def __call__(self, rows: Indices) -> Iterator[Floats]:
        has_encoder = self.names.embeddings.size
        features = self.features[rows] if has_encoder else None
        for kind in self.names.evidence(self.mentions[rows], features):
            values = np.array(dense(kind), float)
            values[self.founding[rows].nonzero()] = 0
            yield values


def weighted_sum(weights: Floats, evidence: Iterable[Any]) -> Any:
    pairs = zip(weights.ravel(), evidence, strict=True)
    return sum(dense(weight * kind) for weight, kind in pairs if weight)


def _runs_found(texts: Any, places: dict[str, int]) -> sparse.csr_matrix:
    """Return texts x runs, with a 1 where a text has the run."""
    tokens, uses = distinct_tokens(texts)
    has_few = len(places) <= _FEW_RUNS
    search = re.compile(
        "|".join(re.escape(run.strip()) for run in places) if has_few else ""
    ).search

    def runs_of(token: str) -> Iterable[str]:
        """Few words hold any run of a few names, and a search is quicker than listing theirs."""
        may_hold_one = not token.isascii() or search(token.replace("'", ""))
        return runs_in(token) if may_hold_one else ()

    found = uses @ counts_of(map(runs_of, tokens), places)
    return with_values(found, np.ones(found.nnz))
