"""Sentence embeddings, each computed once and kept on disk.

Only this module imports sentence-transformers, and only when a text has not been embedded yet.
"""

import hashlib
import json
import logging
import os
import sqlite3
import sys
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import cache, lru_cache, partial
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from filelock import FileLock

from insdif_cli.errors import InputError, InsdifError, counted
from insdif_cli.files import cache_folder, encodable, sha256_of, user_path
from insdif_cli.progress import report_progress

_AT_A_TIME = 256  # texts, which are stored together
_SAFE_RELEASE = 6  # of sentence-transformers. Earlier ones can run code from a model's folder.
_SETTINGS = "config_sentence_transformers.json"
_PROMPT_NAMES = ("classification", "document", "passage", "corpus", "query")  # the best first
_TABLE = (
    "CREATE TABLE IF NOT EXISTS texts (hash BLOB PRIMARY KEY, vector BLOB, is_truncated INTEGER)"
)
_log = logging.getLogger(__name__)


class Source(NamedTuple):
    name: str  # on the hub, or a folder's absolute path
    revision: str  # the hub's commit, or a hash of the folder's files
    prompt: str | None = None  # put before each text. None leaves it to the encoder's default.


class Embedded(NamedTuple):
    vectors: Any
    n_truncated: int  # texts that were longer than the encoder reads


def find(name: str) -> Source:
    """Return the encoder's revision. The hub is asked only for one that is not downloaded yet."""
    _require_extra()
    folder = user_path(name)
    if folder.is_dir():
        return Source(str(folder.resolve()), _hash_of_folder(folder), _prompt_in(folder))
    if folder.is_absolute() or name.startswith("."):
        raise InputError(f"There is no encoder in {folder}: that folder does not exist.")
    return _on_hub(name if "/" in name else f"sentence-transformers/{name}")


def prepare(source: Source, texts: Sequence[str], subject: str, jobs: int) -> None:
    """Embed the texts on every core before any fit needs them, and say how many were too long."""
    if count := embed(source, texts, jobs).n_truncated:
        _log.info(f"{subject}: {truncation_note(count, len(texts))}")


def truncation_note(count: int, total: int) -> str:
    texts = f"{count:,} of {counted(total, 'text')}"
    return f"{texts} too long for the encoder, which read only their beginning."


def embed(source: Source, texts: Sequence[str], jobs: int | None = None) -> Embedded:
    check_unchanged(source)
    texts = list(map(encodable, texts))
    prefix = f"{source.prompt}\0" if source.prompt else ""
    hashes = [hashlib.sha256(f"{prefix}{text}".encode()).digest() for text in texts]
    with _store_of(source) as store:
        query = "SELECT vector, is_truncated FROM texts WHERE hash = ?"
        found = {key: store.execute(query, [key]).fetchone() for key in set(hashes)}
        missing = {key: text for key, text in zip(hashes, texts, strict=True) if not found[key]}
        keys = sorted(missing, key=lambda key: len(missing[key]))  # so that little is padding
        for start in range(0, len(keys), _AT_A_TIME):
            _show(start, len(keys))
            batch = keys[start : start + _AT_A_TIME]
            found |= zip(
                batch, _encoded(source, [missing[key] for key in batch], jobs), strict=True
            )
            store.executemany(
                "INSERT INTO texts VALUES (?, ?, ?)", [(key, *found[key]) for key in batch]
            )
            store.commit()
        _show(len(keys), len(keys))
    vectors = np.array([np.frombuffer(found[key][0], np.float32) for key in hashes])
    return Embedded(vectors, sum(found[key][1] for key in hashes))


def check_unchanged(source: Source) -> None:
    """A hub's revision is loaded by its name, and so cannot have changed."""
    folder = Path(source.name)
    if folder.is_absolute() and not folder.is_dir():
        raise InputError(
            f"The model's encoder was in {folder}, which is missing. Put it back there."
        )
    if folder.is_absolute() and _hash_of_folder(folder) != source.revision:
        raise InputError(
            f"The encoder in {folder} has changed since training. Restore it, or train again."
        )


def _show(done: int, total: int) -> None:
    if total > _AT_A_TIME:
        report_progress("Embedding", done, total, f"{done:,}/{total:,} texts")


@contextmanager
def _store_of(source: Source) -> Iterator[sqlite3.Connection]:
    """One process at a time has it, so that no text is embedded twice."""
    path = cache_folder() / "embeddings" / f"{source.revision}.sqlite"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        # It serves every file of this user's, of which any may be private.
        path.touch(0o600)
        path.chmod(0o600)
        with FileLock(path.with_suffix(".lock")), closing(sqlite3.connect(path)) as store:
            store.execute(_TABLE)
            yield store
    except (OSError, sqlite3.Error) as error:
        way_out = "make that folder writable"
        if sys.platform not in ("win32", "darwin"):
            way_out = "set XDG_CACHE_HOME to a folder that can be written"
        raise InsdifError(
            f"Cannot keep embeddings in {path} ({error}). Delete that file if it is damaged, or "
            f"{way_out}."
        ) from error


def _encoded(source: Source, texts: list[str], jobs: int | None) -> list[tuple[bytes, bool]]:
    model = _loaded(source)
    import torch

    before = torch.get_num_threads()
    torch.set_num_threads(jobs or before)
    try:
        vectors = model.encode(texts, prompt=source.prompt, show_progress_bar=False)
    finally:
        torch.set_num_threads(before)
    most = model.max_seq_length
    is_long = [False] * len(texts)
    if most and callable(model.tokenizer):  # a static embedding has no limit
        prompted = [(source.prompt or "") + text for text in texts]
        tokens = model.tokenizer(prompted, truncation=False, verbose=False)["input_ids"]
        is_long = [len(each) > most for each in tokens]
    return list(zip((row.tobytes() for row in vectors.astype(np.float32)), is_long, strict=True))


@lru_cache(maxsize=1)
def _loaded(source: Source) -> Any:
    """It takes a GPU where there is one, and never runs code that comes with a model."""
    _require_extra()
    from sentence_transformers import SentenceTransformer
    from transformers.utils.logging import disable_progress_bar

    disable_progress_bar()
    revision = None if Path(source.name).is_absolute() else source.revision
    load = partial(SentenceTransformer, source.name, revision=revision, trust_remote_code=False)
    # Without its list of modules, it would silently get a default pooling.
    if revision and _in_cache(source.name, "modules.json", revision) is not None:
        with suppress(Exception):  # part of it is missing, so the hub is asked below
            return load(local_files_only=True)
    try:
        return load()
    except Exception as error:  # the hub, transformers and torch each have types of their own
        raise InputError(
            f"Cannot load the encoder {source.name}, revision {source.revision}: {error}"
        ) from error


@cache
def _on_hub(name: str) -> Source:
    try:
        # A static embedding has no config.json, and a plain transformer no modules.json.
        files = "config.json", "modules.json"
        downloaded = (_in_cache(name, file) for file in files)
        path = next((each for each in downloaded if isinstance(each, str)), None)
        path = path or _download(name, files[0]) or _download(name, files[1])
        if not path:
            raise FileNotFoundError(f"it has neither {' nor '.join(files)}")
        folder = Path(path).parent
        if all(_in_cache(name, file, folder.name) is None for file in (_SETTINGS, "modules.json")):
            _download(name, _SETTINGS, folder.name)
        return Source(name, folder.name, _prompt_in(folder))
    except Exception as error:  # as above
        reason = str(error).strip().partition("\n")[0]
        raise InputError(
            f"The encoder {name!r} is no folder, and the hub does not give it: {reason}"
        ) from error


def _in_cache(name: str, file: str, revision: str | None = None) -> Any:
    """Return its path, or a mark that the model has no such file, or None if that is not known."""
    from huggingface_hub import try_to_load_from_cache

    return try_to_load_from_cache(name, file, _hub_cache(), revision)


def _download(name: str, file: str, revision: str | None = None) -> str | None:
    """Return None if the hub says that the model has no such file."""
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import EntryNotFoundError, LocalEntryNotFoundError

    try:
        return hf_hub_download(name, file, revision=revision, cache_dir=_hub_cache())
    except LocalEntryNotFoundError:  # the hub was not reached
        raise
    except EntryNotFoundError:
        return None


def _hub_cache() -> str | None:
    return os.environ.get("SENTENCE_TRANSFORMERS_HOME")


def _prompt_in(folder: Path) -> str | None:
    """Return the prompt that suits classification best, if it declares some but no default."""
    path = folder / _SETTINGS
    if not path.is_file():
        return None
    try:
        settings = json.loads(path.read_bytes())
        prompts = {name.lower(): text for name, text in (settings.get("prompts") or {}).items()}
    except (ValueError, AttributeError) as error:
        raise InputError(f"The encoder's {path} is damaged ({error}).") from error
    if settings.get("default_prompt_name"):
        return None
    return next((prompts[name] for name in _PROMPT_NAMES if prompts.get(name)), None)


def _hash_of_folder(folder: Path) -> str:
    """Hidden files, such as Git's, are no part of a model."""
    hashed = hashlib.sha256()
    for path in sorted(each for each in folder.rglob("*") if each.is_file()):
        name = path.relative_to(folder).as_posix()
        if "/." not in f"/{name}":
            hashed.update(f"{name} {sha256_of(path)}\n".encode())
    return hashed.hexdigest()[:40]


def _require_extra() -> None:
    is_installed = find_spec("sentence_transformers")
    if not is_installed or int(version("sentence-transformers").partition(".")[0]) < _SAFE_RELEASE:
        raise InputError(
            f"An encoder needs sentence-transformers {_SAFE_RELEASE}.0 or later. In your clone of "
            'insdif, run: pip install ".[encoders]"',
            key="encoder",
        )
