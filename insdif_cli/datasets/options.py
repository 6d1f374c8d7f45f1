"""What a file cannot say for itself.

Each field here becomes a config key, a flag, an argument of `load_dataset` and a row in the docs.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, fields
from numbers import Integral
from typing import Any, Literal

from insdif_cli.errors import InputError

_FRAMES = ("CSV", "Excel", "Parquet", "JSON Lines", "NumPy")
_TABLES = ("ARFF", *_FRAMES)
_MATRICES = ("MATLAB", "NumPy")
_TEXTS = ("ARFF", "CSV", "JSON Lines", "LibSVM", "fastText")


def _option(meaning: str, formats: tuple[str, ...] = (), metavar: str | None = None) -> Any:
    """With no `formats`, it applies to all."""
    metadata = {"meaning": meaning, "formats": formats, "metavar": metavar}
    return field(default=None, metadata=metadata)


@dataclass(frozen=True)
class ReadOptions:
    label_count: int | None = _option("How many labels there are", metavar="N")
    label_location: Literal["start", "end"] | None = _option("Which end those are at", _TABLES)
    label_names: list[str] | None = _option("The label columns, by name", _TABLES)
    ignore_columns: list[str] | None = _option("Columns to leave out", _TABLES)
    features_variable: str | None = _option("The matrix of features", _MATRICES, "NAME")
    labels_variable: str | None = _option("The matrix of labels", _MATRICES, "NAME")
    candidates_variable: str | None = _option("The matrix of candidate labels", _MATRICES, "NAME")
    train_on: Literal["candidates", "truth"] | None = _option(
        "What to learn from where there are both, by default the candidates", _MATRICES
    )
    first_feature: int | None = _option("The first feature's index", ("LibSVM",), "0|1")
    first_label: int | None = _option("The first label's index", ("LibSVM",), "0|1")
    encoding: str | None = _option("The text's codec, such as cp1251", _TEXTS, "NAME")
    tags_column: str | None = _option("The column that lists each row's tags", _FRAMES, "NAME")
    tags_separator: str | None = _option("What stands between two tags", _FRAMES, "TEXT")
    text_column: str | list[str] | None = _option(
        "A column of free text to learn from, or several to join", _FRAMES, "NAME"
    )
    sheet: str | None = _option("The sheet to read", ("Excel",), "NAME")
    feature_columns: list[str] | None = _option("The only columns to use as features", _TABLES)
    trusted_columns: list[str] | None = _option(
        "Columns to use as they are, since new rows will have them as these do", _TABLES
    )
    blank_labels: Literal["unknown", "absent"] | None = _option(
        "Whether a blank label or row of tags is unknown, or is off", _TABLES
    )
    label_list: str | None = _option(
        "A file of the labels, with any better names and descriptions", metavar="FILE"
    )
    time_column: str | None = _option(
        "The column of dates, so that no fold trains on the future", _FRAMES, "NAME"
    )
    group_column: str | None = _option(
        "A column, such as the author, whose rows stay in one fold", _FRAMES, "NAME"
    )

    @property
    def text_columns(self) -> list[str]:
        names = self.text_column or []
        return [names] if isinstance(names, str) else list(names)

    def __post_init__(self) -> None:
        for option in fields(self):
            names = getattr(self, option.name)
            if option.type == list[str] | None and names is not None:
                listed: Sequence[Any] = [names] if isinstance(names, str) else names
                object.__setattr__(self, option.name, list(map(str, listed)))
        if not isinstance(self.text_column, str | None):
            is_listed = isinstance(self.text_column, Iterable)
            several = [
                str(name) for name in (self.text_column if is_listed else [self.text_column])
            ]
            object.__setattr__(
                self, "text_column", several if several[1:] else next(iter(several), None)
            )
        if clash := {*self.text_columns, self.tags_column} & {*(self.feature_columns or ())}:
            raise InputError(
                f"feature_columns names {clash.pop()!r}, which holds the text or the tags."
            )
        if clash := {self.time_column, self.group_column} & {*(self.feature_columns or ())}:
            raise InputError(f"feature_columns names {clash.pop()!r}, which holds times or groups.")
        count = self.label_count
        if count is not None and not (isinstance(count, Integral) and count >= 1):
            raise InputError(f"label_count must be a whole number from 1, not {count!r}.")
        if self.label_location not in (None, "start", "end"):
            raise InputError(f"label_location must be start or end, not {self.label_location!r}.")
        if self.train_on not in (None, "candidates", "truth"):
            raise InputError(f"train_on must be candidates or truth, not {self.train_on!r}.")
        if self.blank_labels not in (None, "unknown", "absent"):
            raise InputError(f"blank_labels must be unknown or absent, not {self.blank_labels!r}.")
        if self.label_location and count is None:
            raise InputError("label_location needs label_count.")
        if count and self.label_names:
            raise InputError("Give label_count or label_names, not both.")
        if self.tags_column and (count or self.label_names):
            raise InputError("Give tags_column, or the label columns, not both.")
        if self.tags_column in self.text_columns:
            raise InputError("tags_column and text_column must be different columns.")
        for name in ("first_feature", "first_label"):
            if getattr(self, name) not in (None, 0, 1):
                raise InputError(f"{name} must be 0 or 1, not {getattr(self, name)!r}.")
        try:
            "".encode(self.encoding or "utf-8")
        except (LookupError, TypeError, ValueError):
            problem = f"encoding must be a Python codec, such as cp1251, not {self.encoding!r}."
            raise InputError(problem) from None


OPTIONS = fields(ReadOptions)


def options_of(format_title: str) -> list[str]:
    return [o.name for o in OPTIONS if format_title in (o.metadata["formats"] or [format_title])]
