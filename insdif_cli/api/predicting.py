"""Opening a model and applying it. A service starts by importing this, so it imports little."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

import pandas as pd

from insdif_cli.api.arguments import AnyPath, log, tell_how_it_was_read
from insdif_cli.arrays import MANY_LABELS
from insdif_cli.datasets.request import request_of
from insdif_cli.errors import InputError
from insdif_cli.files import atomic_writer, check_output, user_path
from insdif_cli.model import matching
from insdif_cli.permissions import umask_for, with_umask

if TYPE_CHECKING:
    from insdif_cli.model.model import Model

_USUAL_TOP = 5
_REASONS = 3  # for each applied label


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
    from insdif_cli.datasets.load import files_of, load_in_pieces
    from insdif_cli.model import explanation
    from insdif_cli.model_report import predictions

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
            predictions.writer_for(output)(frames(), stream)
    else:
        predictions.write_plain_csv(frames(), output)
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
