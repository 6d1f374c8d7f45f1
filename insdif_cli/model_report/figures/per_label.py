"""Each label's F1, precision and recall."""

import pandas as pd
from matplotlib.figure import Figure

from insdif_cli.document import style
from insdif_cli.files import encodable

_MOST = 60


def draw(labels: pd.DataFrame, width: float) -> Figure:
    shown = labels[:_MOST]
    figure = Figure((width, 0.8 + 0.22 * len(shown)), layout="constrained")
    axes = figure.subplots()
    rows = range(len(shown))
    axes.barh(rows, shown.f1, 0.7, color=style.GREY)
    axes.plot(shown.precision, rows, "o", color=style.BLUE, markersize=4, clip_on=False)
    axes.plot(shown.recall, rows, "x", color=style.INK, markersize=5, clip_on=False)
    names = [f"{encodable(each.label)[:40]} ({each.support:,})" for each in shown.itertuples()]
    axes.set_yticks(rows, names)
    axes.set(xlim=(0, 1), ylim=(len(shown) - 0.4, -0.6), xlabel="F1, precision and recall")
    return figure
