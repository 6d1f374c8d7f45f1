"""Where a reviewer gets the data, the encoders and the packages."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from insdif_cli.datasets.catalog.download import paths_of, sources
from insdif_cli.datasets.catalog.entries import CATALOG
from insdif_cli.experiment.packages import INSDIF
from insdif_cli.experiment.storage.run import Run
from insdif_cli.export.package.inventory import origin_of
from insdif_cli.files import sha256_of

ASK = "Ask the authors."


def of_data(runs: list[Run], needed: dict[str, str | None]) -> Iterator[dict[str, Any]]:
    datasets = (data for run in runs for data in run.manifest.datasets)
    for name in dict.fromkeys(data.source for data in datasets if data.source in CATALOG):
        entry = CATALOG[str(name)]
        for at, file in enumerate(entry.files):
            if entry.is_bundled:
                sha256, source = sha256_of(paths_of(entry)[at]), "It ships with insdif."
            else:
                sha256, source = sources()[file][0].sha256, sources()[file][0].url
            described = {"dataset": name, "credit": entry.credit, "file": file}
            yield described | {"sha256": sha256, "source": source}
    for place, known in needed.items():
        yield {"file": place, "sha256": known, "source": ASK}
    for encoder, revision in encoders_of(runs).items():
        yield {"encoder": encoder, "revision": revision}


def encoders_of(runs: list[Run]) -> dict[str, str | None]:
    """Return each one's revision, by its name on the hub or the last name of its folder."""
    found = {}
    for method in (each for run in runs for each in run.manifest.learners):
        if name := method.encoder:
            found[Path(name).name if Path(name).is_absolute() else name] = method.encoder_revision
    return found


def requirements(runs: list[Run]) -> tuple[str, list[str]]:
    """Return requirements.txt, and the packages besides insdif that only the authors have."""
    versions = dict(runs[0].manifest.versions)
    del versions["python"]
    versions = {INSDIF: versions.pop("insdif")} | versions
    addresses: dict[str, str | None] = {INSDIF: None}
    for run in runs:
        versions |= origin_of(run).packages
        addresses |= origin_of(run).addresses
    lines = []
    for name in dict.fromkeys([*versions, *addresses]):
        # A build's own mark, as in 2.13.0+cpu, is on no index.
        version = versions.get(name, "").partition("+")[0]
        if name not in addresses:
            lines.append(f"{name}=={version}")
        elif addresses[name]:
            lines.append(f"{name} @ {addresses[name]}")
        else:
            lines.append(
                f"# {f'{name} {version}'.strip()} came from no index, so install it first."
            )
    lacking = [name for name, address in addresses.items() if not address and name != INSDIF]
    return "".join(f"{line}\n" for line in lines), lacking
