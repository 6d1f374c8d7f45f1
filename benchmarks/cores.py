"""One large trial on two cores against one, as a whole `insdif run`."""

import json
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.data import like_yeast
from benchmarks.measure import INSDIF, Row, at_least, command, seconds
from insdif_cli import read_run
from insdif_cli.learners.registry import learner_class
from insdif_cli.metrics.definition import recorded

_EXAMPLES = {"insdif": 45_000, "ridge": 20_000, "forest": 15_000, "blend": 10_000}


def rows() -> Iterator[Row]:
    for learner, count in _EXAMPLES.items():
        learner_class(learner)().fit(*like_yeast(100))  # compiles, if nothing has yet
        with tempfile.TemporaryDirectory() as folder:
            np.savez(Path(folder, "data.npz"), **like_yeast(count)._asdict())
            evaluation = {"kind": "holdout", "test_share": 0.1}
            config = {
                "datasets": ["data.npz"],
                "evaluation": evaluation,
                "learners": {learner: None},
            }
            Path(folder, "trial.yaml").write_text(json.dumps(config))
            run = *INSDIF, "run", "trial.yaml"
            times = [
                seconds(command(*run, "--jobs", n, "--out", n, folder=folder, on_one_core=n == "1"))
                for n in "12"
            ]
            one, two = (read_run(Path(folder, n)).results[recorded()] for n in "12")
            np.testing.assert_allclose(one, two, atol=3e-3)
        yield at_least(f"{learner}, {count:,} x 103, 2 cores against 1", *times, 1.6)
