"""The questions about a table, and the one message that asks them."""

import json
import warnings
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from insdif_cli.arrays import Bools, names_by_row
from insdif_cli.datasets.copies.nearby import is_sorted_by_tag
from insdif_cli.datasets.copies.texts import words_of
from insdif_cli.datasets.dataset import Dataset, Unsettled
from insdif_cli.datasets.formats.tabular.times import blanks_as_oldest
from insdif_cli.datasets.formats.tabular.values import flag_for
from insdif_cli.datasets.time_column import can_be_split
from insdif_cli.datasets.unknown import late_starts
from insdif_cli.errors import counted, listing
from insdif_cli.model.evaluation import LEAST_ROWS
from insdif_cli.model.training import fitting_here
from insdif_cli.progress import report_progress
from insdif_cli.questions import probes
from insdif_cli.questions.doubts import Answer, doubts_about

_MOST_TEXTS = 1000  # that are searched for their tags
_HOLDING_TAGS = 0.9  # of the tagged texts. Real sets reach 0.2.
_BLANK = 0.1  # of the rows
_LEAST_RUN = 10  # blank rows
_TELLS_APART = 0.65  # an AUC


class Question(NamedTuple):
    text: str
    answers: list[Answer]


def questions_about(data: Dataset, jobs: int | None, draws_splits: bool = True) -> list[Question]:
    """Groups and times decide how rows are held out, so they do not matter for given splits."""
    unsettled = data.unsettled
    if unsettled is None or data.n_examples < LEAST_ROWS:
        return []
    if not draws_splits:
        unsettled = replace(unsettled, may_have_groups=False, may_have_times=False)
    with fitting_here(jobs), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # they are about a sample, and the fit gives its own
        found = [*_of_columns(data, unsettled), *_of_text(data, unsettled)]
        found += _of_late_tags(data, unsettled, found)
        if unsettled.is_blank is not None:
            found += _of_blanks(data, unsettled.is_blank)
    return [
        Question(text, [_with_given(answer, unsettled) for answer in answers])
        for text, answers in found
    ]


def as_flag(answer: Answer) -> str:
    flag = f"--{answer.option.replace('_', '-')}"
    return flag_for(flag, answer.value)


def as_key(answer: Answer) -> str:
    return f"{answer.option}: {json.dumps(answer.value, ensure_ascii=False)}"


def message_of(name: str, questions: list[Question], spell: Callable[[Answer], str]) -> str:
    lines = [
        f"{name} leaves {counted(len(questions), 'question')} open, which the file cannot answer."
    ]
    for number, (text, answers) in enumerate(questions, 1):
        lines += ["", f"{number}. {text}"]
        lines += (f"     {answer.meaning}:  {spell(answer)}" for answer in answers)
    return "\n".join(lines)


def _with_given(answer: Answer, unsettled: Unsettled) -> Answer:
    """An answer may replace a list that the user gave, so it repeats that list."""
    if isinstance(answer.value, str):
        return answer
    return answer._replace(value=[*unsettled.given.get(answer.option, ()), *answer.value])


def _of_columns(data: Dataset, unsettled: Unsettled) -> Iterator[Question]:
    if not (doubts := doubts_about(data, unsettled)):
        return
    report_progress("Measuring whether a doubtful column matters")
    for found in probes.that_matter(doubts, data):
        where = f", on {found.n_rows:,} of the rows" if found.n_rows < data.n_examples else ""
        start = "With the other doubts settled, " if found.is_after_others else ""
        figures = (
            f"{start}`auto` estimates a micro F1 of {found.as_it_is:.2f} as it is, and "
            f"{found.otherwise:.2f} {found.doubt.other_way}{where}."
        )
        yield Question(f"{found.doubt.seen} {figures}", found.doubt.answers)


def _of_late_tags(data: Dataset, unsettled: Unsettled, asked: list[Question]) -> list[Question]:
    named = [answer.value for question in asked for answer in question.answers]
    for name, dates in unsettled.dates.items() if unsettled.may_have_times else ():
        times = blanks_as_oldest(dates)
        starts = {} if name in named else late_starts(data.sparse_labels, data.observed, times)
        if starts and can_be_split(replace(data, times=times)):
            tags = listing(repr(data.label_names[at]) for at in starts)
            text = (
                f"By {name!r}, only the newest rows have {tags}. Is that the time of the row, so "
                "that the older ones may have been tagged before such a tag was in use?"
            )
            yes = Answer("Yes, it is unknown before it starts", "time_column", name)
            return [Question(text, [yes, Answer("No, it is absent", "ignore_columns", [name])])]
    return []


def _of_text(data: Dataset, unsettled: Unsettled) -> Iterator[Question]:
    if data.texts is None or not unsettled.may_hold_tags:
        return
    tagged = np.flatnonzero(data.sparse_labels.getnnz(axis=1))
    rows = tagged[:: 1 + len(tagged) // _MOST_TEXTS]
    tags = names_by_row(data.sparse_labels[rows], data.label_names)
    n_holding = sum(map(_holds, data.texts[rows], tags))
    if len(rows) >= LEAST_ROWS and n_holding > _HOLDING_TAGS * len(rows):
        columns = [name for name, role in data.roles.items() if role == "text"]
        yield Question(
            f"Of {len(rows):,} tagged texts that were looked at, {n_holding:,} hold the names of "
            "all their tags, as with a line 'Labels: a, b'. Will new texts hold them before they "
            "are tagged? If not, take the names out of the texts.",
            [Answer("Yes, use the texts as they are", "trusted_columns", columns)],
        )


def _holds(text: str, tags: list[str]) -> bool:
    words = f" {' '.join(words_of(text))} "
    return all(f" {' '.join(words_of(tag))} " in words for tag in tags)


def _of_blanks(data: Dataset, is_blank: Bools) -> Iterator[Question]:
    n_blank = int(is_blank.sum())
    if not _BLANK * len(is_blank) < n_blank < len(is_blank):
        return
    edges = np.flatnonzero(np.diff(is_blank, prepend=False, append=False))
    longest = int((edges[1::2] - edges[::2]).max())
    # Some rows outside the run may truly have no tag.
    is_a_run = longest >= max(_LEAST_RUN, _BLANK * len(is_blank), n_blank / 2)
    if is_a_run and not is_sorted_by_tag(data.sparse_labels[~is_blank]):
        seen = f"{'they' if longest == n_blank else f'{longest:,} of them'} stand in one run"
    else:
        report_progress("Measuring whether the rows with blank tags are like the others")
        found = probes.auc_of_tagged(data, is_blank)
        if not found or found[0] + 2 * found[1] >= _TELLS_APART:
            return
        seen = f"a model's scores hardly tell those from the rest (an AUC of {found[0]:.2f})"
    yield Question(
        f"The tags are blank in {n_blank:,} of {len(is_blank):,} rows, and {seen}. Has nobody "
        "tagged those rows yet?",
        [
            Answer("Nobody has, so leave them out", "blank_labels", "unknown"),
            Answer("They truly have no tag", "blank_labels", "absent"),
        ],
    )
