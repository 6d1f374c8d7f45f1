"""Writing an export's files, without losing any that the user made or edited.

The folder keeps a record of each written file's hash. Only a file that still matches it is
replaced or deleted.
"""

import hashlib
import json
import re
from pathlib import Path

from insdif_cli.errors import InputError, InsdifError, listing
from insdif_cli.files import atomic_writer, write_text
from insdif_cli.partial_files import remove_abandoned

MARK = "% Written by insdif compare --export"
RECORD, VERSION = ".insdif-export.json", 1
_PARTS = ("", "tables", "figures")
_NAME = re.compile(r"(?:tables/|figures/)?\w[\w.-]*")


def check_folder(folder: Path) -> None:
    main = folder / "main.tex"
    is_marked = main.is_file() and main.read_bytes().startswith(MARK.encode())
    is_export = is_marked or (folder / RECORD).is_file()
    if not is_export and (folder.is_file() or any(folder.glob("[!.]*"))):
        raise InputError(f"{folder} holds something else than an export. Choose a new folder.")


def write_files(folder: Path, files: dict[str, bytes]) -> list[str]:
    """Write the files, and return a note on each kind of file that was kept as it is."""
    earlier = _read_record(folder)
    _make_folders(folder)

    def is_ours(name: str, content: bytes | None = None) -> bool:
        path = folder / name
        known = earlier.get(name), None if content is None else _hash(content)
        return not path.exists() or (path.is_file() and _hash(path.read_bytes()) in known)

    to_write, kept = {}, []
    for name, content in files.items():
        target = name
        while not is_ours(target, content):
            kept.append(target)
            target = _new_version_of(target)
        to_write[target] = content
    outdated = [name for name in earlier if name not in [*to_write, *kept]]
    outdated = [name for name in outdated if (folder / name).exists()]
    edited = [name for name in outdated if not is_ours(name)]
    needed = _included_by(folder, [*kept, *edited], outdated)

    record = {name: earlier[name] for name in [*kept, *edited, *needed] if name in earlier}
    record |= {name: _hash(content) for name, content in to_write.items()}
    for name, content in to_write.items():
        with atomic_writer(folder / name) as stream:
            stream.write(content)
    for name in set(outdated) - {*edited, *needed}:
        (folder / name).unlink()
    write_text(folder / RECORD, json.dumps({"version": VERSION, "files": record}, indent=1) + "\n")

    notes = []
    if kept:
        why = "you edited them" if earlier else f"{folder} has no record of what was written"
        pairs = (f"{name} (the new one is {_new_version_of(name)})" for name in kept)
        notes.append(f"Kept these files, since {why}: {listing(pairs, 50)}.")
    if left := list(dict.fromkeys([*edited, *needed])):
        notes.append(
            "Kept these files of an earlier export, which you edited or still include, although "
            f"they are not up to date: {listing(left, 50)}."
        )
    return notes


def _make_folders(folder: Path) -> None:
    try:
        for part in _PARTS:
            (folder / part).mkdir(parents=True, exist_ok=True)
            remove_abandoned(folder / part)
    except OSError as error:
        raise InsdifError(f"Cannot write to {folder}: {error.strerror}.") from error


def _read_record(folder: Path) -> dict[str, str]:
    """Return each written file's hash. Releases before 0.4.0 kept no record."""
    path = folder / RECORD
    if not path.exists():
        return {}
    try:
        record = json.loads(path.read_bytes())
        version = record["version"]
        hashes = dict(record["files"])
    except (ValueError, LookupError, TypeError) as error:
        raise InputError(f"{path} is damaged ({error}). Remove it, and export again.") from error
    if version != VERSION:
        raise InputError(f"{path} is from a newer release. Upgrade insdif.")
    return {name: value for name, value in hashes.items() if _NAME.fullmatch(name)}


def _included_by(folder: Path, kept: list[str], outdated: list[str]) -> list[str]:
    """Return the outdated files that a kept one needs in order to compile."""
    sources = [folder / name for name in kept if name.endswith(".tex")]
    text = b" ".join(path.read_bytes() for path in sources if path.is_file())
    stems = set(re.findall(rb"(?:tables|figures)/[\w-]+", text))
    return [name for name in outdated if name.rpartition(".")[0].encode() in stems]


def _new_version_of(name: str) -> str:
    stem, _, suffix = name.rpartition(".")
    return f"{stem}.new.{suffix}"


def _hash(content: bytes) -> str:
    """A checkout on Windows changes line ends, which is no edit."""
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()
