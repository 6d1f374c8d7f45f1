"""No command deletes or overwrites what it cannot prove that it wrote."""

import json
import os
import shutil
import signal
import stat
import subprocess
import sys
from contextlib import chdir
from pathlib import Path

import pytest
from click.testing import CliRunner

import insdif_cli
from insdif_cli.commands.main import main
from insdif_cli.export.writing import LEDGER
from insdif_cli.files import atomic_writer
from insdif_cli.partial_files import remove_abandoned
from tests.helpers import COMMAND, ROOT, flat, wait_until, write, write_csv

RUN = ROOT / "tests/stored/v2/run"
PRIOR = "--label-count=4", "--learner=prior"


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def append(name, text):
    Path(name).write_text(Path(name).read_text() + text)


@pytest.fixture(scope="module")
def first_export(tmp_path_factory):
    with chdir(tmp_path_factory.mktemp("export")):
        CliRunner().invoke(main, ["compare", str(RUN), "--export", "paper"], catch_exceptions=False)
        return Path("paper").absolute()


@pytest.fixture
def export(first_export, insdif):
    def again(*flags):
        return flat(insdif("compare", RUN, "--export", "paper", *flags).stderr)

    shutil.copytree(first_export, "paper")
    return again


@pytest.mark.slow
def test_a_second_export_keeps_the_users_files_and_edits(export):
    write("paper/tables/ablation.tex", "mine")
    append("paper/main.tex", "\\input{tables/ablation}")
    append("paper/tables/micro-f1.tex", "% edited")
    before = contents("paper")
    said = export("--digits=2")
    assert "main.tex (the new one is main.new.tex)" in said and "tables/micro-f1.tex" in said
    changed = {path.as_posix() for path in before if path.read_bytes() != before[path]}
    assert "paper/tables/average-precision.tex" in changed
    assert not changed & {
        "paper/main.tex",
        "paper/tables/micro-f1.tex",
        "paper/tables/ablation.tex",
    }
    assert Path("paper/tables/micro-f1.new.tex").is_file()

    assert "main.tex" in export("--digits=2")  # it is still the user's on a third export
    Path("paper/main.tex").unlink()
    assert "main.tex (" not in export("--digits=2") and not Path("paper/main.new.tex").exists()


@pytest.mark.slow
def test_an_outdated_file_goes_unless_it_is_edited_or_still_included(export):
    append("paper/tables/micro-f1.tex", "% edited")
    assert "not up to date: tables/micro-f1.tex" in export("--metric=average_precision")
    assert not Path("paper/tables/precision-at-2.tex").exists()
    append("paper/main.tex", "% edited")
    assert "tables/average-precision.tex" in export("--metric=jaccard")
    assert Path("paper/tables/average-precision.tex").exists()


@pytest.mark.slow
def test_an_export_folder_with_no_ledger_is_left_as_it_is(export, insdif):
    Path("paper", LEDGER).unlink()
    before = contents("paper")
    assert "paper" in insdif("compare", RUN, "--export=paper", "--digits=1", code=2).stderr
    assert contents("paper") == before


@pytest.mark.slow
@pytest.mark.parametrize("n_written", [1, 5])
def test_after_an_export_that_failed_nothing_counts_as_edited(n_written, export, monkeypatch):
    replace = os.replace
    written = []

    def until_the_disk_is_full(source, target):
        if len(written) == n_written:
            raise KeyboardInterrupt
        written.append(target)
        replace(source, target)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(os, "replace", until_the_disk_is_full)
        insdif_cli.compare(RUN, digits=1, alpha=0.2).export("paper")
    assert "edited" not in export("--digits=2") and not list(Path("paper").rglob("*.new.*"))


@pytest.mark.slow
def test_other_line_ends_are_no_edit(export):
    path = Path("paper/tables/micro-f1.tex")
    path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert "Kept" not in export("--digits=1") and b"\r" not in path.read_bytes()


@pytest.mark.slow
def test_a_record_cannot_point_outside_its_folder(export):
    shutil.copy("paper/main.tex", "outside.tex")
    record = json.loads(Path("paper", LEDGER).read_text())
    record["files"]["../outside.tex"] = record["files"]["main.tex"]
    write(f"paper/{LEDGER}", json.dumps(record))
    export()
    assert Path("outside.tex").exists()


def test_an_output_is_never_a_file_that_the_command_reads(insdif):
    write_csv()
    insdif("data", "convert", "data.csv", "flags.arff", "--label-count=4")
    insdif("train", "flags.arff", "--learner=prior", "--output=m")
    os.link("flags.arff", "link.txt")
    write("quoted.txt", "{citation: a, protocol: b, results: {}}")
    before = contents(".")
    for arguments in (
        ["train", "flags.arff", "--learner=prior", "--output=flags.xml"],
        ["train", "flags.arff", "--learner=prior", "--output=link.txt"],
        ["evaluate", "m", "flags.arff", "--output=link.txt"],
        ["predict", "m", "flags.arff", "--output=m"],
        ["compare", RUN, "--published=quoted.txt", "--output=quoted.txt"],
    ):
        assert "is an input of this command" in insdif(*arguments, code=2).stderr
    assert contents(".") == before


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")
@pytest.mark.parametrize("mode", [0o600, 0o640, 0o666])
def test_a_replaced_file_keeps_its_permissions(mode, insdif):
    write_csv()
    write("m", "").chmod(mode)
    insdif("train", "data.csv", *PRIOR, "--output=m")
    assert stat.S_IMODE(Path("m").stat().st_mode) == mode
    with atomic_writer(Path("m")):
        (partial,) = Path().glob(".*partial")
        assert stat.S_IMODE(partial.stat().st_mode) == mode


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize("name", ["SIGTERM", "SIGKILL"])
def test_a_killed_predict_leaves_nothing_for_long(name, insdif):
    number = getattr(signal, name)
    write_csv()
    insdif("train", "data.csv", *PRIOR, "--output=m")
    header, rows = Path("data.csv").read_text().split("\n", 1)
    write("large.csv", f"{header}\n{rows * 3000}")
    process = subprocess.Popen([*COMMAND, "predict", "m", "large.csv", "--output=out.xlsx"])
    wait_until(lambda: list(Path().glob(".*partial")))
    process.send_signal(number)
    process.wait()
    if number == signal.SIGKILL:
        assert list(Path().glob(".*partial"))
        insdif("predict", "m", "data.csv", "--output=other.csv")
    assert not list(Path().glob(".*partial")) and not Path("out.xlsx").exists()


def test_a_partial_file_that_is_being_written_stays():
    with atomic_writer(Path("out")) as stream:
        stream.write(b"whole")
        remove_abandoned(Path())
    assert Path("out").read_bytes() == b"whole"
