"""The references to the Python interface and the reading options, from the code itself."""

import inspect
import re
from collections.abc import Iterator
from typing import Any

from tabulate import tabulate

import insdif_cli
from insdif_cli import selectors
from insdif_cli.api.report import Report
from insdif_cli.api.verification import Verification
from insdif_cli.audits.report import AuditReport
from insdif_cli.datasets.dataset import Dataset
from insdif_cli.datasets.options import OPTIONS
from insdif_cli.experiment.storage.run import Run
from insdif_cli.learners import InstanceDifferentiation, TwoLevelMIML
from insdif_cli.learners.registry import LEARNERS, learner_class
from insdif_cli.model.difference import Difference
from insdif_cli.model.evaluation import Evaluation
from insdif_cli.model.model import Model
from insdif_cli.report.printable import Printable

_RESULTS = Run, Report, AuditReport, Verification, Evaluation, Difference, Dataset
_OPTION_NAMES = [option.name for option in OPTIONS]


def blocks() -> dict[str, str]:
    functions = "run", "read_run", "compare", "audit", "verify", "train", "evaluate", "load_model"
    sections = {  # in the page's order
        "model": "\n\n".join([_entry(Model), "Methods:", "\n".join(_methods(Model))]),
        "functions": "\n\n".join(_entry(getattr(insdif_cli, name)) for name in functions),
        "results": "\n\n".join(_result(each) for each in _RESULTS),
        "selectors-reference": "\n\n".join(
            _entry(getattr(selectors, name)) for name in selectors.__all__
        ),
        "stages": "\n\n".join(map(_entry, (InstanceDifferentiation, TwoLevelMIML))),
        "learners": "\n\n".join(_entry(learner_class(name), f" ({name})") for name in LEARNERS),
    }
    seen = set[str]()
    return {"options": _options()} | {name: _once_each(sections[name], seen) for name in sections}


def _once_each(text: str, seen: set[str]) -> str:
    """Drop a parameter that the page has described in the same words, and an emptied heading."""
    kept = []
    for line in text.splitlines():
        if line not in seen or not line.startswith("- `") or line.startswith("- `save"):
            kept.append(line)
        seen.add(line)
    text = re.sub(r"Attributes:\n\n(?!- )", "", "\n".join(kept) + "\n\n")
    return re.sub(r"\n{3,}", "\n\n", text)


def _options() -> str:
    rows = [["`test_path`", "All", "A second file, whose rows are the test set"]]
    for option in OPTIONS:
        meaning, formats, _ = option.metadata.values()
        named = ", ".join(formats).replace("CSV, Excel, Parquet, JSON Lines, NumPy", "tables")
        rows.append([f"`{option.name}`", named or "All", meaning])
    return tabulate(rows, ["Option", "For", "Meaning"], "github")


def _entry(thing: Any, aside: str = "") -> str:
    parts = [f"### {thing.__name__}{aside}", f"`{_call(thing)}`", _summary(thing)]
    for section in ("Args", "Attributes", "Raises"):
        if items := "\n".join(_items(thing, section)):
            parts.append(items if section == "Args" else f"{section}:\n\n{items}")
    return "\n\n".join(parts)


def _result(kind: type) -> str:
    items = [*_items(kind, "Attributes"), *_methods(kind)]
    return "\n\n".join([f"### {kind.__name__}", _summary(kind), "\n".join(items)])


def _methods(kind: type) -> Iterator[str]:
    for name in [*vars(kind), *(["save"] if issubclass(kind, Printable) else [])]:
        method = getattr(kind, name)
        if inspect.isfunction(method) and not name.startswith(("_", "set_")):
            yield f"- `{_call(method)}`: {_summary(method)}"


def _call(thing: Any) -> str:
    parameters = inspect.signature(thing).parameters.values()
    bare = [each.replace(annotation=each.empty) for each in parameters if each.name != "self"]
    if set(_OPTION_NAMES) <= {each.name for each in bare}:
        bare = [each for each in bare if each.name not in _OPTION_NAMES]
        bare.append(inspect.Parameter("options", inspect.Parameter.VAR_KEYWORD))
    return f"{thing.__name__}{inspect.Signature(bare)}"


def _summary(thing: Any) -> str:
    return " ".join((inspect.getdoc(thing) or "").partition("\n\n")[0].split())


def _items(thing: Any, section: str) -> Iterator[str]:
    text = (inspect.getdoc(thing) or "").partition(f"{section}:\n")[2].partition("\n\n")[0]
    for name, meaning in re.findall(r"^ {4}([\w, ]+): (.*(?:\n {8}.*)*)", text, re.MULTILINE):
        if not inspect.isfunction(thing) or name not in _OPTION_NAMES:  # data.md has those
            yield f"- `{name}`: {' '.join(meaning.split())}"
