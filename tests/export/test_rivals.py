"""The section as a reviewer reads it: whose methods they are, and what the counts leave out."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

import insdif_cli
from insdif_cli.experiment.methods.bibtex import entry_in
from insdif_cli.export.parameters import settings_in_words
from tests.helpers import flat, rows_of, write, write_config, write_csv

THEIRS = """
    import numpy as np

    class Net:
        def __init__(self, hidden_size=64, use_gates=True, n_layers=2, seed=0, api_key="abc123"):
            pass

        def fit(self, X, Y):
            self.W = np.linalg.lstsq(X, Y - 0.5, rcond=None)[0]

        def decision_function(self, X):
            return X @ self.W
"""
ENTRY = """\ufeff% Encoding: UTF-8\r
@InProceedings{DBLP:conf/icml/Ab22,\r
  Author = "Ab, C. and D{\\"o}e, E.",\r
  title  = {Gates, and {More},\r
            Gates},\r
  year   = 2022, month = jul,\r
  file   = {:/home/someone/papers/ab.pdf:PDF},\r
}\r
@Comment{jabref-meta: databaseType:bibtex;}\r
"""


def exported(learners, extra="", page="protocol.tex", **more):
    insdif_cli.run(write_config(learners, extra=extra, **more), export="paper")
    return Path("paper", page).read_text()


def numbers():
    return dict(re.findall(r"define\{(.*?)\}\{(.*?)\}", Path("paper/numbers.tex").read_text()))


def test_an_entry_as_a_reference_manager_saves_it_keeps_only_what_is_printed():
    Path("a.bib").write_bytes(ENTRY.encode())
    assert entry_in(Path("a.bib")) == (
        '@inproceedings{DBLP:conf/icml/Ab22,\n  author = "Ab, C. and D{\\"o}e, E.",\n'
        "  title = {Gates, and {More}, Gates},\n  month = jul,\n  year = 2022}\n"
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Ab (2022). Gates.", "one BibTeX entry, and it has 0"),
        (ENTRY + ENTRY, "it has 2"),
        ("@misc{a, author={A}, title={T}, date={2022}}", "has no year"),
        ("@misc{a, author={A}, title={T, year={2022}}", "closing brace"),
        ("@misc{author={A}, title={T}, year={2022}}", "needs a key"),
        ("@article{a, author={A}, title={T}, year=2022, journal=TPAMI}", "in place of TPAMI"),
    ],
)
def test_a_bad_entry_is_refused_at_its_line_of_the_config(text, cause, insdif):
    write("a.bib", text)
    said = flat(insdif("run", write_config("{br: {cite: a.bib}}"), code=2).stderr)
    assert cause in said and "exp.yaml" in said


@pytest.mark.slow
def test_a_borrowed_method_has_its_words_its_source_and_its_defaults():
    write("theirs.py", THEIRS)
    write("refs/a.bib", ENTRY)
    write("b.bib", "@misc{zhang2007mlknn, author={A}, title={Another}, year=2020}")
    learners = (
        "{mlknn: {role: ours}, b: {use: 'theirs.py:Net', cite: b.bib}, dela: {use: 'theirs.py:Net',"
        " params: {n_layers: 3}, cite: refs/a.bib, description: 'has 5% of {gates} & more.'}}"
    )
    protocol = exported(learners)
    assert (
        r"dela~\citep{DBLP:conf/icml/Ab22} has 5\% of \{gates\} \& more; it is untuned, with "
        "hidden size~=~64, use gates on and the number of layers at 3."
    ) in protocol
    assert r"b~\citep{zhang2007mlknn-2} is untuned" in protocol
    keys = re.findall(r"@\w+\{(.*),", Path("paper/references.bib").read_text())
    assert {"zhang2007mlknn", "zhang2007mlknn-2", "DBLP:conf/icml/Ab22"} < set(keys)
    texts = [path.read_bytes() for path in Path("paper").rglob("*.*")]
    assert not any(b"someone" in text or b"abc123" in text for text in texts)
    assert Path("paper/reproduce/refs/a.bib").read_text() == entry_in(Path("refs/a.bib"))

    before = [row["trial"] for row in rows_of()]
    write("refs/a.bib", ENTRY.replace("2022", "2023"))
    exported(learners)
    assert "2023" in Path("paper/references.bib").read_text()
    assert [row["trial"] for row in rows_of()] == before


def test_settings_are_words_and_not_code():
    params = {"batch_norm": False, "lr": 1e-5, "sizes": [8, 4], "solver": None}
    words = "batch norm off, lr~=~$10^{-5}$, sizes~=~(8, 4) and solver~=~none"
    assert settings_in_words(params) == words
    protocol = exported("{pml_ni: {params: {threshold_bias: true}}, ecc: {params: {voting: hard}}}")
    assert "threshold\\_bias" not in protocol and "scores with their bias" in protocol
    assert "Unlike in its paper" not in protocol
    protocol = exported("{pml_ni: , ecc: }")
    assert "scores with their bias" not in protocol and "Unlike in its paper" in protocol


@pytest.mark.parametrize(
    ("rivals", "metric", "who"),
    [
        ("br: , cc: ", "micro_f1", "its rivals"),
        ("br: , cc: {threshold: micro_f1}", "micro_f1", "BR"),
        ("br: {threshold: micro_f1}", "micro_f1", None),
        ("br: , cc: ", "average_precision", None),
    ],
)
def test_a_threshold_that_only_ours_has_is_owned_up_to(rivals, metric, who):
    protocol = exported(f"{{insdif: {{threshold: micro_f1}}, {rivals}}}", f"metrics: [{metric}]")
    found = re.findall("Unlike (.*), INSDIF has a tuned threshold", protocol)
    assert found == ([who] if who else [])


def test_only_a_method_that_warned_so_is_said_not_to_have_converged():
    protocol = exported("{br: , ranksvm: {params: {max_iter: 1, tol: 1.0e-9, kernel: linear}}}")
    assert re.findall("In (.*) warned that it had not", protocol) == ["3 of 3 trials, Rank-SVM"]


def test_wins_by_chance_are_counted_apart_and_the_best_is_named():
    write_csv(n=200)
    write_csv("other.csv", n=200, seed=1)
    sets = [{"path": name, "label_count": 4} for name in ("data.csv", "other.csv")]
    dice = {"use": "br", "select": {"use": "random", "keep": 1}}
    learners = {"mlknn": {"role": "ours"}, "br": None, "prior": None, "dice": dice}
    config = {"datasets": sets, "learners": learners, "metrics": ["ranking_loss"]}
    run = insdif_cli.run(config | {"evaluation": {"folds": 5}}, export="paper")
    text = Path("paper/results.tex").read_text()
    assert "against the baselines other than Prior and dice" in text
    assert "The best average rank is that of BR in ranking loss." in text
    assert [numbers()[key] for key in ("tests", "wins", "wins/prior")] == ["2", "0", "2"]
    assert re.search(r"& 0/\d/\d \\\\", Path("paper/tables/win-tie-loss.tex").read_text())
    said = flat(str(insdif_cli.compare(run)))
    assert "In 2 paired tests, mlknn is significantly better than its rival in 0" in said
    assert "Counted apart: in 2 paired tests, mlknn is significantly better than prior in 2" in said


@pytest.mark.slow
def test_the_record_is_credited_only_with_its_own_rows():
    learners = {"br": {"role": "ours"}, "prior": None}
    config = {"like": "mlknn2007", "datasets": ["yeast"], "learners": learners}
    study = [{"training_share": [0.1], "learners": ["br", "mlknn"], "evaluation": {"folds": 2}}]
    insdif_cli.run(config | {"study": study, "metrics": ["coverage"]}, export="paper")
    protocol = Path("paper/protocol.tex").read_text()
    assert re.findall(r"(\w+) results of (.*) are those that insdif has on record", protocol) == [
        ("The", "BoosTexter, ADTBoost.MH and Rank-SVM"),
        ("Some", "ML-kNN"),
    ]
    assert f"run with insdif {insdif_cli.__version__}." in protocol


def test_a_set_on_which_a_method_is_untuned_is_named_wherever_it_is_shown(insdif):
    write_csv()
    write_csv("slow.csv", seed=1)
    sets = [{"path": name, "label_count": 4} for name in ("data.csv", "slow.csv")]
    tuned = {"use": "mlknn", "tune": {"grid": {"n_neighbors": [2, 3]}}, "skip_tuning": ["slow"]}
    config = {"datasets": sets, "evaluation": {"folds": 2}, "learners": {"k": tuned, "mlknn": None}}
    run = insdif_cli.run(config, export="paper")
    figures = run.results.groupby(["dataset", "learner"]).ranking_loss.mean()
    assert figures["slow", "k"] == figures["slow", "mlknn"] != figures["data", "k"]
    assert figures["data", "k"] != figures["data", "mlknn"]
    assert "Not tuned on slow: k." in Path("paper/tables/ranking-loss.tex").read_text()
    assert "On slow, k is untuned" in Path("paper/protocol.tex").read_text()
    assert "& untuned" in Path("paper/tables/tuned.tex").read_text()
    assert "Not tuned" not in str(insdif_cli.compare(run, datasets=["data"]))
    del tuned["skip_tuning"]
    assert insdif_cli.run(config).results.query("learner == 'k'").tuned.all()


@pytest.mark.parametrize("rival", [{}, {"prior": None}])
def test_no_method_is_ranked_against_its_own_sweep(rival):
    write_csv()
    write_csv("other.csv", seed=1)
    sets = [{"path": name, "label_count": 4} for name in ("data.csv", "other.csv")]
    learners = {"mlknn": None, "k": {"use": "mlknn", "sweep": {"n_neighbors": [2, 3]}}} | rival
    run = insdif_cli.run({"datasets": sets, "evaluation": {"folds": 2}, "learners": learners})
    report = insdif_cli.compare(run)
    ranked = {
        name for each in report._contents.analyses[0].rankings.values() for name in each.ranks
    }
    assert ranked == ({"mlknn", "prior"} if rival else set())


@pytest.mark.slow
def test_a_run_like_partial_ends_with_the_baselines_under_noise(insdif, catalog_data):
    write("a.yaml", "like: partial\ndatasets: [flags]\nlearners: {mine: {use: llsf}}")
    ending = insdif("run", "a.yaml").stdout.rpartition("by false_labels")[2]
    assert "Win/tie/loss of mine" in ending and re.search(r"Level +pml_ni +br", ending)


CLASSES = {
    "IEEEtran": (r"\documentclass[journal]{IEEEtran}", "IEEEtran"),
    "elsarticle": (r"\documentclass[5p,authoryear]{elsarticle}", "elsarticle-harv"),
    "llncs": (r"\documentclass{llncs}", "splncs04"),
    "acmart": (r"\documentclass[sigconf]{acmart}", "ACM-Reference-Format"),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", CLASSES)
def test_the_section_compiles_in_a_journals_class(name, monkeypatch):
    if not shutil.which("kpsewhich") or subprocess.run(["kpsewhich", f"{name}.cls"]).returncode:
        pytest.skip(f"needs LaTeX with {name}")
    insdif_cli.compare("journal", datasets=["yeast"], metrics=["micro_f1"], export="paper")
    monkeypatch.chdir("paper")
    assert "table*" not in Path("tables/datasets.tex").read_text()
    opening, style = CLASSES[name]
    parts = re.findall(r"^\\input\{(?!numbers).*", Path("main.tex").read_text(), re.MULTILINE)
    lines = [opening, r"\usepackage{booktabs,graphicx}\input{numbers}\begin{document}"]
    lines += [r"\section{Experiments}", *parts, rf"\bibliographystyle{{{style}}}"]
    write("own.tex", "\n".join([*lines, r"\bibliography{references}\end{document}"]))
    for program in ("pdflatex", "bibtex", "pdflatex", "pdflatex"):
        subprocess.run([program, "own"], check=True, stdin=subprocess.DEVNULL)
    assert not re.search("Overfull|undefined", Path("own.log").read_text("latin-1"))
    assert "\\cite{" not in Path("protocol.tex").read_text()
    assert not re.search(r"\\paragraph|section\{[^}]*\.\}", Path("protocol.tex").read_text())
