"""The docs show what the product does, and the record is what the code gives."""

import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from docs.figures import figures
from docs.pages import PAGES, replace_blocks
from docs.rerun import CONFIGS
from insdif_cli import load_model
from tests.helpers import RECORD, ROOT, SHARED

pytestmark = pytest.mark.slow

pages = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
DOWNLOADS = {"fetch", "hallmarks"}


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


def test_the_readme_quotes_what_its_train_command_estimates(insdif, catalog_data):
    text = PAGES[0].read_text(encoding="utf-8")
    command, figure = re.search(r"`insdif (train .*?)`.*micro F1 of ([\d.]+)", text).groups()
    insdif(*shlex.split(command))
    estimate = load_model(command.split()[-1]).validation.metrics["micro_f1"]
    assert estimate == pytest.approx(float(figure), abs=0.006)


@pages
def test_the_examples_run(page, insdif, monkeypatch):
    shutil.copytree(RECORD, "results")
    shutil.copy(ROOT / "tests/stored/v2/posts.csv", ".")
    if SHARED.is_dir():
        monkeypatch.setenv("INSDIF_DATA", str(SHARED / "datasets"))
    elif page.name in ("own-method.md", "own-file.md"):
        pytest.skip("needs the catalog's files in ../shared")
    for language, code in re.findall(r"```(\w+)\n(.*?)```", page.read_text(encoding="utf-8"), re.S):
        if named := re.match(r"# (\S+\.\w+)\n", code):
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
                    is_long = arguments[0] == "run" and {*arguments} & {*CONFIGS, "--scheduler"} - {
                        "yeast"
                    }
                    insdif(*arguments, *["--dry-run"] * bool(is_long))
    if page.name == "own-method.md":
        assert "graph & insdif & mlknn" in Path("table.tex").read_text()
        parts = re.findall(r"\\input\{\w+/(.*)\}", Path("paper/main.tex").read_text())
        assert {"ranks", "ablation", "sweep-of-lgr", "convergence-of-lgr", "missing-labels"} < {
            *parts
        }
        assert not re.search("Overfull|undefined", Path("paper/main.log").read_text("latin-1"))
