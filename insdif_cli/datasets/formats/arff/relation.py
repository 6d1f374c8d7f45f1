"""MEKA's options in the relation's name: how many labels there are, and where a split falls."""

import re

_FILTER = re.compile(r"-(?:weka|meka)\.filters\.(?:\w+\.)*?(\w+\.[A-Z]\w*)")
# Those that leave every attribute in its place.
_HARMLESS = re.compile(
    r"instance\.\w+|\w+\.(?:ReplaceMissing\w+|Normalize|Standardize|Center|\w*Discretize"
    r"|NumericToNominal|NumericToBinary|StringToNominal|NominalToString|NumericCleaner"
    r"|NumericTransform|MathExpression|Rename\w+|Obfuscate|SortLabels|SwapValues|Merge\w+Values"
    r"|AddValues|AddNoise|ClassAssigner|AllFilter|MultiFilter)"
)


def label_count(relation: str) -> tuple[int, str | None]:
    """Return the last -C, or 0; and any filter since then that may have moved the attributes."""
    # A filter's own options have no space before them, and the -C of one is not MEKA's.
    found = list(re.finditer(r"(?:^|[\s:])-[Cc]\s+([-+]?\d{1,18})\b", relation))
    counts = [
        m
        for m in found
        if m[0][0] == ":" or not _FILTER.search(relation[: m.start()].rpartition(":")[2])
    ]
    if not counts:
        return 0, None
    later = _FILTER.findall(relation[counts[-1].end() :])
    moving = (name.rpartition(".")[2] for name in later if not _HARMLESS.fullmatch(name))
    return int(counts[-1][1]), next(moving, None)


def training_rows(relation: str, n_rows: int) -> int | None:
    found = re.search(r"(?:^|[\s:])-split-(number|percentage)\s+(\d{1,18}(?:\.\d+)?)", relation)
    if not found:
        return None
    count = int(float(found[2]) * (n_rows / 100 if found[1] == "percentage" else 1) + 1e-9)
    return count if 0 < count < n_rows else None
