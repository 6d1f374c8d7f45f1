"""What the user asked `compare` for, which decides what an export chooses for them."""

import os
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from insdif_cli.experiment.methods.method import Method
from insdif_cli.experiment.storage.folder import RECORD, is_recorded
from insdif_cli.report.analysis import Analysis
from insdif_cli.report.comparison import Comparison, identities, metrics_of


@dataclass(frozen=True)
class ExportRequest:
    runs: Sequence[Any] = ()
    flags: dict[str, list[Any]] = field(default_factory=dict)  # the command's, with their values
    holm: bool = False

    def command(self, folder: str | os.PathLike[str]) -> str:
        """Return the command that makes the same export, also where Python made this one."""
        words = ["insdif", "compare", *map(_portable, self.runs)]
        for flag, values in self.flags.items():
            for value in values:
                words += [f"--{flag}", _portable(value) if flag == "published" else str(value)]
        words += ["--holm"] if self.holm else []
        return shlex.join([*words, "--export", _portable(folder)])

    def narrowed(self, analysis: Analysis) -> Analysis:
        """Put the user's method first. Beside a record, keep the user's data sets and metrics."""
        comparison = analysis.comparison
        own_runs = [run for run in comparison.runs if not is_recorded(run)]
        datasets = list(comparison.datasets)
        methods = list(comparison.methods)
        if 0 < len(own_runs) < len(comparison.runs):
            if not self.flags.get("dataset"):
                own = (each for run in own_runs for each in identities(run).values())
                datasets = list(dict.fromkeys(comparison.names[each] for each in own))
            if not self.flags.get("metric"):
                comparison = replace(comparison, metrics=metrics_of(own_runs))
        users = _users_methods(comparison)
        if users and not analysis.is_control:
            analysis = replace(analysis, reference=users[0], is_control=True)
        if not self.flags.get("learner"):
            methods = list(dict.fromkeys([analysis.reference, *users, *methods]))
        if analysis.reference not in comparison.only(datasets, methods).methods:
            datasets = list(comparison.datasets)
        return replace(analysis, comparison=comparison.only(datasets, methods))


def is_users_code(method: Method) -> bool:
    return not (method.is_built_in or method.use.startswith("sklearn."))


def _users_methods(comparison: Comparison) -> list[str]:
    """Return those that a record lacks, or else that run the user's code. Sweeps come last."""
    results = comparison.results
    recorded = set(results[results.is_recorded].learner)
    methods = comparison.methods
    users = [
        name
        for name, method in methods.items()
        if name not in recorded and (recorded or is_users_code(method))
    ]
    return sorted(users, key=lambda n: (bool(methods[n].swept), not is_users_code(methods[n])))


def _portable(path: Any) -> str:
    """A colleague has other absolute paths."""
    path = Path(path)
    if path.parent == RECORD:
        return path.name
    return (path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path).as_posix()
