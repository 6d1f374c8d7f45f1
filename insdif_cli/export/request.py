"""What the user asked `compare` for, which decides what an export chooses for them."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from insdif_cli.analysis.analysis import Analysis
from insdif_cli.analysis.comparison import identities, metrics_of
from insdif_cli.experiment.config.schema import ReportSettings
from insdif_cli.experiment.editions import RECORD
from insdif_cli.experiment.storage.run import is_recorded
from insdif_cli.files import for_the_shell, user_path

_FLAGS = {
    "metrics": "--metric",
    "datasets": "--dataset",
    "learners": "--learner",
    **{name: f"--{name}" for name in ("published", "against", "test", "digits", "alpha")},
}


@dataclass(frozen=True)
class ExportRequest:
    runs: Sequence[Any] = ()
    given: dict[str, Any] = field(default_factory=dict)  # the arguments of `compare`
    settings: ReportSettings = ReportSettings()  # those, and the rest from a config's `report`

    def command(self, folder: str | os.PathLike[str]) -> str:
        """Return the command that makes the same export, also where Python made this one."""
        words = ["insdif", "compare", *map(_portable, self.runs)]
        for name, flag in _FLAGS.items():
            values = self.given.get(name, [])
            for value in values if isinstance(values, list) else [values]:
                words += [flag, _portable(value) if name == "published" else str(value)]
        if "holm" in self.given:
            words.append("--holm" if self.given["holm"] else "--no-holm")
        return " ".join(map(for_the_shell, [*words, "--export", _portable(folder)]))

    def narrowed(self, analysis: Analysis) -> Analysis:
        """Put the user's method first. Beside a record, keep the user's data sets and metrics."""
        comparison = analysis.comparison
        own_runs = [run for run in comparison.runs if not is_recorded(run)]
        datasets = list(comparison.datasets)
        methods = list(comparison.methods)
        if 0 < len(own_runs) < len(comparison.runs):
            if not self.settings.datasets:
                own = (each for run in own_runs for each in identities(run).values())
                datasets = list(dict.fromkeys(comparison.names[each] for each in own))
            if not self.settings.metrics:
                comparison = replace(comparison, metrics=metrics_of(own_runs))
        if not self.settings.learners:
            methods = list(dict.fromkeys([analysis.reference, *methods]))
        if analysis.reference not in comparison.only(datasets, methods).methods:
            datasets = list(comparison.datasets)
        return replace(analysis, comparison=comparison.only(datasets, methods))


def _portable(path: Any) -> str:
    """What lies outside the current folder goes by its name, since its path is the machine's."""
    path = Path(os.path.normpath(user_path(path).absolute()))
    if path.parent == RECORD or not path.is_relative_to(Path.cwd()):
        return path.name
    return path.relative_to(Path.cwd()).as_posix()
