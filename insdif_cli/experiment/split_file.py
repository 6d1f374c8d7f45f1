"""The file that `insdif splits` writes and `kind: given` reads: dataset, split, row.

It lists test rows. Where a split does not train on all the others, a column `part` tells the two.
"""

from pathlib import Path

import numpy as np
import pandas as pd

from insdif_cli.arrays import Split
from insdif_cli.datasets.formats.delimited.sheet import Sheet
from insdif_cli.datasets.source import File
from insdif_cli.errors import InputError, suggest
from insdif_cli.files import as_csv, unescape_formula


def as_text(splits: dict[str, list[Split]]) -> str:
    parts = (
        pd.DataFrame({"dataset": name, "split": number, "row": rows, "part": part})
        for name, of_dataset in splits.items()
        for number, split in enumerate(of_dataset)
        for part, rows in (("test", split.test), ("train", split.listed_train))
        if rows is not None
    )
    table = pd.concat(parts, ignore_index=True)
    return as_csv(table if (table.part == "train").any() else table.drop(columns="part"))


def read(path: Path, dataset: str, n_examples: int) -> list[Split]:
    """Return the splits, with their test rows in the file's order.

    A file with no `dataset` column serves whichever data set names it.
    """
    sheet = Sheet(File(path))
    names = [name.lower() for name in sheet.names]
    if names.count("split") != 1 or names.count("row") != 1 or names.count("dataset") > 1:
        raise InputError(f"{path} must have the columns dataset, split and row.")
    table = sheet.frame(as_text=True).set_axis(names, axis=1)
    if "dataset" in table:
        known = table.dataset.fillna("").str.strip().map(unescape_formula)
        table = table[known == dataset.strip()]
        if table.empty:
            raise InputError(f"{path} has no rows for it. {suggest(dataset, known.unique())}")
    numbers = table[["split", "row"]].apply(pd.to_numeric, errors="coerce")
    problems = {
        "split and row must be whole numbers from 0.": ~(numbers.ge(0) & (numbers % 1 == 0)).all(
            axis=1
        ),
        f"there are {n_examples} rows, which count from 0.": numbers.row >= n_examples,
        "this row is already in its split.": numbers.duplicated(),
    }
    for problem, is_wrong in problems.items():
        if is_wrong.any():
            raise sheet.file.error(sheet.lines[is_wrong.idxmax()], problem)
    is_train = np.zeros(len(table), bool)
    if names.count("part") == 1:
        is_train = (table.part.fillna("").str.strip().str.lower() == "train").to_numpy()
    tests, trains = (
        {split: rows.to_numpy(np.intp) for split, rows in numbers[side].groupby("split").row}
        for side in (~is_train, is_train)
    )
    if absent := [split for split in range(len(tests | trains)) if split not in tests]:
        raise InputError(f"{path} has no split {absent[0]}. Splits count from 0, with no gap.")
    if any(len(rows) == n_examples for rows in tests.values()):
        raise InputError(f"{path}: a split leaves no row to train on. List only its test rows.")
    return [
        Split(rows, n_examples, np.sort(trains[split]) if split in trains else None)
        for split, rows in tests.items()
    ]
