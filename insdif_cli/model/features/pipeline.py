"""The steps in their order. Each is a dataclass of arrays, which a model file holds by name."""

import math
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from scipy import sparse

from insdif_cli.arrays import unit_rows
from insdif_cli.datasets.columns import Inputs
from insdif_cli.errors import InputError
from insdif_cli.model.features.categories import Categories
from insdif_cli.model.features.characters import Characters
from insdif_cli.model.features.column_blocks import ColumnBlocks
from insdif_cli.model.features.encoder import Encoder
from insdif_cli.model.features.numbers import Numbers
from insdif_cli.model.features.quantile_cosines import FREQUENCIES, QuantileCosines
from insdif_cli.model.features.selection import Selection
from insdif_cli.model.features.text import Words
from insdif_cli.model.features.used_columns import UsedColumns
from insdif_cli.model.settings import MethodSettings

STEPS = {
    "categories": Categories,
    "used_columns": UsedColumns,
    "numbers": Numbers,
    "cosines": QuantileCosines,
    "column_blocks": ColumnBlocks,
    "words": Words,
    "characters": Characters,
    "encoder": Encoder,
    "selection": Selection,
}


@dataclass(frozen=True, eq=False)
class Features:
    """The matrix has the table's columns, then the text's terms, then its embedding."""

    categories: Categories
    used_columns: UsedColumns = UsedColumns()
    numbers: Numbers | None = None
    words: Words | None = None
    characters: Characters | None = None
    encoder: Encoder | None = None
    column_blocks: ColumnBlocks | None = None  # in place of `numbers`, for a learner that asks
    cosines: QuantileCosines | None = None
    selection: Selection | None = None  # of that matrix

    @classmethod
    def fit(cls, inputs: Inputs, method: MethodSettings, in_blocks: bool = False) -> Self:
        categories = Categories.fit(inputs)
        if inputs.texts is None and (method.raw_text or method.encoder):
            key = "raw_text" if method.raw_text else "encoder"
            raise InputError(f"{key} needs a data set with a text_column.")
        if method.raw_text:
            return cls(categories)
        table = categories.transform(inputs)
        if in_blocks and inputs.texts is not None and inputs.columns and table.shape[1]:
            steps = cls(categories, column_blocks=ColumnBlocks.fit(table, *categories.owners()))
        else:
            # A user's method may count on the features' positions.
            keeps_all = not (method.is_built_in or method.select)
            used = UsedColumns() if keeps_all else UsedColumns.fit(table)
            steps = cls(
                categories, used, Numbers.fit(used.transform(table), method.scale or "none")
            )
        if inputs.texts is None:
            if not table.shape[1]:
                raise InputError("No item is in two training rows, so there is nothing to learn.")
            return steps
        words = Words.fit(inputs.texts)
        characters = Characters.fit(inputs.texts) if method.text == "words+characters" else None
        encoder = Encoder.fit(method.encoder, inputs.texts) if method.encoder else None
        if not (words.idf.size or (characters and characters.idf.size) or encoder):
            raise InputError(
                "No word occurs in two training texts, so there is nothing to learn from."
            )
        return replace(steps, words=words, characters=characters, encoder=encoder)

    @property
    def widths(self) -> tuple[int, int]:
        """The widths of the table and of the embedding, where they stand beside a text's terms."""
        if self.words is None:
            return 0, 0
        n_table = len(self.numbers.fill) if self.numbers else 0
        if self.column_blocks:
            n_table = len(self.column_blocks.columns)
        if self.cosines:
            n_table += (len(FREQUENCIES) - 1) * len(self.cosines.graded)
        return n_table, len(self.encoder.centre) if self.encoder else 0

    @property
    def n_features(self) -> int:
        """The width of a text's matrix."""
        terms = (step.idf for step in (self.words, self.characters) if step)
        return sum(self.widths) + sum(map(len, terms))

    def column_of(self, feature: int) -> str:
        """Return the name of the column that one of the blocks' features comes from."""
        assert self.column_blocks and self.categories.columns
        return self.categories.columns[self.column_blocks.columns[feature]].name

    def kept_names(self) -> list[str]:
        """Return the selected features' names, the best first."""
        assert self.selection
        columns = self.categories.columns
        encoded = [name for column in columns or () for name in column.encoded_names]
        parts = [*(self.words.places if self.words else ())]
        parts += (f'"{term}"' for term in (self.characters.places if self.characters else ()))
        n_table = self.widths[0] if self.words else math.inf
        names = []
        for at in self.selection.order.tolist():
            if at >= n_table:
                place = at - self.widths[0]
                names.append(parts[place] if place < len(parts) else "(encoder)")
            elif self.column_blocks:
                names.append(self.column_of(at))
            else:
                used = self.used_columns.columns
                place = at if used is None else used[at]
                names.append(encoded[place] if columns else f"feature{place + 1}")
        return list(dict.fromkeys(names))

    def transform(self, inputs: Inputs) -> Any:
        return self.selected(self._all_features(inputs))

    def selected(self, features: Any) -> Any:
        return self.selection.transform(features) if self.selection else features

    def _all_features(self, inputs: Inputs) -> Any:
        if self.words is None:
            return self._table(inputs) if self.numbers else inputs.texts  # as `raw_text` asks
        blocks = [sparse.csr_matrix(self._table(inputs))] if self.widths[0] else []
        blocks.append(self._terms(inputs.texts))
        if self.encoder:
            blocks.append(sparse.csr_matrix(self.encoder.transform(inputs.texts)))
        return sparse.hstack(blocks, "csr") if blocks[1:] else blocks[0]

    def count_unknown_texts(self, features: Any) -> int:
        """Count the transformed rows with no known term but the space, which is a character."""
        if self.words is None or self.selection:
            return 0
        n_table, n_embedding = self.widths
        terms = features[:, n_table : features.shape[1] - n_embedding]
        return int((np.diff(terms.indptr) <= bool(self.characters)).sum())

    def _table(self, inputs: Inputs) -> Any:
        table = self.used_columns.transform(self.categories.transform(inputs))
        for step in (self.numbers, self.cosines, self.column_blocks):
            table = step.transform(table) if step else table
        return table

    def _terms(self, texts: Any) -> sparse.csr_matrix:
        assert self.words
        words = self.words.transform(texts)
        if self.characters is None:
            return words
        return unit_rows(sparse.hstack([words, self.characters.transform(texts)], "csr"))
