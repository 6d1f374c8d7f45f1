"""An export's folder `reproduce`, with which someone else can rerun it and check every number."""

import shlex
from pathlib import Path
from typing import Any

from insdif_cli.datasets.catalog.download import paths_of, sources
from insdif_cli.datasets.catalog.entries import CATALOG
from insdif_cli.errors import InputError, listing
from insdif_cli.experiment import split_file
from insdif_cli.experiment.config.strict_yaml import as_yaml
from insdif_cli.experiment.methods.versions import of_file
from insdif_cli.experiment.origin import config_folder
from insdif_cli.experiment.storage.manifest import Origin
from insdif_cli.experiment.storage.run import Run, is_recorded, split_from
from insdif_cli.export.package.claims import papers_of
from insdif_cli.export.package.layout import Layout, absolute
from insdif_cli.export.request import ExportRequest
from insdif_cli.export.section import Section
from insdif_cli.files import sha256_of
from insdif_cli.metrics.own import is_own, short_name

FOLDER = "reproduce"
_README = """# Checking these results

Install insdif {version} under Python {python}. Then, in the folder that holds this one, run:

    pip install -r reproduce/requirements.txt
{commands}

The last command fails unless every figure in `published.yaml` comes out within its tolerance, which
allows only for rounding and another processor. To see which claims hold under other seeds:

    insdif audit {configs} --published reproduce/published.yaml

Running a config runs the Python files that it names, so read those first.

{needed}

`data.yaml` has each data file's SHA-256 and its source. insdif downloads the public ones itself.
The run makes its splits from the seed, and `splits.csv` lists their test rows for other programs.
{recorded}"""


class UnpackableError(InputError):
    pass


class Package:
    """`files` are by their paths from the export's folder, and `notes` are for the author."""

    def __init__(self, sections: list[Section], request: ExportRequest) -> None:
        runs = [run for each in sections for run in each.whole.comparison.runs]
        self._sections = sections
        self._request = request
        self._runs = [run for run in runs if not is_recorded(run)]
        self._records = list(
            dict.fromkeys(n for each in sections for n in each.whole.comparison.records)
        )
        self._contents: dict[str, str | bytes] = {}
        self._needed: dict[str, str | None] = {}  # with each one's SHA-256, where it is known
        self.notes: list[str] = []
        try:
            if self._runs:
                self._pack()
        except UnpackableError as error:
            self._contents = {}
            self.notes = [f"Warning: the export has no {FOLDER} folder, since {error}"]

    @property
    def files(self) -> dict[str, str | bytes]:
        return {f"{FOLDER}/{name}": content for name, content in self._contents.items()}

    def _pack(self) -> None:
        mains = {run.home.resolve(): run for run in reversed(self._runs)}
        mains = dict(reversed(mains.items()))
        layout = Layout(_folder_of(self._runs[0]))
        self._add_splits(layout)
        names = [_numbered("config", at, "yaml") for at in range(len(mains))]
        for name, run in zip(names, mains.values(), strict=True):
            self._contents[name] = as_yaml(self._config(run, layout, name == names[0]))
        for run in self._runs:
            self._add_files(run, layout)
        for path in layout.named:
            if path not in layout.replaced and layout.place_of(path) not in self._contents:
                self._needed.setdefault(layout.place_of(path), None)
        title = " + ".join(dict.fromkeys(run.manifest.config.name for run in self._runs))
        papers = list(papers_of(self._sections, f"the experiments of {title}"))
        self._contents["published.yaml"] = as_yaml([each for each in papers if each["results"]])
        self._contents["data.yaml"] = as_yaml(self._data_sources())
        self._contents["requirements.txt"] = self._requirements()
        self._contents["README.md"] = self._readme(names)
        if self._needed:
            files = listing(self._needed, 10)
            self.notes.append(f"{FOLDER} has no private file. A reviewer must be given: {files}.")

    def _config(self, run: Run, layout: Layout, has_report: bool) -> dict[str, Any]:
        if (written := _origin_of(run).written) is None:
            raise UnpackableError("its config holds Python objects. Run it from a YAML file.")
        config = {"name": run.manifest.config.name} | written | {"seed": run.manifest.config.seed}
        config.pop("report", None)
        if has_report and (report := self._report()):
            config["report"] = report
        folder = _folder_of(run)
        origins = [_origin_of(each) for each in self._runs if _folder_of(each) == folder]
        inputs = {absolute(folder, name) for each in origins for name in each.data | each.loaded}
        return layout.rewritten(config, folder, inputs)

    def _report(self) -> dict[str, Any]:
        """Return what the export was asked for, with any flags."""
        asked = vars(self._request.settings)
        kept = "metrics", "datasets", "learners", "against", "test", "alpha", "holm", "digits"
        report = {name: asked[name] for name in kept if asked[name] is not None}
        own = {n: each.use for run in self._runs for n, each in run.manifest.own_metrics.items()}
        for name in report.get("metrics", ()):
            if is_own(name) and short_name(name) not in own:
                raise UnpackableError(f"{name} is not among its config's `metrics`. Add it there.")
        if "metrics" in report:
            report["metrics"] = [own.get(short_name(name), name) for name in report["metrics"]]
        return report

    def _add_files(self, run: Run, layout: Layout) -> None:
        """Only code is copied, and only the code that gave these results."""
        origin = _origin_of(run)
        folder = _folder_of(run)
        for name, known in (origin.code | origin.loaded).items():
            path = absolute(folder, name)
            place = layout.place_of(path)
            if path.suffix != ".py":
                self._needed[place] = known
            elif not path.is_file() or of_file(path) != known:
                raise UnpackableError(f"{name} is gone or has changed. Run its config again.")
            elif place not in self._contents:
                self._contents[place] = code = path.read_bytes()
                own_folders = (each for each in (folder, Path.home()) if each.name)
                if any(f"{each}/".encode() in code for each in own_folders):
                    self.notes.append(f"Warning: {name} has a path of this machine in its code.")
        for name, known in origin.data.items():
            if (path := absolute(folder, name)) not in layout.replaced:
                self._needed[layout.place_of(path)] = known

    def _add_splits(self, layout: Layout) -> None:
        """A data set that is split in two ways is in two files."""
        files: list[dict[str, Any]] = []
        for run in self._runs:
            # Outputs that were made elsewhere follow the order of the user's own file.
            keeps_order = any(method.is_imported for method in run.manifest.learners)
            for data in run.manifest.datasets:
                found = run.splits[data.name], data.examples
                fitting = (
                    at for at, f in enumerate(files) if f.get(data.plain_name, found) == found
                )
                at = next(fitting, len(files))
                files += [{}] if at == len(files) else []
                files[at][data.plain_name] = found
                if data.evaluation.path and not keeps_order:
                    given = absolute(_folder_of(run), data.evaluation.path)
                    layout.replaced.setdefault(given, _numbered("splits", at, "csv"))
        for at, file in enumerate(files):
            splits = {
                n: [split_from(each, size) for each in texts] for n, (texts, size) in file.items()
            }
            self._contents[_numbered("splits", at, "csv")] = split_file.as_text(splits)

    def _data_sources(self) -> list[dict[str, Any]]:
        listed: list[dict[str, Any]] = []
        datasets = (data for run in self._runs for data in run.manifest.datasets)
        for name in dict.fromkeys(data.source for data in datasets if data.source in CATALOG):
            entry = CATALOG[str(name)]
            for file in entry.files:
                if entry.is_bundled:
                    where = {"sha256": sha256_of(paths_of(entry)[entry.files.index(file)])}
                    where["source"] = "It ships with insdif."
                else:
                    where = {"sha256": sources()[file][0].sha256, "source": sources()[file][0].url}
                listed.append({"dataset": name, "credit": entry.credit, "file": file} | where)
        for place, known in self._needed.items():
            listed.append({"file": place, "sha256": known, "source": "Ask the authors."})
        return listed

    def _requirements(self) -> str:
        versions = dict(self._runs[0].manifest.versions)
        del versions["python"]
        versions = {"insdif-cli": versions.pop("insdif")} | versions
        for run in self._runs:
            versions |= _origin_of(run).packages
        return "".join(f"{name}=={version}\n" for name, version in versions.items())

    def _readme(self, names: list[str]) -> str:
        configs = [f"{FOLDER}/{name}" for name in names]
        folders = [_numbered("again", at, "").rstrip(".") for at in range(len(names))]
        liked = {run.manifest.config.like for run in self._runs}
        runs = [*(name for name in self._records if name not in liked), *folders]
        commands = [
            f"insdif run {each} --out {out}" for each, out in zip(configs, folders, strict=True)
        ]
        commands.append(
            f"insdif compare {shlex.join(runs)} --published {FOLDER}/published.yaml --check"
        )
        needed = "It needs no file that is not here or public."
        if self._needed:
            files = "\n".join(
                f"    {FOLDER}/{' '.join(name.splitlines())}" for name in self._needed
            )
            needed = f"Ask the authors for these files, and put them at these paths:\n\n{files}"
        recorded = "".join(
            f"The baselines come from insdif's record {name}, and are not fitted again. To fit "
            f"them: `insdif run {name}`.\n"
            for name in self._records
        )
        versions = self._runs[0].manifest.versions
        return _README.format(
            version=versions["insdif"],
            python=versions["python"],
            commands="\n".join(f"    {command}" for command in commands),
            configs=" ".join(configs),
            needed=needed,
            recorded=recorded,
        )


def _origin_of(run: Run) -> Origin:
    if run.manifest.origin is None:
        raise UnpackableError(f"{run.folder} is from an earlier release. Run its config again.")
    return run.manifest.origin


def _folder_of(run: Run) -> Path:
    """A bundled config names no file."""
    return config_folder(run) or Path.cwd()


def _numbered(stem: str, at: int, suffix: str) -> str:
    return f"{stem}-{at + 1}.{suffix}" if at else f"{stem}.{suffix}"
