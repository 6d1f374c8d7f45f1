"""An export is laid out as the field's journals expect."""

import os
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import insdif_cli
from insdif_cli.api.reports import prepare
from insdif_cli.report.figures import convergence, critical_difference, study, sweep
from tests.helpers import flat, pasted, problem, write

CODE = """
    class Mine:
        def __init__(self, alpha=1, beta=1):
            self.alpha, self.beta = alpha, beta

        def fit(self, X, Y):
            self.W, self.bias = X.T @ (Y - Y.mean(axis=0)) / len(X), Y.mean(axis=0)
            self.history_ = {"objective": [float(Y.sum()), 2.0, 1.0]}

        def decision_function(self, X):
            return self.alpha * X @ self.W + self.beta * self.bias
"""


def run(learners, name="own", count=2, **keys):
    write("mine.py", CODE)
    sets = [
        dict(zip(("features", "labels"), problem(48, seed=seed), strict=True), name=f"s{seed}")
        for seed in range(count)
    ]
    config = {"name": name, "datasets": sets, "learners": learners, "evaluation": {"folds": 3}}
    return insdif_cli.run(config | keys)


def analysis_of(*runs, **how):
    return prepare(*runs, **how)[0].analyses[0]


def read(name):
    return Path("out", f"{name}.tex").read_text()


def header(name):
    return re.search(r"\\toprule\n(.*) \\\\", read(f"tables/{name}"))[1].split(" & ")


@pytest.mark.slow
def test_beside_the_record_the_users_method_leads_one_whole_table():
    learners = {"mine": {"use": "prior", "title": "A & B"}}
    mine = insdif_cli.run({"like": "journal", "datasets": ["yeast"], "learners": learners})
    assert (mine.results.record == "").sum() == 10
    insdif_cli.compare("journal", mine, export="out")
    titles = "BR ECC RAkEL ML-kNN LIFT Rank-SVM INSDIF LLSF GLOCAL CAMEL PML-NI MLP"
    assert header("average-precision") == ["Data set", r"A \& B", *titles.split()]
    table = read("tables/average-precision")
    assert table.count(r"\toprule") == 1 and table.count(r"$\circ$") == 1 + 12
    assert set(pd.read_csv("out/cells.csv").against) == {"mine"}
    assert not list(Path("out").glob("*/time*"))
    protocol = flat(read("protocol"))
    for title in titles.split():
        (sentence,) = re.findall(rf"^{title}~\\cite.*", read("protocol"), re.M)
        assert ("untuned" in sentence) != (r"over \{" in sentence)
    assert r"ECC~\citep{read2009} is an ensemble of 10 chains, with $\ell_2$-regular" in protocol
    assert r"we tune $\alpha$ over \{$2^{-10}$, $2^{-5}$\}" in protocol
    assert not re.search(r"`|\.py|sklearn\.|machine|Mulan", protocol)


@pytest.mark.slow
def test_variants_and_sweeps_stand_apart_from_the_comparison(insdif):
    mine = {"use": "mine.py:Mine"}
    learners = {
        "insdif": None,
        "bsvm": None,
        "mine": mine | {"title": "M_1", "latex_title": r"\textsc{Mine}"},
        "flat": mine | {"params": {"beta": 0}, "latex_title": r"M ($\beta=0$)"},
        "grid": mine | {"sweep": {"alpha": [1, 2], "beta": [1, 2]}},
    }
    done = run(learners, metrics=["coverage", "one_error"])
    error = insdif("compare", done.folder, "--export", "out").stderr
    assert header("coverage")[1:] == [r"{\textsc{Mine}}", "INSDIF", "BSVM"]
    assert header("ablation")[1:] == [r"{\textsc{Mine}}", r"{M ($\beta=0$)}"]
    assert r"{\textsc{Mine}} is significantly better" in read("tables/coverage")
    assert "top_label" in error and "top_label" not in read("protocol")
    figures = {path.stem for path in Path("out/figures").glob("*.pdf")}
    assert {"sweep-of-grid", "convergence-of-m-1"} < figures
    assert "critical-differences" not in figures  # since so few sets show no difference
    assert "M_1" in str(insdif_cli.compare(done))
    assert "M_1" not in Path("out/cells.csv").read_text()

    # A colleague runs the command that main.tex notes.
    before = {path: path.read_bytes() for path in Path("out").glob("*/*")}
    Path("out").rename("first")
    command = re.search(r"^% +insdif (.*)", Path("first/main.tex").read_text(), re.M)[1]
    insdif(*pasted(command))
    assert {path: path.read_bytes() for path in Path("out").glob("*/*")} == before


@pytest.mark.skipif(os.name != "posix", reason="a name with a line break")
def test_the_noted_command_has_every_flag_and_stays_a_comment():
    how = {"metrics": ["jaccard"], "learners": ["br", "cc"], "against": "cc", "holm": True}
    insdif_cli.compare(insdif_cli.read_run("read2009"), **how, digits=2).export("a\nb")
    assert (
        "%   insdif compare read2009 --metric jaccard --learner br --learner cc --against cc "
        "--digits 2 --holm --export 'a b'\n"
    ) in Path("a\nb/main.tex").read_text()


@pytest.mark.slow
def test_totals_add_up_and_a_bullet_is_the_references_win():
    insdif_cli.compare("benchmark", against="blend", export="out")
    rows = re.findall(r"^[A-Z].*? & (\d.*) \\\\", read("tables/win-tie-loss"), re.M)
    counts = np.array([[re.findall(r"\d+", cell) for cell in row.split("&")] for row in rows], int)
    assert (counts[:-1].sum(axis=0) == counts[-1]).all()
    without_prior = counts[:, 1:-1].sum(axis=1)
    assert (without_prior == counts[:, -1]).all() and counts[-1, -1].sum() == 16 * 50
    assert re.search(
        r"^yeast & [^&]* & 0\.70\d\$\\bullet\$", read("tables/average-precision"), re.M
    )


@pytest.mark.slow
def test_iman_and_davenports_statistic():
    analysis = analysis_of("benchmark")
    result = analysis.rankings["micro_f1"]
    chi2 = stats.friedmanchisquare(*analysis.values("", "micro_f1").to_numpy().T).statistic
    assert result.f_statistic == pytest.approx(15 * chi2 / (16 * 11 - chi2))
    assert result.f_critical == pytest.approx(stats.f.ppf(0.95, 11, 11 * 15))
    agreed = insdif_cli.compare("benchmark", learners=["blend", "prior"], metrics="micro_f1")
    assert "N/A" in str(agreed) and "∞" not in str(agreed)
    agreed.save("agreed.json")


def test_the_diagrams_are_panels_with_their_ranks_and_the_control_marked():
    analysis = analysis_of("benchmark", against="br")
    (picture,) = critical_difference.pictures(analysis)
    for axes, result in zip(picture.draw(6.9).axes, analysis.rankings.values(), strict=True):
        (bold,) = (text.get_text() for text in axes.texts if text.get_fontweight() == "bold")
        assert set(bold.split()) == {"br", f"({result.ranks['br']:.2f})"}


@pytest.mark.slow
@pytest.mark.parametrize("smoothings", [[2, 1], [1, 2, 3, 4, 5, 6, 7]], ids=["printed", "shaded"])
def test_a_sweep_of_two_parameters_is_a_heat_map_for_each_set(smoothings):
    neighbours = [9, 2, 5, 3, 4, 6, 7][: max(3, len(smoothings))]
    done = run({"mlknn": {"sweep": {"n_neighbors": neighbours, "smoothing": smoothings}}})
    (picture,) = sweep.pictures(analysis_of(done))
    panels = [axes for axes in picture.draw(3.3).axes if axes.get_title()]
    means = done.results.groupby(["dataset", "learner"]).average_precision.mean()
    assert [axes.get_title() for axes in panels] == ["s0", "s1"]
    for axes in panels:
        expected = [
            [
                means[axes.get_title(), f"mlknn(n_neighbors={k},smoothing={s})"]
                for s in sorted(smoothings)
            ]
            for k in sorted(neighbours)
        ]
        np.testing.assert_allclose(axes.collections[0].get_array(), expected)
        assert (axes.get_xlabel(), len(axes.texts)) == ("smoothing", 6 * (len(smoothings) == 2))


@pytest.mark.slow
def test_tuned_values_are_shown_for_each_set():
    done = run({"mlknn": {"tune": {"grid": {"n_neighbors": [1, 5, 15]}}}})
    cells = []
    for _, choices in done.results.groupby("dataset").tuned:
        counts = choices.value_counts()
        cells.append(f"{counts.index[0].split()[1][:-1]} ({counts.iloc[0]})")
    assert f"mlknn n_neighbors {' '.join(cells)}" in flat(str(insdif_cli.compare(done)))


@pytest.mark.slow
def test_a_study_is_one_figure_with_a_panel_for_each_set():
    done = run({"mlknn": None, "prior": None}, study={"training_share": [1, 0.5]})
    (picture,) = study.pictures(analysis_of(done))
    figure = picture.draw(6.9)
    means = done.results.groupby(["dataset", "learner"]).average_precision.mean()
    assert [text.get_text() for text in figure.legends[0].texts] == ["mlknn", "prior"]
    for axes in figure.axes:
        for line, name in zip(axes.lines, ("mlknn", "prior"), strict=True):
            points = [(x, means[f"{axes.get_title()}(training_share={x})", name]) for x in (0.5, 1)]
            np.testing.assert_allclose(line.get_xydata(), points)


@pytest.mark.slow
def test_the_iterative_learners_curves_are_drawn():
    learners = {"llsf": None, "glocal": {"params": {"max_iter": 3}}, "camel": None, "pml_ni": None}
    pictures = list(convergence.pictures(analysis_of(run(learners | {"prior": None}))))
    assert [each.title for each in pictures] == [f"Convergence of {name}" for name in learners]
    for axes in pictures[2].draw(3.3).axes:
        curve = axes.lines[0].get_ydata()
        assert len(curve) == 51 and (np.diff(curve) <= 1e-9).all() and curve[-1] < curve[0]
