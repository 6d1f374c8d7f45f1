"""The package's errors, and help in wording them."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path


class InsdifError(Exception):
    """Work failed. The command exits with 1."""


class InputError(InsdifError, ValueError):
    """A file, key or value is wrong, and the message says which. The command exits with 2.

    Args:
        args: the message.
        key: the parameter at fault, where there is one.
    """

    def __init__(self, *args: object, key: str | None = None) -> None:
        super().__init__(*args)
        self.key = key


def suggest(name: str, valid: Iterable[str], most: int = 20) -> str:
    """Return sentences that give the valid name nearest to `name`, and the choices."""
    from difflib import get_close_matches

    choices = {choice.lower(): choice for choice in valid}
    if not choices:
        return "There is none to choose from."
    nearest = get_close_matches(name.lower(), choices, n=1)
    guess = f"Did you mean {choices[nearest[0]]!r}? " if nearest else ""
    return f"{guess}Choose from: {listing(choices.values(), most)}."


def check_distinct(indices: list[int], noun: str) -> None:
    """Refuse a sparse row that gives one index twice. The reader adds the file and line."""
    if len(set(indices)) < len(indices):
        raise ValueError(f"{noun} {Counter(indices).most_common(1)[0][0]} is repeated.")


def listing(items: Iterable[object], most: int = 8) -> str:
    """Return the first few items, separated by commas."""
    texts = [str(item) for item in items]
    rest = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + rest


def excerpt(text: str, most: int = 40) -> str:
    """Quote what a file holds without flooding the terminal."""
    return repr(text if len(text) <= most else text[:most] + "...")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def describe_exception(error: BaseException) -> str:
    """Return a traceback through the user's code, or just the message of one of our own errors."""
    import traceback

    report = traceback.TracebackException.from_exception(error)
    ours = str(Path(__file__).parent)
    hidden = ours, "<frozen importlib", str(Path(traceback.__file__).with_name("importlib"))
    frames = [f for f in report.stack if not f.filename.startswith(hidden)]
    frames = [f for f in frames if ".insdif-partial" not in f.filename]  # stands in for a user's
    if isinstance(error, InsdifError) and not frames:
        return str(error)
    if frames or isinstance(error, SyntaxError):
        report.stack = traceback.StackSummary.from_list(frames)
    return "".join(report.format()).rstrip()
