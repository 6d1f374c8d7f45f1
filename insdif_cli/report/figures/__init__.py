"""The charts, one a file. Each file's `pictures(analysis)` yields those that suit the results."""

from collections.abc import Iterator
from importlib import import_module

from insdif_cli.analysis.analysis import Analysis
from insdif_cli.document.blocks import Picture

CHARTS = ("critical_difference", "study", "sweep", "convergence", "samples", "time")


def pictures_of(analysis: Analysis) -> Iterator[Picture]:
    for name in CHARTS:  # on demand, since matplotlib is slow to import
        yield from import_module(f"{__name__}.{name}").pictures(analysis)
