"""What a delimited file's first rows say of it: its separator, its titles and its header."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from insdif_cli.datasets.formats.tabular.cells import MISSING, is_value

# A comma comes late because it may be a decimal mark.
SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}


def likely_separator(lines: list[str]) -> str:
    """Return the separator that the most lines have. Spaces count only where most have no other."""
    # What stands in quotes says nothing, and may run over several lines or past the last of these.
    text = re.sub(r'(?<![^\n\t;|, ])"(?:[^"]|"")*+"?', "x", "\n".join(lines))
    bare = [line.strip(" ") for line in text.split("\n")]
    counts = {separator: sum(separator in line for line in bare) for separator in SEPARATORS}
    counts[" "] //= 2
    return max(counts, key=counts.__getitem__) if any(counts.values()) else ","


def filled_width(cells: list[str]) -> int:
    return max((place for place, cell in enumerate(cells, 1) if cell.strip()), default=0)


def first_table_row(sample: list[list[str]]) -> int:
    """Skip titles: rows above the table that hold some text and fill far fewer cells."""
    width = Counter(map(filled_width, reversed(sample))).most_common(1)[0][0]
    for place, cells in enumerate(sample[:-1]):
        filled = [cell for cell in cells if cell.strip()]
        is_comment = cells[0].startswith("#") and filled_width(cells) != width
        is_full = len(filled) >= max(min(2, width), 0.6 * width)
        if (is_full and not is_comment) or all(map(is_value, filled)):
            return place
    return 0


def lacks_row_names_heading(names: list[str], below: Sequence[list[str]]) -> bool:
    """R's write.table starts each row with its name, and gives those no heading."""
    is_one_short = all(filled_width(row) <= len(names) + 1 <= len(row) for row in below)
    if not is_one_short or max(map(filled_width, below), default=0) <= len(names):
        return False
    firsts = [row[0] for row in below]
    are_names = all(each.isdecimal() or not is_value(each) for each in firsts)
    return are_names and len(set(firsts)) == len(firsts) and not any(map(is_value, names))


def is_numbering(names: list[str], below: Sequence[list[str]]) -> bool:
    """Whether the row is pandas's 0, 1, 2, ..., once for each frame that was joined."""
    start = int(names[0] == "")  # above a saved index
    numbers = [int(name) if name.isdecimal() and len(name) < 9 else -1 for name in names[start:]]
    if not numbers or any(
        n not in (0, before + 1) or n < 0 for before, n in pairwise([-1, *numbers])
    ):
        return False
    # Zeros and ones alone may well be a row, but hardly above two columns of nothing but fractions.
    are_fractions = len(below) > 2 and all(_has_point(c) for row in below for c in row[start:][:2])
    return max(numbers) > 1 or (numbers[:2] == [0, 1] and are_fractions)


def _has_point(cell: str) -> bool:
    return bool(re.fullmatch(r"-?\d+[.,]\d+(?:e[-+]\d+)?", cell.strip()))


def is_header(first: list[str], below: Sequence[list[str]]) -> bool:
    """Whether the row has text that cannot be data: a word that no row below repeats, and that
    stands over values or among nothing but words."""
    rows = [[cell.strip() for cell in row] for row in below if row != first]
    columns = [{row[at] for row in rows if at < len(row)} for at in range(len(first))]
    words = [at for at, cell in enumerate(first) if not is_value(cell)]
    new = [at for at in words if first[at].strip() not in columns[at]]
    if len(words) == sum(bool(cell.strip()) for cell in first) or not rows:
        return bool(new)
    return any(is_value(cell) and cell.lower() not in MISSING for at in new for cell in columns[at])
