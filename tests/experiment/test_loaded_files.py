"""What a user's method loads decides whether its trials are reused, and is not part of its time."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.helpers import rows_of, write, write_config

CONFIG = "{prior: , mine: {use: 'mine.py:Mine'}}"
MINE = """
import importlib, importlib.util, os, runpy, sys
HERE = os.path.dirname(__file__)

def by_spec():
    spec = importlib.util.spec_from_file_location("helper", HERE + "/lib/helper.py")
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    return module.SIGN

def by_path():
    sys.path.insert(0, HERE + "/lib")
    import helper
    return helper.SIGN

class Mine:
    def fit(self, X, Y):
        self.sign = %s
        open("log.txt", "a").write("fitted")

    def decision_function(self, X):
        return (self.sign - 2) * X[:, :4]
"""


def mine():
    return [row["macro_auc"] for row in rows_of() if row["learner"] == "mine"]


@pytest.mark.slow
@pytest.mark.parametrize(
    "sign",
    [
        "by_spec()",
        "by_path()",
        "importlib.import_module('lib.helper').SIGN",
        "int(open(HERE + '/lib/helper.py').read()[-1])",
    ],
)
def test_an_edit_to_a_file_that_a_trial_loaded_reruns_it(sign, insdif):
    helper = write("lib/helper.py", "SIGN = 1")
    write("mine.py", MINE % sign)
    insdif("run", write_config(CONFIG, folds=2))
    before, times = mine(), helper.stat()
    assert "\n0 computed" in insdif("run", "exp.yaml").stderr
    write(helper, "SIGN = 3")
    os.utime(helper, ns=(times.st_atime_ns, times.st_mtime_ns))  # which fools Python's own cache
    assert "\n2 computed, 2 reused" in insdif("run", "exp.yaml").stderr and mine() != before


@pytest.mark.slow
def test_a_copied_project_checks_its_own_files(insdif, monkeypatch):
    write("first/lib/helper.py", "SIGN = 1")
    monkeypatch.chdir("first")
    write("mine.py", MINE % "by_path()")
    insdif("run", write_config(CONFIG, folds=2))
    monkeypatch.chdir(shutil.copytree(".", Path("../second").resolve()))
    assert "\n0 computed" in insdif("run", "exp.yaml").stderr
    write("lib/helper.py", "SIGN = 3")
    assert "\n2 computed" in insdif("run", "exp.yaml").stderr


@pytest.mark.parametrize("more", ["", ", tune: {grid: {a: [1]}}", ", one_vs_rest: true"])
def test_importing_is_not_fitting_time(more, insdif):
    # The import moves the clock on by an hour, so nothing here depends on the machine's speed.
    write(
        "mine.py",
        """
        import time
        clock = time.perf_counter
        time.perf_counter = lambda: clock() + 3600
        class Mine:
            def __init__(self, a=0): pass
            def fit(self, X, Y): self.shape = Y.shape[1:]
            def decision_function(self, X): return X[:, :4] if self.shape else X[:, 0]
        """,
    )
    insdif("run", write_config(f"{{mine: {{use: 'mine.py:Mine'{more}}}}}", folds=2))
    assert max(float(row["fit_seconds"]) for row in rows_of()) < 3600


@pytest.mark.slow
def test_a_method_file_is_decoded_as_python_decodes_it(insdif):
    word = "\u0434\u043e\u0436\u0434\u044c"
    code = f"assert '{word}' == {word!a}\nfrom sklearn.tree import DecisionTreeClassifier as Mine"
    Path("mine.py").write_bytes(f"# coding: cp1251\r\n{code}".encode("cp1251"))
    insdif("run", write_config(CONFIG, folds=2))
    Path("mine.py").write_bytes(code.encode("cp1251"))
    assert "Python cannot decode mine.py" in insdif("run", "exp.yaml", code=2).stderr


@pytest.mark.slow
def test_a_long_temporary_folder_does_not_stop_a_run(tmp_path):
    (folder := tmp_path / ("x" * 100)).mkdir()
    code = "from insdif_cli.experiment.workers import process; process._PRELOADED = 'os'"
    command = [sys.executable, "-c", f"{code}; process.Worker().stop()"]
    done = subprocess.run(command, capture_output=True, env=os.environ | {"TMPDIR": str(folder)})
    assert done.returncode == 0, done.stderr
