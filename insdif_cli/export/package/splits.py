"""A package's files of splits. A data set that is split in two ways is in two files."""

from collections.abc import Iterable

from insdif_cli.experiment import split_file
from insdif_cli.experiment.storage.manifest import DatasetFacts
from insdif_cli.experiment.storage.run import split_from


class SplitFiles:
    def __init__(self) -> None:
        self._files: list[dict[str, tuple[list[str], int]]] = []

    def add(self, data: DatasetFacts, splits: list[str]) -> str:
        """Return the name of the file that has these splits."""
        entry = splits, data.examples
        fitting = (each for each in self._files if each.get(data.plain_name, entry) == entry)
        if (file := next(fitting, None)) is None:
            file = {}
            self._files.append(file)
        file[data.plain_name] = entry
        return numbered("splits", self._files.index(file), "csv")

    def texts(self) -> Iterable[tuple[str, str]]:
        for at, file in enumerate(self._files):
            splits = {
                name: [split_from(text, n_examples) for text in texts]
                for name, (texts, n_examples) in file.items()
            }
            yield numbered("splits", at, "csv"), split_file.as_text(splits)


def numbered(stem: str, at: int, suffix: str) -> str:
    return f"{stem}-{at + 1}.{suffix}" if at else f"{stem}.{suffix}"
