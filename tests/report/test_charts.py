"""Each chart's data and labels, against the folds themselves."""

import re

import numpy as np
import pandas as pd
import pytest
from matplotlib.collections import LineCollection

import insdif_cli
from insdif_cli.document.blocks import Picture
from insdif_cli.metrics.definition import DEFAULT, METRICS
from tests.helpers import RECORD, write_config

LABELS = ["insdif", "boostexter", "adtboost", "ranksvm", "cnmf (reconstruction)", "bsvm"]


def chart(folder, title):
    blocks = insdif_cli.compare(folder)._contents.blocks(with_pictures=True)
    (picture,) = (each for each in blocks if isinstance(each, Picture) and each.title == title)
    return picture.draw(11), pd.read_csv(folder / "metrics.csv")


def texts(artists):
    return [each.get_text() for each in artists]


@pytest.mark.slow
def test_each_fold():
    figure, trials = chart(RECORD / "yeast", "Each fold")
    assert [axes.get_title() for axes in figure.axes] == [METRICS[name].label for name in DEFAULT]
    assert texts(figure.axes[0].get_yticklabels()) == LABELS
    assert [(text.get_text(), text.get_position()[1]) for text in figure.axes[0].texts] == [
        ("N/A", 4)
    ]
    coverage = figure.axes[2]
    for row, (_, folds) in enumerate(trials.groupby("learner", sort=False).coverage):
        assert list(coverage.lines[row].get_xdata()) == pytest.approx(list(folds))
        assert np.mean(coverage.lines[row].get_ydata()) == pytest.approx(row)
        assert coverage.collections[row].get_segments()[0][0, 0] == pytest.approx(folds.mean())


@pytest.mark.slow
def test_published_against_reproduced():
    figure, trials = chart(RECORD / "scene", "Published against reproduced")
    axes = figure.axes[2]
    assert texts(figure.axes[0].get_yticklabels()) == LABELS
    assert (axes.patches[0].get_x(), axes.patches[0].get_width()) == pytest.approx((0.743, 0.182))
    means = trials.groupby("learner", sort=False).coverage.mean()
    assert [line.get_xdata()[0] for line in axes.lines] == pytest.approx(list(means))
    assert [axes.lines[row].get_marker() for row in (0, 4)] == ["o", "v"]
    assert sum(isinstance(each, LineCollection) for each in axes.collections) == 6


@pytest.mark.slow
def test_critical_differences():
    figure, trials = chart(RECORD / "yahoo", "Critical differences")
    axes = figure.axes[2]
    ranks = trials.pivot(index="dataset", columns="learner", values="coverage").rank(axis=1).mean()
    ranks = ranks.sort_values()
    assert [re.search("[a-z]+", text)[0] for text in texts(axes.texts)] == list(ranks.index)
    stems = [line.get_xdata()[0] for line in axes.lines if len(line.get_xdata()) == 3]
    assert stems == pytest.approx(list(ranks)) and axes.get_title() == "Coverage (CD 2.27)"
    bars = [line.get_xdata() for line in axes.lines if len(line.get_xdata()) == 2]
    for low in ranks:
        for high in ranks[ranks > low]:
            is_joined = any(a <= low + 1e-9 and high - 1e-9 <= b for a, b in bars)
            assert is_joined == (high - low <= 2.273)


@pytest.mark.slow
def test_a_sweep():
    figure, trials = chart(RECORD / "medoid-ratio", "Sweep of insdif")
    (line,) = figure.axes[1].lines
    means = trials[trials.dataset == "scene"].groupby("learner").average_precision.mean()
    assert list(line.get_xdata()) == [0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8]
    assert list(line.get_ydata()) == pytest.approx(list(means))
    assert figure.axes[1].get_xlabel() == "ratio"


@pytest.mark.slow
def test_a_sweep_over_three_parameters_has_a_line_for_each_setting_of_two():
    config = write_config("{llsf: {sweep: {alpha: [1, 2], beta: [9, 2, 5], gamma: [1, 2]}}}")
    figure, trials = chart(insdif_cli.run(config).folder, "Sweep of llsf")
    assert texts(figure.legends[0].texts)[:2] == ["alpha=1, gamma=1", "alpha=1, gamma=2"]
    means = trials.groupby("learner").coverage.mean()
    for gamma, line in enumerate(figure.axes[2].lines[:2], 1):
        expected = [means[f"llsf(alpha=1,beta={beta},gamma={gamma})"] for beta in (2, 5, 9)]
        assert list(line.get_xdata()) == [2, 5, 9]
        assert list(line.get_ydata()) == pytest.approx(expected)


def test_time_against_accuracy():
    figure, trials = chart(RECORD / "yahoo", "Time against accuracy")
    means = trials.groupby("learner").mean(numeric_only=True)
    assert figure.axes[0].get_ylabel() == "Average precision ↑"
    for label, line in zip(texts(figure.legends[0].texts), figure.axes[0].lines, strict=True):
        own = means.loc[label.split()[0]]
        expected = own.fit_seconds + own.predict_seconds, own.average_precision
        assert tuple(line.get_xydata()[0]) == pytest.approx(expected)
