"""The rows that annotation tools and joins write, of which not each is one labelled example."""

import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from insdif_cli.arrays import Bools, Indices, Labels
from insdif_cli.datasets.copies.sets import label_counts_of, sets_of_equal, sizes_of
from insdif_cli.datasets.copies.tables import recur_by_chance
from insdif_cli.datasets.copies.texts import word_counts
from insdif_cli.datasets.formats.tabular.identifiers import is_named_like_one
from insdif_cli.datasets.formats.tabular.tag_cells import is_blank, nesting_of, value_of
from insdif_cli.datasets.origin import Origin
from insdif_cli.errors import InputError, counted

_ANSWERS = {"accept", "reject", "ignore"}
_STATUS = re.compile(r"submitted|discarded|draft|pending")
_LABEL_STUDIOS = "annotation_id"  # which is blank for a task that nobody has done
_LEAST_JOINED = 0.1  # of the rows, for a file with no identifier to count as a join
_MOST_REPEATED = 0.05  # of the rows of a join, in which a row and its tag should occur once


class Rows(NamedTuple):
    frame: pd.DataFrame
    origin: Origin
    notes: tuple[str, ...] = ()

    def only(self, is_kept: Bools, note: Callable[[str], str]) -> "Rows":
        """`note` gets the count of the other rows, in words."""
        if is_kept.all():
            return self
        said = note(counted(int((~is_kept).sum()), "row"))
        origin = self.origin.of_rows(np.flatnonzero(is_kept))
        if not origin.n_train:
            raise InputError(f"{origin.paths[0]} has no example left: {said}.")
        if origin.has_test_file and origin.n_train == len(origin.lines):
            raise InputError(f"{origin.paths[-1]} has no example left: {said}.")
        return Rows(self.frame[is_kept], origin, (*self.notes, said))


def annotated(rows: Rows, tags_at: int, text_places: list[int]) -> Rows:
    """Leave out the rows that nobody has annotated. They are not examples with no tag."""
    name = str(rows.frame.columns[tags_at])
    if (answer_at := answer_column(rows.frame, tags_at)) is not None:
        rows = _as_prodigy_means_them(rows, tags_at, answer_at, text_places)
    if f"{name}.status" in rows.frame:
        rows = _as_argilla_means_them(rows, tags_at, rows.frame[f"{name}.status"])
    if _LABEL_STUDIOS in rows.frame and rows.frame[_LABEL_STUDIOS].notna().any():
        is_done = rows.frame[_LABEL_STUDIOS].notna() | ~rows.frame.iloc[:, tags_at].map(is_blank)
        return rows.only(is_done.to_numpy(), lambda n: f"left out {n} that nobody has annotated")
    cells = rows.frame.iloc[:, tags_at]
    nestings = [nesting_of(cell) for cell in cells]
    is_missing = np.array([is_blank(cell) for cell in cells])
    if "lists" in nestings:  # a list for each annotator, so an empty one has no annotator
        is_missing |= np.array(nestings) == "empty"
    elif not any(map(_is_a_real_empty_list, cells)):  # a blank is then how to say "no tag"
        return rows
    return rows.only(~is_missing, lambda n: f"left out {n} in which {name!r} is not filled in")


def blank_rows(rows: Rows, tags_at: int) -> Bools | None:
    """Return which rows say nothing of their tags, or None where the file shows that too."""
    frame = rows.frame
    if _LABEL_STUDIOS in frame or answer_column(frame, tags_at) is not None:
        return None
    return np.array([is_blank(cell) for cell in frame.iloc[:, tags_at]])


def _as_argilla_means_them(rows: Rows, tags_at: int, statuses: pd.Series) -> Rows:
    """It has a response from each annotator, and a status for each. Only submitted ones count."""
    are_submitted = [[each == "submitted" for each in _STATUS.findall(str(c))] for c in statuses]
    has_one = np.array(list(map(any, are_submitted)))
    if not has_one.any():
        return rows
    responses = []
    for cell, its_own in zip(rows.frame.iloc[:, tags_at], are_submitted, strict=True):
        if any(its_own) and not all(its_own) and nesting_of(cell):
            with suppress(ValueError):  # reading the tags says what is wrong with the cell
                cell = [
                    each for each, counts in zip(value_of(cell), its_own, strict=True) if counts
                ]
        responses.append(cell)
    frame = rows.frame.copy()
    frame.isetitem(tags_at, pd.Series(responses, frame.index, object))
    name = frame.columns[tags_at]
    rows = rows._replace(frame=frame)
    return rows.only(has_one, lambda n: f"left out {n} with no submitted {name!r}")


def _is_a_real_empty_list(cell: Any) -> bool:
    """In a CSV file an empty list is only text, and a program may have written it as a blank."""
    return not isinstance(cell, str) and nesting_of(cell) == "empty"


def answer_column(frame: pd.DataFrame, tags_at: int) -> int | None:
    """Return the place of Prodigy's column, which says what the annotator did with the row."""
    for at, name in enumerate(frame):
        if name == "answer" and at != tags_at:
            answers = set(_answers_in(frame.iloc[:, at].dropna()))
            return at if answers and answers <= _ANSWERS else None
    return None


def _answers_in(cells: pd.Series) -> Any:
    return np.array([str(cell).strip().lower() for cell in cells])


def _as_prodigy_means_them(
    rows: Rows, tags_at: int, answer_at: int, text_places: list[int]
) -> Rows:
    """With a list of choices, a rejected row says nothing. With one label, it says that is off."""
    answers = _answers_in(rows.frame.iloc[:, answer_at].astype(object).fillna("ignore"))
    has_choices = any(nesting_of(cell) for cell in rows.frame.iloc[:, tags_at])
    is_answered = answers == "accept" if has_choices else answers != "ignore"
    rows = rows.only(is_answered, lambda n: f"left out {n} whose 'answer' gives no tags")
    is_rejected = answers[is_answered] == "reject"
    if not is_rejected.any():
        return rows
    labels = rows.frame.iloc[:, tags_at]
    if labels.nunique() > 1:
        return _with_a_flag_for_each_answer(rows, tags_at, ~is_rejected, text_places)
    frame = rows.frame.copy()
    frame.isetitem(tags_at, labels.astype(object).mask(is_rejected, None))
    note = f"a label is off where 'answer' is reject ({counted(int(is_rejected.sum()), 'row')})"
    return Rows(frame, rows.origin, (*rows.notes, note))


def _with_a_flag_for_each_answer(
    rows: Rows, tags_at: int, is_accepted: Bools, text_places: list[int]
) -> Rows:
    """An answer is about one label, and leaves the others unknown. A text's answers are one row."""
    frame = rows.frame.copy()
    files = rows.origin.files
    texts = [frame.iloc[:, at].astype(str) for at in text_places] or [range(len(frame))]
    firsts = sets_of_equal(zip(files, *texts, strict=True))
    flags: list[dict[str, bool]] = [{} for _ in firsts]
    for first, label, is_on in zip(firsts, frame.iloc[:, tags_at], is_accepted, strict=True):
        flags[first][str(label)] = bool(is_on)
    frame.isetitem(tags_at, pd.Series(flags, frame.index, object))
    is_first = firsts == np.arange(len(frame))
    return rows._replace(frame=frame).only(is_first, lambda n: f"merged {n} that repeat a text")


def with_joined_rows_merged(
    rows: Rows, labels: Labels, tags_at: int, text_places: list[int]
) -> tuple[Rows, Labels]:
    """A join gives a row for each example and tag. Make those of one example one row again."""
    if labels.getnnz(axis=1).max() != 1:
        return rows, labels
    frame = rows.frame
    tags = np.ravel(labels.argmax(axis=1)) + labels.getnnz(axis=1)
    others = [at for at in range(frame.shape[1]) if at != tags_at]
    named = [at for at in others if is_named_like_one(str(frame.columns[at]))]
    describing = text_places or [at for at in others if at not in named]
    codes = {at: pd.factorize(frame.iloc[:, at].astype(str))[0] for at in (*describing, *named)}
    files = rows.origin.files
    alike = sets_of_equal(zip(files, *(codes[at] for at in describing), strict=True))
    identifiers = [codes[at] for at in named if _names_examples(codes[at], files, alike, tags)]
    examples = sets_of_equal(zip(alike, *identifiers, strict=True))
    n_pairs = len(set(zip(examples, tags, strict=True)))
    if n_pairs == len(np.unique(examples)) or n_pairs < (1 - _MOST_REPEATED) * len(frame):
        return rows, labels
    if not identifiers:
        if text_places:
            parts = frame.iloc[:, text_places].astype(str).fillna("").to_numpy()
            values = word_counts([" ".join(row) for row in parts])
        else:
            values = np.column_stack([files, *(codes[at] for at in describing)]).astype(float)
        are_common = np.mean(sizes_of(examples) > 1) >= _LEAST_JOINED
        if not are_common or recur_by_chance(values, examples):
            return rows, labels
    is_first = examples == np.arange(len(frame))
    merged = rows.only(is_first, lambda n: f"merged {n} that repeat an example with another tag")
    return merged, label_counts_of(examples, labels)[np.flatnonzero(is_first)] > 0


def _names_examples(codes: Indices, files: Indices, alike: Indices, tags: Any) -> bool:
    """Whether it repeats with other tags, and only ever for rows that are otherwise alike.

    Other identifiers number the file's rows, or the tags, or something that many examples share.
    """
    own = sets_of_equal(zip(files, codes, strict=True))
    n_values = len(set(own))
    is_alike = len(set(zip(own, alike, strict=True))) == n_values
    return is_alike and n_values < len(set(zip(own, tags, strict=True)))
