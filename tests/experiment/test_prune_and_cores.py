import os
from pathlib import Path

import cloudpickle
import pytest

from insdif_cli import files
from insdif_cli.archive import read_archive
from insdif_cli.experiment.workers.pool import Job, run_locally
from insdif_cli.learners._core import threads
from tests.helpers import RECORD, metrics_of, rows_of, write, write_config, write_csv


def stored():
    return {path.name for path in Path("results/exp/trials").iterdir()}


@pytest.mark.slow
def test_prune_drops_only_the_trials_that_no_column_uses(insdif):
    insdif("run", write_config())
    insdif("run", write_config("{insdif: {params: {ratio: 0.5}}, prior: }"))
    write("results/exp/trials/notes.npz", "the user's own")
    before = stored()
    assert "would delete 3 unused trials" in insdif("prune", "results/exp", "--dry-run").stdout
    assert stored() == before
    assert "deleted 3 unused trials" in insdif("prune", "results/exp").stdout
    assert stored() == {"notes.npz", *(f"{row['trial']}.npz" for row in rows_of())}
    assert "\n0 computed, 6 reused" in insdif("run", "exp.yaml").stderr


def test_prune_refuses_an_unfinished_run_and_another_folder(insdif):
    insdif("run", write_config())
    table, before = Path("results/exp/metrics.csv"), stored()
    table.write_text("".join(table.read_text().splitlines(True)[:-1]))
    assert "lacks 1 trial" in insdif("prune", "results/exp", code=2).stderr
    assert stored() == before
    Path("empty").mkdir()
    insdif("prune", "empty", code=2)
    assert not any(Path("empty").iterdir())
    assert "deleted 0" in insdif("prune", RECORD / "yeast").stdout
    assert not (RECORD / "yeast/trials").exists()


@pytest.mark.workers
@pytest.mark.parametrize(
    ("count", "is_external", "expected"), [(1, False, [4]), (2, False, [2, 2]), (1, True, [1])]
)
def test_spare_cores_go_to_built_in_learners(count, is_external, expected):
    call = cloudpickle.dumps(lambda *_: threads.count())
    jobs = [Job(str(number), call, is_external=is_external) for number in range(count)]
    assert [cores for _, cores in run_locally(jobs, {}, 4)] == expected


@pytest.mark.slow
@pytest.mark.workers
def test_one_trial_and_one_model_differ_only_by_rounding_at_any_jobs(insdif):
    write_csv(n=700)
    config = "datasets: [{path: data.csv, label_count: 4}]\nevaluation: {kind: holdout}\n"
    write("one.yaml", config + "learners: {ridge: }")
    for jobs in "13":
        insdif("run", "one.yaml", "--jobs", jobs, "--out", jobs)
        train = "train", "data.csv", "--config=one.yaml", "--learner=ridge"
        insdif(*train, "--jobs", jobs, "--output", f"{jobs}.model")
    assert metrics_of("1") == metrics_of("3")
    one, three = (read_archive(Path(f"{jobs}.model"))[1] for jobs in "13")
    assert one["learner.dual_coef_"] == pytest.approx(three["learner.dual_coef_"], abs=1e-8)


def test_a_file_is_hashed_once_until_it_changes(monkeypatch):
    path = write("a.txt", "one")
    fresh = files.sha256_of(path)
    assert files.sha256_of(write("a.txt", "two")) != fresh
    monkeypatch.setattr(files.time, "time", lambda: path.stat().st_ctime + 60)
    misses, settled = files._sha256.cache_info().misses, files.sha256_of(path)
    assert files.sha256_of(path) == settled and files._sha256.cache_info().misses == misses + 1
    os.utime(write("a.txt", "one"), (0, 0))
    assert files.sha256_of(path) == fresh
