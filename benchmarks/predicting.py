"""`insdif predict` on ten times the rows."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import pandas as pd

from benchmarks.data import like_yeast
from benchmarks.measure import Row, at_most, in_fresh_process, seconds
from insdif_cli.commands.main import main


def rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        model, found = f"{folder}/model", []
        _command("train", "yeast", "--learner", "br", "--output", model)
        table = pd.DataFrame(like_yeast(20_000).features).rename(columns=lambda at: f"Att{at + 1}")
        header, lines = table.to_csv(index=False).split("\n", 1)
        for copies in (10, 1):
            Path(folder, "in.csv").write_text(f"{header}\n{lines * copies}")
            arguments = "predict", model, f"{folder}/in.csv", "--output", f"{folder}/out.csv"
            found.append(in_fresh_process(partial(_command, *arguments)))
    times, peaks = zip(*found, strict=True)
    work = "`insdif predict`, 200,000 against 20,000 rows of CSV"
    yield at_most(f"{work}: time", *times, 12)
    yield at_most(f"{work}: whole process", *(peak / 1e6 for peak in peaks), 1.5, "MB")


def _command(*arguments: str) -> float:
    return seconds(partial(main, arguments, standalone_mode=False))
