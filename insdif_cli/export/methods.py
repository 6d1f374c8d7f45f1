"""A sentence on each method, with what a reviewer asks: its source, its base and its settings."""

import math
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from insdif_cli.analysis.comparison import Comparison
from insdif_cli.document.latex import prose
from insdif_cli.errors import counted
from insdif_cli.experiment.methods.method import Method
from insdif_cli.export.citations import cite
from insdif_cli.learners.registry import learner_class
from insdif_cli.metrics.definition import metric_named
from insdif_cli.metrics.own import is_own, short_name
from insdif_cli.model.settings import Select, Tune, is_nested, plain
from insdif_cli.report.titles import latex_titles

SCALES = {
    "minmax": "min--max scaled",
    "standard": "standardised",
    "l2": "scaled to rows of unit length",
}
_AUTO = "is insdif's unpublished default: ridge regression on text, and else a blend"
_LEAST_DECIMAL = 0.1  # of the powers of two that read well as decimals
_KERNELS = {
    "poly": "a polynomial",
    "rbf": "a Gaussian",
    "linear": "a linear",
    "exponential": "an exponential",
}
_GREEK = r"(alpha|beta|gamma|delta|epsilon|eta|theta|kappa|lambda|mu|nu|rho|sigma|tau|omega)_?(\d*)"
_WORDS = {
    "n_neighbors": "$k$",
    "n_components": "the rank",
    "n_groups": "the number of groups",
    "ratio": "the ratio of clusters",
    "rounds": "the number of rounds",
    "degree": "the degree",
    "ridge": "the ridge penalty",
}
_BINNED = ", with each feature cut into three bins of equal width"
_SELECTORS = {
    "scls": f"by their relevance less their redundancy{_BINNED}",
    "d2f": f"by interaction information{_BINNED}",
    "lrfs": f"by conditional mutual information{_BINNED}",
    "rfs": r"by $\ell_{2,1}$-regularised robust regression",
    "random": "at random",
}
_THRESHOLDS = {
    "micro_f1": "one threshold is chosen for micro F1",
    "macro_f1": "each label's threshold is chosen for its F1",
    "cardinality": "one threshold is chosen to match the label cardinality",
}


def sentence(title: str, method: Method, usual_scale: str, usual_tuning: str) -> str:
    """`title` is LaTeX. The usual scaling and tuning are stated once, for all methods."""
    if method.is_imported:
        return f"The outputs of {title} were computed by another program, on the same splits."
    kind, stated = _built_in(method) if method.is_built_in else _external(method)
    subject = title + cite(f"learner:{method.use}")
    clauses = []
    if method.tune:
        grid = (
            f"{symbol(name, method.is_built_in)} over {as_set(values)}"
            for name, values in method.grid.items()
        )
        how = "" if tuning_of(method.tune) == usual_tuning else f", {tuning_of(method.tune)}"
        clauses.append(f"we tune {joined(grid)}{how}")
    fixed = joined(_equation(name, value, method) for name, value in stated.items())
    if method.tune and fixed:
        clauses[0] += f", with {fixed}"
    elif not method.tune:
        clauses.append("it is untuned" + (f", with {fixed}" if fixed else ""))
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
        clauses.append(f"its threshold is {_value(method.threshold)}")
    if method.min_labels and not method.precision:
        clauses.append(f"an example gets at least {counted(method.min_labels, 'label')}")
    if method.max_labels:
        clauses.append(f"an example gets at most {counted(method.max_labels, 'label')}")
    text = "; ".join(clauses)
    if kind:
        return f"{subject} {kind}; {text}."
    return f"For {subject}, {text}." if method.tune else f"{subject} {text.removeprefix('it ')}."


def sentences(
    methods: dict[str, Method], titles: dict[str, str], usual_scale: str, usual_tuning: str
) -> Iterator[str]:
    """Selectors that share a classifier have one sentence on it."""
    sharing: dict[str, list[str]] = {}
    for name, method in methods.items():
        if method.select:
            yield _of_selector(titles[name], method.select)
            text = sentence(_classifier_title(method), method, usual_scale, usual_tuning)
            sharing.setdefault(text, []).append(titles[name])
        else:
            yield sentence(titles[name], method, usual_scale, usual_tuning)
    for text, names in sharing.items():
        yield f"One classifier gets the features of {joined(names)}. {text}"


def _of_selector(title: str, select: Select) -> str:
    kind = _SELECTORS.get(select.name, "with its own selector")
    settings = joined(f"{symbol(name)}~=~{_value(plain(v))}" for name, v in select.params.items())
    text = f"{title}{cite(f'selector:{select.name}')} ranks the features {kind}"
    text += f" ({settings})" if settings else ""
    if select.keep is None:
        return f"{text}."
    amount = prose(f"{100 * select.keep:.4g}%") if select.keep < 1 else select.keep
    return f"{text}, and keeps the best {amount} unless that is varied."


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
    fields = dict.fromkeys(method.grid, "tuned") | {k: _value(v) for k, v in params.items()}
    fields["kernel"] = (
        "a tuned" if "kernel" in method.grid else _KERNELS.get(params.get("kernel", ""), "")
    )
    fields["base"] = fields.get("estimator") or "$\\ell_2$-regularised logistic regression"
    in_template = {*re.findall(r"\{(\w+)\}", template), "estimator", "random_state"}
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
    """A user's own class needs no description, and its file's name is not for a paper."""
    is_library = method.use.startswith("sklearn.")
    kind = f"is {_class_name(method.use)}" if is_library else ""
    if method.one_vs_rest:
        kind = f"fits {_class_name(method.use)} for each label"
    return kind, {name: plain(value) for name, value in method.params.items()}


def _class_name(use: str) -> str:
    owner = "scikit-learn's " if use.startswith("sklearn.") else ""
    return owner + prose(use.rpartition(":")[2])


def symbol(name: str, is_built_in: bool = False) -> str:
    name = name.removeprefix("estimator__")
    if greek := re.fullmatch(_GREEK, name):
        return rf"$\{greek[1]}_{{{greek[2]}}}$" if greek[2] else rf"$\{greek[1]}$"
    if re.fullmatch(r"[A-Za-z]", name):
        return f"${name}$"
    return _WORDS[name] if is_built_in and name in _WORDS else prose(name)


def _equation(name: str, value: Any, method: Method) -> str:
    left = symbol(name, method.is_built_in)
    return f"{left} at {_value(value)}" if left.startswith("the ") else f"{left}~=~{_value(value)}"


def as_set(values: Iterable[Any]) -> str:
    """A grid of powers of two is written as such throughout."""
    listed = [plain(each) for each in values]
    is_binary = all(map(_is_power_of_two, listed)) and min(listed) < _LEAST_DECIMAL
    return rf"\{{{', '.join(map(_as_power if is_binary else _value, listed))}\}}"


def _is_power_of_two(value: Any) -> bool:
    return type(value) in (int, float) and value > 0 and math.log2(value).is_integer()


def _as_power(value: Any) -> str:
    return f"$2^{{{math.log2(value):.0f}}}$"


def _value(value: Any) -> str:
    if is_nested(value):
        inner = joined(f"{symbol(k)}~=~{_value(v)}" for k, v in (value.get("params") or {}).items())
        return _class_name(str(value["use"])) + (f" ({inner})" if inner else "")
    if isinstance(value, bool):
        return str(value).lower()
    if _is_power_of_two(value) and value < _LEAST_DECIMAL:
        return _as_power(value)
    return prose(f"{value:.10g}" if isinstance(value, float) else str(value))


def lowered(title: str) -> str:
    """Return a metric's title for the middle of a sentence."""
    is_a_name = title.startswith(("Hamming", "Jaccard")) or not title[1:2].islower()
    return title if is_a_name else title[0].lower() + title[1:]


def titles_of(comparison: Comparison) -> dict[str, str]:
    """Return each method's title in LaTeX."""
    return {name: prose(name) for name in comparison.methods} | latex_titles(comparison.methods)


def joined(items: Iterable[str], word: str = "and") -> str:
    *most, last = list(items) or [""]
    return f"{', '.join(most)} {word} {last}" if most else last
