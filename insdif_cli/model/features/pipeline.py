"""The steps in their order. Each is a dataclass of arrays, which a model file holds by name."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import sparse

from insdif_cli.arrays import unit_rows
from insdif_cli.datasets.columns import Inputs
from insdif_cli.errors import InputError
from insdif_cli.model.features.categories import Categories
from insdif_cli.model.features.characters import Characters
from insdif_cli.model.features.encoder import Encoder
from insdif_cli.model.features.numbers import Numbers
from insdif_cli.model.features.text import Words
from insdif_cli.model.features.used_columns import UsedColumns
from insdif_cli.model.settings import MethodSettings

STEPS = {
    "categories": Categories,
    "used_columns": UsedColumns,
    "numbers": Numbers,
    "words": Words,
    "characters": Characters,
    "encoder": Encoder,
}


@dataclass(frozen=True, eq=False)
class Features:
    """The matrix has the table's columns, then the text's terms, then its embedding."""

    categories: Categories
    used_columns: UsedColumns = UsedColumns()
    numbers: Numbers | None = None  # None for a learner that takes the texts themselves
    words: Words | None = None
    characters: Characters | None = None
    encoder: Encoder | None = None

    @classmethod
    def fit(cls, inputs: Inputs, method: MethodSettings) -> Self:
        categories = Categories.fit(inputs)
        if inputs.texts is None and (method.raw_text or method.encoder):
            key = "raw_text" if method.raw_text else "encoder"
            raise InputError(f"{key} needs a data set with a text_column.")
        if method.raw_text:
            return cls(categories)
        table = categories.transform(inputs)
        # A user's method may count on the features' positions.
        used = UsedColumns.fit(table) if method.is_built_in else UsedColumns()
        numbers = Numbers.fit(used.transform(table), method.scale or "none")
        if inputs.texts is None:
            return cls(categories, used, numbers)
        words = Words.fit(inputs.texts)
        characters = Characters.fit(inputs.texts) if method.text == "words+characters" else None
        encoder = Encoder.fit(method.encoder, inputs.texts) if method.encoder else None
        if not (words.idf.size or (characters and characters.idf.size) or encoder):
            raise InputError(
                "No word occurs in two training texts, so there is nothing to learn from."
            )
        return cls(categories, used, numbers, words, characters, encoder)

    @property
    def widths(self) -> tuple[int, int]:
        """Those of the table and of the embedding, where they stand beside a text's terms."""
        if self.words is None or self.numbers is None:
            return 0, 0
        return len(self.numbers.fill), len(self.encoder.centre) if self.encoder else 0

    def transform(self, inputs: Inputs) -> Any:
        if self.numbers is None:
            return inputs.texts
        if self.words is None:
            return self._table(inputs)
        blocks = [sparse.csr_matrix(self._table(inputs))] if self.numbers.fill.size else []
        blocks.append(self._terms(inputs.texts))
        if self.encoder:
            blocks.append(sparse.csr_matrix(self.encoder.transform(inputs.texts)))
        return sparse.hstack(blocks, "csr") if blocks[1:] else blocks[0]

    def count_unknown_texts(self, features: Any) -> int:
        """Count the transformed rows with no known term but the space, which is a character."""
        if self.words is None:
            return 0
        n_table, n_embedding = self.widths
        terms = features[:, n_table : features.shape[1] - n_embedding]
        return int((np.diff(terms.indptr) <= bool(self.characters)).sum())

    def _table(self, inputs: Inputs) -> Any:
        assert self.numbers
        return self.numbers.transform(
            self.used_columns.transform(self.categories.transform(inputs))
        )

    def _terms(self, texts: Any) -> sparse.csr_matrix:
        assert self.words
        words = self.words.transform(texts)
        if self.characters is None:
            return words
        return unit_rows(sparse.hstack([words, self.characters.transform(texts)], "csr"))
