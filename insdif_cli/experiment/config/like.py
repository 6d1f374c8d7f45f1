"""`like`, which takes a bundled config's data and protocol, so that the two runs join."""

from typing import Any

from insdif_cli.errors import suggest
from insdif_cli.experiment.config.strict_yaml import Document, read_yaml
from insdif_cli.files import bundled

_PROTOCOL = ("evaluation", "seed", "scale")
_NO_SETTINGS = {"skip", "title", "latex_title"}  # the keys that leave a method as it is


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
    values = {
        key: base[key] for key in ("datasets", "metrics", *_PROTOCOL) if key in base
    } | written
    if not isinstance(listed := values["datasets"], list):
        return values
    entries = {each["name"] if isinstance(each, dict) else each: each for each in base["datasets"]}
    values["datasets"] = [entries.get(e, e) if isinstance(e, str) else e for e in listed]

    # The record's name stands for its methods, unless it is a method's own key.
    learners = written.get("learners", {name: None})
    if fits_record and isinstance(learners, dict) and learners.get(name, "absent") is not None:
        learners = {name: None} | learners
    if isinstance(learners, dict) and learners.get(name, "absent") is None:
        recorded = [key for key, entry in entries.items() if entry in values["datasets"]]
        is_same_protocol = all(values.get(key) == base.get(key) for key in _PROTOCOL)
        has_other_sets = len(recorded) < len(listed)
        is_reused = is_same_protocol and has_other_sets and not values.get("study")
        inherited = _methods(base["learners"], recorded, is_reused and not fits_record)
        own = {key: entry for key, entry in learners.items() if key != name}
        values["learners"] = own | {k: entry for k, entry in inherited.items() if k not in own}
    if isinstance(values["learners"], dict):
        values["learners"] = _with_bare_names_filled(values["learners"], base["learners"])
    return values


def _with_bare_names_filled(learners: dict[str, Any], recorded: dict[str, Any]) -> dict[str, Any]:
    """A bare name that the record has is its method, tuned as it was there.

    The plain learner under that name would be a weaker baseline than the table claims.
    """
    filled = {}
    for key, entry in learners.items():
        is_bare = entry is None or (isinstance(entry, dict) and entry.keys() <= _NO_SETTINGS)
        if is_bare and key in recorded:
            settings = {k: v for k, v in (recorded[key] or {}).items() if k != "skip"}
            entry = settings | (entry or {})
        filled[key] = entry
    return filled


def _methods(
    learners: dict[str, Any], recorded: list[str], is_reused: bool
) -> dict[str, dict[str, Any]]:
    """Return the record's methods. Where its results are reused, they skip its data sets."""
    methods = {}
    for key, written in learners.items():
        entry = dict(written or {})
        too_slow = entry.pop("skip", ())
        skipped = [name for name in recorded if is_reused or name in too_slow]
        methods[key] = entry | ({"skip": skipped} if skipped else {})
    return methods
