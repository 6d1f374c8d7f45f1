import base64
import csv
import io
import json
import re
import shutil
import subprocess
from html import unescape
from pathlib import Path
from xml.etree import ElementTree

import pytest
from click.testing import CliRunner
from markdown_it import MarkdownIt

from insdif_cli.commands.main import main
from tests.helpers import RECORD, flat, write, write_csv

NAMES = ["a_b & 50% <x>", "=1+1", r"[x]|*y*|$\z{$ ~^#--", "größe λ 中"]


@pytest.fixture
def awkward(insdif):
    write_csv()
    write_csv("more.csv", seed=1)
    learners = dict(
        zip(NAMES, [{"use": name} for name in ("insdif", "prior", "mlknn", "bsvm")], strict=True)
    )
    datasets = [
        {"path": path, "label_count": 4, "name": name}
        for path, name in [("data.csv", NAMES[0]), ("more.csv", NAMES[1])]
    ]
    config = {
        "name": NAMES[0],
        "datasets": datasets,
        "evaluation": {"folds": 2},
        "learners": learners,
    }
    insdif("run", write("exp.yaml", json.dumps(config)), "--out", "run")
    return lambda format_: insdif("compare", "run", "--format", format_).stdout


def header_cells(html):
    return [unescape(cell) for cell in re.findall(r"<th(?: scope=\"col\")?>([^<]*)</th>", html)]


@pytest.mark.slow
def test_names_stay_text_in_text_json_csv_and_markdown(awkward):
    assert all(name in awkward("text") for name in NAMES)
    assert json.loads(awkward("json"))["comparisons"][0]["learners"] == NAMES
    rows = list(csv.DictReader(io.StringIO(awkward("csv"))))
    assert {row["learner"] for row in rows} == {name.replace("=", "'=") for name in NAMES}
    assert not any(cell.startswith("=") for row in rows for cell in row.values())
    html = MarkdownIt("commonmark").enable("table").render(awkward("markdown"))
    assert header_cells(html)[:5] == ["Metric", *NAMES] and "<x>" not in html


@pytest.mark.slow
def test_the_page_is_self_contained_and_names_stay_text(awkward):
    page = awkward("html")
    assert header_cells(page)[:5] == ["Metric", *NAMES]
    assert (
        "<x>" not in page
        and "<script" not in page
        and "http" not in re.sub(r'src="[^"]*"', "", page)
    )
    images = re.findall(r'src="data:image/svg\+xml;base64,([^"]*)" alt="([^"]*)"', page)
    assert [unescape(title) for _, title in images] == [
        "Critical differences",
        "Time against accuracy",
        f"Each fold: {NAMES[0]}",
        f"Each fold: {NAMES[1]}",
    ]
    for image, _ in images:
        texts = {
            text.strip() for text in ElementTree.fromstring(base64.b64decode(image)).itertext()
        }
        without_ranks = {re.sub(r"^\(\d\.\d\d\) | \(\d\.\d\d\)$", "", text) for text in texts}
        assert set(NAMES) <= without_ranks


@pytest.mark.slow
def test_the_format_follows_the_extension(insdif):
    insdif("compare", RECORD / "yeast", "--output", "a.html")
    assert "Published against reproduced" in Path("a.html").read_text(encoding="utf-8")


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_latex_compiles_alone_and_inside_a_paper(awkward, insdif):
    write("names.tex", awkward("latex"))
    insdif("compare", "--output", "tables.tex")
    write(
        "paper.tex",
        r"\documentclass{article}\usepackage{booktabs}"
        r"\begin{document}\input{names}\typeout{Still here}\end{document}",
    )
    logs = {}
    for name in ("names", "tables", "paper"):
        done = subprocess.run(
            ["pdflatex", "-interaction=nonstopmode", name],
            capture_output=True,
            text=True,
            errors="replace",
        )
        assert done.returncode == 0, done.stdout
        logs[name] = done.stdout
    assert "Still here" in logs["paper"] and "Overfull" not in logs["tables"]


@pytest.mark.slow
def test_latex_escapes_and_marks_the_best(awkward):
    latex = awkward("latex")
    assert r"a\_b \& 50\% \textless{}x\textgreater{}" in latex
    assert r"\toprule" in latex and r"\textbf{0." in latex and latex.isascii()


@pytest.mark.slow
@pytest.mark.parametrize(("encoding", "sign"), [("ascii", "+-"), ("latin-1", "±")])
def test_text_suits_a_narrow_encoding(encoding, sign):
    text = CliRunner(charset=encoding).invoke(main, ["compare", "yeast", "--details"]).stdout
    assert f"0.189{sign}0.010" in text and "Coverage v" in text and "\\" not in text
    assert max(map(len, text.splitlines())) <= 80


def test_learners_are_listed_with_their_parameters(insdif):
    text = flat(insdif("learners").stdout)
    assert "cnmf: A reconstruction" in text and "rounds = 500" in text and "ratio = 0.2" in text
