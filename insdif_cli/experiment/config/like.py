"""`like`, which inherits a bundled config's data, protocol and methods."""

import json
import re
from pathlib import Path
from typing import Any

from insdif_cli import __version__
from insdif_cli.errors import suggest
from insdif_cli.experiment.config.schema import NAMING_DATASETS
from insdif_cli.experiment.config.strict_yaml import Document, read_yaml
from insdif_cli.experiment.editions import RECORD, RELEASE, folder_of_record, in_order
from insdif_cli.files import bundled

_INHERITED = ("datasets", "metrics", "study", "evaluation", "seed", "scale")
# The keys that leave a method as it is.
_NO_SETTINGS = {"skip", "title", "latex_title", "role", "cite", "description"}


def release_of(document: Document, path: Path | None) -> str | None:
    """Return the release whose baselines a config asks for, as in `like: journal@0.6.0`."""
    like = document.value.get("like")
    if not isinstance(like, str):
        return None
    _, is_named, release = like.partition("@")
    if not is_named:
        return _release_of_package(path) if path else None
    if not re.fullmatch(RELEASE, release) or in_order(release) > in_order(__version__):
        raise document.error(("like",), f"@ must be followed by a release up to {__version__}.")
    return release


def _release_of_package(config: Path) -> str | None:
    """Up to format 2, an exported package named its release in its README alone."""
    readme = config.with_name("README.md")
    if not (re.fullmatch(r"config(-\d+)?\.yaml", config.name) and readme.is_file()):
        return None
    opening = rf"# Checking these results\b.*?Install insdif ({RELEASE}) under Python"
    found = re.search(opening, readme.read_text("utf-8", "replace"), re.DOTALL)
    return found[1] if found else None


def with_inherited(
    document: Document, overrides: dict[str, Any], adds_baselines: bool, release: str | None
) -> tuple[dict[str, Any], dict[str, str]]:
    """Return the config's values, which are not checked yet, and the baselines that it did not ask
    for. Those are by their keys here, each with its key in the bundled config.
    """
    written = document.value | overrides
    if not isinstance(written.get("like"), str):
        return written, {}
    name = written["like"] = written["like"].partition("@")[0]
    known = {each.stem: each for each in bundled("configs").glob("*.yaml")}
    if name not in known:
        raise document.error(("like",), f"{name!r} is not a bundled config. {suggest(name, known)}")
    base = read_yaml(known[name]).value
    if (edition := folder_of_record(name, release)).parent != RECORD:
        manifest = json.loads((edition / "manifest.json").read_bytes())
        base["learners"] = manifest["config"]["learners"]
    values = {key: base[key] for key in _INHERITED if key in base} | written
    listed = values["datasets"]
    learners = written.get("learners", {name: None})
    if not (isinstance(listed, list) and isinstance(learners, dict)):
        return values, {}
    entries = {each["name"] if isinstance(each, dict) else each: each for each in base["datasets"]}
    values["datasets"] = [entries.get(e, e) if isinstance(e, str) else e for e in listed]
    if "study" not in written and isinstance(base.get("study"), list):
        values["study"] = _studies_on(base["study"], listed)
    shared = [key for key, entry in entries.items() if entry in values["datasets"]]
    baselines = {key: _baseline(entry, shared) for key, entry in base["learners"].items()}
    own = {key: _filled(entry, baselines.get(key)) for key, entry in learners.items()}
    if learners.get(name, "absent") is None:  # the record's name stands for its methods
        del own[name]
        own |= {key: entry for key, entry in baselines.items() if key not in own}
    values["learners"] = own
    unasked = {}
    for key, entry in baselines.items() if adds_baselines else ():
        if key not in own:
            own[key] = entry
            unasked[key] = key
        elif not _is_bare(learners.get(key)):  # the user's namesake must not hide the baseline
            title = {"title": beside_namesake(entry["title"], name)} if "title" in entry else {}
            own[beside_namesake(key, name)] = {"use": key} | entry | title
            unasked[beside_namesake(key, name)] = key
    return values, unasked


def beside_namesake(name: str, record: str) -> str:
    return f"{name} ({record})"


def _studies_on(studies: list[dict[str, Any]], datasets: list[Any]) -> list[dict[str, Any]]:
    """A config that takes only some of a record's data sets has its studies on only those."""
    kept = []
    for study in studies:
        if shared := [name for name in study["datasets"] if name in datasets]:
            kept.append(study | {"datasets": shared})
    return kept


def _baseline(written: dict[str, Any] | None, datasets: list[str]) -> dict[str, Any]:
    entry = (written or {}) | {"role": "baseline"}
    for key in NAMING_DATASETS:
        if too_slow := [name for name in entry.pop(key, ()) if name in datasets]:
            entry[key] = too_slow
    return entry


def _filled(entry: Any, baseline: dict[str, Any] | None) -> Any:
    """A bare name that the record has is its method, tuned as it was there.

    The plain learner under that name would be a weaker baseline than the table claims.
    """
    if baseline is None or not _is_bare(entry):
        return entry
    return {key: each for key, each in baseline.items() if key != "skip"} | (entry or {})


def _is_bare(entry: Any) -> bool:
    return entry is None or (isinstance(entry, dict) and entry.keys() <= _NO_SETTINGS)
