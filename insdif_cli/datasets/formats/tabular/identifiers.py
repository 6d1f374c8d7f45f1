"""Columns that only tell the rows apart. As features they would mislead a learner."""

import re

import numpy as np

from insdif_cli.arrays import Floats

NOTE = "dropped {}, which only identifies the rows (feature_columns can name it)"
_LEAST_ROWS = 3
_LEAST_ROWS_WITHOUT_A_NAME = 10
_IDENTIFIER = re.compile(
    r"(?:.* )?(?:id|uid|uuid|guid|identifier)(?: .*)?|(?:row|rec|obs|doc|user|item|sample|gene)id"
    r"|index|idx|row|#|no|nr|level 0|unnamed 0(?: \d+)?"
)
# These may also name a measurement, such as a heat index, so the values must count the rows.
_MAYBE_IDENTIFIER = re.compile(
    r"(?:.* )?(?:index|idx|no|nr|num|number|key|#)|rownum|rowname|serial|seq|record|obs|instance"
)


def is_named_like_one(name: str) -> bool:
    return bool(_IDENTIFIER.fullmatch(_words(name)) or _MAYBE_IDENTIFIER.fullmatch(_words(name)))


def identifies(name: str, values: Floats, first_file_rows: int, is_text: bool) -> bool:
    """`values` holds the numbers, or a code for each text. Each file may number its own rows."""
    parts = [np.sort(part) for part in np.split(values, [first_file_rows]) if len(part)]
    steps = np.concatenate([np.diff(part) for part in parts])
    if len(values) < _LEAST_ROWS or not (steps > 0).all() or (values % 1).any():
        return False
    if is_text:
        return is_named_like_one(name) or first_file_rows >= _LEAST_ROWS_WITHOUT_A_NAME
    counts_rows = bool((steps == 1).all() or np.ptp(values) == len(values) - 1)
    return bool(_IDENTIFIER.fullmatch(_words(name))) or (counts_rows and is_named_like_one(name))


def numbers_the_rows(values: Floats) -> bool:
    """Whether they are whole numbers that only rise or only fall, and nine in ten are distinct.

    In a file that is sorted by its tags, such a column gives the tags away, whatever its name.
    So does a count of the rows that was shuffled afterwards.
    """
    filled = values[np.isfinite(values)]
    if len(values) < _LEAST_ROWS_WITHOUT_A_NAME or (filled % 1).any():
        return False
    if len(filled) == len(values) and (np.diff(np.sort(filled)) == 1).all():
        return True
    steps = np.diff(filled)
    is_in_order = (steps >= 0).all() or (steps <= 0).all()
    return bool(is_in_order and 10 * (1 + np.count_nonzero(steps)) >= 9 * len(values))


def _words(name: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return " ".join(re.findall(r"[^\W_]+|#", spaced.lower()))
