"""What methods are called in tables and charts."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

from insdif_cli.analysis.analysis import Analysis
from insdif_cli.document.latex import escape
from insdif_cli.experiment.methods.method import Method
from insdif_cli.learners.registry import learner_class

_MLP = "sklearn.neural_network:MLPClassifier"


def titled(analysis: Analysis) -> Analysis:
    """Return it with each method under its title. Data for other programs keeps the names."""
    methods = analysis.comparison.methods
    titles = {name: _title(name, method, analysis.is_for_print) for name, method in methods.items()}
    counts = Counter(titles.values())
    titles = {name: f"{t} [{name}]" if counts[t] > 1 else t for name, t in titles.items()}
    if all(name == title for name, title in titles.items()):
        return analysis
    comparison = analysis.comparison.renamed(titles)
    return replace(analysis, comparison=comparison, roles=analysis.roles.renamed(titles))


def entry_title(method: Method, is_for_print: bool) -> str:
    """Return the title of a config's entry, without a sweep's values."""
    if method.title or not is_for_print:
        return method.title or method.entry
    key, space, record = method.entry.partition(" ")  # as in `br (journal)`
    if (key, method.use) == ("mlp", _MLP):
        return f"MLP{space}{record}"
    if key != method.use or not method.is_built_in:
        return method.entry
    title = "" if method.is_auto else learner_class(method.use)._title
    return f"{title or key.capitalize()}{space}{record}"


def _title(name: str, method: Method, is_for_print: bool) -> str:
    return entry_title(method, is_for_print) + name.removeprefix(method.entry)


def latex_titles(methods: Mapping[str, Method]) -> dict[str, str]:
    """`methods` is by title. What follows that, such as a sweep's values, stays text."""
    return {
        name: f"{{{method.latex_title}}}" + escape(name.removeprefix(method.title or method.entry))
        for name, method in methods.items()
        if method.latex_title
    }
