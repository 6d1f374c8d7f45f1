"""The docs show what the product does, and the record is what the code gives."""

import doctest
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from docs.figures import figures
from docs.pages import PAGES, replace_blocks
from docs.rerun import CONFIGS
from insdif_cli import Model, compare, train
from insdif_cli.api.report import Report
from insdif_cli.audits.report import AuditReport
from insdif_cli.datasets.dataset import Dataset
from insdif_cli.experiment.storage.run import Run
from insdif_cli.learners import InsDif, InstanceDifferentiation, TwoLevelMIML
from insdif_cli.model.evaluation import Evaluation
from insdif_cli.selectors import SCLS
from tests.helpers import RECORD, ROOT, SHARED

pages = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
ESTIMATORS = InsDif, InstanceDifferentiation, TwoLevelMIML, SCLS
DOWNLOADS = {"fetch", "hallmarks"}
# Smaller inputs for the examples that would take long, on which they do the same.
SMALLER = {
    "papers[: data.n_train]": "papers[:150]",
    "papers[data.n_train :]": "papers[-50:]",
    "papers[:500]": "papers[:100]",
    "papers[500 : data.n_train]": "papers[100:200]",
    "[flags, foodtruck, emotions]": "[flags, foodtruck]",
    "[0.1, 1, 10], beta: [0.1, 1, 10]": "[1, 10], beta: [1]",
    "[0, 0.3, 0.6]": "[0, 0.3]",
    "{folds: 3}\nstudy: {false_labels: [0, 1, 3]}": "{folds: 2}\nstudy: {false_labels: [1]}",
    "tune: {grid: {alpha: [1, 10]}}": "tune: {grid: {alpha: [1, 10]}, folds: 2}",
    "[graph, br, mlknn, glocal]": "[graph, mlknn]",
    "[emotions, birds]": "[emotions]",
    "[flags, emotions]": "[flags]",
    "folds: 3, repeats: 2": "folds: 2",
    "folds: 5": "folds: 2",
    "{folds: 3}": "{folds: 2}",
}


@pytest.mark.slow
@pages
def test_the_figures_are_those_of_the_record(page):
    text = page.read_text(encoding="utf-8")
    assert replace_blocks(text, figures()) == text, "run `make reference`"
    assert "-->\n<!-- end -->" not in text


@pages
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        path = page.parent / target if target else page
        assert path.exists()
        headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.M) if anchor else []
        assert not anchor or anchor in [
            re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings
        ]


@pytest.mark.parametrize(
    "public",
    [Model, train, compare, Dataset, Run, Report, AuditReport, Evaluation, *ESTIMATORS],
    ids=lambda public: public.__name__,
)
def test_a_docstrings_example_runs(public):
    example = doctest.DocTestParser().get_doctest(public.__doc__, {}, public.__name__, None, 0)
    outcome = doctest.DocTestRunner().run(example)
    assert outcome.attempted and not outcome.failed


def assert_quoted(page, metric, printed):
    """The page's indented copy of this row has the figures that the command prints."""
    rows = (
        re.search(rf"^{indent}{metric} .*", text, re.M)[0]
        for indent, text in (("    ", page), ("", printed))
    )
    quoted, found = (list(map(float, re.findall(r"\d\.\d+", row))) for row in rows)
    assert quoted and quoted == pytest.approx(found, abs=0.003)


def is_long(arguments, page):
    """A bundled config or a cluster is only checked. running.md runs a part of `yeast`."""
    is_short = page.name == "running.md" and "--learner" in arguments
    return arguments[0] == "run" and bool({*arguments} & {*CONFIGS, "--scheduler"}) and not is_short


@pytest.mark.slow
@pages
def test_the_examples_run(page, insdif, monkeypatch):
    shutil.copytree(RECORD, "results")
    shutil.copy(ROOT / "tests/stored/v2/posts.csv", ".")
    if SHARED.is_dir():
        monkeypatch.setenv("INSDIF_DATA", str(SHARED / "datasets"))
    elif page.stem in ("own-method", "own-file", "in-use", "selection", "partial-labels"):
        pytest.skip("needs the catalog's files in ../shared")
    for language, code in re.findall(r"```(\w+)\n(.*?)```", page.read_text(encoding="utf-8"), re.S):
        for large, small in SMALLER.items():
            code = code.replace(large, small)
        if "network.yaml" in code:
            continue  # tests/experiment/test_torch.py runs it
        if named := re.match(r"[#%] (\S+\.\w+)\n", code):
            Path(named[1]).write_text(code, encoding="utf-8")
        elif language == "python":
            exec(code, {})
        else:
            assert language == "sh"
            for program, *arguments in (
                shlex.split(line, comments=True) for line in code.splitlines()
            ):
                if program == "make":
                    assert f"\n{arguments[0]}:" in (ROOT / "Makefile").read_text()
                elif program == "cd":
                    monkeypatch.chdir(*arguments)
                elif program in ("pdflatex", "bibtex"):
                    if not shutil.which(program):
                        pytest.skip(f"needs {program}")
                    subprocess.run([program, *arguments], check=True, stdin=subprocess.DEVNULL)
                elif program == "insdif" and (SHARED.is_dir() or not DOWNLOADS & {*arguments}):
                    with monkeypatch.context() as patch:
                        if is_long(arguments, page):
                            arguments.append("--dry-run")
                            patch.setenv("INSDIF_DATA", "nowhere")  # so that it reads no large set
                        insdif(*arguments)
    if page.name == "README.md":
        text = page.read_text(encoding="utf-8")
        assert "mine" in Path("paper/results.tex").read_text()
        assert_quoted(text, "Average precision", insdif("run", "mine.yaml").stdout)
        if SHARED.is_dir():
            assert_quoted(text, "Micro F1", insdif("train", "hallmarks", "--output=m").stdout)
    if page.name in ("selection.md", "partial-labels.md"):
        assert "insdif has on record" in Path("paper/protocol.tex").read_text()
        if shutil.which("pdflatex"):
            for program in ("pdflatex", "bibtex", "pdflatex", "pdflatex"):
                subprocess.run([program, "main"], check=True, stdin=subprocess.DEVNULL, cwd="paper")
            assert not re.search("Overfull|undefined", Path("paper/main.log").read_text("latin-1"))
    if page.name == "own-method.md":
        assert "graph & insdif & mlknn" in Path("table.tex").read_text()
        parts = re.findall(r"\\input\{\w+/(.*)\}", Path("paper/main.tex").read_text())
        assert {"ranks", "ablation", "sweep-of-lgr", "convergence-of-lgr", "missing-labels"} < {
            *parts
        }
        assert not re.search("Overfull|undefined", Path("paper/main.log").read_text("latin-1"))
