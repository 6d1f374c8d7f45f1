"""Training a model."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from insdif_cli.api.arguments import AnyPath, log, tell_how_it_was_read
from insdif_cli.api.questions import ask_before_training
from insdif_cli.api.sources import (
    DataSource,
    format_of,
    is_of_the_catalog,
    paths_of,
    read_source,
    write_page,
)
from insdif_cli.datasets.dataset import training_part
from insdif_cli.datasets.load import spell_out_options
from insdif_cli.datasets.request import request_of
from insdif_cli.document import FORMATS
from insdif_cli.errors import InputError, counted, listing
from insdif_cli.experiment import training
from insdif_cli.experiment.config.load import load_config
from insdif_cli.files import check_output, user_path
from insdif_cli.model import embeddings
from insdif_cli.model.check import check
from insdif_cli.model.decision import Rule
from insdif_cli.model.file import check_savable
from insdif_cli.model.fitted import Fitted
from insdif_cli.model.model import Model
from insdif_cli.model.scoring import score_test_part
from insdif_cli.model.settings import AUTO, MethodSettings, checked_settings
from insdif_cli.model.training import fit_dataset, fitting_here
from insdif_cli.model_report import model_page
from insdif_cli.progress import report_progress


@spell_out_options
def train(
    source: DataSource | Sequence[AnyPath],
    *,
    learner: Any = AUTO,
    params: Mapping[str, Any] | None = None,
    scale: str | None = None,
    threshold: Rule = None,
    precision: float | None = None,
    min_labels: int | None = None,
    max_labels: int | None = None,
    calibrate: bool | None = None,
    select: Any = None,
    text: str | None = None,
    encoder: AnyPath | None = None,
    config: AnyPath | Mapping[str, Any] | None = None,
    jobs: int | None = None,
    output: AnyPath | None = None,
    report: AnyPath | None = None,
    test_path: AnyPath | None = None,
    all_rows: bool = False,
    keep_copies_together: bool | None = None,
    **options: Any,
) -> Model:
    """Fit a model, and score it on any test part of the source. It also takes the reading options.

    Example:
        >>> from insdif_cli import train
        >>> model = train("yeast", learner="mlknn", threshold="micro_f1")
        >>> model.label_names[:2]
        ['Class1', 'Class2']

    Args:
        source: a catalog name, a path, a `Dataset` or a frame; or a list of paths, as one table.
        learner: auto, a built-in learner's name, a class or an estimator; or a method of `config`.
        params: the learner's parameters, over any in `config`.
        scale: none, minmax, standard or l2. By default the config's, or else none; auto picks one.
        threshold: micro_f1, macro_f1, cardinality or a number. By default the config's, or for
            auto micro_f1.
        precision: in place of a threshold, apply a label only where it safely reaches this.
        min_labels: the least labels that a row gets, as for `Model`.
        max_labels: the most labels that a row gets.
        calibrate: turn the scores into probabilities. By default only auto does.
        select: a selector with its `keep`, or such as `{"use": "scls", "keep": 0.2}`.
        text: the terms of a text: words, or words+characters.
        encoder: a sentence-transformers model, by its name on the hub or its folder.
        config: a config to take the method's settings, the seed and the reading options from.
        jobs: the cores to use, by default all.
        output: a model file to save it to. That it can be saved is checked before any work.
        report: a file for the model's page, in the format that its extension names.
        test_path: a second file, which is the test part.
        all_rows: fit on the test part too.
        keep_copies_together: hold copies of a row out together. By default the config's, or yes.
    """
    if precision is not None and threshold is not None:
        raise InputError(
            "A precision sets the thresholds, so give precision or threshold, not both."
        )
    source = _one_or_several(source)
    arguments = training.TrainingArguments(source, options | {"test_path": test_path}, learner)
    if config is not None:
        arguments = training.completed_by(load_config(config), arguments)
    given = {
        "scale": scale,
        "threshold": threshold if precision is None else {"precision": precision},
        "min_labels": min_labels,
        "max_labels": max_labels,
        "calibrate": calibrate,
        "select": select,
        "text": text,
        "encoder": encoder,
    }
    settings = arguments.settings | {name: each for name, each in given.items() if each is not None}
    method = checked_settings(arguments.learner, {**arguments.params, **(params or {})}, **settings)
    options = dict(arguments.options)
    test_path = options.pop("test_path")
    named = config, options.get("label_list")
    inputs = [each for each in named if isinstance(each, str | os.PathLike)]
    _check_before_work(method, [*inputs, *paths_of(arguments.source, test_path)], output, report)

    whole = read_source(
        arguments.source, test_path, replace(request_of(**options), returns_dates=True)
    )
    tell_how_it_was_read(whole)
    has_test_part = bool(whole.n_train) and not all_rows
    data = training_part(whole) if has_test_part else whole
    ask_before_training(data, jobs)
    report_progress(f"Fitting {method.use}")
    seed = (params or {}).get("random_state", arguments.seed)
    keeps_copies = arguments.keeps_copies if keep_copies_together is None else keep_copies_together
    fitted = fit_dataset(method, data, seed, jobs, keeps_copies, with_estimate=report is not None)
    if report is not None:
        from insdif_cli.model.importance import with_importance  # which imports the forests

        with fitting_here(jobs):
            fitted = with_importance(fitted, data)
    if has_test_part:
        tested = score_test_part(fitted, whole, is_of_the_catalog(arguments.source, whole))
        fitted = replace(fitted, on_test_part=tested)
    _tell_what_was_fitted(fitted)

    model = Model._of(fitted, jobs)
    if output is not None:
        model.save(output)
        log.info(f"Wrote {output}: {learner}, fitted on {counted(data.n_examples, 'example')}.")
    if report is not None:
        title = Path(output).name if output else model.name
        text = model_page.render_training(title, fitted, data, format_of(report))
        write_page(text, data.umask, user_path(report))
    return model


def _check_before_work(
    method: MethodSettings, inputs: list[Any], output: AnyPath | None, report: AnyPath | None
) -> None:
    if output is not None:
        check_savable(method)
        check_output(user_path(output), inputs)
    if report is not None:
        check_output(user_path(report), [*inputs, output], FORMATS)
    check(method, with_estimate=report is not None)
    if method.encoder:
        embeddings.find(method.encoder)


def _tell_what_was_fitted(fitted: Fitted) -> None:
    if fitted.n_with_a_copy:
        log.info(
            f"{fitted.n_with_a_copy:,} rows have a copy, and copies were held out together "
            "(--no-keep-copies-together turns that off)."
        )
    if fitted.n_disagreeing:
        log.info(model_page.disagreement_in(fitted))
    if fitted.picked:
        log.info(f"auto picked {fitted.picked}.")
    if fitted.features.selection:
        log.info(f"Kept these features: {listing(fitted.features.kept_names(), 10)}.")
    for name, value in model_page.choices_of(fitted):
        log.info(f"{name}: {value}")
    if fitted.no_estimate:
        log.info(fitted.no_estimate)


def _one_or_several(source: Any) -> Any:
    if not isinstance(source, list | tuple):
        return source
    if not source or not all(isinstance(each, str | os.PathLike) for each in source):
        raise InputError("As a list, source must be the paths of one or more files.")
    return list(source) if source[1:] else source[0]
