"""The doubts that cheap tests raise about a table's columns. Most files have none."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from insdif_cli.arrays import Indices
from insdif_cli.datasets.dataset import Dataset, Unsettled
from insdif_cli.datasets.formats.tabular.times import blanks_as_oldest
from insdif_cli.datasets.time_column import can_be_split
from insdif_cli.errors import listing
from insdif_cli.questions.columns import Cells, Pairs, columns_of

_TIE = 0.15
_TIE_FROM_TAGS = 0.25
_FROM_TAGS = 1 / 3  # the most that a column may vary among rows with equal tags
# Small groups often have tags of their own, and so look as if they were made from them.
_SURELY_FROM_TAGS = 0.05


class Answer(NamedTuple):
    meaning: str
    option: str
    value: str | list[str]


class Doubt(NamedTuple):
    """Another way to read the table. Its first answers ask for that, and its last for no change."""

    seen: str
    answers: list[Answer]
    other_way: str  # as in "The estimate is 0.5 without it"
    left_out: list[int]  # the features
    groups: Indices | None = None
    times: Any = None


def doubts_about(data: Dataset, unsettled: Unsettled) -> list[Doubt]:
    pairs = Pairs(data.sparse_labels)
    from_tags = []
    counters = {}
    groups = {}
    dates = dict(unsettled.dates)
    for column in columns_of(data, unsettled):
        variation = column.variation_within_tags(pairs)
        is_from_tags = variation <= _FROM_TAGS and column.tie_of_equals(pairs) >= _TIE_FROM_TAGS
        has_few_values = column.n_values <= len(data.label_names) + 1
        is_surely = is_from_tags and (has_few_values or variation <= _SURELY_FROM_TAGS)
        tie = column.tie_as_groups(pairs) if unsettled.may_have_groups and not is_surely else 0
        if tie >= _TIE:
            groups[column] = tie
        elif column.feature is None:
            dates |= {column.name: column.keys} if column.holds_unix_times else {}
        elif is_from_tags:
            from_tags.append(column)
        elif column.may_count and (tie := pairs.tie_of(pairs.in_order_of(column.keys))) >= _TIE:
            counters[column] = tie

    doubts = [_made_from_tags(from_tags)] if from_tags else []
    if counters:
        strongest_first = sorted(counters, key=counters.__getitem__, reverse=True)
        doubts.append(_counters(strongest_first, unsettled.may_have_times))
    if groups:
        doubts.append(_groups(max(groups, key=groups.__getitem__)))
    if unsettled.may_have_times:
        doubts += _times(dates, data, pairs)
    return doubts


def _made_from_tags(columns: list[Cells]) -> Doubt:
    names = [column.name for column in columns]
    it, is_ = ("them", "are") if names[1:] else ("it", "is")
    return Doubt(
        f"Rows with the same tags mostly agree in {listing(map(repr, names))}, which may have been "
        f"filled in from the tags. Will new rows have {it} before they are tagged?",
        [
            Answer(f"No, leave {it} out", "ignore_columns", names),
            Answer(
                f"Yes, use {it} as {'they' if names[1:] else it} {is_}", "trusted_columns", names
            ),
        ],
        f"without {it}",
        _features_of(columns),
    )


def _counters(columns: list[Cells], may_be_time: bool) -> Doubt:
    """They are left out together, since one would stand in for another."""
    names = [column.name for column in columns]
    it = "them" if names[1:] else "it"
    answers = [Answer(f"A counter, so leave {it} out", "ignore_columns", names)]
    if may_be_time and not names[1:]:
        answers.append(Answer("A time, so hold the newest rows out", "time_column", names[0]))
    return Doubt(
        f"Rows that are near each other in {listing(map(repr, names))} share their tags. That "
        "would not hold for new rows if it is a counter or a time. What is it?",
        [*answers, Answer(f"A measurement, so use {it}", "trusted_columns", names)],
        f"without {it}",
        _features_of(columns),
    )


def _groups(column: Cells) -> Doubt:
    name = column.name
    return Doubt(
        f"{name!r} has {column.n_values:,} values, and rows with the same one share their tags. "
        "Will new rows have new values, as new patients or new threads do?",
        [
            Answer("Yes, hold each value's rows out together", "group_column", name),
            Answer("No, they will have these values", "trusted_columns", [name]),
        ],
        "for new values",
        _features_of([column]),
        groups=column.sets,
    )


def _times(dates: dict[str, Any], data: Dataset, pairs: Pairs) -> Iterator[Doubt]:
    ties = {name: pairs.tie_of(pairs.in_order_of(each)) for name, each in dates.items()}
    name = max(ties, key=ties.__getitem__, default=None)
    if name is None or ties[name] < _TIE:
        return
    times = blanks_as_oldest(dates[name])
    if can_be_split(replace(data, times=times)):
        yield Doubt(
            f"Rows that are near each other in {name!r} share their tags. Is it the time of the "
            "row, so that new rows will come after these?",
            [
                Answer("Yes, hold the newest rows out", "time_column", name),
                Answer("No, it is such as a date of birth", "ignore_columns", [name]),
            ],
            "for the newest rows",
            [],
            times=times,
        )


def _features_of(columns: list[Cells]) -> list[int]:
    return [column.feature for column in columns if column.feature is not None]
