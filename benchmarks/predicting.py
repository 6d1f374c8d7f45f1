"""`insdif predict` on ten times the rows, and on ten times the labels."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.data import like_yeast
from benchmarks.measure import Row, at_most, in_fresh_process, seconds
from insdif_cli import Model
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
    yield _many_tags()


def _many_tags() -> Row:
    features, times = like_yeast(1000).features, []
    rng = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as folder:
        pd.DataFrame(features).add_prefix("x").to_csv(f"{folder}/in.csv", index=False)
        for count in (8000, 800):
            Model("insdif").fit(features, rng.random((1000, count)) < 0.01).save(f"{folder}/model")
            files = f"{folder}/model", f"{folder}/in.csv", "--output", f"{folder}/out.csv"
            times.append(_command("predict", *files))
    return at_most("`insdif predict`, 8,000 against 800 labels on 1,000 rows", *times, 12)


def _command(*arguments: str) -> float:
    return seconds(partial(main, arguments, standalone_mode=False))
