"""Figures quoted from papers, for `--published`. They are shown, and never tested or ranked."""

import os
from pathlib import Path
from typing import Annotated, Any

import pandas as pd
from pydantic import BeforeValidator, Field, TypeAdapter, ValidationError

from insdif_cli.errors import InputError
from insdif_cli.experiment.config.load import explain, find_bundled
from insdif_cli.experiment.config.schema import Name
from insdif_cli.experiment.config.strict_yaml import read_yaml
from insdif_cli.model.settings import MetricName, Section

COLUMNS = ["dataset", "metric", "learner", "mean", "std", "note"]
_Figure = Annotated[
    list[Annotated[float, Field(ge=0, allow_inf_nan=False)]],
    Field(min_length=1, max_length=2),
    BeforeValidator(lambda value: value if isinstance(value, list) else [value]),
]


class _Paper(Section):
    citation: Name
    protocol: Name
    verified: bool = True
    results: dict[Name, dict[Name, dict[MetricName, _Figure]]]  # by data set, method and metric


def read_quoted(sources: list[str | os.PathLike[str]]) -> pd.DataFrame:
    """Return a row per figure. Each paper gets a number, which marks its columns."""
    rows: list[tuple[Any, ...]] = []
    papers = (pair for source in sources for pair in _papers(find_bundled(source, "published")))
    for number, (path, paper) in enumerate(papers, 1):
        mark = f"[{number}]" if paper.verified else f"[{number}, unverified]"
        note = (
            f"{mark} Quoted from {paper.citation.strip().rstrip('.')}. Its protocol: "
            f"{paper.protocol.strip().rstrip('.')}. Not run here, so neither tested nor ranked."
        )
        if not paper.verified:
            note += " These figures could not be checked against the paper."
        for dataset, methods in paper.results.items():
            for method, figures in methods.items():
                for metric, (mean, *std) in figures.items():
                    if mean > 1 and metric != "coverage":
                        problem = f"{method}'s {metric} on {dataset} is {mean:g}"
                        raise InputError(f"{path}: {problem}. Give it from 0 to 1, not in percent.")
                    rows.append((dataset, metric, f"{method} {mark}", mean, (*std, None)[0], note))
    return pd.DataFrame(rows, columns=COLUMNS).astype({"mean": float, "std": float})


def _papers(path: Path) -> list[tuple[Path, _Paper]]:
    document = read_yaml(path)
    is_list = isinstance(document.value, list)
    try:
        found = TypeAdapter(list[_Paper] if is_list else _Paper).validate_python(document.value)
    except ValidationError as error:
        raise explain(document, error, lambda _: _Paper) from None
    return [(path, paper) for paper in (found if isinstance(found, list) else [found])]
