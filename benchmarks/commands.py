"""Whole commands, start-up included."""

import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from benchmarks.measure import Row, at_least, at_most, medians, seconds
from insdif_cli.datasets.catalog.download import is_at_hand
from insdif_cli.datasets.catalog.entries import CATALOG

INSDIF = str(Path(sys.executable).with_name("insdif"))


def rows() -> Iterator[Row]:
    papers = [entry for name, entry in CATALOG.items() if name.startswith(("scene", "yahoo"))]
    has_all = all(map(is_at_hand, papers))
    configs = ["yeast", "scene", "yahoo"] if has_all else ["yeast"]
    work = "The whole paper" if has_all else "Yeast (the other data is not at hand)"
    with tempfile.TemporaryDirectory() as folder:

        def command(*arguments: str) -> Callable[[], Any]:
            return lambda: subprocess.run(arguments, cwd=folder, check=True, capture_output=True)

        run, yeast = (INSDIF, "run", *configs), (INSDIF, "run", "yeast", "--jobs", "2")
        command(*yeast)()  # compiles, if this is the first run
        one, two = (seconds(command(*run, "--force", "--jobs", jobs)) for jobs in "12")
        yield at_least(f"{work}, 2 cores against 1", one, two, 1.7)
        yield at_most(
            f"{work}, rerun against first run", *medians(command(*run), repeats=3), two, 0.1
        )
        first = seconds(command(*yeast, "--force"))
        yield at_most(
            "Yeast, rerun against first run", *medians(command(*yeast), repeats=3), first, 0.1
        )
        times = medians(
            command(INSDIF, "--help"), command(sys.executable, "-c", "import click"), repeats=15
        )
        yield at_most("`insdif --help` against `import click`", *times, 3)
