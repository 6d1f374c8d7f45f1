"""Columns that only tell the rows apart. As features they would mislead a learner."""

import re

import numpy as np

from insdif_cli.arrays import Floats

NOTE = "dropped {}, which only identifies the rows (trusted_columns keeps it)"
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


def identifies(name: str, values: Floats, ends: list[int], is_text: bool) -> bool:
    """`values` holds the numbers, or a code for each text, and NaN for a blank.

    Each file may number its own rows, and `ends` are the rows at which the files end.
    """
    parts = [np.sort(part[~np.isnan(part)]) for part in np.split(values, ends)]
    filled = np.concatenate(parts)
    steps = np.concatenate([np.diff(part) for part in parts])
    is_mostly_filled = len(filled) >= max(_LEAST_ROWS, 0.9 * len(values))
    if not is_mostly_filled or not (steps > 0).all() or (filled % 1).any():
        return False
    if is_text:
        return is_named_like_one(name) or ends[-1] >= _LEAST_ROWS_WITHOUT_A_NAME
    counts_rows = bool((steps == 1).all() or np.ptp(filled) == len(values) - 1)
    return is_called_one(name) or (counts_rows and is_named_like_one(name))


def is_called_one(name: str) -> bool:
    """Whether the name can mean nothing but an identifier."""
    return bool(_IDENTIFIER.fullmatch(_words(name)))


def counts_the_rows(values: Floats) -> bool:
    """Whether they are consecutive whole numbers, in any order.

    In a file that is sorted by its tags, such a column gives the tags away, whatever its name.
    """
    is_long = len(values) >= _LEAST_ROWS_WITHOUT_A_NAME
    return is_long and bool((np.diff(np.sort(values)) == 1).all()) and not values[0] % 1


def _words(name: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return " ".join(re.findall(r"[^\W_]+|#", spaced.lower()))
