"""Rows that belong together: those of one group, and copies of one text."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from insdif_cli.arrays import Indices
from insdif_cli.datasets.dataset import Examples


def groups_of(texts: Iterable[str]) -> Indices:
    """Number each row by the first with its text. A row with none is a group of its own."""
    firsts: dict[Any, int] = {}
    return np.array([firsts.setdefault(text or row, row) for row, text in enumerate(texts)])


def with_copies_grouped(examples: Examples) -> Examples:
    """A text that is held out while its copy is trained on would be too easy to predict.

    Where that adds nothing, return the same object.
    """
    if examples.inputs.texts is None:
        return examples
    rows = np.arange(len(examples))
    copies = groups_of(examples.inputs.texts)
    given = rows if examples.groups is None else examples.groups
    if (given[copies] == given).all():
        return examples
    size = given.max() + 1
    links = sparse.coo_matrix((np.ones(len(rows)), (given, given[copies])), (size, size))
    return replace(examples, groups=connected_components(links, directed=False)[1][given])
