"""Sublinear TF-IDF with rows of unit length, as scikit-learn defines it.

Its vectorizers are slow on characters, and spend most of a single text's time on checks.
"""

from array import array
from collections.abc import Iterable
from typing import Any

import numpy as np
from scipy import sparse

from insdif_cli.arrays import Floats, unit_rows


def counts_of(rows: Iterable[Iterable[str]], places: dict[str, int]) -> sparse.csr_matrix:
    """Count each row's terms, as far as they have a place."""
    found = array("i")
    ends = array("q", [0])
    for terms in rows:
        found.extend([places[term] for term in terms if term in places])
        ends.append(len(found))
    parts = np.ones(len(found)), np.array(found, np.int32), np.array(ends)
    counts = sparse.csr_matrix(parts, (len(ends) - 1, len(places)))
    counts.sum_duplicates()
    return counts


def idf_of(n_with_term: Any, n_texts: int) -> Floats:
    return np.log((1 + n_texts) / (1 + n_with_term)) + 1


def weighted(counts: sparse.csr_matrix, idf: Floats) -> sparse.csr_matrix:
    counts.data = (1 + np.log(counts.data)) * idf[counts.indices]
    return unit_rows(counts)


def as_lines(terms: list[str]) -> Any:
    """Return them as one array of bytes, which a model file can hold."""
    return np.frombuffer("\n".join(terms).encode(errors="surrogatepass"), np.uint8)


def places_in(lines: Any) -> dict[str, int]:
    terms = lines.tobytes().decode(errors="surrogatepass").split("\n") if len(lines) else []
    return {term: place for place, term in enumerate(terms)}
