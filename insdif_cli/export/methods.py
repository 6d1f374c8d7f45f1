"""A sentence on each method, with what a reviewer asks: its source, its base and its settings."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from insdif_cli.analysis.comparison import Comparison
from insdif_cli.document.latex import prose
from insdif_cli.errors import counted
from insdif_cli.experiment.methods.method import Method
from insdif_cli.export.citations import citation_of, cite
from insdif_cli.export.parameters import (
    as_set,
    class_name,
    in_words,
    joined,
    settings_in_words,
    symbol,
)
from insdif_cli.learners.registry import learner_class
from insdif_cli.metrics.definition import metric_named
from insdif_cli.metrics.own import is_own, short_name
from insdif_cli.model.settings import Tune, combinations, plain
from insdif_cli.report.titles import latex_titles

SCALES = {
    "minmax": "min--max scaled",
    "standard": "standardised",
    "l2": "scaled to rows of unit length",
}
_AUTO = "is insdif's unpublished default: ridge regression on text, and else a blend"
_KERNELS = {
    "poly": "a polynomial",
    "rbf": "a Gaussian",
    "linear": "a linear",
    "exponential": "an exponential",
}
_BINNED = ", with each feature cut into three bins of equal width"
_SELECTORS = {
    "scls": f"by their relevance less their redundancy{_BINNED}",
    "d2f": f"by interaction information{_BINNED}",
    "lrfs": f"by conditional mutual information{_BINNED}",
    "rfs": r"by $\ell_{2,1}$-regularised robust regression",
    "random": "at random",
}
_D2F = (
    "It follows PyIT-MLFS. Its authors' program adds the earlier features' redundancy again at "
    "every step, and so gives another order."
)
_THRESHOLDS = {
    "micro_f1": "one threshold is chosen for micro F1",
    "macro_f1": "each label's threshold is chosen for its F1",
    "cardinality": "one threshold is chosen to match the label cardinality",
}


def sentence(title: str, method: Method, usual_scale: str, usual_tuning: str) -> str:
    """`title` is LaTeX. The usual scaling and tuning are stated once, for all methods."""
    if method.is_imported:
        title += citation_of(method.citation)
        if kind := _description_of(method):
            return (
                f"{title} {kind}; its outputs were computed by another program, on the same splits."
            )
        return f"The outputs of {title} were computed by another program, on the same splits."
    kind, stated = _built_in(method) if method.is_built_in else _external(method)
    kind = _description_of(method) or kind
    subject = title + (citation_of(method.citation) or cite(f"learner:{method.use}"))
    clauses = []
    if method.tune:
        grid = (
            f"{symbol(name, method.is_built_in)} over {as_set(values)}"
            for name, values in method.grid.items()
        )
        how = "" if tuning_of(method.tune) == usual_tuning else f", {tuning_of(method.tune)}"
        clauses.append(f"we tune {joined(grid)}{how}")
    fixed = settings_in_words(stated, method.is_built_in)
    if method.tune and fixed:
        clauses[0] += f", with {fixed}"
    elif not method.tune:
        clauses.append("it is untuned" + (f", with {fixed}" if fixed else ""))
    if method.use.startswith("sklearn."):
        others = "other " if stated or method.tune else ""
        clauses.append(f"its {others}settings are that library's defaults")
    if method.scale and method.scale != usual_scale:
        clauses.append(f"its features are {SCALES.get(method.scale, 'not scaled')}")
    if method.text == "words+characters":
        clauses.append("its terms are words and character $n$-grams")
    if method.encoder:
        clauses.append(f"it has the embeddings of {prose(Path(method.encoder).name)}")
    if method.calibrate and not method.is_auto:
        clauses.append("its scores are calibrated by isotonic regression")
    if method.precision:
        target = f"a precision of {method.precision:g}"
        clauses.append(f"each label's threshold is chosen for {target} on out-of-fold scores")
    elif method.chooses_threshold:
        clauses.append(f"{_THRESHOLDS[str(method.threshold)]} on out-of-fold scores")
    elif method.threshold is not None:
        clauses.append(f"its threshold is {in_words(method.threshold)}")
    if method.min_labels and not method.precision:
        clauses.append(f"an example gets at least {counted(method.min_labels, 'label')}")
    if method.max_labels:
        clauses.append(f"an example gets at most {counted(method.max_labels, 'label')}")
    text = "; ".join(clauses)
    if kind:
        text = f"{subject} {kind}; {text}."
    else:
        text = (
            f"For {subject}, {text}." if method.tune else f"{subject} {text.removeprefix('it ')}."
        )
    return " ".join([text, *_departures_of(method)])


def _description_of(method: Method) -> str:
    return prose((method.description or "").rstrip("."))


def _departures_of(method: Method) -> list[str]:
    """Return those that hold whatever is tuned."""
    if method.is_auto or not method.is_built_in:
        return []
    learner = learner_class(method.use)
    of_each = []
    for setting in combinations(method.grid):
        params = {k: v for k, v in (method.params | setting).items() if "__" not in k}
        of_each.append(learner(**params)._departures)
    return [text for text in of_each[0] if all(text in each for each in of_each)]


def sentences(
    methods: dict[str, Method], titles: dict[str, str], usual_scale: str, usual_tuning: str
) -> Iterator[str]:
    """Selectors that share a classifier have one sentence on it."""
    sharing: dict[str, list[str]] = {}
    for name, method in methods.items():
        if method.select:
            yield _of_selector(titles[name], method)
            if not method.select.is_built_in:  # The user's words were of their selector.
                method = method.model_copy(update={"description": None, "citation": None})
            text = sentence(_classifier_title(method), method, usual_scale, usual_tuning)
            sharing.setdefault(text, []).append(titles[name])
        else:
            yield sentence(titles[name], method, usual_scale, usual_tuning)
    for text, names in sharing.items():
        yield f"One classifier gets the features of {joined(names)}. {text}"


def _of_selector(title: str, method: Method) -> str:
    select = method.select
    assert select
    source = cite(f"selector:{select.name}")
    kind = f"ranks the features {_SELECTORS.get(select.name, 'with its own selector')}"
    if select.name.startswith("sklearn."):
        kind = f"ranks the features by {class_name(select.name)}"
    if not select.is_built_in:
        source = citation_of(method.citation)
        kind = _description_of(method) or kind
    text = f"{title}{source} {kind}"
    if settings := settings_in_words(method.selector_defaults | select.params):
        text += f" ({settings})"
    if select.keep is not None:
        amount = prose(f"{100 * select.keep:.4g}%") if select.keep < 1 else select.keep
        text += f", and keeps the best {amount} unless that is varied"
    return f"{text}. {_D2F}" if select.name == "d2f" else f"{text}."


def _classifier_title(method: Method) -> str:
    if method.is_built_in and not method.is_auto:
        return prose(learner_class(method.use)._title or method.use)
    return prose(method.use.rpartition(":")[2])


def tuning_of(tune: Tune) -> str:
    title = short_name(tune.metric) if is_own(tune.metric) else metric_named(tune.metric).title
    metric = prose(lowered(title))
    return f"for {metric} by {tune.folds}-fold cross-validation within the training part"


def _built_in(method: Method) -> tuple[str, dict[str, Any]]:
    if method.is_auto:
        return _AUTO, {}
    learner = learner_class(method.use)
    template = learner._description
    defaults = plain(learner().get_params(deep=False))
    params = {name: plain(value) for name, value in method.params.items()}
    fields = {
        name: in_words(value) for name, value in (defaults | params).items() if value is not None
    }
    fields |= dict.fromkeys(method.grid, "a tuned number of")
    fields["kernel"] = (
        "a tuned" if "kernel" in method.grid else _KERNELS.get(params.get("kernel", ""), "")
    )
    is_base_tuned = "estimator" in method.grid
    fields["base"] = (
        "a tuned classifier"
        if is_base_tuned
        else fields.get("estimator") or "$\\ell_2$-regularised logistic regression"
    )
    in_template = {*re.findall(r"\{(\w+)\}", template), "estimator", "random_state"}
    in_template.add("threshold_bias")  # which is among PML-NI's departures
    if params.get("kernel", "poly") != "poly":
        in_template.add("degree")
    stated = {
        name: value
        for name, value in params.items()
        if name not in in_template
        and (name in learner._stated_params or value != defaults.get(name))
    }
    if "{base}" in template and not {"C", "estimator"} & {*params, *method.grid}:
        stated["C"] = 1
    return template.format(**fields), stated


def _external(method: Method) -> tuple[str, dict[str, Any]]:
    """A user's file and class have names that are not for a paper."""
    is_library = method.use.startswith("sklearn.")
    kind = f"is {class_name(method.use)}" if is_library else ""
    if method.one_vs_rest:
        kind = f"fits {class_name(method.use)} for each label"
    return kind, method.defaults | method.params


def lowered(title: str) -> str:
    """Return a metric's title for the middle of a sentence."""
    is_a_name = title.startswith(("Hamming", "Jaccard")) or not title[1:2].islower()
    return title if is_a_name else title[0].lower() + title[1:]


def titles_of(comparison: Comparison) -> dict[str, str]:
    """Return each method's title in LaTeX."""
    return {name: prose(name) for name in comparison.methods} | latex_titles(comparison.methods)
