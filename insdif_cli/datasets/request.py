"""What a reader is asked for: the user's options, and what the file cannot say for itself."""

from collections.abc import Sequence
from dataclasses import dataclass

from insdif_cli.datasets.columns import Column
from insdif_cli.datasets.options import OPTIONS, ReadOptions
from insdif_cli.errors import InputError, listing


@dataclass(frozen=True)
class Request(ReadOptions):
    """By default a reader finds the features and the labels for itself."""

    features: tuple[Column, ...] | None = None  # read only these, by name, each as its kind
    n_features: int | None = None  # how many to expect, where the file cannot say
    labels: tuple[str, ...] | None = None  # the labels to look for. If empty, none is read.
    kept: tuple[str, ...] = ()  # columns to return as they are written
    returns_dates: bool = False  # that no option names, in place of refusing them as features
    defaults: tuple[str, ...] = ()  # the options that hold only where the file does not disagree

    @property
    def needs_labels(self) -> bool:
        return self.labels != ()

    @property
    def verbatim_columns(self) -> list[str]:
        """The columns that must not be parsed as numbers."""
        names = *self.text_columns, self.tags_column, self.time_column, self.group_column
        return [name for name in (*names, *self.kept) if name]

    @property
    def named_columns(self) -> list[str]:
        """The columns that it asks for by name."""
        features = (column.name for column in self.features or ())
        labels = *(self.label_names or ()), *(() if self.tags_column else self.labels or ())
        chosen = *(self.feature_columns or ()), *(self.trusted_columns or ())
        return [*self.verbatim_columns, *features, *chosen, *labels]

    @property
    def settled_columns(self) -> list[str]:
        """The columns whose role the user has decided, so that none is dropped or asked about."""
        lists = self.ignore_columns, self.label_names, self.feature_columns, self.trusted_columns
        return [name for names in lists for name in names or ()]

    def is_given(self, *names: str) -> bool:
        """Whether the user gave any of these options."""
        return any(getattr(self, name) is not None and name not in self.defaults for name in names)

    def allow_only(self, allowed: Sequence[str], source: str) -> None:
        for name in (option.name for option in OPTIONS):
            if self.is_given(name) and name not in allowed:
                others = f" It takes {listing(allowed)}." if allowed else ""
                raise InputError(f"{name} does not apply to {source}.{others}")


def request_of(**options: object) -> Request:
    """Check the user's reading options, which may not name a request's other fields."""
    return Request(**vars(ReadOptions(**options)))  # type: ignore[arg-type]
