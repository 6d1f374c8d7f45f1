"""What a report says or draws is what the results show."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import insdif_cli
from insdif_cli.api.reports import prepare
from insdif_cli.report.figures import critical_difference, time
from tests.helpers import flat, write

QUOTED = "{citation: A, protocol: B, results: {%s}}"


def analysis_of(*runs, **how):
    return prepare(*runs, **how)[0].analyses[0]


@pytest.fixture
def mine():
    learners = {"mine": {"use": "prior"}, "other": {"use": "mlknn"}}
    config = {"like": "benchmark", "datasets": ["yeast"], "metrics": ["jaccard"]}
    return insdif_cli.run(config | {"learners": learners})


@pytest.mark.parametrize("against", [None, "blend", "prior", "cc"])
def test_a_bar_covers_exactly_the_ranks_within_the_critical_difference(against):
    analysis = analysis_of("benchmark", against=against, metrics="average_precision")
    ranks = analysis.rankings["average_precision"].ranks
    reach = analysis.critical_difference("average_precision")
    (picture,) = critical_difference.pictures(analysis)
    bars = [line for line in picture.draw(3.3).axes[0].lines if line.get_linewidth() > 2]
    assert {bar.get_solid_capstyle() for bar in bars} == {"butt"}
    ends = [bar.get_xdata() for bar in bars]
    assert set(np.ravel(ends)) <= set(ranks.values())
    for first in [against] if against else ranks:
        for second in ranks.keys() - {first}:
            pair = sorted([ranks[first], ranks[second]])
            is_joined = any(low <= pair[0] and pair[1] <= high for low, high in ends)
            assert is_joined == (pair[1] - pair[0] <= reach)


@pytest.mark.slow
def test_the_ranks_caption_states_a_rule_and_not_a_result():
    assert "Only then does a rank differ from br's" in flat(
        str(insdif_cli.compare("benchmark", against="br"))
    )


@pytest.mark.slow
def test_beside_a_record_an_export_has_the_sets_and_metrics_of_the_users_run(mine):
    insdif_cli.compare("benchmark", mine, export="own")
    cells = pd.read_csv("own/cells.csv")
    assert set(cells.dataset) == {"yeast"} and set(cells.metric) == {"jaccard"}
    assert "We use 1 data set: yeast" in Path("own/protocol.tex").read_text()
    chosen = {"datasets": ["yeast", "scene"], "metrics": "coverage", "learners": ["mine", "br"]}
    insdif_cli.compare("benchmark", mine, **chosen).export("chosen")
    protocol = Path("chosen/protocol.tex").read_text()
    assert "use 2 data sets" in protocol and "mine ran on only 1" in protocol
    for name in ("protocol", "tables/coverage", "tables/datasets"):
        assert "other papers call Image" in Path(f"chosen/{name}.tex").read_text()


@pytest.mark.slow
def test_across_unlike_data_sets_the_default_test_is_wilcoxons(insdif):
    def across(run, **how):
        cells = insdif_cli.compare(run, metrics="coverage", **how).cells
        return cells[cells.dataset.isna()].set_index("learner"), cells.dropna(subset="dataset")

    overall, within = across("benchmark")
    means = within.pivot(index="dataset", columns="learner", values="mean")
    assert set(overall.test) == {"wilcoxon"} and set(within.test) == {"corrected-t"}
    assert overall.p_value.br == pytest.approx(stats.wilcoxon(means.br, means.insdif).pvalue)
    explicit = across("benchmark", test="paired-t")[0]
    assert explicit.p_value.br == pytest.approx(stats.ttest_rel(means.br, means.insdif).pvalue)
    assert set(across("yahoo")[0].test) == {"paired-t"}
    (found,) = json.loads(insdif("compare", "benchmark", "--format=json").stdout)["comparisons"]
    assert (found["test"], found["test_across_datasets"]) == ("corrected-t", "wilcoxon")


@pytest.mark.slow
def test_no_chart_of_times_mixes_two_machines(mine):
    pictures = list(time.pictures(analysis_of("benchmark", mine, datasets="yeast")))
    legends = [{text.get_text() for text in p.draw(6).legends[0].texts} for p in pictures]
    assert legends[0] == {"mine", "other"} and len(legends[1]) == 12
    assert "timed on another machine: mine, other" in pictures[1].caption


def test_a_quoted_figure_never_vanishes_without_a_note():
    figures = "yeast: &a {x: {coverage: 6}}, yeats: *a, scene: *a"
    text = flat(str(insdif_cli.compare("yeast", published=write("q.yaml", QUOTED % figures))))
    assert "The quoted figures for yeats, scene are not shown" in text
    assert "they call scene, which is mulan-scene" in text


def test_mulans_rule_is_stated_as_it_is():
    text = flat(str(insdif_cli.compare("benchmark", metrics=["macro_precision", "macro_recall"])))
    assert text.count("Mulan gives 1 only to a label that is neither true nor predicted") == 2
    assert "Mulan counts them as 1" not in text
