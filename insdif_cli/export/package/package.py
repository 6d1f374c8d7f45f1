"""The files of an export's folder `reproduce`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from insdif_cli import __version__
from insdif_cli.analysis.analysis import Analysis
from insdif_cli.experiment.config.load import find_bundled
from insdif_cli.experiment.config.schema import ReportSettings
from insdif_cli.experiment.config.strict_yaml import as_yaml, read_yaml
from insdif_cli.experiment.methods.versions import digest
from insdif_cli.experiment.storage.run import PLACE, Run, is_recorded
from insdif_cli.export.package import notes, sources
from insdif_cli.export.package.claims import papers_of
from insdif_cli.export.package.inventory import Inventory, UnpackableError, folder_of, origin_of
from insdif_cli.export.package.layout import Layout, absolute
from insdif_cli.export.package.splits import SplitFiles, numbered
from insdif_cli.export.section import Section
from insdif_cli.files import as_csv
from insdif_cli.metrics.own import is_own, short_name

FOLDER = "reproduce"
# Version 1 has neither package.yaml nor trials.csv. Up to version 2, `like` names no release.
VERSION = 3
_OF_THE_REPORT = ("metrics", "datasets", "learners", "against", "test", "alpha", "holm", "digits")


def layout_for(runs: list[Run]) -> Layout:
    own = [run for run in runs if not is_recorded(run)]
    layout = Layout(folder_of(own[0]) if own else Path.cwd())
    for run in own:
        if origin := run.manifest.origin:
            layout.inputs |= {
                absolute(folder_of(run), name) for name in origin.data | origin.loaded
            }
    return layout


class Package:
    """`files` are by their paths in that folder, and `notes` are for the author."""

    def __init__(
        self,
        analyses: list[Analysis],
        sections: list[Section],
        settings: ReportSettings,
        layout: Layout,
    ) -> None:
        self._analyses = analyses
        self._sections = sections
        self._settings = settings
        self._layout = layout
        self._all_runs = [run for each in analyses for run in each.comparison.runs]
        self._runs = [run for run in self._all_runs if not is_recorded(run)]
        self.files: dict[str, str | bytes] = {}
        self.notes: list[str] = []
        try:
            if self._runs:
                self._pack()
        except UnpackableError as error:
            self.files = {}
            self.notes = [f"Warning: the export has no {FOLDER} folder, since {error}"]

    def _pack(self) -> None:
        self._add_splits()  # first, since a config may name a file that these replace
        self._add_citations()
        configs = self._add_configs()
        inventory = Inventory(self._layout)
        for run in self._runs:
            inventory.add(run)
        inventory.add_named()
        requirements, packages = sources.requirements(self._runs)
        title = " + ".join(dict.fromkeys(run.manifest.config.name for run in self._runs))
        records = dict.fromkeys(name for each in self._analyses for name in each.comparison.records)
        versions = self._runs[0].manifest.versions
        self.files |= inventory.copied
        self.files |= {
            "package.yaml": as_yaml(self._description(configs)),
            "published.yaml": as_yaml(papers_of(self._sections, f"the experiments of {title}")),
            "trials.csv": as_csv(pd.concat(self._trials())),
            "data.yaml": as_yaml(list(sources.of_data(self._runs, inventory.needed))),
            "requirements.txt": requirements,
            "README.md": notes.readme(
                inventory, packages, versions, [*configs.values()], [*records]
            ),
        }
        self.notes = list(notes.for_the_author(inventory, packages))

    def _add_splits(self) -> None:
        files = SplitFiles()
        for run in self._runs:
            # Outputs that were made elsewhere follow the order of the user's own file.
            keeps_order = any(method.is_imported for method in run.manifest.learners)
            for data in run.manifest.datasets:
                name = files.add(data, run.splits[data.name])
                if data.evaluation.path and not keeps_order:
                    given = absolute(folder_of(run), data.evaluation.path)
                    self._layout.replaced.setdefault(given, name)
        self.files.update(files.texts())

    def _add_citations(self) -> None:
        """Each is written as the run read it, without any private field."""
        for run in self._runs:
            for method in run.manifest.learners:
                if method.cite and method.citation:
                    path = absolute(folder_of(run), method.cite)
                    self._layout.citations.add(path)
                    self.files[self._layout.place_of(path)] = method.citation

    def _add_configs(self) -> dict[Path, str]:
        """Return each config's name, by its run folder. A run's studies share its config."""
        names: dict[Path, str] = {}
        for run in self._runs:
            if run.home.resolve() not in names:
                config = self._config(run)
                if not names and (report := self._report()):
                    config["report"] = report
                name = numbered("config", len(names), "yaml")
                self.files[name] = as_yaml(self._layout.rewritten(config, folder_of(run)))
                names[run.home.resolve()] = name
        return names

    def _config(self, run: Run) -> dict[str, Any]:
        if (written := origin_of(run).written) is None:
            raise UnpackableError("its config holds Python objects. Run it from a YAML file.")
        resolved = run.manifest.config
        config: dict[str, Any] = {"name": resolved.name} | written | {"seed": resolved.seed}
        if resolved.like and origin_of(run).folder is not None:  # A later record may have others.
            config["like"] = f"{resolved.like}@{run.manifest.release_of_record}"
        if "learners" in config and not isinstance(config.get("study"), list):
            # With --learner, a run may have only some of its config's methods.
            ran = {resolved.like, *(method.entry for method in run.manifest.learners)}
            kept = {key: entry for key, entry in config["learners"].items() if key in ran}
            config["learners"] = kept or config["learners"]
        # A timeout suits only the author's machine.
        return {key: value for key, value in config.items() if key not in ("report", "timeout")}

    def _report(self) -> dict[str, Any]:
        """Return what the export was asked for, with any flags."""
        asked = vars(self._settings)
        report = {name: asked[name] for name in _OF_THE_REPORT if asked[name] is not None}
        own = {n: each.use for run in self._runs for n, each in run.manifest.own_metrics.items()}
        for name in report.get("metrics", ()):
            if is_own(name) and short_name(name) not in own:
                raise UnpackableError(f"{name} is not among its config's `metrics`. Add it there.")
        if "metrics" in report:
            report["metrics"] = [own.get(short_name(name), name) for name in report["metrics"]]
        for at, source in enumerate(self._settings.published or ()):
            name = numbered("quoted", at, "yaml")
            self.files[name] = as_yaml(read_yaml(find_bundled(source, "published")).value)
            report.setdefault("published", []).append(name)
        return report

    def _description(self, configs: dict[Path, str]) -> dict[str, Any]:
        """The runs are configs and records, in the order in which the report had them."""
        runs = (configs.get(run.home.resolve(), run.home.name) for run in self._all_runs)
        splits = [digest(run.splits[d.name]) for run in self._runs for d in run.manifest.datasets]
        return {
            "version": VERSION,
            "insdif": __version__,
            "runs": list(dict.fromkeys(runs)),
            "splits": sorted(set(splits)),
        }

    def _trials(self) -> Iterator[pd.DataFrame]:
        for number, analysis in enumerate(self._analyses):
            comparison = analysis.comparison
            yield comparison.results[[*PLACE, "tuned", *comparison.metrics]].assign(part=number)
