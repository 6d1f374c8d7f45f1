"""What `train` takes from a config: a method's settings, and a data set's reading options."""

import os
from pathlib import Path
from typing import Any, NamedTuple

from insdif_cli.datasets.dataset import Dataset
from insdif_cli.datasets.options import ReadOptions
from insdif_cli.errors import InputError, listing, suggest
from insdif_cli.experiment.config.load import Config, locate
from insdif_cli.experiment.methods.method import Method, methods_of
from insdif_cli.model.settings import AUTO, SETTINGS

_LABEL_OPTIONS = {"label_count", "label_location", "label_names", "tags_column", "tags_separator"}


class TrainingArguments(NamedTuple):
    """What to train on, and how."""

    source: Any
    options: dict[str, Any]  # for reading, with `test_path`
    learner: Any
    params: dict[str, Any] = {}
    settings: dict[str, Any] = {}  # the method's others
    seed: int = 0
    keeps_copies: bool = True


def completed_by(config: Config, arguments: TrainingArguments) -> TrainingArguments:
    """The learner is the name of one of the config's methods."""
    method = _method_named(config, arguments.learner)
    source = arguments.source
    options = arguments.options
    if not isinstance(source, Dataset):
        source, options = _source_and_options(config, source, options)
    evaluations = map(config.experiment.evaluation_of, config.experiment.datasets)
    return TrainingArguments(
        source,
        options,
        learner=method.use if method.given is None else method.given,
        params=method.params,
        settings=_settings_of(method, config),
        seed=config.experiment.seed,
        keeps_copies=any(each.keep_copies_together is not False for each in evaluations),
    )


def _settings_of(method: Method, config: Config) -> dict[str, Any]:
    """A user's file lies beside the config, which need not be in the current folder."""
    settings = {name: getattr(method, name) for name in SETTINGS}
    if method.tune and method.tune.metric in method.files:
        metric = str(config.path(method.tune.metric))
        settings["tune"] = method.tune.model_copy(update={"metric": metric})
    if method.select and method.select.name in method.files:
        use = str(config.path(method.select.name))
        settings["select"] = method.select.model_copy(update={"use": use})
    return settings


def _method_named(config: Config, name: str) -> Method:
    methods = methods_of(config)
    if name == AUTO and name not in methods:  # the config then gives only how to read the data
        return Method(name=name, entry=name, use=name)
    if name not in methods:
        raise InputError(f"{config.name} has no method {name!r}. {suggest(name, methods)}")
    if methods[name].is_imported:
        raise InputError(f"{name}'s outputs were made elsewhere, so there is nothing to fit.")
    return methods[name]


def _source_and_options(
    config: Config, source: Any, flags: dict[str, Any]
) -> tuple[Any, dict[str, Any]]:
    """Return the source and the options of the config's entry for it, or of its only entry.

    Flags win.
    """
    entries = config.experiment.datasets
    given = {k: v for k, v in flags.items() if v is not None}
    is_named = isinstance(source, str | os.PathLike)
    for entry in entries:
        if not (is_named and entry.path):
            continue
        path, test_path = locate(entry, config.folder)
        is_its_file = Path(source).resolve() == Path(path).resolve()
        if is_its_file or source in (entry.name, entry.path):
            options = dict(vars(entry.read_options()))
            if is_its_file or not Path(source).is_file():
                source = path
                options["test_path"] = test_path
            break
    else:
        if len({repr(entry.read_options()) for entry in entries}) > 1 and not given:
            names = listing(entry.name or entry.path for entry in entries)
            problem = f"{source if is_named else 'The table'} is none of the config's data sets"
            raise InputError(f"{problem} ({names}). Give its options.")
        options = vars(ReadOptions() if given and len(entries) > 1 else entries[0].read_options())
    if options["label_list"]:
        options = options | {"label_list": str(config.path(options["label_list"]))}
    if given.keys() & (_LABEL_OPTIONS - {"tags_separator"}):
        options = {k: v for k, v in options.items() if k not in _LABEL_OPTIONS}
    return source, flags | options | given
