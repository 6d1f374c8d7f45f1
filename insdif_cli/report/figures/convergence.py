"""The curves that a method kept in `history_`, such as its objective."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from insdif_cli.analysis.analysis import Analysis
from insdif_cli.arrays import Floats
from insdif_cli.document import style
from insdif_cli.document.blocks import Picture
from insdif_cli.experiment.storage.trials import TrialStore

Curves = dict[str, Floats]  # by data set


def pictures(analysis: Analysis, prefers_reference: bool = False) -> Iterator[Picture]:
    """A record has no trials, and so no curves."""
    comparison = analysis.comparison
    results = comparison.results
    found: dict[tuple[str, str], Curves] = {}
    for trial in results[(results.split == 0) & ~results.is_recorded].itertuples():
        if not comparison.methods[trial.learner].swept:
            outcome = TrialStore(Path(trial.folder)).load(trial.trial)
            for name, curve in ((outcome and outcome.history) or {}).items():
                found.setdefault((trial.learner, name), {})[trial.dataset] = curve
    own = {key: curves for key, curves in found.items() if key[0] == analysis.reference}
    for (method, name), curves in (own if own and prefers_reference else found).items():
        caption = f"Its {name} after each iteration, on the first split of each data set."
        curves = {dataset: curves[dataset] for dataset in comparison.datasets if dataset in curves}
        draw = partial(_draw, name, curves)
        yield Picture(
            f"Convergence of {method}",
            caption,
            draw,
            len(curves) == 1,
            needs_two_columns=len(curves) > 2,
        )


def _draw(name: str, curves: Curves, width: float) -> Figure:
    figure, grid = style.grid(len(curves), width, 1.5, 1.15 if len(curves) > 1 else 1.9)
    for (dataset, curve), axes in zip(curves.items(), grid, strict=True):
        marker = "o" if len(curve) <= 20 else ""
        axes.plot(
            np.arange(1, len(curve) + 1), curve, marker=marker, markersize=2, color=style.BLUE
        )
        axes.xaxis.set_major_locator(MaxNLocator(4, integer=True))
        axes.yaxis.set_major_locator(MaxNLocator(4))
        axes.set_title(style.shortened(dataset))
    figure.supxlabel("Iteration", fontsize="medium")
    figure.supylabel(style.shortened(name), fontsize="medium")
    return figure
