"""The steps in their order. Each is a dataclass of arrays, which a model file holds by name."""

from dataclasses import dataclass
from typing import Any, Self

from scipy import sparse

from insdif_cli.datasets.columns import Inputs
from insdif_cli.errors import InputError
from insdif_cli.model.features.categories import Categories
from insdif_cli.model.features.numbers import Numbers
from insdif_cli.model.features.text import Words
from insdif_cli.model.features.used_columns import UsedColumns
from insdif_cli.model.settings import MethodSettings

STEPS = {"categories": Categories, "used_columns": UsedColumns, "numbers": Numbers, "words": Words}


@dataclass(frozen=True, eq=False)
class Features:
    categories: Categories
    used_columns: UsedColumns = UsedColumns()
    numbers: Numbers | None = None  # None for a learner that takes the texts themselves
    words: Words | None = None

    @classmethod
    def fit(cls, inputs: Inputs, method: MethodSettings) -> Self:
        categories = Categories.fit(inputs)
        if method.raw_text:
            if inputs.texts is None:
                raise InputError("raw_text needs a data set with a text_column.")
            return cls(categories)
        table = categories.transform(inputs)
        # A user's method may count on the features' positions.
        used = UsedColumns.fit(table) if method.is_built_in else UsedColumns()
        numbers = Numbers.fit(used.transform(table), method.scale)
        words = None if inputs.texts is None else Words.fit(inputs.texts)
        return cls(categories, used, numbers, words)

    def transform(self, inputs: Inputs) -> Any:
        if self.numbers is None:
            return inputs.texts
        table = self.used_columns.transform(self.categories.transform(inputs))
        table = self.numbers.transform(table)
        if self.words is None:
            return table
        return sparse.hstack([sparse.csr_matrix(table), self.words.transform(inputs.texts)], "csr")
