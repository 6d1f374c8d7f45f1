"""A model's quality as a summary for the terminal, and as one page for the user's team."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from insdif_cli.arrays import MANY_LABELS
from insdif_cli.datasets.dataset import Dataset, time_span
from insdif_cli.datasets.unknown import as_percentage
from insdif_cli.document.blocks import Block, Folded, Heading, Paragraph, Points, Table
from insdif_cli.document.formats import as_document, plain_rows
from insdif_cli.errors import counted, listing
from insdif_cli.files import as_csv
from insdif_cli.metrics.definition import metric_named
from insdif_cli.model.evaluation import OVER_LABELS, Context, Evaluation, are_usual
from insdif_cli.model.statuses import AUTOMATIC, STATUSES
from insdif_cli.model_report import difference_blocks, label_tables
from insdif_cli.model_report.label_tables import picture, shown

if TYPE_CHECKING:
    from insdif_cli.model.fitted import Fitted

_LONGEST_TEXT = 240  # characters
_OPEN_SUSPECTS = 10  # of each kind, before the rest are folded
_WORDS = 8  # for each label
_MOST_KEPT = 2000  # features that are listed
_PRECISION = "Precision"
_RECALL = "Recall"


def choices_of(fitted: "Fitted") -> Iterator[tuple[str, str]]:
    """Yield what tuning and the learner chose."""
    yield from ((name, str(value)) for name, value in fitted.best_params.items())
    steps = fitted.features
    learner = fitted.learner
    for name, value in getattr(learner, "_diagnostics", {}).items():
        if not (name == "table_weight" and steps.column_blocks):
            yield name.replace("_", " "), f"{value:.3g}"
    if fitted.names:
        yield "labels' names", "used, since they raised the held-out F1"
    if fitted.lone_labels is not None and fitted.label_names:
        yield "applied only alone", listing(fitted.label_names[at] for at in fitted.lone_labels)
    if not steps.column_blocks:
        return
    columns = steps.categories.columns or ()
    weights = dict(enumerate(learner.column_weights_))
    for at, column in enumerate(columns):
        weight = weights.get(at, 0)
        yield f"column {column.name}", f"{column.description}, with a weight of {weight:.3g}"
    if learner.crossing_:
        name = steps.column_of(learner.crossed_[0])
        yield f"own weights for each value of {name}", f"{learner.crossing_:.0%} of the whole"


def disagreement_in(fitted: "Fitted") -> str:
    return (
        f"{fitted.n_disagreeing:,} of the {fitted.n_with_a_copy:,} rows with a copy disagree with "
        "it on their tags. No model can be right on both."
    )


def _facts_of(fitted: "Fitted", data: Dataset, is_training: bool) -> list[tuple[str, str]]:
    facts = [("Rows", f"{data.n_examples:,}"), ("Labels", f"{len(fitted.label_names):,}")]
    if data.times is not None:
        facts.append(("Times", time_span(data.times)))
    for role in ("text", "tags", "time", "group"):
        if names := [name for name, its in data.roles.items() if its == role]:
            facts.append((f"Column of {role}", ", ".join(names)))
    facts += (("Note", note) for note in data.notes)
    if fitted.n_disagreeing and is_training:
        facts.append(("Copies", disagreement_in(fitted)))
    facts.append(("Method", f"auto picked {fitted.picked}" if fitted.picked else fitted.method.use))
    facts += ((name[0].upper() + name[1:], value) for name, value in choices_of(fitted))
    if select := fitted.method.select:
        kept = listing(fitted.features.kept_names(), _MOST_KEPT)
        facts.append((f"Features that {select.name.rpartition(':')[2]} kept, the best first", kept))
    return facts


def context_of(title: str, fitted: "Fitted", data: Dataset, result: Evaluation) -> Context:
    facts = _facts_of(fitted, data, bool(result.how))
    rows = {
        row: (
            data.origin.briefly(row) if data.origin else f"example {row + 1:,}",
            "" if data.texts is None else _shortened(data.texts[row]),
        )
        for row in result.suspects.row.tolist()
    }
    on_test_part = fitted.on_test_part if result.how else None
    umask = data.umask | fitted.umask
    rule = fitted.method.threshold
    words = _strongest_words(fitted)
    return Context(f"{title} on {data.name}", facts, rows, on_test_part, umask, rule, words)


def _strongest_words(fitted: "Fitted") -> dict[str, list[str]]:
    from insdif_cli.model import explanation  # which imports scikit-learn

    if explanation.obstacle_to(fitted) or fitted.frequencies is None:
        return {}
    most_frequent = np.argsort(-fitted.frequencies, stable=True)[:MANY_LABELS]
    return explanation.strongest_words(fitted, most_frequent, _WORDS)


def summary_of_training(fitted: "Fitted") -> Iterator[Block]:
    tested = fitted.on_test_part
    if fitted.estimate:
        yield from summary(replace(fitted.estimate, context=Context(on_test_part=tested)))
    elif tested:
        yield from summary(replace(tested, context=Context("The test part")))


def summary(result: Evaluation, per_label: bool = False) -> Iterator[Block]:
    if result.how:
        yield Heading("The estimate")
    else:
        noun = "training row" if result.is_trained_on else "example"
        yield Heading(f"{result.context.title}, {counted(result.n_examples, noun)}")
    if result.difference:
        yield from difference_blocks.blocks(result.difference)
        yield Heading("Both models", level=2)
    if result.warnings:
        yield Points([f"Warning: {text}" for text in result.warnings])
    if not result.difference:
        yield from label_tables.fallen(result)
    yield from _metrics(result, list(result.metrics))
    if (result.how or result.precision) and not result.difference:
        yield Paragraph(" ".join(_verdict(result)))
    if per_label:
        yield from label_tables.worst_first(result)


def page(result: Evaluation) -> Iterator[Block]:
    if result.difference:
        yield from difference_blocks.blocks(result.difference)
        yield Heading("The new model")
    yield Points([*_verdict(result), *(f"Warning: {text}" for text in result.warnings)])
    yield from label_tables.fallen(result)
    if result.how:
        yield Heading("How good the model should be on new rows", short="Estimate")
    else:
        rows = counted(result.n_examples, "training row" if result.is_trained_on else "row")
        yield Heading(f"How good it is on these {rows}", short="Metrics")
    yield from _metrics(result, _leading(result))
    if result.curve.size:
        caption = "Over all labels, as one threshold falls. The dot is where the model stands."
        yield picture("Precision against recall", caption, "quality.draw_curve", result)
    if result.reliability.size:
        caption = (
            "On the diagonal, a probability of 0.7 is right 7 times in 10. A bar is two standard "
            "errors."
        )
        yield picture("Calibration", caption, "quality.draw_calibration", result)
    yield Heading(
        "Which labels can be trusted" if result.precision else "Each label", short="Labels"
    )
    yield from label_tables.by_status(result)
    yield from label_tables.strongest_words(result)
    yield from _importance(result)
    yield from _suspects(result)
    yield from _read_and_chosen(result.context.facts)


def _importance(result: Evaluation) -> Iterator[Block]:
    if not (found := result.shuffling):
        return
    yield Heading("What the model rests on", short="Columns")
    yield Paragraph(
        "A column's loss is how far the micro F1 falls when its values are shuffled. If one stands "
        "far above the rest, make sure that new rows will have it as these do. Columns that say "
        "the same can stand in for each other, so a small loss does not show that one is useless."
    )
    pairs = zip(found["columns"], found["losses"], strict=True)
    yield Table.of_text(["Column", "Loss"], [[name, f"{loss:z.3f}"] for name, loss in pairs])
    yield Paragraph(found["how"])


def _read_and_chosen(facts: Sequence[tuple[str, str]]) -> Iterator[Block]:
    yield Heading("What was read and chosen", short="Data and method")
    yield Points([f"{name}: {value}" for name, value in facts])


def render_training(title: str, fitted: "Fitted", data: Dataset, format_: str) -> str:
    """Return the page of the estimate, or else one that says why there is none."""
    if estimate := fitted.estimate:
        return render(replace(estimate, context=context_of(title, fitted, data, estimate)), format_)
    labels = pd.DataFrame(
        {"label": fitted.label_names, "support": data.sparse_labels.getnnz(axis=0)}
    )
    if format_ == "csv":
        return as_csv(labels)
    if format_ == "json":
        report = {
            "version": 1,
            "metrics": None,
            "labels": plain_rows(labels),
            "how": fitted.no_estimate,
        }
        return json.dumps(report, indent=1) + "\n"
    blocks = [
        Paragraph(fitted.no_estimate),
        *summary_of_training(fitted),
        *_read_and_chosen(_facts_of(fitted, data, is_training=True)),
    ]
    return as_document(blocks, format_, f"{title} on {data.name}")


def render(result: Evaluation, format_: str) -> str:
    """Return the whole page. CSV has the labels' table alone."""
    if format_ == "csv":
        return as_csv(result.per_label)
    if format_ != "json":
        return as_document(page(result), format_, result.context.title)
    suspects = plain_rows(result.suspects)
    for suspect in suspects:
        suspect["place"], suspect["text"] = result.context.rows[suspect["row"]]
    importance = None if result.importance is None else plain_rows(result.importance)
    return _as_json(result, True, how=result.how, suspects=suspects, importance=importance)


def render_summary(result: Evaluation, format_: str, per_label: bool) -> str:
    """A web page has room for everything, so it is the whole page."""
    if format_ == "json":
        return _as_json(result, per_label)
    if format_ == "csv":
        whole = pd.DataFrame(result.metrics.items(), columns=["metric", "value"])
        labels = result.per_label
        if difference := result.difference:
            whole["old_value"] = whole.metric.map(difference.old.metrics)
            changes = difference.per_label.set_index("label").change
            labels = labels.assign(change=labels.label.map(changes))
        return as_csv(labels if per_label else whole)
    if format_ == "html":
        worst = label_tables.worst_picture(result) if per_label else []
        return as_document([*page(result), *worst], format_, result.context.title)
    return as_document(summary(result, per_label), format_, result.context.title)


def _as_json(result: Evaluation, per_label: bool, **more: Any) -> str:
    report = {
        "version": 1,
        "examples": result.n_examples,
        "metrics": result.metrics,
        "micro_f1_interval": result.micro_f1_interval,
        "test_part": tested.metrics if (tested := result.context.on_test_part) else None,
        "baseline": result.baseline,
        "labels": plain_rows(result.per_label) if per_label else None,
        "warnings": result.warnings,
    }
    if result.difference:
        report["difference"] = difference_blocks.as_plain_data(result.difference)
    return json.dumps(report | more, indent=1) + "\n"


def _leading(result: Evaluation) -> list[str]:
    """Return the figures that matter for the model's threshold, unless the user chose others."""
    if not (are_usual(result.metrics) and result.has_sets and result.totals is not None):
        return list(result.metrics)
    if result.precision:
        return [_PRECISION, _RECALL]
    leads = ["macro_f1", "micro_f1"] if result.context.rule == "macro_f1" else ["micro_f1"]
    return [*leads, _PRECISION, _RECALL]


def _figures(result: Evaluation) -> dict[str, float | None]:
    if result.totals is None:
        return result.metrics
    right, true, chosen = result.totals
    shares = {_PRECISION: chosen, _RECALL: true}
    return result.metrics | {name: right / n if n else None for name, n in shares.items()}


def _metrics(result: Evaluation, names: list[str]) -> Iterator[Block]:
    known = {name: metric_named(name) for name in names if name in result.metrics}
    tested = result.context.on_test_part
    columns = {"Estimate" if tested else "Value": _figures(result)}
    if result.difference:
        columns = {"New": _figures(result), "Old": _figures(result.difference.old)}
    if tested:
        columns["Training rows" if tested.is_trained_on else "Test part"] = _figures(tested)
    if result.baseline and known:
        columns["Label frequencies alone"] = result.baseline
    rows = []
    for name in names:
        figures = (shown(each[name]) if name in each else "" for each in columns.values())
        rows.append([known[name].label if name in known else f"{name} ↑", *figures])
    yield Table.of_text(["Metric", *columns], rows)
    if result.micro_f1_interval and "micro_f1" in known and not result.difference:
        low, high = result.micro_f1_interval
        yield Paragraph(f"The 95% interval of the micro F1 is {low:.3f} to {high:.3f}.")
    if result.how:
        yield Paragraph(result.how)
    if tested:
        sentence = f"The model was not fitted on the {counted(tested.n_examples, 'test row')}."
        if tested.is_trained_on:
            sentence = "The test part has no new row."
        yield Paragraph(" ".join([sentence, *(f"There, {text}" for text in tested.warnings)]))
    if result.n_known is not None and (share := 1 - result.n_known.mean() / result.n_examples):
        yield Paragraph(
            f"In these rows {as_percentage(share)} of the labels are unknown, and count in no "
            "figure. A row's ranking over its known labels does not compare with one over all."
        )
    _, true, chosen = result.counts
    n_absent = int(np.count_nonzero(true + chosen == 0))
    if n_absent and known.keys() & {*OVER_LABELS}:
        yield Paragraph(
            f"Macro averages leave out {counted(n_absent, 'label')} that none of these rows has or "
            "was given."
        )
    if result.precision and known:
        yield Paragraph(
            "Asking for a precision lowers F1, since fewer tags are applied. It does not change "
            "the metrics of the ranking."
        )
    if result.n_unscored:
        yield Paragraph(
            f"The model scores only a row's likeliest labels, and left out {result.n_unscored:,} "
            "true ones. So it has no metric that needs a full ranking, such as average precision "
            "or AUC."
        )
    for edge in dict.fromkeys(each.edge for each in known.values()):
        if edge and (count := result.edges[edge.column]):
            titles = ", ".join(each.title for each in known.values() if each.edge == edge)
            yield Paragraph(f"{titles}: {edge.rule} ({count:,}).")


def _verdict(result: Evaluation) -> Iterator[str]:
    counts = [np.count_nonzero(result.statuses == status) for status in STATUSES]
    automatic, frequent, rare, suggest, unlearned = counts
    start = f"Of {counted(len(result.label_names), 'label')},"
    rest = f"{suggest:,} can only be suggested, and {unlearned:,} could not be learnt."
    if result.precision:
        if not (automatic or frequent):
            yield (
                f"No label safely reaches a precision of {result.precision:g}, so the model "
                "applies none. Ask for less, add rows, or take suggestions with "
                "`predict --top-k 3`."
            )
        aim = f"at a precision of {result.precision:g}"
        more = f"{frequent:,} more with less evidence, " if frequent else ""
        yield f"{start} {automatic:,} can be applied automatically {aim}, {more}{rest}"
    elif result.follows_statuses:
        n_unproven = frequent + rare
        doubt = f" ({n_unproven:,} of them not shown to beat chance)" if n_unproven else ""
        yield f"{start} the model applies {automatic + n_unproven:,}{doubt}, {rest}"
    elif result.has_sets:
        yield f"{start} the model's tags beat chance for {automatic:,}."
    else:
        yield f"{start} {rest}"
    right, true, chosen = result.right_true_and_chosen
    if chosen and true:
        yield (
            f"Of the tags that it applied, {right / chosen:.1%} were right, and those cover "
            f"{right / true:.1%} of all tags."
        )
    elif result.precision and (result.statuses == AUTOMATIC).any():
        yield "It applied no tag to these rows, so they do not confirm that precision."


def _suspects(result: Evaluation) -> Iterator[Block]:
    if result.suspects.empty:
        return
    yield Heading("Rows to check", short="Rows to check")
    source = ", from a model that was not trained on that row" if result.how else ""
    yield Paragraph(
        "In these rows the file and the model disagree most, so one of them is wrong. Each number "
        f"is the label's probability{source}."
    )
    for is_given, title in ((True, "Tags that may be wrong"), (False, "Tags that may be missing")):
        points = []
        for row, label, _, probability in result.suspects.query(f"given == {is_given}").to_numpy():
            place, text = result.context.rows[row]
            points.append(f"{label} ({probability:.3f}), {place}" + (f": {text}" if text else ""))
        if points:
            yield Heading(title, level=2)
            yield Points(points[:_OPEN_SUSPECTS])
        if rest := points[_OPEN_SUSPECTS:]:
            yield Folded(f"{len(rest)} more", [Points(rest)])


def _shortened(text: str) -> str:
    text = " ".join(text[: 2 * _LONGEST_TEXT].split())
    return text if len(text) <= _LONGEST_TEXT else f"{text[:_LONGEST_TEXT]}..."
