"""What a verification finds."""

from typing import NamedTuple

FAILED, UNCHECKED, ROUNDING = "not borne out", "not checked", "put down to rounding"


class Finding(NamedTuple):
    kind: str
    place: str
    text: str
