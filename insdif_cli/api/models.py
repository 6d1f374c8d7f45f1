"""Training, evaluating and applying a model.

The model's modules are imported late, since reading a run should not wait for scikit-learn.
"""

import os
import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, TypeAlias

import numpy as np
import pandas as pd

from insdif_cli.api.arguments import AnyPath, listed, log, tell_how_it_was_read
from insdif_cli.arrays import MANY_LABELS, stacked
from insdif_cli.datasets.dataset import Dataset
from insdif_cli.datasets.hashing import feature_keys
from insdif_cli.datasets.load import files_of, load, load_in_pieces, spell_out_options
from insdif_cli.datasets.memory import read_memory
from insdif_cli.datasets.options import options_of
from insdif_cli.datasets.request import Request, request_of
from insdif_cli.datasets.warnings import many_copies, with_warnings
from insdif_cli.errors import InputError, counted
from insdif_cli.experiment import training
from insdif_cli.experiment.config.load import load_config
from insdif_cli.files import atomic_writer, check_output, user_path, write_text
from insdif_cli.metrics.definition import metric_named
from insdif_cli.model import reading
from insdif_cli.model.decision import Rule
from insdif_cli.model.evaluation import Evaluation, Scored, usual_metrics
from insdif_cli.model.settings import AUTO
from insdif_cli.progress import report_progress
from insdif_cli.report import FORMATS, model_page, predictions
from insdif_cli.report.learners import describe_learners as list_learners

if TYPE_CHECKING:
    from insdif_cli.model.model import Model

__all__ = ["evaluate", "list_learners", "load_model", "predict", "train"]
_USUAL_TOP = 5
DataSource: TypeAlias = AnyPath | Dataset | pd.DataFrame


@spell_out_options
def train(
    source: DataSource,
    *,
    learner: Any = AUTO,
    params: Mapping[str, Any] | None = None,
    scale: str | None = None,
    threshold: Rule = None,
    precision: float | None = None,
    calibrate: bool | None = None,
    text: str | None = None,
    encoder: AnyPath | None = None,
    config: AnyPath | Mapping[str, Any] | None = None,
    jobs: int | None = None,
    output: AnyPath | None = None,
    report: AnyPath | None = None,
    test_path: AnyPath | None = None,
    **options: Any,
) -> "Model":
    """Fit a model on every row of the source. It also takes the reading options.

    Args:
        source: a catalog name, a path, a `Dataset` or a frame.
        learner: auto, a built-in learner's name, a class or an estimator; or a method of `config`.
        params: the learner's parameters, over any in `config`.
        scale: none, minmax, standard or l2. By default the config's, or else none.
        threshold: micro_f1, macro_f1, cardinality or a number. By default the config's, or for
            auto micro_f1.
        precision: in place of a threshold, apply a label only where it safely reaches this.
        calibrate: turn the scores into probabilities. By default only auto does.
        text: the terms of a text: words, or words+characters.
        encoder: a sentence-transformers model, by its name on the hub or its folder.
        config: a config to take the method's settings, the seed and the reading options from.
        jobs: the cores to use, by default all.
        output: a model file to save it to. That it can be saved is checked before any work.
        report: a file for the model's page, in the format that its extension names.
        test_path: a second file, whose rows are trained on too.
    """
    from insdif_cli.model import embeddings
    from insdif_cli.model.check import check
    from insdif_cli.model.file import check_savable
    from insdif_cli.model.model import Model

    if precision is not None and threshold is not None:
        raise InputError(
            "A precision sets the thresholds, so give precision or threshold, not both."
        )
    model = Model(learner, jobs=jobs)
    options = options | {"test_path": test_path}
    if config is not None:
        loaded = load_config(config)
        model = Model._of(training.method_named(loaded, learner), loaded.experiment.seed, jobs)
        if not isinstance(source, Dataset):
            source, options = training.reading_of(loaded, source, options)
    given = {
        "params": {**(model.params or {}), **(params or {})},
        "scale": scale,
        "threshold": threshold if precision is None else {"precision": precision},
        "calibrate": calibrate,
        "text": text,
        "encoder": encoder,
    }
    model.set_params(**{name: value for name, value in given.items() if value is not None})
    test_path = options.pop("test_path")
    inputs = [config if isinstance(config, str | os.PathLike) else None]
    inputs += _files_of(source, test_path)
    if output is not None:
        check_savable(model._method())
        check_output(user_path(output), inputs)
    if report is not None:
        check_output(user_path(report), [*inputs, output], FORMATS)
    check(model._method(), with_estimate=report is not None)
    if name := model._method().encoder:
        embeddings.find(name)

    data = _read(source, test_path, request_of(**options))
    tell_how_it_was_read(data)
    if data.n_train:
        n_test = counted(data.n_examples - data.n_train, "test row")
        warnings.warn(
            f"the model is fitted on the {n_test} too, so do not score it on them.", stacklevel=2
        )
    report_progress(f"Fitting {model.name}")
    columns = "text_column", "time_column", "group_column"
    model.set_params(**{name: getattr(data.schema, name) for name in columns})
    model._train(data, with_estimate=report is not None)
    if model.picked_:
        log.info(f"auto picked {model.picked_}.")
    for name, value in model_page.choices_of(model):
        log.info(f"{name}: {value}")
    if model.validation and data.texts is None:
        for copies in many_copies(data):
            model.validation.warnings.append(f"{copies}.")
    if output is not None:
        model.save(output)
        log.info(f"Wrote {output}: {learner}, fitted on {counted(data.n_examples, 'example')}.")
    if report is not None:
        if model.validation is None:
            raise InputError(f"{data.name} has too few distinct rows to report on.")
        title = Path(output).name if output else model.name
        context = model_page.context_of(title, model, data, model.validation)
        _write_page(replace(model.validation, context=context), user_path(report))
    return model


@spell_out_options
def evaluate(
    model: "Model | AnyPath",
    source: DataSource,
    *,
    metrics: Sequence[str] = (),
    report: AnyPath | None = None,
    test_path: AnyPath | None = None,
    **options: Any,
) -> Evaluation:
    """Score a model on labelled rows. It also takes the reading options.

    Args:
        model: a fitted `Model`, or the path of a model file.
        source: as for `train`. Its labels are found as they were in the training file.
        metrics: those to compute. By default, a few that are usual for tags.
        report: a file for the page of these figures, in the format that its extension names.
        test_path: a second file, whose rows are scored too.
    """
    from insdif_cli.model.estimate import on_new_rows

    names = list(dict.fromkeys(listed(metrics)))
    for name in names:
        metric_named(name)
    if report is not None:
        inputs = [model if isinstance(model, str | os.PathLike) else None]
        check_output(user_path(report), [*inputs, *_files_of(source, test_path)], FORMATS)
    fitted, title = _opened(model)
    request = reading.request_for(fitted.schema_, request_of(**options), fitted.label_names)
    data = reading.matched(_read(source, test_path, request), fitted.schema_)
    tell_how_it_was_read(data)
    truth, notes = reading.truth_for(fitted.label_names, data)
    tally = fitted._new_tally()
    _, *parts = zip(*fitted._in_blocks(data.inputs, tally), strict=True)
    scores, chosen = map(stacked, parts)
    names = names or list(usual_metrics(scores))
    notes += [*_about_the_rows(fitted, data), *tally.warnings()]
    result = on_new_rows(fitted, Scored(truth, scores, chosen), names, notes)
    result = replace(result, context=model_page.context_of(title, fitted, data, result))
    if report is not None:
        _write_page(result, user_path(report))
    return result


def predict(
    model: Path,
    source: str,
    keep: Sequence[str],
    output: Path | BinaryIO,
    test_path: str | None,
    top_k: int | None = None,
    **options: Any,
) -> None:
    """Write a row for each of the source's, a piece at a time. A stream gets CSV."""
    if isinstance(output, Path):
        check_output(output, [model, *files_of(source, test_path)], predictions.WRITERS)
    if predictions.CHOSEN in keep:
        raise InputError(f"--keep: {predictions.CHOSEN} is the name of the output's own column.")
    fitted = load_model(model)
    n_labels = len(fitted.label_names)
    if top_k is None and n_labels > MANY_LABELS and (fitted.picked_ or fitted.learner_._is_sparse):
        top_k = _USUAL_TOP
        log.info(f"Of {n_labels:,} labels, each row gets its best {top_k}. --top-k changes that.")
    tally = fitted._new_tally()
    said = set[str]()
    request = reading.request_for(fitted.schema_, request_of(**options), [])
    request = replace(request, kept=tuple(keep))

    def frames() -> Iterator[pd.DataFrame]:
        for piece in load_in_pieces(source, test_path, request):
            data = reading.matched(piece, fitted.schema_)
            tell_how_it_was_read(replace(data, notes=tuple(n for n in data.notes if n not in said)))
            said.update(data.notes)
            for rows, scores, chosen in fitted._in_blocks(data.inputs, tally):
                kept = None if data.kept is None else data.kept.iloc[rows]
                yield predictions.frame_of(kept, fitted.label_names, scores, chosen, top_k)

    if isinstance(output, Path):
        with atomic_writer(output) as stream:
            predictions.writer_for(output.suffix)(frames(), stream)
    else:
        predictions.writer_for(".csv")(frames(), output)
    for text in tally.warnings():
        log.warning(f"Warning: {text}")


def load_model(path: AnyPath) -> "Model":
    """Open a model file. It holds no pickle, so this runs no code.

    Args:
        path: the file, from `insdif train` or `Model.save`.
    """
    from insdif_cli.model import file

    return file.load_model(user_path(path))


def _write_page(result: Evaluation, path: Path) -> None:
    write_text(path, model_page.render(result, FORMATS.get(path.suffix.lower(), "html")))
    log.info(f"Wrote {path}")


def _opened(model: Any) -> tuple["Model", str]:
    """Return the model, and what to call it."""
    if isinstance(model, str | os.PathLike):
        return load_model(model), Path(model).name
    if not hasattr(model, "schema_"):
        raise InputError(f"model must be a fitted Model or the path of one, not {model!r}.")
    return model, model.name


def _files_of(source: Any, test_path: AnyPath | None) -> list[Path]:
    return files_of(source, test_path) if isinstance(source, str | os.PathLike) else []


def _read(source: Any, test_path: AnyPath | None, request: Request) -> Dataset:
    if isinstance(source, str | os.PathLike):
        return load(source, test_path, request)
    if not isinstance(source, Dataset | pd.DataFrame):
        kinds = "a catalog name, a path, a Dataset or a frame"
        raise InputError(f"source must be {kinds}, not {type(source).__name__}.")
    if test_path is not None:
        raise InputError("test_path applies only to files.")
    if isinstance(source, Dataset):
        request.allow_only((), "a Dataset, which has been read already")
        return source
    request.allow_only(options_of("Parquet"), "a frame")
    data = read_memory("frame", source, request)
    return with_warnings(data) if request.labels is None else data


def _about_the_rows(model: "Model", data: Dataset) -> Iterator[str]:
    categories = model.features_.categories
    keys = feature_keys(categories.encode(data.inputs), data.texts)
    if model.training_keys_ is None:
        yield "this model does not record its training rows, so some of these may be among them."
    elif seen := int(np.isin(keys, model.training_keys_).sum()):
        yield (
            f"{seen:,} of these {len(keys):,} rows were among the training rows, so the figures "
            "are better than they would be on new ones."
        )
