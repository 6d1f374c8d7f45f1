import errno
import json
import os
from pathlib import Path

import numpy as np
import pytest

from insdif_cli import metrics
from insdif_cli.experiment import plan, runner
from insdif_cli.experiment.config.load import load_config
from insdif_cli.experiment.data import SplitData
from insdif_cli.experiment.jobs import Task
from insdif_cli.experiment.methods import versions
from insdif_cli.experiment.storage.trials import fit_of
from insdif_cli.experiment.workers import process
from insdif_cli.learners import InsDif
from insdif_cli.metrics.definition import DEFAULT
from tests.helpers import metrics_of, rows_of, run_process, write, write_config, write_csv


@pytest.mark.slow
@pytest.mark.workers
def test_a_run_folder_holds_what_python_gives(insdif):
    X, Y = write_csv()
    result = insdif("run", write_config(extra="seed: 5"))
    assert "data: 60 examples, 5 features, 4 labels" in result.stderr
    assert list(rows_of()[0])[:10] == [
        "dataset",
        "split",
        "learner",
        *DEFAULT,
        "fit_seconds",
        "predict_seconds",
    ]
    manifest = json.loads(Path("results/exp/manifest.json").read_text())
    assert (manifest["version"], manifest["learners"][0]["params"]["ratio"]) == (7, 0.2)
    stored = {
        (r["split"], r["learner"]): (r, np.load(f"results/exp/trials/{r['trial']}.npz"))
        for r in rows_of()
    }
    for split in "012":
        row, arrays = stored[split, "insdif"]
        test = arrays["test_rows"]
        assert (test == stored[split, "prior"][1]["test_rows"]).all()
        model = InsDif(random_state=5).fit(np.delete(X, test, 0), np.delete(Y, test, 0))
        np.testing.assert_allclose(arrays["scores"], model.decision_function(X[test]))
        assert float(row["coverage"]) == metrics.coverage(Y[test], arrays["scores"])


@pytest.mark.slow
@pytest.mark.workers
def test_metrics_depend_on_the_seed_but_not_on_jobs_order_or_start_method(insdif, monkeypatch):
    config = write_config("{insdif: , ranksvm: {params: {kernel: rbf}}, ridge: , adtboost: }")
    insdif("run", config, "--jobs", 1)
    insdif("run", config, "--seed", 1, "--out", "seeded")
    in_order = runner.largest_first
    monkeypatch.setattr(
        runner, "largest_first", lambda *a: (in_order(*a)[0][::-1], in_order(*a)[1])
    )
    monkeypatch.setattr(process, "_START_METHOD", "spawn")
    insdif("run", config, "--jobs", 2, "--out", "other")
    assert metrics_of() == metrics_of("other") != metrics_of("seeded")


def test_one_trial_of_each_learner_goes_first_and_then_the_largest():
    write_csv("small.csv")
    sets = [{"path": "small.csv", "label_count": 4}, "yeast"]
    config = {"datasets": sets, "evaluation": {"folds": 2}, "learners": {"br": None, "mlknn": None}}
    work = plan.Plan(load_config(config), Path("out")).prepare()
    trials = {fit_of(key): (trial[0], trial[2]) for trial, key in work.keys.items()}
    tasks = [Task(fit_of(key), trial, print) for trial, key in work.keys.items()]
    order = [trials[job.key] for job in runner.largest_first(work, tasks)[0]]
    assert {learner for _, learner in order[:2]} == {"br", "mlknn"}
    assert [dataset for dataset, _ in order] == ["yeast"] * 4 + ["small"] * 4


@pytest.mark.slow
def test_only_what_changed_runs_again(insdif, monkeypatch):
    def counts(*arguments):
        return insdif("run", "exp.yaml", *arguments).stderr.split(" reused")[0].rpartition("\n")[2]

    write_config()
    assert counts() == "6 computed, 0"
    first = Path("results/exp/metrics.csv").read_bytes()
    assert counts() == "0 computed, 6"
    assert Path("results/exp/metrics.csv").read_bytes() == first
    write_config("{insdif: {params: {ratio: 0.2}}, prior: , mlknn: }")
    assert counts() == "3 computed, 6"
    write_config("{insdif: {params: {ratio: 0.3}}, prior: {scale: l2}, mlknn: }")
    assert counts() == "6 computed, 3"
    assert counts("--force", "--learner", "prior") == "3 computed, 6"
    assert counts("--seed", 1) == "9 computed, 0"
    write_csv(seed=1)
    assert counts() == "9 computed, 0"
    monkeypatch.setattr(versions, "of_libraries", lambda: {"numpy": "another"})
    assert counts() == "9 computed, 0"


@pytest.mark.slow
def test_a_rerun_loads_no_learner_and_help_no_numerical_library(insdif):
    insdif("run", write_config())
    for arguments, unwanted in [(["run", "exp.yaml"], b"sklearn"), (["--help"], b"numpy")]:
        done = run_process(*arguments, env={"PYTHONPROFILEIMPORTTIME": "1"})
        assert done.returncode == 0 and b"click" in done.stderr and unwanted not in done.stderr


@pytest.mark.slow
def test_the_learner_flag_keeps_finished_columns_and_no_stale_ones(insdif):
    def columns(*arguments):
        insdif("run", "exp.yaml", *arguments)
        insdif("compare", "results/exp")
        return {row["learner"] for row in rows_of()}

    write_config("{insdif: , prior: , mlknn: }")
    assert columns("--learner", "prior") == {"prior"}
    assert columns("--learner", "insdif") == {"prior", "insdif"}
    assert columns("--learner", "insdif", "--seed", 1) == {"insdif"}
    assert "Did you mean 'prior'" in insdif("run", "exp.yaml", "--learner", "prio", code=2).stderr


@pytest.mark.slow
@pytest.mark.parametrize("damage", ["cut", "flipped", "swapped"])
def test_a_damaged_trial_is_recomputed_with_a_note(damage, insdif):
    insdif("run", write_config())
    expected, (path, other, *_) = metrics_of(), sorted(Path("results/exp/trials").iterdir())
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(
        {"cut": content[:99], "flipped": content, "swapped": other.read_bytes()}[damage]
    )
    stderr = insdif("run", "exp.yaml").stderr
    assert f"{path} is damaged" in stderr and "1 computed, 5 reused" in stderr
    assert metrics_of() == expected


def test_a_folder_that_holds_something_else_is_left_alone(insdif):
    notes = write("mine/notes.txt", "keep me")
    assert "holds other files" in insdif("run", write_config(), "--out", "mine", code=2).stderr
    assert list(Path("mine").iterdir()) == [notes]
    insdif("run", "exp.yaml", "--out", "mine", "--force")
    assert notes.read_text() == "keep me"
    expected = metrics_of("mine")
    other = write_config("{bsvm: }", name="other")
    assert "another experiment" in insdif("run", other, "--out", "mine", code=2).stderr
    assert "share a run folder" in insdif("run", "exp.yaml", other, "--out", "new", code=2).stderr
    assert metrics_of("mine") == expected


def test_a_name_cannot_lead_out_of_results_or_into_the_record(insdif):
    insdif("run", write_config(extra="name: ../../x"))
    assert [path.name for path in Path("results").iterdir()] == ["_._.._x"]
    assert "committed record" in insdif("run", write_config(extra="name: reference"), code=2).stderr


@pytest.mark.slow
@pytest.mark.parametrize("writes", [0, 1, 2, 3, 6])
def test_a_full_disk_loses_nothing(writes, insdif, monkeypatch):
    insdif("run", write_config(), "--out", "unbroken")
    room = iter(range(writes))

    def fsync(_):
        if next(room, None) is None:
            raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fsync)
        assert "No space left" in insdif("run", "exp.yaml", code=1).stderr
    insdif("compare", "results/exp", code=2)
    kept = len(list(Path("results/exp/trials").glob("*.npz")))
    assert kept >= writes - 3 and f"{kept} reused" in insdif("run", "exp.yaml").stderr
    assert metrics_of() == metrics_of("unbroken")


@pytest.mark.slow
def test_another_seed_says_what_it_replaces_and_how_to_get_it_back(insdif):
    assert "replaces" not in insdif("run", write_config()).stderr
    first = metrics_of()
    assert "with --seed 0 brings it back" in insdif("run", "exp.yaml", "--seed", 1).stderr
    assert "\n0 computed" in insdif("run", "exp.yaml", "--seed", 0).stderr and metrics_of() == first
    assert "other data or splits" in insdif("run", write_config(folds=2)).stderr


@pytest.mark.parametrize("text", ["", "{", '{"format": "insdif-run", "version": 2}', None])
def test_a_damaged_manifest_costs_no_trial(text, insdif):
    insdif("run", write_config())
    manifest = Path("results/exp/manifest.json")
    manifest.unlink() if text is None else manifest.write_text(text)
    insdif("compare", "results/exp", code=2)
    assert "\n0 computed, 6 reused" in insdif("run", "exp.yaml").stderr


@pytest.mark.slow
def test_a_split_may_list_its_training_rows(insdif, monkeypatch):
    insdif("run", write_config("{prior: }", folds=2), "--out", "all")
    usual = SplitData.splits.func

    def with_few_training_rows(data):
        return [split._replace(listed_train=split.train[:9]) for split in usual(data)]

    monkeypatch.setattr(SplitData, "splits", property(with_few_training_rows))
    insdif("run", "exp.yaml")
    assert [row["n_train"] for row in rows_of()] == ["9", "9"]
    assert len(json.loads(Path("results/exp/splits.json").read_text())["train_rows"]["data"]) == 2
    assert "Not paired" in insdif("compare", "all", "results/exp").stdout
