"""`insdif verify`: an honest export passes, and each falsified copy of it fails by name."""

import re
import shutil
from contextlib import chdir
from pathlib import Path

import pandas as pd
import pytest
import yaml

import insdif_cli
from insdif_cli import InputError, InsdifError
from insdif_cli.api.reports import prepare
from insdif_cli.export.pages import Pages
from insdif_cli.export.section import section_of
from insdif_cli.export.verification import trials
from insdif_cli.export.verification.pages import check_pages
from tests.helpers import ROOT, flat, write, write_csv
from tests.report.by_hand import run_of

CONFIG = """
datasets: [{path: a.csv, label_count: 4}, {path: b.csv, label_count: 4}]
evaluation: {folds: 4}
metrics: [average_precision, hamming_loss]
learners:
  mine: {use: br, role: ours, tune: {grid: {C: [1, 10]}, folds: 2}}
  prior:
  mlknn:
  part: {use: br, params: {C: 0.01}, role: variant}
study: [{missing_labels: [0.5], datasets: [a], learners: [mine, prior]}]
report: {published: quoted.yaml}
"""
TABLE = "paper/tables/average-precision.tex"


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    """An export with its data in place, and a folder that has its rerun's trials."""
    folder = tmp_path_factory.mktemp("exported")
    with chdir(folder), pytest.MonkeyPatch.context() as patch:
        patch.setattr("insdif_cli.export.folder.saved", lambda *_: b"")
        write("author/paper.yaml", CONFIG)
        write(
            "author/quoted.yaml",
            "{citation: A, protocol: B, results: {a: {X: {hamming_loss: 0.2}}}}",
        )
        for seed, name in enumerate("ab"):
            write_csv(f"author/{name}.csv", n=120, seed=seed)
        insdif_cli.run("author/paper.yaml", out="author/run", export="paper")
        for name in "ab":
            shutil.move(f"author/{name}.csv", "paper/reproduce")
        shutil.rmtree("author")
        assert insdif_cli.verify("paper", out="again").passed
    return folder


@pytest.fixture
def verify(exported, insdif):
    shutil.copytree(exported, ".", dirs_exist_ok=True)

    def run(code=1):
        return flat(insdif("verify", "paper", "--out=again", code=code).output)

    return run


def edit(name, pattern, new, count=1):
    text, n_edits = re.subn(pattern, new, Path(name).read_text(), count=count)
    assert n_edits
    Path(name).write_text(text)


@pytest.mark.slow
def test_an_honest_export_passes_and_is_left_as_it_is(verify):
    before = {path: path.read_bytes() for path in Path("paper").rglob("*.*") if path.is_file()}
    said = verify(code=0)
    assert "Verified: the rerun bears out every figure that was checked." in said
    assert "Of 20 cells, the rerun fitted 20." in said and "rounding" not in said
    assert before == {path: path.read_bytes() for path in Path("paper").rglob("*.*")}


@pytest.mark.slow
def test_each_falsified_page_fails_by_name(verify):
    edit(TABLE, r"(\na & \\textbf\{0\.)\d", r"\g<1>1")
    edit("paper/numbers.tex", r"\{wins\}\{\d+\}", "{wins}{99}")
    edit("paper/tables/hamming-loss.tex", r"(\nb & .*?pm\$)0\.\d+", r"\g<1>0.001")
    edit("paper/reproduce/published.yaml", r"(average_precision: \[0\.)\d", r"\g<1>1")
    edit("paper/reproduce/published.yaml", r"average_precision: 0\.0035", "average_precision: 0.7")
    edit("paper/reproduce/published.yaml", r"against: \[prior", "against: [mine")
    said = verify()
    for finding in (
        r"precision.tex, line 11, a, mine: it has 0.1\d+ in bold, where the results give 0.9",
        r"numbers.tex, line \d+, wins: it has 99, where the results give \d\.",
        r"results.tex, line 5, after .*significantly better in.: it has 99",
        r"hamming-loss.tex, line 12, b, mine: it has 0.001, where the results give 0.0",
        r"published.yaml, a, mine, average_precision: it has 0.1",
        r"its tolerance of average_precision is 0.7, where insdif's is 0.0035",
        r"it claims that mine is better than mine in average_precision on a",
        r"it leaves out that mine is better than prior in average_precision on a",
    ):
        assert re.search(finding, said), finding
    assert "Error: Not verified: 8 not borne out." in said


@pytest.mark.slow
def test_a_changed_method_loses_its_win(verify):
    edit("paper/reproduce/config.yaml", "mlknn: null", "mlknn: {use: br, params: {C: 10}}")
    said = verify()
    assert "a, mlknn, average_precision: the authors' mean is" in said
    assert re.search(
        r"mlknn, \w+: for the authors mine beats it \(p = .*?in the rerun ties it", said
    )


@pytest.mark.slow
def test_other_data_or_splits_are_named_as_the_cause(verify):
    edit("paper/reproduce/splits.csv", r"\na,0,\d+", "")
    assert "The splits that the config makes differ from those in splits.csv" in verify()
    edit("paper/reproduce/config.yaml", "seed: 0", "seed: 1")
    assert "The splits of a, b differ from the authors'." in verify()
    write_csv("paper/reproduce/b.csv", n=120, seed=2)
    assert "The data of b differ from the authors'." in verify()
    Path("paper/reproduce/b.csv").unlink()
    assert "lacks files that only its authors have: b.csv" in verify(code=2)
    with pytest.raises(InputError, match="Name the folder that `--export` wrote"):
        insdif_cli.verify("again")


@pytest.mark.slow
def test_what_cannot_be_checked_is_listed_and_does_not_pass(verify):
    edit("paper/results.tex", "significantly better", "significantly worse")
    Path("paper/tables/ranks.tex").rename("paper/tables/mine.tex")
    edit("paper/main.tex", r"\\sloppy", r"\\insdifdefine{wins}{99}")
    edit("paper/tables/times.tex", r"\d\.\d\d", "9.99")
    report = insdif_cli.verify("paper", out="again")
    assert set(report.findings.kind) == {"not checked"} and not report.passed
    assert set(report.findings.place) == {
        "results.tex", "tables/ranks.tex", "tables/mine.tex", "main.tex",
    }  # fmt: skip
    with pytest.raises(InsdifError, match="Not verified: 4 not checked"):
        insdif_cli.verify("paper", out="again", check=True)


@pytest.mark.slow
def test_a_strict_check_holds_deviations_and_claims_and_shows_its_tolerance(verify, insdif):
    check = "compare", "again", "--published", "paper/reproduce/published.yaml", "--check"
    assert "The tolerance is the file's own: up to 0.0035 in" in flat(insdif(*check).stdout)
    edit("paper/reproduce/published.yaml", r"(average_precision: \[0\.\d+, )0\.\d+", r"\g<1>0.001")
    assert "a, mine, average_precision: a deviation of" in insdif(*check, code=1).stderr


def test_a_strict_check_fails_on_a_claim_that_is_not_significant():
    run = run_of({"mine": [0.7], "near": [0.699], "tipped": [0.6925]})
    means = {"mine": 0.7, "near": 0.699, "tipped": 0.6925}
    paper = {
        "citation": "A",
        "protocol": "B",
        "strict": True,
        "tolerance": {"average_precision": 0.003},
    }
    paper["results"] = {"a": {name: {"average_precision": each} for name, each in means.items()}}
    paper["claims"] = [{"method": "mine", "is": "better", "against": ["near", "tipped"]}]
    assert 0.05 < insdif_cli.compare(run).cells.p_value[2] < 0.1
    with pytest.raises(InsdifError, match=r"in 1 place:\n.*against near, .*: not significant"):
        insdif_cli.compare(run, published=write("p.yaml", yaml.safe_dump(paper)), check=True)


def findings(authors, rerun, change=lambda trials: trials, metric="average_precision", use="prior"):
    """Hold the authors' levels against the rerun's. Both are of mine and one rival."""
    runs = [
        run_of({"mine": [mine], "rival": [rival]}, [metric], folder=folder)
        for folder, (mine, rival) in {"authors": authors, "rerun": rerun}.items()
    ]
    (analysis,) = prepare(runs[1])[0].analyses
    methods = analysis.comparison.methods
    methods["rival"] = methods["rival"].model_copy(update={"use": use})
    pair = trials.rerun_and_claimed(analysis, change(runs[0].results))
    found = trials.check_section(*(section_of(each, False) for each in pair))
    return [(each.kind, each.text.partition(" (p")[0].partition(" is ")[0]) for each in found]


@pytest.mark.parametrize(
    ("authors", "rerun", "expected"),
    [
        ((0.7, 0.6), (0.702, 0.598), []),
        ((0.7, 0.6), (0.68, 0.6), [("not borne out", "the authors' mean")]),
        ((0.7, 0.6), (0.72, 0.6), [("not borne out", "the authors' mean")]),
        ((0.7, 0.686), (0.7, 0.688), [("put down to rounding", "for the authors mine beats it")]),
        ((0.7, 0.686), (0.697, 0.69), [("not borne out", "for the authors mine beats it")]),
        ((0.7, 0.685), (0.695, 0.694), [("not borne out", "for the authors mine beats it")]),
        ((0.695, 0.694), (0.7, 0.685), [("not borne out", "for the authors mine ties it")]),
    ],
)
def test_rounding_may_move_a_mean_a_little_and_tip_a_p_value(authors, rerun, expected):
    assert findings(authors, rerun) == expected


def test_trials_cannot_be_forged_to_shrink_a_deviation_or_to_change_the_tuning():
    def steady(results):
        return results.assign(average_precision=results.average_precision.round(1), tuned="{}")

    assert set(findings((0.7, 0.6), (0.7, 0.6), steady)) == {
        ("not borne out", "the authors' deviation"),
        ("not borne out", "tuning chose other values on 5 of 5 splits"),
    }


@pytest.mark.parametrize(
    ("use", "metric", "rival", "kind"),
    [
        ("glocal", "micro_f1", 0.55, "put down to rounding"),
        ("glocal", "micro_f1", 0.45, "not borne out"),
        ("glocal", "average_precision", 0.55, "not borne out"),
        ("glocal", "average_precision", 0.585, "put down to rounding"),
        ("br", "average_precision", 0.585, "not borne out"),
        ("br", "micro_f1", 0.55, "not borne out"),
    ],
)
def test_only_glocal_gets_more_room(use, metric, rival, kind):
    found = findings((0.7, rival), (0.7, 0.6), metric=metric, use=use)
    assert found == [(kind, "the authors' mean")]


def after_edits(*edits, page="tables/average-precision.tex"):
    run = run_of({"mine": [0.792, 0.7], "weak": [0.6, 0.6], "near": [0.791, 0.8]})
    pages = Pages([section_of(each, False) for each in prepare(run)[0].analyses]).texts
    for name, text in pages.items():
        write(f"paper/{name}", text)
    for pattern, new in edits:
        edit(f"paper/{page}", pattern, new, count=0)
    return [(each.kind, each.text) for each in check_pages(Path("paper"), pages, 0.003)]


def test_a_table_that_was_only_restyled_passes():
    assert not after_edits(
        (r"\\(top|mid|bottom)rule", r"\\hline % rule 1"),
        (r"\{llll\}", "{l|*{3}{p{1.5cm}}}"),
        (r"\[tp\]", "[h!]"),
        (r"\\footnotesize", r"\\small\\renewcommand{\\arraystretch}{1.2}"),
        ("3pt", "4.5pt"),
        (r"\\resizebox\{.*\}\{!\}", r"\\resizebox{0.9\\textwidth}{!}"),
        (r"\\textbf\{(.*?)\}", r"$\\mathbf{\1}$"),
        (r"\$\\bullet\$", r"$^{\\bullet}$"),
        (r"\{\\tiny\$\\pm\$0(.*?)\}", r"\n $\\pm\1$"),
        ("& weak", r"& \\multicolumn{1}{c}{\\textbf{Weak}}"),
        (r"\na & ", r"\n\\rowcolor{gray!10} a & "),
        ("Average precision", "Our main results, in average precision"),
        ("tab:average-precision", "tab:main-2"),
    )


@pytest.mark.parametrize(
    ("pattern", "new", "kind", "text"),
    [
        ("0.792", "0.892", "not borne out", "it has 0.892 in bold, where the results give 0.792"),
        ("0.792", "0.793", "put down to rounding", "it has 0.793"),
        (r"(0.791.*?)0.004", r"\g<1>0.002", "not borne out", "it has 0.002"),
        (r"\$\\circ\$ ", " ", "not borne out", "it has 0.004, where the results give 0.004◦"),
        (r"(0.791.*?\})", r"\1$\\bullet$", "not borne out", "it has 0.004•"),
        ("0.700", r"\\textbf{0.700}", "not borne out", "it has 0.700 in bold"),
        ("3.00", "2.50", "not borne out", "it has 2.50"),
        ("at 0.05", "at 0.01", "not borne out", "it has 0.01"),
        ("Bold is best", "We win 99 times", "not checked", "its caption has 99"),
        ("mine & weak", "weak & mine", "not checked", "its words or its count of numbers differ"),
        (r"\nb & .*", "", "not checked", "its words or its count of numbers differ near line"),
        (r"\\textbf\{0.792", r"\\phantom{0.792}\\textbf{0.892", "not checked", "its words"),
    ],
)
def test_an_edit_to_a_table_is_found(pattern, new, kind, text):
    ((found, said),) = after_edits((pattern, new))
    assert found == kind and said.startswith(text)


def test_the_text_may_spell_a_macro_out_but_not_swap_two():
    assert not after_edits((r"\\insdif\{tests\}", "4"), page="results.tex")
    shutil.rmtree("by-hand")
    assert after_edits((r"\{losses\}", "{wins}"), page="results.tex") == [
        ("not borne out", "it has 2, where the results give 1")
    ]


@pytest.mark.slow
def test_a_package_of_the_last_release_verifies_and_keeps_its_check(insdif):
    shutil.copytree(ROOT / "tests/stored/9fdb1e4/journal/paper", "paper")
    said = flat(insdif("verify", "paper", "--out=again").stdout)
    assert "Of 28 cells, the rerun fitted 4, and only took 24 from the record" in said
    check = "compare", "again", "--published", "paper/reproduce/published.yaml", "--check"
    assert "Only 4 of them were refitted, and 24 were taken from" in flat(insdif(*check).stdout)
    edit(TABLE, "0.761", "0.861")
    assert "yeast, mine: it has 0.861" in flat(
        insdif("verify", "paper", "--out=again", code=1).stdout
    )


@pytest.mark.slow
def test_a_stored_package_with_its_trials_opens_whole(insdif):
    stored = ROOT / "tests/stored/v7"
    shutil.copytree(stored / "paper", "paper")
    assert "posts.csv, labels.csv" in insdif("verify", "paper", code=2).stderr
    for name in ("posts.csv", "labels.csv"):
        shutil.copy(stored / name, "paper/reproduce")
    assert "Of 4 cells, the rerun fitted 4" in flat(insdif("verify", "paper").stdout)


@pytest.mark.slow
@pytest.mark.parametrize("named", [[], ["mlknn2007"]], ids=["like", "named too"])
def test_refit_fits_what_a_record_would_supply(named, insdif):
    write("a.yaml", "like: mlknn2007\ndatasets: [yeast]\nlearners: {prior: }")
    insdif("run", "a.yaml")
    insdif("compare", *named, "results/a", "--metric=coverage", "--export=paper")
    assert "Of 5 cells, the rerun fitted 1, and only took 4" in flat(
        str(insdif_cli.verify("paper"))
    )
    if not named:
        assert "Of 5 cells, the rerun fitted 5." in flat(
            insdif("verify", "paper", "--refit").stdout
        )
    authors = pd.read_csv("paper/reproduce/trials.csv")
    authors.loc[authors.learner == "mlknn", "coverage"] += 1
    authors.to_csv("paper/reproduce/trials.csv", index=False)
    assert "yeast, ML-kNN, coverage" in set(insdif_cli.verify("paper").findings.place)
