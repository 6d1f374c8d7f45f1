"""Every run's figures and outcomes, and the verdicts over all of them."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from insdif_cli.analysis.verdicts import ROUNDING
from insdif_cli.files import as_csv, write_text

CLAIM = ["dataset", "method", "against", "metric"]
CELL = ["dataset", "method", "metric"]
CLAIM_VERDICTS = ("robust", "fragile", "unsupported", "reversed")
CELL_VERDICTS = ("reproduced", "within_range", "outside")
# The `kind` of a run. The headline is the config's own seed, with its own settings.
HEADLINE, SEED, READING = "headline", "seed", "reading"


@dataclass(frozen=True, eq=False)
class Evidence:
    """Both frames have a `run` and its `kind`, beside the columns that subjects.py names."""

    figures: pd.DataFrame  # a row for each run and cell
    outcomes: pd.DataFrame  # a row for each run and claim

    @classmethod
    def joined(cls, parts: list[Self]) -> Self:
        figures = pd.concat([each.figures for each in parts], ignore_index=True)
        outcomes = pd.concat([each.outcomes for each in parts], ignore_index=True)
        return cls(figures, outcomes)

    @classmethod
    def of_record(cls, folder: Path) -> Self:
        figures = pd.read_csv(folder / "audit-figures.csv")
        return cls(figures, pd.read_csv(folder / "audit-outcomes.csv"))

    def write_record(self, folder: Path) -> None:
        write_text(folder / "audit-figures.csv", as_csv(self.figures))
        write_text(folder / "audit-outcomes.csv", as_csv(self.outcomes))

    @cached_property
    def of_seeds(self) -> "Evidence":
        """The same evidence without the readings."""
        frames = self.figures, self.outcomes
        return Evidence(*(frame[frame.kind != READING] for frame in frames))

    @cached_property
    def claims(self) -> pd.DataFrame:
        return _with_cause(self._claims(), self.of_seeds._claims(), [*CLAIM, "relation"])

    @cached_property
    def cells(self) -> pd.DataFrame:
        """A cell with no published figure, or no tolerance, has its range and no verdict."""
        return _with_cause(self._cells(), self.of_seeds._cells(), [*CELL, "published", "tolerance"])

    def _claims(self) -> pd.DataFrame:
        outcomes = self.outcomes
        holds = outcomes.outcome == "holds"
        is_seed = outcomes.kind != READING
        counts = outcomes.assign(
            holds=holds,
            runs=1,
            reversals=outcomes.outcome == "reversed",
            holding_seeds=holds & is_seed,
            seeds=is_seed,
        )
        summed = ["holds", "runs", "reversals", "holding_seeds", "seeds"]
        claims = counts.groupby([*CLAIM, "relation"], sort=False, as_index=False)[summed].sum()
        verdicts = np.select(
            [claims.reversals > 0, claims.holds == claims.runs, claims.holds > 0],
            ["reversed", "robust", "fragile"],
            "unsupported",
        )
        return claims.assign(verdict=verdicts)

    def _cells(self) -> pd.DataFrame:
        key = [*CELL, "published", "tolerance"]
        groups = self.figures.groupby(key, sort=False, dropna=False, as_index=False)
        cells = groups.value.agg(headline="first", low="min", high="max")
        margin = cells.tolerance + ROUNDING
        floor = cells.published - margin
        ceiling = cells.published + margin
        verdicts = np.select(
            [
                (cells.low >= floor) & (cells.high <= ceiling),
                (cells.low <= ceiling) & (cells.high >= floor),
            ],
            ["reproduced", "within_range"],
            "outside",
        )
        is_judged = cells.tolerance.notna()
        return cells.assign(
            verdict=pd.Series(verdicts, dtype=object).where(is_judged, None),
            is_miss=is_judged & ~cells.headline.between(floor, ceiling),
        )


def _with_cause(whole: pd.DataFrame, of_seeds: pd.DataFrame, key: list[str]) -> pd.DataFrame:
    """A verdict is decided by the seeds if they alone give it, and otherwise by the readings."""
    alone = whole[key].merge(of_seeds, how="left", on=key).verdict
    causes = pd.Series(np.where(alone == whole.verdict, "seeds", "readings"), dtype=object)
    return whole.assign(decided_by=causes.where(whole.verdict.notna(), None))
