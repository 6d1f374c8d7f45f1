"""Writing an export's files, without losing any that the user made or edited.

The folder keeps a ledger of each written file's hash. Only a file that still matches it is
replaced or deleted.
"""

import hashlib
import json
import re
from pathlib import Path

from insdif_cli.errors import InputError, InsdifError, listing
from insdif_cli.files import atomic_writer, check_closed, write_text
from insdif_cli.partial_files import remove_abandoned

LEDGER = ".insdif-export.json"
VERSION = 1
# What an export may write, and so delete. No part of such a path leads out of its folder.
_NAME = re.compile(r"(?:tables/|figures/)?\w[\w.-]*|reproduce(?:/(?!\.\.?(?:/|$))[^/\\:]+)+")


def check_folder(folder: Path) -> None:
    is_export = (folder / LEDGER).is_file()
    if not is_export and (folder.is_file() or any(folder.glob("[!.]*"))):
        raise InputError(f"{folder} holds something else than an export. Choose a new folder.")
    for name in _read_ledger(folder)[0] if is_export else ():
        check_closed(folder / name)


def write_files(folder: Path, files: dict[str, bytes]) -> list[str]:
    """Write the files, and return a note on each kind of file that was kept as it is."""
    written, intended = _read_ledger(folder)
    # An export that stopped part-way has written some of the files that it intended to.
    earlier = written | {name: each for name, each in intended.items() if _has(folder / name, each)}

    def is_ours(name: str, content: bytes | None = None) -> bool:
        path = folder / name
        is_the_same = content is not None and _has(path, _hash(content))
        return not path.exists() or _has(path, earlier.get(name)) or is_the_same

    to_write = {}
    kept = []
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
    staying = {name: earlier[name] for name in [*kept, *edited, *needed] if name in earlier}
    new = {name: _hash(content) for name, content in to_write.items()}

    # A file that would stay as it is, is not touched.
    changed = {name: each for name, each in to_write.items() if not _has(folder / name, new[name])}
    _make_folders(folder, parts=[""])
    if changed:
        _write_ledger(folder, earlier, intended=new)
    _make_folders(folder, parts=sorted({name.rpartition("/")[0] for name in to_write}))
    for name, content in changed.items():
        with atomic_writer(folder / name) as stream:
            stream.write(content)
    for name in set(outdated) - {*edited, *needed}:
        (folder / name).unlink()
    _write_ledger(folder, staying | new, intended={})

    notes = []
    if kept:
        pairs = (f"{name} (the new one is {_new_version_of(name)})" for name in kept)
        notes.append(f"Kept these files, since you edited them: {listing(pairs, 50)}.")
    if left := list(dict.fromkeys([*edited, *needed])):
        notes.append(
            "Kept these files of an earlier export, which you edited or still include, although "
            f"they are not up to date: {listing(left, 50)}."
        )
    return notes


def _make_folders(folder: Path, parts: list[str]) -> None:
    try:
        for part in parts:
            (folder / part).mkdir(parents=True, exist_ok=True)
            remove_abandoned(folder / part)
    except OSError as error:
        raise InsdifError(f"Cannot write to {folder}: {error.strerror}.") from error


def _write_ledger(folder: Path, written: dict[str, str], intended: dict[str, str]) -> None:
    ledger = {"version": VERSION, "files": written} | ({"intended": intended} if intended else {})
    text = json.dumps(ledger, indent=1) + "\n"
    if not _has(folder / LEDGER, _hash(text.encode())):
        write_text(folder / LEDGER, text)


def _read_ledger(folder: Path) -> list[dict[str, str]]:
    """Return the hash of each file that was written, and of each that was about to be."""
    path = folder / LEDGER
    if not path.exists():
        return [{}, {}]
    try:
        ledger = json.loads(path.read_bytes())
        version = ledger["version"]
        lists = dict(ledger["files"]), dict(ledger.get("intended", {}))
    except (ValueError, LookupError, TypeError) as error:
        raise InputError(f"{path} is damaged ({error}). Export to a new folder.") from error
    if version != VERSION:
        raise InputError(f"{path} is from a newer release. Upgrade insdif.")
    return [{name: each[name] for name in each if _NAME.fullmatch(name)} for each in lists]


def _has(path: Path, expected_hash: str | None) -> bool:
    return path.is_file() and _hash(path.read_bytes()) == expected_hash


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
