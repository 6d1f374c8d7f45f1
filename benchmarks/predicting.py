"""Tagging a file and tagging one text, against scikit-learn's recipe."""

import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from itertools import islice

from benchmarks import scripts, training
from benchmarks.data import like_goemotions, texts_of, training_part
from benchmarks.measure import INSDIF, SCRIPT, Row, at_most, cost_of, growth, medians, scratch
from insdif_cli import Model, load_dataset, load_model

_ASKED = 39  # texts in each of eight rounds, which the smallest test part has


def rows() -> Iterator[Row]:
    trained = texts_of("goemotions")
    training.on_text(trained)
    training.by_recipe(trained)
    files = like_goemotions(170_000), like_goemotions(17_000)
    large, small = (
        cost_of(*INSDIF, "predict", f"{trained}.model", file, "--output=out.csv") for file in files
    )
    theirs = cost_of(*SCRIPT, "predict", f"{trained}.recipe", files[0], "out.csv")
    yield at_most("170,000 texts, against the recipe", large.seconds, theirs.seconds, None)
    yield from growth("170,000 against 17,000 texts", large, small, 12, of_memory=1.5)
    for name in ("semeval2018", "hallmarks"):
        yield from _in_a_service(name)


def in_use_rows() -> Iterator[Row]:
    """Whole commands, which take turns."""
    for name in ("goemotions", "hallmarks"):
        path = texts_of(name)
        training.on_text(path)
        predict = *INSDIF, "predict", f"{path}.model", path, "--output=out.csv"
        times = _medians((*predict, "--explain"), predict, repeats=1)
        yield at_most(f"`predict --explain` on {name}, against plain", *times, 3)
    training.by_recipe(path)
    ours = f"import insdif_cli; insdif_cli.load_model('{path}.model').predict(['a tumour'])"
    theirs = f"import joblib; joblib.load('{path}.recipe')[0].decision_function(['a tumour'])"
    times = _medians((sys.executable, "-c", ours), (sys.executable, "-c", theirs))
    yield at_most("Python starts, loads a model and tags a text, against the recipe", *times, 1.15)
    path = texts_of("goemotions")
    times = [training.on_text(path).seconds, training.by_recipe(path).seconds]
    yield at_most("`train` on goemotions as a command, against the recipe", *times, 1.4)


def _medians(*commands: tuple[str, ...], repeats: int = 7) -> list[float]:
    run = partial(subprocess.run, cwd=scratch(), check=True, capture_output=True)
    return medians(*(partial(run, command) for command in commands), repeats=repeats)


def _in_a_service(name: str) -> Iterator[Row]:
    texts, labels = training_part(name)
    Model(jobs=1).fit(texts, labels).save(path := scratch() / "one.model")
    model, pipeline = load_model(path), scripts.recipe().fit(texts, labels.astype(int))
    # Each round has new texts, since the model remembers the words that it has met.
    ours, theirs = (iter(load_dataset(name).texts[len(texts) :]) for _ in range(2))
    times = medians(
        lambda: [model.predict([text]) for text in islice(ours, _ASKED)],
        lambda: [pipeline.decision_function([text]) for text in islice(theirs, _ASKED)],
    )
    yield at_most(
        f"One text of {name}, against the recipe", *(1000 * t / _ASKED for t in times), 1, "ms"
    )
    batch = list(load_dataset(name).texts[len(texts) :])
    unused = iter([load_model(path) for _ in range(8)])
    times = medians(lambda: next(unused).predict(batch), lambda: pipeline.decision_function(batch))
    target = 3 if name == "hallmarks" else None
    yield at_most(f"{len(batch):,} texts of {name}, against the recipe", *times, target)
