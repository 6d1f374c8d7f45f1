"""A method's parameters and their values, as a paper writes them."""

import math
import re
from collections.abc import Iterable, Mapping
from typing import Any

from insdif_cli.document.latex import prose
from insdif_cli.model.settings import is_nested, plain

_LEAST_DECIMAL = 0.1  # of the powers of two that read well as decimals
_GREEK = r"(alpha|beta|gamma|delta|epsilon|eta|theta|kappa|lambda|mu|nu|rho|sigma|tau|omega)_?(\d*)"
# These two are for built-in learners, since a user's class may mean another thing by a name.
_WORDS = {
    "n_neighbors": "$k$",
    "n_components": "the rank",
    "ratio": "the ratio of clusters",
    "rounds": "the number of rounds",
    "degree": "the degree",
    "ridge": "the ridge penalty",
    "max_iter": "the limit of iterations",
    "max_samples": "the share of rows drawn",
    "coef0": "the kernel's constant",
    "tol": "the tolerance",
}
_FLAGS = {
    ("normalize", True): "a normalised kernel",
    ("top_label", False): "no label forced on an example",
    ("bootstrap", False): "rows drawn without replacement",
    ("voting", "hard"): "scores from the votes alone",
    ("class_weight", "balanced"): "balanced classes",
    ("solver", "frank-wolfe"): "the Frank--Wolfe solver",
}


def joined(items: Iterable[str], word: str = "and") -> str:
    *most, last = list(items) or [""]
    return f"{', '.join(most)} {word} {last}" if most else last


def settings_in_words(params: Mapping[str, Any], is_built_in: bool = False) -> str:
    return joined(_setting(name, plain(value), is_built_in) for name, value in params.items())


def _setting(name: str, value: Any, is_built_in: bool) -> str:
    if is_built_in and isinstance(value, bool | str) and (name, value) in _FLAGS:
        return _FLAGS[name, value]
    left = symbol(name, is_built_in)
    if isinstance(value, bool):
        return f"{left} {in_words(value)}"
    return (
        f"{left} at {in_words(value)}" if left.startswith("the ") else f"{left}~=~{in_words(value)}"
    )


def symbol(name: str, is_built_in: bool = False) -> str:
    name = name.removeprefix("estimator__")
    if greek := re.fullmatch(_GREEK, name):
        return rf"$\{greek[1]}_{{{greek[2]}}}$" if greek[2] else rf"$\{greek[1]}$"
    if re.fullmatch(r"[A-Za-z]", name):
        return f"${name}$"
    if is_built_in and name in _WORDS:
        return _WORDS[name]
    counting = re.sub(r"^(n|num)_", "the number of ", name)
    return prose(" ".join(counting.replace("_", " ").split()))


def class_name(use: str) -> str:
    owner = "scikit-learn's " if use.startswith("sklearn.") else ""
    return owner + prose(use.rpartition(":")[2])


def as_set(values: Iterable[Any]) -> str:
    """A grid of powers of two is written as such throughout."""
    listed = [plain(each) for each in values]
    is_binary = all(map(_is_power_of_two, listed)) and min(listed) < _LEAST_DECIMAL
    return rf"\{{{', '.join(map(_as_power if is_binary else in_words, listed))}\}}"


def _is_power_of_two(value: Any) -> bool:
    return type(value) in (int, float) and value > 0 and math.log2(value).is_integer()


def _as_power(value: Any) -> str:
    return f"$2^{{{math.log2(value):.0f}}}$"


def in_words(value: Any) -> str:
    if is_nested(value):
        inner = settings_in_words(value.get("params") or {})
        return class_name(str(value["use"])) + (f" ({inner})" if inner else "")
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, list):
        return f"({', '.join(map(in_words, value))})"
    if isinstance(value, dict):
        return f"({settings_in_words({str(name): each for name, each in value.items()})})"
    if _is_power_of_two(value) and value < _LEAST_DECIMAL:
        return _as_power(value)
    text = f"{value:.10g}" if isinstance(value, float) else "none" if value is None else str(value)
    if isinstance(value, float) and (power := re.fullmatch(r"(.+)e\+?(-?)0*(\d+)", text)):
        factor = "" if power[1] == "1" else rf"{power[1]} \times "
        return f"${factor}10^{{{power[2]}{power[3]}}}$"
    return prose(text)
