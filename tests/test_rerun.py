"""`make reference` reruns the columns whose figures would move, and no others."""

import time
from pathlib import Path

import pandas as pd
import pytest

from docs.rerun import Record
from insdif_cli.commands import output
from insdif_cli.experiment import plan, runner
from insdif_cli.progress import report_progress
from tests.helpers import metrics_of, rows_of, write, write_config, write_csv

RECORD = Path("record")
WORKSHOP = Path("workshop")
BOTH = "{prior: , mine: {use: 'mine.py:Mine'}}"
MINE = """
    class Mine:
        def fit(self, X, Y):
            self.message = %r
        def decision_function(self, X):
            return %d * X[:, :4]
"""


def due(config):
    return Record(config, RECORD, WORKSHOP).due_columns()


def rerun(config):
    record = Record(config, RECORD, WORKSHOP)
    record.update(record.due_columns())


@pytest.mark.slow
def test_a_column_is_due_when_its_settings_data_or_metrics_change():
    config = write_config("{prior: }")
    assert due(config) == ["prior"]
    rerun(config)
    assert due(config) == []
    assert due(write_config("{prior: {threshold: 0.3}}")) == ["prior"]
    assert due(write_config("{prior: {title: Frequencies}}")) == []
    write_csv(seed=1)
    assert due(config) == ["prior"]
    write_csv()
    results = pd.read_csv(RECORD / "metrics.csv")
    results.drop(columns="recall_at_3").to_csv(RECORD / "metrics.csv", index=False)
    assert due(config) == ["prior"]


@pytest.mark.slow
def test_a_change_of_code_is_due_only_where_it_moves_a_figure(monkeypatch):
    write("mine.py", MINE % ("One.", 1))
    config = write_config(BOTH)
    rerun(config)
    before = {path: path.read_bytes() for path in RECORD.iterdir()}
    earlier_rows = rows_of(RECORD)

    monkeypatch.setattr(plan.versions, "of_own_code", lambda *modules: "edited")
    write("mine.py", MINE % ("Another.", 1))
    assert due(config) == []
    rerun(config)
    assert {path: path.read_bytes() for path in RECORD.iterdir()} == before

    write("mine.py", MINE % ("Another.", -1))
    assert due(config) == ["mine"]
    rerun(config)
    for now, then in zip(rows_of(RECORD), earlier_rows, strict=True):
        assert (now == then) == (now["learner"] == "prior")


@pytest.mark.slow
def test_an_interrupted_rerun_keeps_the_old_record_and_resumes(monkeypatch):
    rerun(write_config("{prior: }"))
    before = metrics_of(RECORD)
    keep = runner._keep
    fitted = []

    def interrupted_once(plan, rows, places, *results):
        keep(plan, rows, places, *results)
        fitted.extend(places)
        if len(fitted) == 2:
            raise KeyboardInterrupt

    monkeypatch.setattr(runner, "_keep", interrupted_once)
    config = write_config("{prior: , mlknn: }", name="other")
    with pytest.raises(KeyboardInterrupt):
        rerun(config)
    assert metrics_of(RECORD) == before
    rerun(config)
    assert sorted(fitted) == [("data", split, "mlknn") for split in range(3)]
    assert due(config) == []


def test_a_log_repeats_the_progress_rather_than_fall_silent(monkeypatch, capsys):
    monkeypatch.setattr(output, "_LONGEST_SILENCE", 0.02)
    log = ""
    with output.Status():
        report_progress("large", 1, 100, "1/100 trials")
        report_progress("large", 2, 100, "2/100 trials")
        deadline = time.monotonic() + 60
        while log.count("large: 2/100 trials (0:00:") < 2 and time.monotonic() < deadline:
            time.sleep(0.01)
            log += capsys.readouterr().err
    assert log.count("large: 2/100 trials (0:00:") >= 2
