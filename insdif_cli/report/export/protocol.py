"""The paragraphs that state what was run and how it was judged, as a paper would."""

from collections import Counter
from collections.abc import Iterator

from insdif_cli.errors import counted
from insdif_cli.experiment.methods.method import Method
from insdif_cli.experiment.studies.change import STUDIES
from insdif_cli.metrics.definition import metric_named
from insdif_cli.report import remarks
from insdif_cli.report.analysis import ALL, Analysis
from insdif_cli.report.comparison import Comparison
from insdif_cli.report.export import methods
from insdif_cli.report.export.citations import cite
from insdif_cli.report.export.methods import SCALES, as_set, joined, lowered, symbol
from insdif_cli.report.export.section import Section
from insdif_cli.report.render.latex import latex_titles, prose
from insdif_cli.report.significance import TEST_TITLES
from insdif_cli.report.standings import how_friedmans_p_was_found
from insdif_cli.report.titles import entry_title


def protocol(sections: list[Section]) -> str:
    """A later part, such as a study, does not repeat a sentence of an earlier one."""
    said: set[str] = set()
    paragraphs = []
    for section in sorted(sections, key=lambda each: bool(each.whole.comparison.study)):
        parts = {
            "Data sets": [*_study(section.whole), *_data(section.whole)],
            "Methods": list(_methods(section)),
            "Evaluation": list(_evaluation(section.main)),
        }
        if said and (study := section.whole.comparison.study):
            parts = {
                study.replace("_", " ").capitalize(): [s for each in parts.values() for s in each]
            }
        for heading, sentences in parts.items():
            if new := [each for each in sentences if each not in said]:
                paragraphs.append("\n".join([rf"\paragraph{{{heading}.}}", *new]))
            said.update(sentences)
    return "\n\n".join(paragraphs) + "\n"


def _titles(comparison: Comparison) -> dict[str, str]:
    return {name: prose(name) for name in comparison.methods} | latex_titles(comparison.methods)


def _study(analysis: Analysis) -> Iterator[str]:
    comparison = analysis.comparison
    if study := STUDIES.get(comparison.study or ""):
        yield f"We vary the {prose(lowered(study.TITLE))} over {as_set(comparison.levels)}."
        yield prose(study.DESCRIPTION)
        yield (
            "Every method gets the same draw, any tuning sees only the changed data, and the test "
            "examples are not changed."
        )


def _data(analysis: Analysis) -> Iterator[str]:
    comparison = analysis.comparison
    sets = comparison.plain_datasets
    cited = joined(prose(name) + cite(f"data:{data.source}") for name, data in sets.items())
    yield f"We use {counted(len(sets), 'data set')}: {cited}."
    yield from (f"Here, {prose(note)}" for note in remarks.other_names(analysis))
    protocols: dict[str, list[str]] = {}
    for name, data in sets.items():
        text = prose(str(data.evaluation))
        article = "a " if text.startswith(("fixed", "holdout", "stratified holdout")) else ""
        protocols.setdefault(article + text, []).append(prose(name))
    how = [f"{text} on {joined(names)}" for text, names in protocols.items()]
    seeds = joined(dict.fromkeys(str(run.manifest.config.seed) for run in comparison.runs))
    yield (
        f"Methods are evaluated by {', and by '.join(how if how[1:] else protocols)}, with the "
        f"same splits for every method and the random seed {seeds}."
    )
    yield from map(prose, remarks.of_copies(comparison))
    if (scale := _usual_scale(comparison)) in SCALES:
        yield f"Features are {SCALES[scale]}."
    yield "All preprocessing, tuning and thresholds are fitted on the training part of a split."


def _usual_scale(comparison: Comparison) -> str:
    fitted = (each for each in comparison.methods.values() if not each.is_imported)
    scales = Counter(each.scale for each in fitted if each.scale)
    return scales.most_common(1)[0][0] if scales else "none"


def _methods(section: Section) -> Iterator[str]:
    comparison = section.whole.comparison
    reference = section.whole.reference
    titles = _titles(comparison)
    shown = section.whole if comparison.study else section.main
    if rivals := [titles[name] for name in shown.comparison.methods if name != reference]:
        yield f"We compare {titles[reference]} with {joined(rivals)}."
    tunings = Counter(methods.tuning_of(m.tune) for m in comparison.methods.values() if m.tune)
    tuning = tunings.most_common(1)[0][0] if tunings else ""
    if tuning:
        yield f"Parameters are tuned {tuning}."

    def described(name: str) -> str:
        return methods.sentence(
            titles[name], comparison.methods[name], _usual_scale(comparison), tuning
        )

    yield from (
        described(name) for name, each in shown.comparison.methods.items() if not each.swept
    )
    for name, count in shown.comparison.partial.items():
        yield f"{titles[name]} ran on only {count} of the data sets."
    if section.ablation and not comparison.study:
        variants = [name for name in section.ablation.comparison.methods if name != reference]
        listed = joined(titles[name] for name in variants)
        yield f"The ablation compares {titles[reference]} with {listed}."
        yield from map(described, variants)
    sweeps: dict[str, list[Method]] = {}
    for method in comparison.methods.values():
        if method.swept:
            sweeps.setdefault(method.entry, []).append(method)
    for swept in sweeps.values():
        yield from _sweep(swept, _usual_scale(comparison), tuning)


def _sweep(swept: list[Method], scale: str, tuning: str) -> Iterator[str]:
    first = swept[0]
    title = first.latex_title or prose(entry_title(first, is_for_print=True))
    ranges = []
    for name in first.swept:
        values = {str(each.swept[name]): each.swept[name] for each in swept}.values()
        ranges.append(f"{symbol(name, first.is_built_in)} over {as_set(values)}")
    yield f"To show the sensitivity of {title}, we vary {joined(ranges)}."
    rest = {name: value for name, value in first.params.items() if name not in first.swept}
    if first.is_built_in or rest or first.tune:
        yield methods.sentence(title, first.model_copy(update={"params": rest}), scale, tuning)


def _evaluation(analysis: Analysis) -> Iterator[str]:
    comparison = analysis.comparison
    testing = analysis.testing
    cells = analysis.cells
    reference = _titles(comparison)[analysis.reference]
    metrics = list(map(metric_named, comparison.metrics))
    yield f"We report {joined(prose(lowered(each.title)) for each in metrics)}."
    if any(each.needs_scores for each in metrics):
        yield "Where labels are ranked, a tie counts against the method."
    for edge in dict.fromkeys(each.edge for each in metrics if each.edge):
        if comparison.results[edge.column].any():
            titles = joined(prose(lowered(each.title)) for each in metrics if each.edge == edge)
            yield f"In {titles}, {prose(edge.rule.partition(';')[0])}."
    if cells[cells.dataset != ALL].p_value.count():
        holm = ", with Holm's adjustment" if testing.holm else ""
        yield (
            f"On each data set with several splits, {reference} is tested against each other "
            f"method by a two-sided {TEST_TITLES[testing.within]}{cite(f'test:{testing.within}')} "
            f"at the {testing.alpha:g} level{holm}."
        )
        yield from map(prose, remarks.of_the_correction(analysis))
    if cells[cells.dataset == ALL].outcome.isin(["better", "level", "worse"]).any():
        yield (
            f"Across data sets, their means are compared by a two-sided "
            f"{TEST_TITLES[testing.across]}{cite(f'test:{testing.across}')}."
        )
    if analysis.rankings:
        post_hoc = "Nemenyi's test"
        if analysis.is_control:
            post_hoc = f"the Bonferroni--Dunn test, with {reference} as the control"
        yield (
            f"Average ranks are compared by Friedman's test{how_friedmans_p_was_found(analysis)}, "
            f"and where it rejects, by {post_hoc}{cite('test:friedman')}. Its statistic is given "
            f"in Iman and Davenport's form{cite('test:iman-davenport')}."
        )
    # A record whose columns were computed by several releases lists them all.
    listed = (run.manifest.versions["insdif"].split(", ") for run in comparison.runs)
    versions = joined(map(prose, sorted({version for each in listed for version in each})))
    is_mixed = comparison.results.is_recorded.any() and not comparison.is_recorded
    recorded = ", whose record on these splits gives those of the baselines" if is_mixed else ""
    yield f"The results were computed with insdif {versions}{recorded}."
