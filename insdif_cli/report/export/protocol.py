"""The paragraph that states what was run and how it was judged, with its references."""

import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from insdif_cli.errors import counted
from insdif_cli.experiment.methods.method import Method
from insdif_cli.metrics.definition import metric_named
from insdif_cli.model.settings import plain
from insdif_cli.report import remarks
from insdif_cli.report.analysis import Analysis
from insdif_cli.report.render.latex import prose
from insdif_cli.report.significance import TEST_TITLES

_SCALES = {
    "minmax": "features scaled to the training range",
    "standard": "features standardised on the training part",
    "l2": "rows scaled to unit length",
}


def paragraphs(analysis: Analysis) -> str:
    comparison, testing = analysis.comparison, analysis.testing
    reference = prose(analysis.reference)
    sets: dict[str, list[str]] = {}
    for name, data in comparison.datasets.items():
        sets.setdefault(str(data.evaluation), []).append(prose(name) + _cite(f"data:{data.source}"))
    seeds = dict.fromkeys(str(run.manifest.config.seed) for run in comparison.runs)
    scales = {method.scale for method in comparison.methods.values()}
    common = _SCALES.get(min(scales)) if len(scales) == 1 else ""
    methods = (
        _described(name, method, bool(common)) for name, method in comparison.methods.items()
    )
    partial = [f"{prose(name)} ran on only {count}" for name, count in comparison.partial.items()]
    sentences = [
        f"We compare {counted(len(comparison.methods), 'method')} on "
        f"{counted(len(comparison.datasets), 'data set')}, with the same splits for every method"
        f"{f', except that {_joined(partial)}' if partial else ''}.",
        *(
            f"The protocol for {_joined(names)} is {prose(how).replace('fixed', 'a fixed')}."
            for how, names in sets.items()
        ),
        f"The methods are {_joined(methods, ';')}.",
        *([f"All of them have their {common}."] if common else []),
        f"The random seed is {_joined(seeds)}.",
        "Imputation, scaling, tuning and thresholds use the training part of a split alone.",
        f"We report {_joined(prose(metric_named(m).title) for m in comparison.metrics)}.",
    ]
    if any(metric_named(name).needs_scores for name in comparison.metrics):
        sentences.append("Where labels are ranked, a tie counts against the method.")
    if analysis.cells[analysis.cells.dataset != ""].p_value.count():
        holm = ", with Holm's adjustment" if testing.holm else ""
        sentences.append(
            f"On each data set with several splits, each method is tested against "
            f"{reference} by a two-sided {TEST_TITLES[testing.within]}"
            f"{_cite(f'test:{testing.within}')} at {testing.alpha:g}{holm}."
        )
    if analysis.rankings:
        post_hoc = "the Bonferroni--Dunn" if analysis.is_control else "Nemenyi's"
        sentences.append(
            f"We compare average ranks by Friedman's test and {post_hoc} critical "
            f"difference{_cite('test:friedman')}."
        )
    if (
        analysis.cells[analysis.cells.dataset == ""]
        .outcome.isin(["better", "level", "worse"])
        .any()
    ):
        sentences.append(
            f"Across data sets, each method's means are tested against {reference}'s "
            f"by a two-sided {TEST_TITLES[testing.across]}{_cite(f'test:{testing.across}')}."
        )
    # A record whose columns were computed by several releases lists them all.
    listed = (run.manifest.versions["insdif"].split(", ") for run in comparison.runs)
    versions = sorted({version for each in listed for version in each})
    sentences.append(f"The results were computed with insdif {_joined(map(prose, versions))}.")
    notes = map(prose, [*remarks.warnings(comparison), *remarks.caveats(analysis)])
    return "\n\n".join(filter(None, ["\n".join(sentences), "\n".join(notes)])) + "\n"


def bibliography(text: str) -> str:
    """Return the entries that `text` cites."""
    cited = set(re.findall(r"\\cite\{(\w+)\}", text))
    return "\n".join(dict.fromkeys(entry for key, entry in _entries().values() if key in cited))


def _described(name: str, method: Method, is_scale_stated: bool) -> str:
    details = [] if name == method.use else [method.use]
    if method.scores or method.predictions:
        details = ["outputs computed by another program"]
    shown = {k: v for k, v in method.params.items() if k != "random_state"}
    details += (f"{key}={plain(value)}" for key, value in shown.items())
    details += [_SCALES[method.scale]] if method.scale in _SCALES and not is_scale_stated else []
    details += ["one classifier per label"] if method.one_vs_rest else []
    if tune := method.tune:
        grid = ", ".join(f"{key} from {plain(values)}" for key, values in tune.grid.items())
        details.append(
            f"{grid} tuned for {metric_named(tune.metric).title} by {tune.folds} inner folds"
        )
    if method.threshold is not None:
        how = f"chosen for {method.threshold} on out-of-fold training scores"
        details.append(f"threshold {how if method.chooses_threshold else method.threshold}")
    inside = f" ({prose(', '.join(details))})" if details else ""
    return prose(name) + _cite(f"learner:{method.use}") + inside


def _joined(items: Iterable[str], mark: str = ",") -> str:
    *most, last = items
    return f"{f'{mark} '.join(most)}{mark.strip(',')} and {last}" if most else last


def _cite(subject: str) -> str:
    subject = re.sub(r"^data:yahoo-.*", "data:yahoo", subject)
    return rf"~\cite{{{_entries()[subject][0]}}}" if subject in _entries() else ""


@cache
def _entries() -> dict[str, tuple[str, str]]:
    """Return the key and the text of each subject's entry.

    A comment above an entry lists its subjects.
    """
    text = Path(__file__).with_name("references.bib").read_text(encoding="utf-8")
    found = re.findall(r"^% for (.*)\n(@\w+\{(\w+),(?s:.*?)\}\}\n)", text, re.MULTILINE)
    return {each: (key, entry) for subjects, entry, key in found for each in subjects.split()}
