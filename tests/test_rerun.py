"""`make reference` skips what is current, resumes, and is never silent for long."""

import time
from pathlib import Path

import pandas as pd
import pytest

from docs.rerun import is_current, rerun
from insdif_cli.commands import output
from insdif_cli.experiment import runner
from insdif_cli.progress import report_progress
from tests.helpers import metrics_of, write_config, write_csv

RECORD, WORKSHOP = Path("record"), Path("workshop")


def test_a_record_is_current_until_its_config_data_or_columns_change():
    config = write_config("{prior: }")
    assert not is_current(config, RECORD)
    rerun(config, RECORD, WORKSHOP)
    assert is_current(config, RECORD)
    assert not is_current(write_config("{prior: {threshold: 0.3}}"), RECORD)
    assert not is_current(write_config("{prior: {title: Frequencies}}"), RECORD)
    assert is_current(write_config("{prior: }", extra="# a comment"), RECORD)
    write_csv(seed=1)
    assert not is_current(config, RECORD)
    write_csv()
    results = pd.read_csv(RECORD / "metrics.csv")
    results.drop(columns="recall_at_3").to_csv(RECORD / "metrics.csv", index=False)
    assert not is_current(config, RECORD)


def test_an_interrupted_rerun_keeps_the_old_record_and_resumes(monkeypatch):
    rerun(write_config("{prior: }"), RECORD, WORKSHOP)
    before, keep, fitted = metrics_of(RECORD), runner._keep, []

    def interrupted_once(plan, rows, places, outcome):
        keep(plan, rows, places, outcome)
        fitted.extend(places)
        if len(fitted) == 2:
            raise KeyboardInterrupt

    monkeypatch.setattr(runner, "_keep", interrupted_once)
    config = write_config("{prior: , mlknn: }", name="other")
    with pytest.raises(KeyboardInterrupt):
        rerun(config, RECORD, WORKSHOP)
    assert metrics_of(RECORD) == before
    rerun(config, RECORD, WORKSHOP)
    assert sorted(fitted) == [("data", split, "mlknn") for split in range(3)]
    assert is_current(config, RECORD)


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
