"""The files that a run was made from, and whether they have changed since."""

import json
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from insdif_cli.errors import InputError
from insdif_cli.experiment.config.load import Config
from insdif_cli.experiment.config.strict_yaml import read_yaml
from insdif_cli.experiment.methods import versions
from insdif_cli.experiment.methods.loaded_files import relative_path
from insdif_cli.experiment.methods.method import Method
from insdif_cli.experiment.methods.user_code import UserCode
from insdif_cli.experiment.packages import packages_of
from insdif_cli.experiment.storage.manifest import Origin
from insdif_cli.experiment.storage.run import Run
from insdif_cli.files import sha256_of


def origin_of(
    config: Config,
    run_folder: Path,
    methods: Iterable[Method],
    code: list[UserCode],
    run_by_metrics: list[str],
    data: list[Path],
) -> Origin:
    """`code` is that of any metrics, and `data` are the input files that no catalog has."""
    methods = list(methods)
    code = [*code, *(file for method in methods for file in method.files.values())]
    hashes = {}
    for file in code:
        for path, text in file.sources.values():
            if Path(path).is_file():  # a package may have no __init__.py
                hashes[relative_path(path, config.folder)] = versions.of_source(text)
    modules = [name for file in code for name in file.libraries]
    modules += (name for method in methods for name in method.modules)
    if any(method.encoder for method in methods):
        modules += ["sentence_transformers", "transformers", "torch"]
    modules += (use.rpartition(":")[0] for use in config.experiment.named_metrics)
    packages, addresses = packages_of(name for name in modules if not name.endswith(".py"))
    is_bundled = config.is_bundled
    return Origin(
        folder=None if is_bundled else relative_path(config.folder.absolute(), run_folder),
        config=None if is_bundled else config.file,
        written=_as_plain_data(config.written),
        code=hashes,
        data={relative_path(path.absolute(), config.folder): sha256_of(path) for path in data},
        packages=packages,
        modules=sorted({relative_path(path, config.folder) for path in run_by_metrics}),
        addresses=addresses,
    )


def config_folder(run: Run) -> Path | None:
    origin = run.manifest.origin
    if origin is None or origin.folder is None:
        return None
    return Path(os.path.normpath(run.folder.absolute() / origin.folder))


def changed_code(run: Run) -> list[str]:
    """A file that is not there says nothing, since the run folder may have been moved."""
    origin = run.manifest.origin
    folder = config_folder(run)
    if origin is None or folder is None:
        return []
    hashes = origin.code | origin.loaded
    present = [name for name in hashes if hashes[name] and (folder / name).is_file()]
    return [name for name in present if versions.of_file(folder / name) != hashes[name]]


def changed_files(run: Run) -> Iterator[str]:
    """Yield the config and the code that say something else now. Comments do not count."""
    origin = run.manifest.origin
    folder = config_folder(run)
    if origin and folder and origin.config and (folder / origin.config).is_file():
        try:
            if _as_plain_data(read_yaml(folder / origin.config).value) != origin.written:
                yield origin.config
        except InputError:  # it could be read when it was run
            yield origin.config
    yield from changed_code(run)


def _as_plain_data(value: Any) -> Any:
    """Return None for a config that holds Python objects, which no file could."""
    try:
        return json.loads(json.dumps(value, default=os.fspath))
    except TypeError:
        return None
