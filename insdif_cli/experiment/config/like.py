"""`like`, which takes a bundled config's data and protocol, so that the two runs join."""

from typing import Any

from insdif_cli.errors import suggest
from insdif_cli.experiment.config.strict_yaml import Document, read_yaml
from insdif_cli.files import bundled
from insdif_cli.metrics.definition import stored_metrics
from insdif_cli.model.settings import as_list, metric_name_of

_PROTOCOL = ("evaluation", "seed", "scale")
_NO_SETTINGS = {"skip", "title", "latex_title", "role"}  # the keys that leave a method as it is


def unrecorded_metrics(written: dict[str, Any]) -> list[str]:
    """Return those that no record has. Records ship without the trials to derive them from."""
    report = written.get("report")
    lists = written.get("metrics"), report.get("metrics") if isinstance(report, dict) else None
    names = [name for each in map(as_list, lists) if isinstance(each, list) for name in each]
    return [str(name) for name in map(metric_name_of, names) if name not in stored_metrics()]


def recorded_methods(like: str) -> list[str]:
    return list(read_yaml(bundled("configs") / f"{like}.yaml").value["learners"])


def with_inherited(
    document: Document, overrides: dict[str, Any], fits_record: bool
) -> dict[str, Any]:
    """Return the config's values, which are not checked yet."""
    written = document.value | overrides
    if not isinstance(name := written.get("like"), str):
        return written
    known = {each.stem: each for each in bundled("configs").glob("*.yaml")}
    if name not in known:
        raise document.error(("like",), f"{name!r} is not a bundled config. {suggest(name, known)}")
    base = read_yaml(known[name]).value
    inherited_keys = "datasets", "metrics", "study", *_PROTOCOL
    values = {key: base[key] for key in inherited_keys if key in base} | written
    if not isinstance(listed := values["datasets"], list):
        return values
    entries = {each["name"] if isinstance(each, dict) else each: each for each in base["datasets"]}
    values["datasets"] = [entries.get(e, e) if isinstance(e, str) else e for e in listed]
    if "study" not in written and isinstance(base.get("study"), list):
        values["study"] = _studies_on(base["study"], listed)

    # The record's name stands for its methods, unless it is a method's own key.
    learners = written.get("learners", {name: None})
    if fits_record and isinstance(learners, dict) and name not in learners:
        learners = {name: None} | learners
    if isinstance(learners, dict) and learners.get(name, "absent") is None:
        recorded = [key for key, entry in entries.items() if entry in values["datasets"]]
        is_same_protocol = all(values.get(key) == base.get(key) for key in _PROTOCOL)
        has_other_sets = len(recorded) < len(listed)
        is_reused = is_same_protocol and has_other_sets and _one_study(values) == _one_study(base)
        inherited = _methods(base["learners"], recorded, is_reused and not fits_record)
        own = {key: entry for key, entry in learners.items() if key != name}
        values["learners"] = own | {k: entry for k, entry in inherited.items() if k not in own}
    if isinstance(values["learners"], dict):
        values["learners"] = _with_bare_names_filled(values["learners"], base["learners"])
    return values


def _studies_on(studies: list[dict[str, Any]], datasets: list[Any]) -> list[dict[str, Any]]:
    """A config that takes only some of a record's data sets has its studies on only those."""
    kept = []
    for study in studies:
        if shared := [name for name in study["datasets"] if name in datasets]:
            kept.append(study | {"datasets": shared})
    return kept


def _one_study(values: dict[str, Any]) -> Any:
    """A list of studies leaves the main comparison as it is."""
    return values["study"] if isinstance(values.get("study"), dict) else None


def _with_bare_names_filled(learners: dict[str, Any], recorded: dict[str, Any]) -> dict[str, Any]:
    """A bare name that the record has is its method, tuned as it was there.

    The plain learner under that name would be a weaker baseline than the table claims.
    """
    filled = {}
    for key, entry in learners.items():
        is_bare = entry is None or (isinstance(entry, dict) and entry.keys() <= _NO_SETTINGS)
        if is_bare and key in recorded:
            settings = {k: v for k, v in (recorded[key] or {}).items() if k != "skip"}
            entry = settings | {"role": "baseline"} | (entry or {})
        filled[key] = entry
    return filled


def _methods(
    learners: dict[str, Any], recorded: list[str], is_reused: bool
) -> dict[str, dict[str, Any]]:
    """Return the record's methods. Where its results are reused, they skip its data sets."""
    methods = {}
    for key, written in learners.items():
        entry = (written or {}) | {"role": "baseline"}
        too_slow = entry.pop("skip", ())
        skipped = [name for name in recorded if is_reused or name in too_slow]
        methods[key] = entry | ({"skip": skipped} if skipped else {})
    return methods
