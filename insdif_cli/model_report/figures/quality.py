"""A model's precision against its recall, and its probabilities against what came true."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from insdif_cli.document import style
from insdif_cli.model.evaluation import Evaluation


def draw_curve(result: Evaluation, width: float) -> Figure:
    figure, axes = _unit_square(width, "Recall", "Precision")
    axes.plot(*result.curve, color=style.BLUE, clip_on=False)
    if result.precision:
        axes.axhline(result.precision, color=style.GREY, linestyle="--", zorder=1)
    right, true, chosen = result.right_true_and_chosen
    if chosen:
        axes.plot(right / true, right / chosen, "o", color=style.INK, clip_on=False)
    return figure


def draw_calibration(result: Evaluation, width: float) -> Figure:
    figure, axes = _unit_square(width, "Probability", "Share that were true")
    means, shares, counts = result.reliability
    axes.plot([0, 1], [0, 1], color=style.GREY, linestyle="--")
    errors = 2 * (means * (1 - means) / counts) ** 0.5
    axes.errorbar(means, shares, errors, fmt="o", color=style.BLUE, markersize=4, linewidth=1)
    return figure


def _unit_square(width: float, across: str, up: str) -> tuple[Figure, Axes]:
    figure = Figure((width, 0.7 * width), layout="constrained")
    axes = figure.subplots()
    axes.set(xlim=(0, 1), ylim=(0, 1.02), xlabel=across, ylabel=up)
    return figure, axes
