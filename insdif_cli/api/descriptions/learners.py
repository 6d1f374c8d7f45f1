"""The built-in learners and their parameters, for `insdif learners`."""

import inspect
import json
import re
import textwrap
from collections.abc import Iterator
from typing import Any

from insdif_cli.learners._core.validation import parameters_of
from insdif_cli.learners.registry import LEARNERS, learner_class

_AUTO = (
    "auto: The default of `train`. It picks text_ridge on words and characters for a text, "
    "blend for a table, and local_ridge for very many labels. It always has a threshold."
)


def describe_learners() -> Iterator[str]:
    yield textwrap.fill(_AUTO, 78, subsequent_indent="  ")
    yield ""
    for name in LEARNERS:
        learner = learner_class(name)
        summary = (inspect.getdoc(learner) or "").partition("\n")[0]
        yield textwrap.fill(f"{name}: {summary}", 78, subsequent_indent="  ")
        defaults = learner().get_params()
        meanings = _meanings(learner)
        for key, values in parameters_of(learner).items():
            default = json.dumps(defaults[key]).strip('"')
            line = f"{f'{key} = {default}':<24} {meanings[key].rstrip('.')} ({values})"
            yield textwrap.fill(line, 78, initial_indent="    ", subsequent_indent=" " * 29)
        yield ""


def _meanings(learner: Any) -> dict[str, str]:
    """Return what the docstring's Args say of each parameter."""
    section = (inspect.getdoc(learner) or "").partition("Args:\n")[2].partition("\n\n")[0]
    entries = re.findall(r"^ {4}(\w+): (.*(?:\n {8}.*)*)", section, re.MULTILINE)
    return {name: " ".join(text.split()) for name, text in entries}
