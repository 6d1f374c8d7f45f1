"""Progress, as log records that the command line turns into a bar. Python callers see none."""

import logging
from typing import NamedTuple

LEVEL = logging.DEBUG


class Progress(NamedTuple):
    name: str
    done: int
    total: int  # 0 where it is not known
    amount: str


def report_progress(name: str, done: int = 0, total: int = 0, amount: str = "...") -> None:
    progress = Progress(name, done, total, amount)
    logging.getLogger(__name__).log(LEVEL, "%s: %s", name, amount, extra={"progress": progress})
