"""A trial's key holds the code that its learner uses, and no other."""

import shutil
from pathlib import Path

import pytest

from insdif_cli.experiment import plan
from insdif_cli.experiment.config.load import load_config
from insdif_cli.experiment.methods import versions
from insdif_cli.experiment.methods.versions import digest
from insdif_cli.files import PACKAGE
from tests.helpers import write, write_config

LEARNERS = """{insdif: , boostexter: , adtboost: ,
  tuned: {use: mlknn, tune: {grid: {smoothing: [1]}}},
  mine: {use: 'mine.py:Mine'}, heir: {use: 'heir.py:Heir'}}"""
ALL = {"insdif", "boostexter", "adtboost", "tuned", "mine", "heir"}


@pytest.fixture
def forget_the_source(monkeypatch):
    """Keys are made from a copy of the package, which a test may edit."""
    shutil.copytree(PACKAGE, "insdif_cli", ignore=shutil.ignore_patterns("__pycache__"))
    monkeypatch.setattr(versions, "PACKAGE", Path("insdif_cli").absolute())

    def forget():
        for cached in (versions.of_own_code, versions._own_modules, versions.of_insdif):
            cached.cache_clear()

    forget()
    yield forget
    forget()


@pytest.mark.slow
def test_an_edit_changes_the_keys_of_the_learners_that_use_it(forget_the_source):
    write("mine.py", "class Mine: pass")
    write("heir.py", "from insdif_cli.learners import InsDif as Heir")
    write_config(LEARNERS)

    def hashes():
        forget_the_source()
        methods = plan.Plan(load_config("exp.yaml"), Path()).methods
        return {name: plan._hash_of(method) for name, method in methods.items()}

    def changed_by(*files, text="EDITED = 1"):
        nonlocal before
        for path in (Path("insdif_cli", file) for file in files):
            path.write_text(f"{path.read_text()}\n{text}\n")
        earlier, before = before, hashes()
        return {name for name in earlier if earlier[name] != before[name]}

    before = hashes()
    bystanders = [
        "report/tables.py",
        "datasets/options.py",
        "datasets/formats/excel.py",
        "experiment/config/schema.py",
    ]
    assert changed_by(*bystanders, "learners/registry.py", "errors.py") == set()
    assert changed_by("learners/_boosting/tails.py") == {"boostexter", "adtboost", "heir"}
    assert changed_by("learners/ridge.py", "metrics/sets.py") == {"heir"}
    assert changed_by("metrics/ranking.py") == {"tuned", "heir"}
    assert changed_by("model/features/numbers.py") == ALL
    assert changed_by("metrics/outputs.py") == ALL  # which thresholds are chosen with
    assert changed_by("model/model.py", "learners/insdif.py", text="# A comment.") == set()
    path = Path("insdif_cli/model/model.py")
    path.write_text(path.read_text().replace("Learn from examples.", "Learn."))
    assert changed_by() == set()
    write("insdif_cli/report/moved.py", "")
    changed_by("learners/insdif.py", text="def later():\n    import insdif_cli.report.moved")
    assert changed_by("report/moved.py") == {"insdif", "heir"}


@pytest.mark.slow
def test_a_library_that_a_users_file_imports_is_in_its_key(insdif, monkeypatch):
    write("elsewhere/signs/__init__.py", "SIGN = 1")
    monkeypatch.syspath_prepend(Path("elsewhere").absolute())
    write("mine.py", "import signs\nfrom sklearn.tree import DecisionTreeClassifier as Mine")
    insdif("run", write_config("{prior: , mine: {use: 'mine.py:Mine'}}"))
    write("elsewhere/signs/__init__.py", "SIGN = -1")
    assert "\n3 computed, 3 reused" in insdif("run", "exp.yaml").stderr


@pytest.mark.slow
def test_a_comment_or_a_docstring_refits_nothing(insdif):
    code = """
        '''%s'''
        import importlib
        class Mine:
            '''%s'''
            def fit(self, X, Y):  # %s
                importlib.import_module("helper")
            def decision_function(self, X):
                return X[:, :4]
    """
    config = write_config("{mine: {use: 'mine.py:Mine'}}")
    for words, computed in (("One", 3), ("Another", 0)):
        write("mine.py", code % (words, words, words))
        write("helper.py", f"# {words}\nX = 1")
        assert f"\n{computed} computed" in insdif("run", config).stderr


def test_a_class_from_python_keeps_its_key_when_its_docstrings_change():
    def key(words, value):
        code = f"class Mine:\n '{words}.'\n def fit(self):\n  '{words}!'\n  return {value}"
        exec(code, scope := {"__name__": "__main__"})
        return digest(scope["Mine"])

    assert key("One", 1) == key("Another", 1) != key("One", 2)
