"""What `auto` picks, from the training rows' kind and size. It knows no data set or language."""

from typing import Any, TypeVar

from scipy import sparse

from insdif_cli.datasets.columns import Inputs
from insdif_cli.model.settings import MethodSettings

Settings = TypeVar("Settings", bound=MethodSettings)
LEARNERS = ("text_ridge", "blend", "local_ridge")
# Past both, a score for every row and label takes gigabytes. They are fixed, and not the machine's
# memory, so that the same data gives the same model everywhere.
_MOST_CELLS = 25_000_000
_MOST_LABELS = 250
_MOST_CHARACTERS = 5_000_000  # of all texts, past which their n-grams make a search too slow
_LONGEST_WORD = 20  # on average, in a script that puts spaces between words


def resolved(method: Settings, inputs: Inputs, shape: tuple[int, int]) -> Settings:
    """Return the method that `auto` stands for, with whatever the user has set. Another stays.

    `shape` is that of the training labels.
    """
    if not method.is_auto:
        return method
    is_large = shape[0] * shape[1] > _MOST_CELLS and shape[1] > _MOST_LABELS
    picked: dict[str, Any]
    if inputs.texts is not None:
        terms = "words" if is_large and _words_must_do(inputs.texts) else "words+characters"
        picked = {
            "use": "text_ridge",
            "text": method.text or terms,
            "scale": method.scale or "none",
        }
    else:
        # A cosine needs sparse rows as they are weighted, and dense ones centred.
        for_cosines = "none" if sparse.issparse(inputs.values) else "standard"
        picked = {"use": "blend", "scale": method.scale or (for_cosines if is_large else "minmax")}
    if is_large:
        picked |= {"use": "local_ridge", "params": {}}  # which draws nothing, so it takes no seed
    return method.model_copy(update=picked)


def _words_must_do(texts: Any) -> bool:
    n_characters = sum(map(len, texts))
    has_spaces = n_characters < _LONGEST_WORD * sum(text.count(" ") for text in texts)
    return n_characters > _MOST_CHARACTERS and has_spaces


def described(method: MethodSettings, min_labels: int) -> str:
    """Return a resolved method in the keys of a config, so that the user can name it."""
    settings = {
        "text": method.text,
        "encoder": method.encoder,
        "scale": None if method.scale == "none" else method.scale,
        "calibrate": "true" if method.calibrate else None,
        "threshold": f"{{precision: {method.precision}}}" if method.precision else method.threshold,
        "min_labels": min_labels or None,
        "max_labels": method.max_labels,
    }
    given = (f"{key}: {value}" for key, value in settings.items() if value is not None)
    return f"{method.use} ({', '.join(given)})"
