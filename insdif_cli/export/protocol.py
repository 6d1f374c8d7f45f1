"""The paragraphs that state what was run and how it was judged, as a paper would."""

from collections import Counter
from collections.abc import Iterable, Iterator

from insdif_cli.analysis.analysis import ALL, Analysis
from insdif_cli.analysis.comparison import Comparison
from insdif_cli.analysis.significance import TEST_TITLES
from insdif_cli.document.latex import prose
from insdif_cli.errors import counted
from insdif_cli.experiment.editions import in_order
from insdif_cli.experiment.methods.method import Method
from insdif_cli.experiment.storage.run import is_recorded
from insdif_cli.experiment.studies.change import STUDIES
from insdif_cli.export import methods
from insdif_cli.export.citations import WITHOUT_NATBIB, cite
from insdif_cli.export.methods import SCALES, lowered, titles_of
from insdif_cli.export.parameters import as_set, joined, symbol
from insdif_cli.export.section import Section
from insdif_cli.metrics.definition import metric_named
from insdif_cli.report import remarks
from insdif_cli.report.standings import how_friedmans_p_was_found
from insdif_cli.report.titles import entry_title

_NOT_CONVERGED = r"(?i)(?:\bnot|n't|failed to|before)\W+(?:\w+\W+){0,2}converg"


def protocol(sections: list[Section]) -> str:
    """A study beside a comparison has one paragraph, with only what is new in it."""
    said: set[str] = set()
    cited: set[str] = set()
    paragraphs = [WITHOUT_NATBIB]
    provenance = list(_provenance([section.whole.comparison for section in sections]))
    for section in sorted(sections, key=lambda each: bool(each.whole.comparison.study)):
        comparison = section.whole.comparison
        parts = {
            "Data sets": [*_study(comparison), *_data(section.whole)],
            "Methods": [*_rivals(section), *_methods(section)],
            "Evaluation": [*_evaluation(section.main.over_levels), *provenance],
        }
        if said and comparison.study:
            opening = _study(comparison, _scope_of(section, cited))
            about_data = [*map(prose, remarks.of_data(comparison)), *_scaling(comparison)]
            sentences = [*opening, *about_data, *_methods(section)]
            if section.main.over_levels is not section.main:
                sentences += parts["Evaluation"]
            parts = {f"Study of {comparison.study_title.lower()}": sentences}
        for heading, sentences in parts.items():
            if new := [each for each in sentences if each not in said]:
                paragraphs.append(paragraph(heading, new))
            said.update(sentences)
        cited.update(comparison.plain_datasets)
    return "\n".join(paragraphs)


def paragraph(heading: str, sentences: list[str]) -> str:
    """Journals' classes each punctuate a run-in heading in their own way, so it is not one."""
    lines = [rf"\subsection{{{heading}}}", r"\begin{sloppypar}", *sentences, r"\end{sloppypar}"]
    return "".join(f"{line}\n" for line in lines)


def _study(comparison: Comparison, scope: str = "") -> Iterator[str]:
    if not (study := STUDIES.get(comparison.study or "")):
        return
    yield f"We vary the {prose(lowered(study.TITLE))} over {as_set(comparison.levels)}{scope}."
    yield prose(study.DESCRIPTION)
    if not study.CHANGES_METHOD:
        yield (
            "Every method gets the same draw, any tuning sees only the changed data, and the test "
            "examples are not changed."
        )


def _scope_of(section: Section, cited: set[str]) -> str:
    comparison = section.whole.comparison
    sets = []
    for name, data in comparison.plain_datasets.items():
        sets.append(prose(name) + ("" if name in cited else cite(f"data:{data.source}")))
    who = joined(titles_of(comparison).values())
    return f", for {who} on {joined(sets)}, by {_protocols(comparison)}"


def _protocols(comparison: Comparison) -> str:
    protocols: dict[str, list[str]] = {}
    for name, data in comparison.plain_datasets.items():
        text = prose(str(data.evaluation))
        article = "a " if text.startswith(("fixed", "holdout", "stratified holdout")) else ""
        protocols.setdefault(article + text, []).append(prose(name))
    how = [f"{text} on {joined(names)}" for text, names in protocols.items()]
    return ", and by ".join(how if how[1:] else protocols)


def _scaling(comparison: Comparison) -> Iterator[str]:
    if (scale := _usual_scale(comparison)) in SCALES:
        yield f"Features are {SCALES[scale]}."
    selects = any(method.select for method in comparison.methods.values())
    steps = "preprocessing, selection" if selects else "preprocessing"
    yield f"All {steps}, tuning and thresholds are fitted on the training part of a split."


def _data(analysis: Analysis) -> Iterator[str]:
    comparison = analysis.comparison
    sets = comparison.plain_datasets
    cited = joined(prose(name) + cite(f"data:{data.source}") for name, data in sets.items())
    yield f"We use {counted(len(sets), 'data set')}: {cited}."
    yield from (f"Here, {prose(note)}" for note in remarks.other_names(analysis))
    seeds = joined(dict.fromkeys(str(run.manifest.config.seed) for run in comparison.runs))
    yield (
        f"Methods are evaluated by {_protocols(comparison)}, with the same splits for every method "
        f"and the random seed {seeds}."
    )
    yield from map(prose, remarks.of_data(comparison))
    yield from _scaling(comparison)


def _usual_scale(comparison: Comparison) -> str:
    fitted = (each for each in comparison.methods.values() if not each.is_imported)
    scales = Counter(each.scale for each in fitted if each.scale)
    return scales.most_common(1)[0][0] if scales else "none"


def _rivals(section: Section) -> Iterator[str]:
    shown = section.whole if section.whole.comparison.study else section.main
    titles = titles_of(shown.comparison)
    if rivals := [title for name, title in titles.items() if name != shown.reference]:
        yield f"We compare {titles[shown.reference]} with {joined(rivals)}."


def _methods(section: Section) -> Iterator[str]:
    comparison = section.whole.comparison
    reference = section.whole.reference
    titles = titles_of(comparison)
    shown = section.whole if comparison.study else section.main
    tunings = Counter(methods.tuning_of(m.tune) for m in comparison.methods.values() if m.tune)
    tuning = tunings.most_common(1)[0][0] if tunings else ""
    if tuning:
        yield f"Parameters are tuned {tuning}."

    def described(names: Iterable[str]) -> Iterator[str]:
        chosen = {name: comparison.methods[name] for name in names}
        return methods.sentences(chosen, titles, _usual_scale(comparison), tuning)

    yield from described(name for name, each in shown.comparison.methods.items() if not each.swept)
    yield from _caveats(shown)
    for name, count in shown.over_levels.comparison.partial.items():
        yield f"{titles[name]} ran on only {count} of the data sets."
    if section.ablation and not comparison.study:
        variants = [name for name in section.ablation.comparison.methods if name != reference]
        listed = joined(titles[name] for name in variants)
        yield f"The ablation compares {titles[reference]} with {listed}."
        yield from described(variants)
    sweeps: dict[str, list[Method]] = {}
    for method in comparison.methods.values():
        if method.swept:
            sweeps.setdefault(method.entry, []).append(method)
    for swept in sweeps.values():
        yield from _sweep(swept, _usual_scale(comparison), tuning)


def _caveats(analysis: Analysis) -> Iterator[str]:
    """Yield what a reviewer must know to judge whether the comparison is fair."""
    comparison = analysis.comparison
    titles = titles_of(comparison)
    if any(
        each.is_built_in and cite(f"learner:{each.use}") for each in comparison.methods.values()
    ):
        yield "The methods that insdif supplies are its own code, and not their authors' programs."
    for name, trials in comparison.results.groupby("learner", sort=False):
        if untuned := comparison.untuned_sets(name):
            where = joined(map(prose, untuned))
            yield f"On {where}, {titles[name]} is untuned, and keeps its defaults."
        if count := trials.warnings.str.contains(_NOT_CONVERGED).sum():
            of_all = counted(len(trials), "trial")
            yield f"In {count:,} of {of_all}, {titles[name]} warned that it had not converged."
    of_sets = [each for each in map(metric_named, comparison.metrics) if not each.needs_scores]
    without = [name for name, each in comparison.methods.items() if not each.chooses_threshold]
    if of_sets and without and analysis.reference not in without:
        are_all = len(without) == len(titles) - 1
        rivals = "its rivals" if are_all and without[1:] else joined(titles[n] for n in without)
        yield (
            f"Unlike {rivals}, {titles[analysis.reference]} has a tuned threshold, which may "
            f"favour it in {joined(prose(lowered(each.title)) for each in of_sets)}."
        )


def _sweep(swept: list[Method], scale: str, tuning: str) -> Iterator[str]:
    first = swept[0]
    title = first.latex_title or prose(entry_title(first, is_for_print=True))
    ranges = []
    for name in first.swept:
        values = {str(each.swept[name]): each.swept[name] for each in swept}.values()
        ranges.append(f"{symbol(name, first.is_built_in)} over {as_set(values)}")
    yield f"To show the sensitivity of {title}, we vary {joined(ranges)}."
    rest = {name: value for name, value in first.params.items() if name not in first.swept}
    if first.is_built_in or rest or first.defaults or first.tune or first.description or first.cite:
        yield methods.sentence(title, first.model_copy(update={"params": rest}), scale, tuning)


def _evaluation(analysis: Analysis) -> Iterator[str]:
    comparison = analysis.comparison
    testing = analysis.testing
    cells = analysis.cells
    reference = titles_of(comparison)[analysis.reference]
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


def _provenance(comparisons: list[Comparison]) -> Iterator[str]:
    if own := [run for each in comparisons for run in each.runs if not is_recorded(run)]:
        releases = sorted({run.manifest.versions["insdif"] for run in own}, key=in_order)
        which = (
            f"releases {joined(releases)} of insdif" if releases[1:] else f"insdif {releases[0]}"
        )
        yield f"The experiments were run with {prose(which)}."
    sources: dict[str, set[bool]] = {}  # by title, whether its trials are recorded
    for comparison in comparisons:
        for name, title in titles_of(comparison).items():
            trials = comparison.results[comparison.results.learner == name]
            sources.setdefault(title, set()).update(trials.is_recorded)
    for which, kinds in (("The", {True}), ("Some", {True, False})):
        if titles := [title for title, each in sources.items() if each == kinds]:
            yield (
                f"{which} results of {joined(titles)} are those that insdif has on record for the "
                "same splits."
            )
