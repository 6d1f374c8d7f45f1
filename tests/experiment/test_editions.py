"""A record's replaced columns stay, for the runs and the packages that had them."""

import shutil
from pathlib import Path

import pytest

import insdif_cli
from insdif_cli.experiment.config.load import load_config
from insdif_cli.experiment.editions import REPLACED
from insdif_cli.experiment.storage.record import settings_of
from insdif_cli.experiment.storage.run import PLACE, missing_from, read_record
from tests.helpers import ROOT, flat, rows_of, write

OLD_GRID = {"n_neighbors": [8, 10, 12]}


def grid_of_mlknn(config):
    return load_config(config).experiment.learners["mlknn"].tune.grid


@pytest.mark.parametrize("folder", sorted(REPLACED.glob("*/*")), ids=lambda each: each.name)
def test_an_earlier_edition_is_whole_and_shares_only_rows_of_the_same_settings(folder):
    editions = read_record(folder.name, folder.parent.name), read_record(folder.name)
    for then, now in zip(*editions, strict=True):
        assert not missing_from(then) and not then.results.duplicated(PLACE).any()
        own = {(row["dataset"], row["learner"]) for row in rows_of(then.folder)}
        todays = {method.name: method for method in now.manifest.learners}
        for data in then.manifest.datasets:
            assert then.splits[data.name] == now.splits[data.name]
            for method in then.manifest.learners:
                if (data.name, method.name) not in own and data.name not in (method.skip or ()):
                    today = todays[method.name].on(data.plain_name)
                    assert today.tune == method.tune
                    assert today.params.items() <= method.params.items()
                    assert settings_of(today.model_copy(update={"params": method.params})) == (
                        settings_of(method)
                    )


def test_like_may_name_the_release_whose_baselines_it_wants(insdif):
    assert grid_of_mlknn({"like": "journal"}) != OLD_GRID
    assert grid_of_mlknn({"like": "journal@0.7"}) != OLD_GRID
    assert grid_of_mlknn({"like": "journal@0.5.0"}) == OLD_GRID
    write("a.yaml", "like: journal@0.6.0\ndatasets: [yeast]\nlearners: {prior: }")
    said = insdif("run", "a.yaml", "--dry-run").stdout
    assert "10 trials to run" in said
    for wrong in ("journal@", "journal@latest", "journal@99.0"):
        with pytest.raises(insdif_cli.InputError, match="followed by a release up to"):
            load_config({"like": wrong})


def test_only_a_packages_config_takes_the_release_from_its_readme():
    shutil.copytree(ROOT / "tests/stored/d846a39/paper/reproduce", "package")
    assert grid_of_mlknn("package/config.yaml") == OLD_GRID
    write("package/README.md", "Install insdif 0.6.0 under Python 3.11.")
    assert grid_of_mlknn("package/config.yaml") != OLD_GRID


@pytest.mark.slow
def test_a_package_that_names_the_record_verifies_with_the_rivals_that_it_had(insdif):
    shutil.copytree(ROOT / "tests/stored/d846a39/paper", "paper")
    assert "Of 28 cells, the rerun fitted 4" in flat(insdif("verify", "paper").stdout)


@pytest.mark.slow
def test_an_old_run_that_is_exported_today_names_its_release():
    shutil.copytree(ROOT / "tests/stored/d846a39", "old")
    insdif_cli.compare("old/run", export="again")
    assert "like: journal@0.6.0" in Path("again/reproduce/config.yaml").read_text()
    assert insdif_cli.verify("again").passed
