"""Scoring a model on labelled rows, alone or beside the one that it would replace."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from insdif_cli.api.arguments import AnyPath, listed, tell_how_it_was_read
from insdif_cli.api.predicting import load_model
from insdif_cli.api.sources import (
    DataSource,
    format_of,
    is_of_the_catalog,
    paths_of,
    read_source,
    write_page,
)
from insdif_cli.datasets.dataset import tested_part
from insdif_cli.datasets.load import spell_out_options
from insdif_cli.datasets.request import request_of
from insdif_cli.document import FORMATS
from insdif_cli.errors import InputError, InsdifError
from insdif_cli.files import check_output, user_path
from insdif_cli.metrics import own
from insdif_cli.model import matching
from insdif_cli.model.evaluation import Evaluation
from insdif_cli.model.scoring import score, score_against
from insdif_cli.model.settings import metric_name_of
from insdif_cli.model_report import difference_blocks, model_page

if TYPE_CHECKING:
    from insdif_cli.model.fitted import Fitted
    from insdif_cli.model.model import Model

# Both models are held to the labels as the new one reads them.
_OF_THE_LABELS = ("tags_column", "tags_separator", "blank_labels", "sheet")


@spell_out_options
def evaluate(
    model: "Model | AnyPath",
    source: DataSource,
    *,
    against: "Model | AnyPath | None" = None,
    check: bool = False,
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
        against: an older model, to score on the same rows. Those that either was trained on are
            left out, and the result has a `difference`.
        check: with `against`, raise InsdifError if `model` is significantly worse.
        metrics: those to compute. By default, a few that are usual for tags. "mine.py:mcc" is a
            function of your own.
        report: a file for the page of these figures, in the format that its extension names.
        test_path: a second file, which is the test part.
        all_rows: score the training part too, and any copies of training rows.
    """
    if check and against is None:
        raise InputError("check needs `against`, the model that this one must not be worse than.")
    uses = [own.checked_name(metric_name_of(each)) for each in listed(metrics)]
    for use in filter(own.is_own, uses):
        own.load(use)
    names = list(dict.fromkeys(map(own.short_name, uses)))
    if report is not None:
        inputs = [each for each in (model, against) if isinstance(each, str | os.PathLike)]
        check_output(user_path(report), [*inputs, *paths_of(source, test_path)], FORMATS)
    fitted, title = _opened(model)
    models = [fitted]
    labels = fitted.label_names
    if against is not None:
        old, old_title = _opened(against)
        models.append(old)
        labels, _ = matching.united(labels, old.label_names)
        title = f"{title} against {old_title}"
    readings = []
    for each in models:
        schema = each.schema._replace(
            **{key: getattr(fitted.schema, key) for key in _OF_THE_LABELS}
        )
        request = matching.request_for(schema, request_of(**options), labels)
        readings.append(matching.matched(read_source(source, test_path, request), schema))
    tell_how_it_was_read(readings[0])
    keeps_copies = all_rows or is_of_the_catalog(source, readings[0])
    if readings[0].n_train and not all_rows:
        name = f"the test part of {readings[0].name}"
        readings = [replace(tested_part(data), name=name) for data in readings]

    if against is None:
        result = score(fitted, readings[0], names, keeps_copies)
    else:
        result = score_against(models, readings, names)
    context = model_page.context_of(title, fitted, readings[0], result)
    result = replace(result, context=context._replace(umask=context.umask | models[-1].umask))
    if report is not None:
        page = model_page.render(result, format_of(report))
        write_page(page, result.context.umask, user_path(report))
    if check:
        require_not_worse(result)
    return result


def require_not_worse(result: Evaluation) -> None:
    if result.difference and result.difference.is_worse:
        raise InsdifError(difference_blocks.headline(result.difference))


def _opened(model: Any) -> tuple["Fitted", str]:
    """Return the model's fit, and what to call it."""
    if isinstance(model, str | os.PathLike):
        return load_model(model).fitted_, Path(model).name
    if not hasattr(model, "fitted_"):
        raise InputError(f"model must be a fitted Model or the path of one, not {model!r}.")
    return model.fitted_, model.name
