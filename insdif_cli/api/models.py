"""Training, evaluating and applying a model.

The model's modules are imported late, since reading a run should not wait for scikit-learn.
"""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, TypeAlias

import pandas as pd

from insdif_cli.api.arguments import AnyPath, listed, log, tell_how_it_was_read
from insdif_cli.api.descriptions.learners import describe_learners as list_learners
from insdif_cli.api.questions import ask_before_training
from insdif_cli.arrays import MANY_LABELS
from insdif_cli.datasets.catalog.entries import CATALOG
from insdif_cli.datasets.catalog.fingerprints import is_in_catalog
from insdif_cli.datasets.dataset import Dataset, tested_part, training_part
from insdif_cli.datasets.load import completed, files_of, load, load_in_pieces, spell_out_options
from insdif_cli.datasets.memory import read_memory
from insdif_cli.datasets.options import options_of
from insdif_cli.datasets.request import Request, request_of
from insdif_cli.document import FORMATS
from insdif_cli.errors import InputError, counted, listing
from insdif_cli.experiment import training
from insdif_cli.experiment.config.load import load_config
from insdif_cli.files import atomic_writer, check_output, user_path, write_text
from insdif_cli.metrics import own
from insdif_cli.model import matching
from insdif_cli.model.decision import Rule
from insdif_cli.model.evaluation import Evaluation
from insdif_cli.model.settings import AUTO, MethodSettings, checked_settings, metric_name_of
from insdif_cli.model_report import model_page, predictions
from insdif_cli.permissions import umask_for, with_umask
from insdif_cli.progress import report_progress

if TYPE_CHECKING:
    from insdif_cli.model.fitted import Fitted
    from insdif_cli.model.model import Model

__all__ = ["evaluate", "list_learners", "load_model", "predict", "train"]
_USUAL_TOP = 5
_REASONS = 3  # for each applied label
DataSource: TypeAlias = AnyPath | Dataset | pd.DataFrame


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
) -> "Model":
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
    from insdif_cli.model.model import Model
    from insdif_cli.model.scoring import score_test_part
    from insdif_cli.model.training import fit_dataset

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
    _check_before_work(method, [*inputs, *_files_of(arguments.source, test_path)], output, report)

    whole = _read(arguments.source, test_path, replace(request_of(**options), returns_dates=True))
    tell_how_it_was_read(whole)
    has_test_part = bool(whole.n_train) and not all_rows
    data = training_part(whole) if has_test_part else whole
    ask_before_training(data, jobs)
    report_progress(f"Fitting {method.use}")
    seed = (params or {}).get("random_state", arguments.seed)
    keeps_copies = arguments.keeps_copies if keep_copies_together is None else keep_copies_together
    fitted = fit_dataset(method, data, seed, jobs, keeps_copies, with_estimate=report is not None)
    if has_test_part:
        tested = score_test_part(fitted, whole, _is_of_the_catalog(arguments.source, whole))
        fitted = replace(fitted, on_test_part=tested)
    _tell_what_was_fitted(fitted)

    model = Model._of(fitted, jobs)
    if output is not None:
        model.save(output)
        log.info(f"Wrote {output}: {learner}, fitted on {counted(data.n_examples, 'example')}.")
    if report is not None:
        title = Path(output).name if output else model.name
        text = model_page.render_training(title, fitted, data, _format_of(report))
        _write_page(text, data.umask, report)
    return model


def _check_before_work(
    method: MethodSettings, inputs: list[Any], output: AnyPath | None, report: AnyPath | None
) -> None:
    from insdif_cli.model import embeddings
    from insdif_cli.model.check import check
    from insdif_cli.model.file import check_savable

    if output is not None:
        check_savable(method)
        check_output(user_path(output), inputs)
    if report is not None:
        check_output(user_path(report), [*inputs, output], FORMATS)
    check(method, with_estimate=report is not None)
    if method.encoder:
        embeddings.find(method.encoder)


def _tell_what_was_fitted(fitted: "Fitted") -> None:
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


@spell_out_options
def evaluate(
    model: "Model | AnyPath",
    source: DataSource,
    *,
    metrics: Sequence[str] = (),
    report: AnyPath | None = None,
    test_path: AnyPath | None = None,
    all_rows: bool = False,
    **options: Any,
) -> Evaluation:
    """Score a model on labelled rows. It also takes the reading options.

    Args:
        model: a fitted `Model`, or the path of a model file.
        source: a catalog name, a path, a `Dataset` or a frame. Its labels are found as they were
            in the training file. If it has a test part, only that is scored.
        metrics: those to compute. By default, a few that are usual for tags. "mine.py:mcc" is a
            function of your own.
        report: a file for the page of these figures, in the format that its extension names.
        test_path: a second file, which is the test part.
        all_rows: score the training part too, and any copies of training rows.
    """
    from insdif_cli.model.scoring import score

    uses = [own.checked_name(metric_name_of(each)) for each in listed(metrics)]
    for use in filter(own.is_own, uses):
        own.load(use)
    names = list(dict.fromkeys(map(own.short_name, uses)))
    if report is not None:
        inputs = [model if isinstance(model, str | os.PathLike) else None]
        check_output(user_path(report), [*inputs, *_files_of(source, test_path)], FORMATS)
    fitted, title = _opened(model)
    request = matching.request_for(fitted.schema, request_of(**options), fitted.label_names)
    data = matching.matched(_read(source, test_path, request), fitted.schema)
    tell_how_it_was_read(data)
    keeps_copies = all_rows or _is_of_the_catalog(source, data)
    if data.n_train and not all_rows:
        data = replace(tested_part(data), name=f"the test part of {data.name}")
    result = score(fitted, data, names, keeps_copies)
    result = replace(result, context=model_page.context_of(title, fitted, data, result))
    if report is not None:
        _write_page(model_page.render(result, _format_of(report)), result.context.umask, report)
    return result


def predict(
    model: Path,
    source: str,
    keep: Sequence[str],
    output: Path | BinaryIO,
    test_path: str | None,
    top_k: int | None = None,
    explain: bool = False,
    **options: Any,
) -> None:
    """Write a row for each of the source's, a piece at a time. A stream gets CSV."""
    from insdif_cli.model import explanation

    if isinstance(output, Path):
        check_output(output, [model, *files_of(source, test_path)], predictions.WRITERS)
    for name in (predictions.CHOSEN, *([predictions.WHY] if explain else [])):
        if name in keep:
            raise InputError(f"--keep: {name} is the name of the output's own column.")
    fitted = load_model(model).fitted_
    if explain:
        explanation.check_explains(fitted)
    n_labels = len(fitted.label_names)
    if top_k is None and n_labels > MANY_LABELS and (fitted.picked or fitted.learner._is_sparse):
        top_k = _USUAL_TOP
        log.info(f"Of {n_labels:,} labels, each row gets its best {top_k}. --top-k changes that.")
    tally = fitted.new_tally()
    said = set[str]()
    request = matching.request_for(fitted.schema, request_of(**options), [])
    request = replace(request, kept=tuple(keep))

    def frames() -> Iterator[pd.DataFrame]:
        for piece in load_in_pieces(source, test_path, request):
            data = matching.matched(piece, fitted.schema)
            tell_how_it_was_read(replace(data, notes=tuple(n for n in data.notes if n not in said)))
            said.update(data.notes)
            for rows, scores, chosen in fitted.in_blocks(data.inputs, tally):
                kept = None if data.kept is None else data.kept.iloc[rows]
                reasons = None
                if explain:
                    reasons = explanation.reasons_for(fitted, data.inputs[rows], chosen, _REASONS)
                yield predictions.frame_of(kept, fitted.label_names, scores, chosen, top_k, reasons)

    if isinstance(output, Path):
        umask = fitted.umask | umask_for(files_of(source, test_path))
        with with_umask(umask), atomic_writer(output) as stream:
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
    from insdif_cli.model.model import Model

    return Model._of(file.load(user_path(path)))


def _is_of_the_catalog(source: Any, data: Dataset) -> bool:
    """Whether it has the field's own test part, which must stay whole for results to compare."""
    is_named = isinstance(source, str) and source in CATALOG
    return bool(data.n_train) and (is_named or is_in_catalog(data))


def _format_of(report: AnyPath) -> str:
    return FORMATS.get(Path(report).suffix.lower(), "html")


def _write_page(text: str, umask: int, report: AnyPath) -> None:
    path = user_path(report)
    with with_umask(umask):
        write_text(path, text)
    log.info(f"Wrote {path}")


def _opened(model: Any) -> tuple["Fitted", str]:
    """Return the model's fit, and what to call it."""
    if isinstance(model, str | os.PathLike):
        return load_model(model).fitted_, Path(model).name
    if not hasattr(model, "fitted_"):
        raise InputError(f"model must be a fitted Model or the path of one, not {model!r}.")
    return model.fitted_, model.name


def _one_or_several(source: Any) -> Any:
    if not isinstance(source, list | tuple):
        return source
    if not source or not all(isinstance(each, str | os.PathLike) for each in source):
        raise InputError("As a list, source must be the paths of one or more files.")
    return list(source) if source[1:] else source[0]


def _files_of(source: Any, test_path: AnyPath | None) -> list[Path]:
    return files_of(source, test_path) if isinstance(source, str | os.PathLike | list) else []


def _read(source: Any, test_path: AnyPath | None, request: Request) -> Dataset:
    if isinstance(source, str | os.PathLike | list):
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
    return completed(read_memory("frame", source, request), request)
