"""Where a record lies, as any release had it.

results/replaced/RELEASE/NAME is a record as it was up to that release. It has only the rows that
were then replaced, and shares the others with the next edition.
"""

import re
from pathlib import Path

from insdif_cli.files import bundled

RECORD = bundled("results/reference")
REPLACED = bundled("results/replaced")
RELEASE = r"\d+(?:\.\d+){1,2}"


def folder_of_record(name: str, release: str | None = None) -> Path:
    """Without a release, it is today's."""
    since = [each for each in _earlier(name) if release and _until(each) >= in_order(release)]
    return since[0] if since else RECORD / name


def next_edition(folder: Path) -> Path | None:
    """Return None for a folder that is not an earlier edition."""
    if folder.resolve().parent.parent != REPLACED.resolve():
        return None
    later = [each for each in _earlier(folder.name) if _until(each) > _until(folder)]
    return later[0] if later else RECORD / folder.name


def in_order(release: str) -> tuple[int, ...]:
    """Return what a release sorts by."""
    return tuple(map(int, re.findall(r"\d+", f"{release}.0")[:3]))


def _earlier(name: str) -> list[Path]:
    folders = (each / name for each in REPLACED.iterdir())
    return sorted(filter(Path.is_dir, folders), key=_until)


def _until(folder: Path) -> tuple[int, ...]:
    return in_order(folder.parent.name)
