"""The installed packages that a run used, and where someone else can get them."""

import importlib.util
import json
import sys
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from urllib.request import url2pathname

from insdif_cli.experiment.methods import versions

INSDIF = "insdif-cli"


def packages_of(modules: Iterable[str]) -> tuple[dict[str, str], dict[str, str | None]]:
    """Return the version of each package, and the address of each that came from no index.

    The address is None for one that only this machine has. No index has insdif itself.
    """
    found: dict[str, str] = {}
    addresses: dict[str, str | None] = {INSDIF: None}
    for installed in metadata.distributions(name=INSDIF):
        addresses[INSDIF] = _address(_direct_url(installed))
    tops = {name.partition(".")[0] for name in modules} - {"insdif_cli", *sys.stdlib_module_names}
    for top in sorted(filter(None, tops)):
        names = versions.distributions().get(top)
        if not names and (location := _location_of(top)):
            names = _editable_at(location)
            addresses |= {} if names else {top: None}  # it lies on Python's path, in no package
        for name in names or ():
            installed = metadata.distribution(name)
            found[name] = installed.version
            if direct := _direct_url(installed):
                addresses[name] = _address(direct)
    return found, addresses


def _direct_url(installed: metadata.Distribution) -> dict[str, Any]:
    return json.loads(installed.read_text("direct_url.json") or "{}")


def _address(direct: dict[str, Any]) -> str | None:
    """Return it as pip takes it, without any password or token."""
    url = urlsplit(direct.get("url", "file:"))
    if url.scheme == "file":
        return None
    host = url.netloc if url.netloc.startswith("git@") else url.netloc.rpartition("@")[2]
    address = url._replace(netloc=host, query="").geturl()
    if vcs := direct.get("vcs_info"):
        address = f"{vcs['vcs']}+{address}@{vcs['commit_id']}"
    return address + (f"#subdirectory={direct['subdirectory']}" if "subdirectory" in direct else "")


def _location_of(top: str) -> Path | None:
    is_named = top.isidentifier() and getattr(sys.modules.get(top), "__spec__", True)
    spec = importlib.util.find_spec(top) if is_named else None
    return Path(spec.origin).resolve() if spec and spec.origin else None


def _editable_at(location: Path) -> list[str]:
    """An editable package does not list its modules, so it is known by its folder."""
    folders = {}
    for installed in metadata.distributions():
        direct = _direct_url(installed)
        if direct.get("dir_info", {}).get("editable"):
            folder = Path(url2pathname(urlsplit(direct["url"]).path)).resolve()
            if location.is_relative_to(folder):
                folders[folder] = installed.name
    return [folders[max(folders)]] if folders else []
