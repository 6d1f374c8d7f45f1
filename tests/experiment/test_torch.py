"""A method in PyTorch: imported once, seeded, on one thread, and in a paper."""

import json
import re
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

import insdif_cli
from insdif_cli.experiment.config.load import load_config
from insdif_cli.experiment.methods.method import methods_of
from tests.helpers import ROOT, metrics_of, problem, run_process, write, write_config

needs_torch = pytest.mark.skipif(not find_spec("torch"), reason="needs the extra `encoders`")
PROBE = """
    import json, os, sys
    found = {"was_loaded": "torch._dynamo" in sys.modules}

    class Probe:
        def fit(self, X, Y):
            import glob, torch
            self.W = torch.randn(X.shape[1], Y.shape[1]).numpy()
            torch.ones(500, 500) @ torch.ones(500, 500)
            names = [open(path).read() for path in glob.glob(f"/proc/{os.getppid()}/task/*/comm")]
            of_server = sum("jemalloc" not in name for name in names)  # which is Arrow's
            found.update(threads=torch.get_num_threads(), of_server=of_server)
            found.update(cuda=torch.cuda.is_initialized())
            json.dump(found, open(f"{os.getpid()}.probe", "w"))

        def decision_function(self, X):
            return X @ self.W
"""


@pytest.mark.parametrize(
    ("code", "beside", "is_wanted"),
    [
        ("from torch import nn", "other.py", True),
        ("import numpy", "other.py", False),
        ("import torch", "torch.py", False),
    ],
)
def test_only_a_method_that_needs_pytorch_has_it_preloaded(code, beside, is_wanted):
    write("mine.py", f"{code}\nclass Mine: ...")
    write(beside, "")
    (method,) = methods_of(load_config(write_config("{mine: {use: 'mine.py:Mine'}}"))).values()
    assert ("torch._dynamo" in method.forkable_libraries) == is_wanted


@needs_torch
@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="counts the fork server's threads")
def test_trials_find_it_loaded_and_seeded_with_one_thread():
    write("mine.py", PROBE)
    write_config("{mine: {use: 'mine.py:Probe'}}", folds=2)
    for out in ("one", "two"):
        assert not run_process("run", "exp.yaml", "--out", out).returncode
    assert metrics_of("one") == metrics_of("two")
    found = [json.loads(path.read_text()) for path in Path().glob("*.probe")]
    assert found == [{"was_loaded": True, "threads": 1, "of_server": 1, "cuda": False}] * 4


@needs_torch
@pytest.mark.slow
def test_a_models_seed_reaches_pytorch_and_the_callers_state_stays():
    import torch

    class Guess:
        def fit(self, X, Y):
            self.W = torch.randn(X.shape[1], Y.shape[1]).numpy()

        def decision_function(self, X):
            return X @ self.W

    X, Y = problem()
    before = torch.get_rng_state()
    first, again, other = (
        insdif_cli.Model(Guess, random_state=seed).fit(X, Y).decision_function(X)
        for seed in (0, 0, 1)
    )
    assert (first == again).all() and (first != other).any()
    assert torch.equal(before, torch.get_rng_state())


@needs_torch
@pytest.mark.slow
def test_the_manuals_network_is_described_and_verifies(catalog_data):
    page = (ROOT / "docs/own-method.md").read_text(encoding="utf-8")
    for code, name in re.findall(r"```\w+\n([#%] (\S+\.\w+)\n.*?)```", page, re.DOTALL):
        write(name, code.replace("[flags, emotions]", "[flags]"))
    assert not run_process("run", "network.yaml", "--export=rivals").returncode
    protocol = Path("rivals/protocol.tex").read_text()
    assert r"Net~\citep{rumelhart1986} is a network with one hidden layer" in protocol
    assert "hidden units~=~64, learning rate~=~0.01 and max epochs~=~100" in protocol
    assert not run_process("verify", "rivals").returncode
