"""Whether a name, a value or a file gives away a credential, or a path of the author's machine."""

import os
import re
from collections.abc import Iterator
from pathlib import Path, PurePath
from typing import Any

_SECRET_NAME = re.compile(
    r"(^|_)(password|passwd|passphrase|pwd|pass|secret|credentials?|apikey|authorization|auth"
    r"|(api|access|secret|private|licen[cs]e|auth|account|subscription|app)_key)$"
    r"|(^|_)(?<!pad_)(?<!bos_)(?<!eos_)(?<!unk_)(?<!cls_)(?<!sep_)(?<!mask_)token$"
)
_LIKE_A_KEY = re.compile(r"(?=.*\d)(?=.*[A-Za-z])[\w+/=.-]{16,}")
_SECRET_VALUE = re.compile(
    r"://[^/\s:@{}]*:[^/\s@{}]+@"  # an address with a password
    r"|[?&;](?i:password|pwd|token|api_?key|secret|sig)=[^\s&;'\"{}]{4,}"
    r"|-----BEGIN [A-Z ]*PRIVATE KEY-----|\bBearer [\w.-]{12,}"
    r"|\b(sk-[\w-]{16,}|(hf|gh[pousr]|github_pat)_[A-Za-z0-9_]{20,}|AKIA[A-Z0-9]{16}"
    r"|AIza[\w-]{35}|xox[abprs]-[\w-]{10,}|glpat-[\w-]{20,})"
)
# A name and its quoted text, as in an assignment, an argument, a mapping or a default of getenv.
_QUOTED_SETTING = re.compile(
    r"""(?:(?:getenv|get|setdefault)\(\s*["'](?P<variable>\w+)["']\s*,"""
    r"""|\b(?P<name>[\w-]+)["']?\]?\s*(?::\s*[\w |]+?\s*=|=(?!=)|:))"""
    r"""[\s(]*[rbu]?(?:"{3}|'{3}|["'])(?P<value>[^"'\n]+)"""
)
_BARE_SETTING = re.compile(r"^\s*(?:export )?(?P<name>[\w.-]+)\s*[=:]\s*(?P<value>\S+)", re.M)
_SECRET_FILE = re.compile(
    r"(.*\.)?env(\..*)?|[._]netrc|\.pgpass|id_[a-z0-9]+|.*\.(pem|key|p12|pfx)"
    r"|(credentials?|secrets?|passwords?|token|api_?key)(\.(json|ya?ml|toml|ini|cfg|txt))?"
)
_LONGEST_SETTINGS = 1 << 16  # bytes

_WINDOWS_PATH = re.compile(
    # The lookahead spares a text with tabs and line breaks, such as "y:\tb\n".
    r"(?<![\w\\%{])(?![^C-F]:\\[nt][^\\]*\\[nt])[A-Za-z]:(?:\\+|/)[\w .$-]{2,}[\\/]"  # C:\Users\...
    r"|(?<![\w\\%{])[A-Z]:(?:\\+|/)[\w -]+\.[A-Za-z]{2,}"  # D:\data.csv
    r"|(?:^|[\"'\s=])\\{2,4}[\w.-]{2,}\\{1,2}[\w$ -]{2,}\\"  # \\server\share\...
)
_POSIX_PATH = re.compile(r"(?:(?<![\w./}\])*~-])|(?<=://)|(?<=:///))/([\w.@-]+)/([\w.@-]+)")
_PERSONAL = {"home", "Users", "root", "mnt", "media", "Volumes", "scratch"}
_EVERYONES = {"usr", "bin", "dev", "proc", "sys", "etc", "lib"}


def is_credential(name: str, value: Any) -> bool:
    """Whether a parameter or a variable of this name holds one."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|[-.]", "_", name).lower()
    if not isinstance(value, str):
        return type(value) is int and words.endswith(("password", "passwd", "secret"))
    is_key = words.endswith("key") and _LIKE_A_KEY.fullmatch(value)
    return bool(value and (_SECRET_NAME.search(words) or is_key or _SECRET_VALUE.search(value)))


def has_machine_path(text: str, folder: Path) -> bool:
    """`folder` is the author's project. Paths that every machine has, such as /dev/null, pass."""
    with_slashes = re.sub(r"\\+", "/", text).casefold()
    for own in (folder.absolute(), Path.home()):
        written = re.escape(own.as_posix().casefold())
        if own.parent.name and re.search(rf"{written}(?![\w-])", with_slashes):
            return True
    for top, second in _POSIX_PATH.findall(text):
        if top in _PERSONAL or (top not in _EVERYONES and os.path.lexists(f"/{top}/{second}")):
            return True
    return bool(_WINDOWS_PATH.search(text))


def private_lines(code: str, folder: Path) -> Iterator[tuple[int, str]]:
    """Yield the number of each line that must not leave, and what it holds."""
    starts = [each.start() for each in _SECRET_VALUE.finditer(code)]
    for found in _QUOTED_SETTING.finditer(code):
        if is_credential(found["variable"] or found["name"], found["value"]):
            starts.append(found.start())
    for start in sorted(starts):
        yield code.count("\n", 0, start) + 1, "a credential"
    for number, line in enumerate(code.splitlines(), 1):
        if has_machine_path(line, folder):
            yield number, "a path of this machine"


def is_file_of_credentials(path: Path) -> bool:
    """For a file that is not code, which a reviewer would otherwise be told to ask for."""
    if _SECRET_FILE.fullmatch(path.name.lower()) or {".ssh", ".aws"} & set(path.parts):
        return True
    if not path.is_file() or path.stat().st_size > _LONGEST_SETTINGS:
        return False
    text = path.read_bytes().decode(errors="replace")
    settings = (*_QUOTED_SETTING.finditer(text), *_BARE_SETTING.finditer(text))
    is_named = any(is_credential(each["name"] or "", each["value"]) for each in settings)
    return is_named or bool(_SECRET_VALUE.search(text))


def is_hidden(path: PurePath) -> bool:
    return any(part.startswith(".") for part in path.parts)


def is_cache(path: PurePath) -> bool:
    """Whether a file outside the project is one that a library keeps for itself."""
    folders = {part.lower() for part in path.parent.parts}
    is_in_a_cache = any("cache" in name for name in folders) or folders & {"appdata", "matplotlib"}
    return bool(is_in_a_cache) or is_hidden(path)
