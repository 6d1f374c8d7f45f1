"""The tables that papers print, and the exported section."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from markdown_it import MarkdownIt

import insdif_cli
from tests.helpers import flat, problem, write, write_config

NAMES = [
    "a_b & 50% <x>",
    "=1+1",
    r"[x]|*y*|$\z{$ ~^#--",
    "größe λ",
    "x" * 70,
    "two words " * 5 + "end",
]
QUOTED = """
citation: A & B, 2020
protocol: 10% held out
verified: false
results: {s1: {theirs: {coverage: [0.001, 0.01], jaccard: 0.5}}, other: {theirs: {coverage: 9}}}
"""


def run(names, learners, folds=6, **keys):
    sets = [
        dict(zip(("features", "labels"), problem(48, seed=seed), strict=True), name=name)
        for seed, name in enumerate(names)
    ]
    config = {"datasets": sets, "learners": learners, "evaluation": {"folds": folds}}
    return insdif_cli.run(config | keys)


@pytest.fixture
def three():
    return run(["s0", "s1", "s2"], {"ridge": None, "mlknn": None, "prior": None})


def tables(insdif, *arguments):
    html = (
        MarkdownIt("commonmark")
        .enable("table")
        .render(insdif("compare", *arguments, "--format=markdown").stdout)
    )
    found = {}
    for title, table in re.findall(r"<h3>([^<]*)</h3>\s*<table>(.*?)</table>", html, re.S):
        rows = (re.findall(r"<t[hd]>(.*?)</t[hd]>", row) for row in table.split("<tr>")[1:])
        header, *body = ([re.sub("<.*?>", "", cell) for cell in row] for row in rows)
        found[title] = pd.DataFrame(body, columns=header).set_index(header[0])
    return found


@pytest.mark.slow
def test_a_table_per_metric_selects_orders_and_rounds(three, insdif):
    flags = "--by metric --metric micro_f1 --digits 2 --dataset s2 --dataset s0"
    flags += " --learner prior --learner ridge"
    table = tables(insdif, three.folder, *flags.split())["Micro F1 ↑"]
    assert (list(table.index), list(table)) == (["s2", "s0", "Average rank"], ["prior", "ridge"])
    folds = three.results.query("dataset == 's0' and learner == 'ridge'").micro_f1
    assert table.ridge["s0"] == f"{folds.mean():.2f}±{folds.std():.2f} +"
    assert list(table.loc["Average rank"]) == ["2.00", "1.00"]
    assert (
        "Did you mean 'prior'"
        in insdif("compare", three.folder, "--learner", "prio", code=2).stderr
    )


@pytest.mark.slow
def test_unlike_data_sets_are_ranked_and_never_averaged(three, insdif):
    found, cells = tables(insdif, three.folder), insdif_cli.compare(three).cells
    assert list(found) == [
        "Average ranks",
        "Win/tie/loss of ridge",
        "s0",
        "s1",
        "s2",
        "Times",
        "Data sets",
    ]
    assert "over 3 data sets" not in flat(insdif("compare", three.folder).stdout)
    own = (
        cells.query("learner == 'mlknn' and metric == 'coverage'").dropna(subset="dataset").outcome
    )
    record = "/".join(str((own == outcome).sum()) for outcome in ("worse", "level", "better"))
    assert found["Win/tie/loss of ridge"].mlknn["Coverage"].startswith(record)
    labels = problem(48, seed=1)[1]
    size, sets = labels.sum(axis=1).mean(), len(np.unique(labels, axis=0))
    assert list(found["Data sets"].loc["s1"]) == [
        "48",
        "5",
        "4",
        f"{size:.3f}",
        f"{size / 4:.3f}",
        str(sets),
    ]
    seconds = three.results.query("dataset == 's1' and learner == 'ridge'").fit_seconds.mean()
    assert found["Times"].ridge["s1"].startswith(f"{seconds:.2f} / ")


@pytest.mark.slow
def test_against_one_method_the_difference_is_bonferroni_and_dunns(three, insdif):
    assert tables(insdif, three.folder)["Average ranks"].CD["Coverage"] == "1.91"
    assert tables(insdif, three.folder, "--against=mlknn")["Average ranks"].CD["Coverage"] == "1.83"


@pytest.mark.slow
def test_wilcoxon_on_too_few_pairs_is_no_tie(insdif):
    insdif("run", write_config(folds=5))
    text = flat(insdif("compare", "results/exp", "--test", "wilcoxon").stdout)
    assert "under 6 that differ, Wilcoxon's test cannot reach" in text and "Win/tie" not in text


@pytest.mark.slow
def test_a_fold_with_nothing_to_rank_costs_only_its_own_cells():
    features, labels = problem(48)
    bare = {"name": "bare", "features": features, "labels": labels & (np.arange(48) < 3)[:, None]}
    sets = [
        dict(zip(("features", "labels"), problem(48, seed=n), strict=True), name=f"s{n}")
        for n in (1, 2)
    ]
    report = insdif_cli.compare(
        insdif_cli.run({"datasets": [bare, *sets], "learners": {"ridge": None, "prior": None}})
    )
    counts = report.cells[report.cells.dataset.isna()].groupby("metric").n.max()
    assert (counts["hamming_loss"], counts["coverage"]) == (3, 2)
    assert "Average precision: undefined on bare fold" in flat(str(report)) and "(2 sets)" in str(
        report
    )


@pytest.mark.slow
def test_published_figures_are_marked_and_never_tested_or_ranked(three, insdif):
    plain, path = tables(insdif, three.folder, "--by=metric"), write("quoted.yaml", QUOTED)
    table = tables(insdif, three.folder, "--by=metric", "--published", path)["Coverage ↓"]
    assert list(table.pop("theirs [1, unverified]")) == ["N/A", "0.001±0.010", "N/A", "N/A"]
    assert table.equals(plain["Coverage ↓"])
    (row,) = (
        insdif_cli.compare(three, published=path)
        .cells.query("learner.str.contains('theirs')")
        .itertuples()
    )
    assert (
        not row.best
        and pd.isna(row.p_value)
        and "A & B, 2020. Its protocol: 10% held out" in row.note
    )
    json.loads(insdif("compare", three.folder, "--published", path, "--format=json").stdout)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("0.5", "50", "not in percent"),
        ("jaccard", "acc", "line 5"),
        ("protocol", "protocl", "Did you mean"),
    ],
)
def test_a_wrong_published_file(old, new, message, insdif):
    assert (
        message
        in insdif(
            "compare", "--published", write("q.yaml", QUOTED.replace(old, new)), code=2
        ).stderr
    )


@pytest.mark.slow
@pytest.mark.parametrize("name", ["t.pdf", "t.SVG", "t.xlsx", "t.csv.gz"])
def test_a_format_that_cannot_be_written_is_refused(name, insdif):
    assert (
        "cannot write" in insdif("compare", "--output", name, code=2).stderr
        and not Path(name).exists()
    )


@pytest.mark.slow
def test_an_export_replaces_only_an_export(three, insdif):
    write("paper/main.tex", "mine")
    assert "something else" in insdif("compare", three.folder, "--export", "paper", code=2).stderr
    assert Path("paper/main.tex").read_text() == "mine"
    insdif("compare", three.folder, "--export", "out")
    write("out/tables/mine.tex", "mine")
    insdif("compare", three.folder, "--export", "out", "--metric", "jaccard")
    names = {path.stem for path in Path("out/tables").iterdir()}
    assert names == {"mine", "datasets", "jaccard", "ranks", "times", "win-tie-loss"}
    assert set(pd.read_csv("out/cells.csv").metric) == {"jaccard"}
    assert re.findall(r"@\w+\{(\w+)", Path("out/references.bib").read_text()) == [
        "zhang2007mlknn",
        "demsar2006",
        "nadeau2003",
        "iman1980",
        "saunders1998",
    ]


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_export_compiles_in_one_column_and_two():
    learners = {
        name: {"use": "mlknn", "params": {"n_neighbors": k}} for k, name in enumerate(NAMES, 1)
    }
    learners |= {
        "insdif": None,
        "cnmf": None,
        "k": {"use": "mlknn", "sweep": {"smoothing": [1, 9]}},
    }
    done = run([*NAMES, *(f"s{n}" for n in range(14))], learners, folds=2)
    insdif_cli.compare(done, published=write("quoted.yaml", QUOTED), export="out")
    main = Path("out/main.tex").read_text()
    passes = {"": ("pdflatex", "bibtex", "pdflatex", "pdflatex"), "[twocolumn]": ("pdflatex",)}
    for options, commands in passes.items():
        write("out/main.tex", main.replace(r"\documentclass", rf"\documentclass{options}"))
        for command in commands:
            flags = ["-interaction=nonstopmode"] if command == "pdflatex" else []
            done = subprocess.run([command, *flags, "main"], cwd="out", capture_output=True)
            assert done.returncode == 0, done.stdout.decode(errors="replace")
        log = Path("out/main.log").read_text(errors="replace")
        assert not re.findall(r"Overfull|Float too large|undefined|multiply", log)
    figure = Path("out/figures/sweep-of-k.pdf").read_bytes()
    assert b"/MediaBox [ 0 0 237.6 " in figure and b"/Image" not in figure.replace(
        b"/ImageB /ImageC /ImageI", b""
    )
