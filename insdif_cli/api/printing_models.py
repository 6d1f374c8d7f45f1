"""What `train` and `evaluate` print."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from insdif_cli.api.arguments import Printed, format_for, log
from insdif_cli.api.evaluating import evaluate, require_not_worse
from insdif_cli.api.sources import write_page
from insdif_cli.api.training import train
from insdif_cli.datasets.load import files_of
from insdif_cli.document import FORMATS
from insdif_cli.errors import InputError
from insdif_cli.experiment.config.strict_yaml import parse_yaml
from insdif_cli.files import check_output
from insdif_cli.model_report import difference_blocks, model_page


def print_training(
    source: Sequence[str],
    settings: Sequence[str],
    threshold: str | None,
    keep: str | None,
    **flags: Any,
) -> Iterator[Printed]:
    """`settings`, `threshold` and `keep` are as they were typed."""
    if bool(keep) != bool(flags["select"]):
        raise InputError("--select and --keep go together, as in --select scls --keep 0.2.")
    if keep:
        flags["select"] = {"use": flags["select"], "keep": parse_yaml(keep, "--keep").value}
    rule = parse_yaml(threshold, "--threshold").value if threshold else None
    model = train(source, params=_parameters(settings), threshold=rule, **flags)
    if blocks := list(model_page.summary_of_training(model.fitted_)):
        yield blocks


def print_evaluation(
    model: Path,
    source: str,
    per_label: bool,
    format_: str | None,
    output: Path | None,
    check: bool,
    **flags: Any,
) -> Iterator[Printed]:
    """The figures are shown before a check of them fails."""
    inputs = [model, flags["against"], flags["report"], *files_of(source, flags["test_path"])]
    check_output(output, inputs, FORMATS)
    if check and not flags["against"]:
        raise InputError("--check needs --against, the model that this one must not be worse than.")
    result = evaluate(model, source, **flags)
    format_ = format_for(format_, output)
    if output or format_ == "csv":
        for warning in result.warnings:
            log.warning(f"Warning: {warning}")
        if result.difference:
            log.info(difference_blocks.headline(result.difference))
    if output:
        text = model_page.render_summary(result, format_, per_label)
        write_page(text, result.context.umask, output)
    elif format_ == "text":
        yield model_page.summary(result, per_label)
    else:
        yield model_page.render_summary(result, format_, per_label)
    if check:
        require_not_worse(result)


def _parameters(settings: Sequence[str]) -> dict[str, Any]:
    parameters = {}
    for setting in settings:
        key, equals, value = (part.strip() for part in setting.partition("="))
        if not equals or key in parameters:
            raise InputError(f"--set takes KEY=VALUE, each key once, not {setting!r}.")
        parameters[key] = parse_yaml(value, f"--set {key}").value
    return parameters
