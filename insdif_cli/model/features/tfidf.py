"""Sublinear TF-IDF with rows of unit length, as scikit-learn defines it.

Its vectorizers are slow on characters, and spend most of a single text's time on checks.
"""

from array import array
from collections.abc import Iterable
from itertools import repeat
from typing import Any

import numpy as np
from scipy import sparse

from insdif_cli.arrays import Floats, Indices, unit_rows


def counts_of(rows: Iterable[Iterable[str]], places: dict[str, int]) -> sparse.csr_matrix:
    """Count each row's terms, as far as they have a place."""
    found = array("i")
    starts = array("q", [0])
    for terms in rows:
        found.extend(map(places.get, terms, repeat(-1)))
        starts.append(len(found))
    return counted_rows(np.array(found), np.array(starts), len(places))


def counted_rows(places: Indices, starts: Indices, width: int) -> sparse.csr_matrix:
    """Count the places of each row, which runs from its start to the next. -1 is no place."""
    origins = np.arange(len(starts)) * width
    cells = np.repeat(origins[:-1], np.diff(starts)) + places
    found, counts = np.unique(cells[places >= 0], return_counts=True)
    parts = counts.astype(float), found % max(width, 1), np.searchsorted(found, origins)
    return sparse.csr_matrix(parts, (len(starts) - 1, width))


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
